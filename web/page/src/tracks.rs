//! Keeps the synthesiser's tracks in this browser, and feeds them back to it.

use leptos::prelude::window;
use solderless_bench::Gesture;
use solderless_protocol::Request;
use solderless_wire::Action;

use crate::runner::Runner;

pub const TRACKS: u8 = 4;

// The first byte of a piece of data, which the track's number is added to.
const CLEAR: u8 = 0x00;
const EVENT: u8 = 0x10;
const FINISH: u8 = 0x20;
const PLAY: u8 = 0x30;

fn key(app: &str, track: u8) -> String {
    format!("solderless.{app}.track.1.{track}")
}

/// Each byte is kept as the character of that number. Returns `None` if the browser refuses.
pub fn store(app: &str, track: u8, bytes: &[u8]) -> Option<()> {
    let text: String = bytes.iter().map(|&byte| char::from(byte)).collect();
    window().local_storage().ok()??.set_item(&key(app, track), &text).ok()
}

/// Gives a freshly started app the tracks that it had last time.
pub fn restore(runner: Runner, app: &str) -> Option<()> {
    let storage = window().local_storage().ok()??;
    for track in 0..TRACKS {
        let text = storage.get_item(&key(app, track)).ok()?.unwrap_or_default();
        load(runner, track, &text.chars().map(|character| character as u8).collect::<Vec<_>>());
    }
    Some(())
}

/// Replaces all tracks, and starts them together.
pub fn replace(runner: Runner, tracks: &[Vec<u8>]) {
    for track in 0..TRACKS {
        send(runner, CLEAR + track, [0; 3]);
        load(runner, track, tracks.get(usize::from(track)).map_or(&[], |bytes| bytes));
    }
    send(runner, PLAY, [0, 0, 0b1111]);
}

fn load(runner: Runner, track: u8, bytes: &[u8]) {
    if let [length, events @ ..] = bytes.as_chunks().0
        && !events.is_empty()
    {
        events.iter().for_each(|&event| send(runner, EVENT + track, event));
        send(runner, FINISH + track, *length);
    }
}

fn send(runner: Runner, kind: u8, [a, b, c]: [u8; 3]) {
    runner.send(&Request::Gesture(0, Gesture::Act(Action::Data([kind, a, b, c]))));
}
