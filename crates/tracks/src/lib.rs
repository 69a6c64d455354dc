//! The synthesiser's recorded tracks, to and from MIDI files. `docs/synth.md` has their format.

mod export;
mod import;

pub use export::to_midi;
pub use import::{Import, ImportError, MAX_FILE_BYTES, from_midi};

/// How many tracks the recorder has.
pub const TRACKS: usize = 4;

const IS_HELD: u8 = 0x80;
