//! From saved tracks to a MIDI file.

use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

use crate::IS_HELD;

/// At MIDI's default of 120 beats a minute, this makes a tick one millisecond.
const TICKS_PER_BEAT: u16 = 500;

/// A file of type 1 with one loop of each track that has notes, or `None` if none has.
pub fn to_midi(tracks: &[Vec<u8>]) -> Option<Vec<u8>> {
    let mut file = Smf::new(Header::new(Format::Parallel, Timing::Metrical(TICKS_PER_BEAT.into())));
    for (channel, track) in (0_u8..).zip(tracks) {
        let [[low, high, _], events @ ..] = track.as_chunks().0 else { continue };
        let mut last_ms = 0;
        let mut event = |bytes: [u8; 2], kind| {
            let delta = u32::from(u16::from_le_bytes(bytes)).saturating_sub(last_ms);
            last_ms += delta;
            TrackEvent { delta: delta.into(), kind }
        };
        let mut messages = Vec::new();
        for &[low, high, note] in events {
            let (key, vel) = ((note & !IS_HELD).into(), 100.into());
            let message = if note & IS_HELD == 0 {
                MidiMessage::NoteOff { key, vel }
            } else {
                MidiMessage::NoteOn { key, vel }
            };
            messages.push(event(
                [low, high],
                TrackEventKind::Midi { channel: channel.into(), message },
            ));
        }
        if !messages.is_empty() {
            messages.push(event([*low, *high], TrackEventKind::Meta(MetaMessage::EndOfTrack)));
            file.tracks.push(messages);
        }
    }
    let mut bytes = Vec::new();
    (!file.tracks.is_empty() && file.write_std(&mut bytes).is_ok()).then_some(bytes)
}
