//! From a MIDI file to tracks.

use std::{collections::BTreeMap, ops::RangeInclusive};

use midly::{Format, MetaMessage, MidiMessage, Smf, Timing, TrackEventKind};

use crate::{IS_HELD, TRACKS};

/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 4 << 20;

const MOST_NOTES: usize = 512;
const LONGEST_MS: u64 = 65_000;
const PITCHES: RangeInclusive<u8> = 12..=119;
const DRUM_CHANNEL: u8 = 9;
const DEFAULT_BEAT_US: u32 = 500_000;

/// What a file comes to.
#[derive(Debug, PartialEq, Eq)]
pub struct Import {
    /// One to four tracks, as the recorder saves them, all of one length.
    pub tracks: Vec<Vec<u8>>,
    /// What did not fit, such as `"3 drum notes"`.
    pub left_out: Vec<String>,
}

/// Why a file cannot be played.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImportError {
    /// It is too large to be a song.
    #[error("a MIDI file can have at most {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// It cannot be parsed.
    #[error("this is not a whole MIDI file: {0}")]
    Broken(&'static str),
    /// It is of type 2.
    #[error("this MIDI file is of type 2, a set of separate songs: save it as type 0 or 1")]
    Sequential,
    /// Nothing in it can be played.
    #[error("this MIDI file has no notes that the synthesiser can play in its first 65 s")]
    Empty,
}

/// A start and an end in milliseconds, and a pitch.
type Note = (u64, u64, u8);

/// Each channel of each of the file's tracks is a part. The first four with notes become tracks.
pub fn from_midi(bytes: &[u8]) -> Result<Import, ImportError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(ImportError::TooLarge);
    }
    let file = Smf::parse(bytes).map_err(|error| ImportError::Broken(error.kind().message()))?;
    if file.header.format == Format::Sequential {
        return Err(ImportError::Sequential);
    }
    let (parts, end_ms) = parts(&file)?;

    let (mut kept, mut losses) = (Vec::new(), [0; 5]);
    for ((_, channel), mut notes) in parts {
        let mut keep = |loss: usize, is_kept: &dyn Fn(usize, &Note) -> bool| {
            let (before, mut places) = (notes.len(), 0..);
            notes.retain(|note| is_kept(places.next().unwrap_or(0), note));
            losses[loss] += before - notes.len();
        };
        keep(0, &|_, _| channel != DRUM_CHANNEL);
        keep(1, &|_, note| note.0 < LONGEST_MS);
        keep(2, &|_, note| PITCHES.contains(&note.2));
        keep(3, &|_, _| kept.len() < TRACKS);
        keep(4, &|place, _| place < MOST_NOTES);
        kept.extend((!notes.is_empty()).then_some(notes));
    }
    if kept.is_empty() {
        return Err(ImportError::Empty);
    }
    let causes = [
        "on the drum channel",
        "after 65 s",
        "outside C0 to B8",
        "in parts past the fourth",
        "past a track's 512",
    ];
    let left_out = losses.iter().zip(causes).filter(|(count, _)| **count > 0);
    let left_out = left_out.map(|(count, cause)| {
        format!("{count} {} {cause}", if *count == 1 { "note" } else { "notes" })
    });
    let length_ms = kept.iter().flatten().map(|note| note.1).fold(end_ms, u64::max).min(LONGEST_MS);
    Ok(Import {
        tracks: kept.iter().map(|notes| to_track(notes, length_ms)).collect(),
        left_out: left_out.collect(),
    })
}

type Parts = BTreeMap<(usize, u8), Vec<Note>>;

/// Each part's notes in order of their starts, and when the file ends.
fn parts(file: &Smf) -> Result<(Parts, u64), ImportError> {
    let mut events = Vec::new();
    for (number, track) in file.tracks.iter().enumerate() {
        let mut tick = 0;
        for event in track {
            tick += u64::from(event.delta.as_int());
            events.push((tick, number, event.kind));
        }
    }
    // A change of tempo in any track holds for them all.
    events.sort_by_key(|&(tick, ..)| tick);
    let tick_us = |beat_us: u32| match file.header.timing {
        Timing::Metrical(ticks) => f64::from(beat_us) / f64::from(ticks.as_int()),
        Timing::Timecode(rate, ticks) => 1e6 / f64::from(rate.as_f32()) / f64::from(ticks),
    };
    if !tick_us(DEFAULT_BEAT_US).is_finite() {
        return Err(ImportError::Broken("its beat has no ticks"));
    }

    let (mut parts, mut sounding) = (Parts::new(), BTreeMap::<_, usize>::new());
    let (mut last_tick, mut now_us, mut beat_us, mut now_ms) = (0, 0.0, DEFAULT_BEAT_US, 0);
    for (tick, number, kind) in events {
        now_us += (tick - std::mem::replace(&mut last_tick, tick)) as f64 * tick_us(beat_us);
        now_ms = (now_us / 1000.0).round() as u64;
        match kind {
            TrackEventKind::Meta(MetaMessage::Tempo(tempo)) => beat_us = tempo.as_int(),
            TrackEventKind::Midi {
                channel,
                message:
                    message @ (MidiMessage::NoteOn { key, vel } | MidiMessage::NoteOff { key, vel }),
            } => {
                let (part, pitch) = ((number, channel.as_int()), key.as_int());
                let notes = parts.entry(part).or_default();
                // A note also ends when its pitch is struck again.
                if let Some(place) = sounding.remove(&(part, pitch)) {
                    notes[place].1 = now_ms;
                }
                if matches!(message, MidiMessage::NoteOn { .. }) && vel > 0 {
                    sounding.insert((part, pitch), notes.len());
                    notes.push((now_ms, u64::MAX, pitch));
                }
            }
            _ => {}
        }
    }
    parts.values_mut().flatten().for_each(|note| note.1 = note.1.min(now_ms));
    Ok((parts, now_ms))
}

fn to_track(notes: &[Note], length_ms: u64) -> Vec<u8> {
    let mut events: Vec<_> = notes
        .iter()
        .flat_map(|&(start, end, pitch)| [(start, pitch | IS_HELD), (end.min(length_ms), pitch)])
        .collect();
    // The sort is stable, so a note ends before the next one of its pitch starts.
    events.sort_by_key(|&(at_ms, _)| at_ms);
    [(length_ms, 0)]
        .into_iter()
        .chain(events)
        .flat_map(|(at_ms, note)| [at_ms as u8, (at_ms >> 8) as u8, note])
        .collect()
}
