//! The task that draws. It is the least urgent, and works from a copy of what there is to show.

mod icons;
mod screens;

use solderless_board::stacksynth::{Oled, Output, Picture};
use solderless_rtos::{Ceiling, Instant, Semaphore, task};

use crate::{
    mixer::{ENVELOPE, MUTED, VOLUME, WAVEFORM, Waveform},
    notes::{Chord, Notes, Player},
    recorder::{Recorder, Status, TRACKS},
    stack::{MODULES, OCTAVE, POSITION},
    ui::{SCREEN, Screen, Ui},
};

pub const FRAME_MS: u32 = 20;
/// The width of a track's progress bar.
const BAR: u32 = 27;

/// Everything that a screen can show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct View {
    screen: Screen,
    ui: Ui,
    waveform: Waveform,
    envelope: u8,
    octave: u8,
    volume: u8,
    is_muted: bool,
    position: u8,
    modules: u8,
    held: Chord,
    tracks: [(Status, u8); TRACKS],
}

impl View {
    pub fn of(ui: Ui, notes: &Notes, recorder: &Recorder) -> Self {
        let screen = SCREEN.load();
        // A bar that nobody sees must not cause a redraw.
        let bar = if screen == Screen::Recorder { BAR } else { 0 };
        Self {
            screen,
            ui,
            waveform: WAVEFORM.load(),
            envelope: ENVELOPE.load(),
            octave: OCTAVE.load(),
            volume: VOLUME.load(),
            is_muted: MUTED.load(),
            position: POSITION.load(),
            modules: MODULES.load(),
            held: notes
                .held_by(Player::KEYS)
                .with(notes.held_by(Player::MIDI))
                .with(notes.held_by(Player::BUS)),
            tracks: core::array::from_fn(|track| {
                (recorder.status(track), recorder.progress(track, bar))
            }),
        }
    }
}

/// Its ceiling is the conductor's priority, so the conductor never waits for the display.
static LATEST: Ceiling<Option<View>> = Ceiling::new("view", 5, None);
static FRESH: Semaphore = Semaphore::binary("fresh view", false);

/// Replaces the view that is waiting to be drawn. It never waits.
pub fn show(view: View) {
    LATEST.lock(|latest| *latest = Some(view));
    FRESH.give();
}

#[task(priority = 1)]
pub async fn display(mut oled: Oled, mut led: Output) {
    let mut drawn = None;
    loop {
        FRESH.wait().await;
        // The LED blinks for as long as even the least urgent task gets to run.
        led.set(Instant::now().as_millis() / 100 % 2 == 1);
        let latest = LATEST.lock(|latest| *latest);
        if let Some(view) = latest.filter(|_| latest != drawn) {
            let mut picture = Picture::DARK;
            screens::draw(&mut picture, &view);
            drawn = oled.show(&picture).await.ok().and(latest);
        }
    }
}
