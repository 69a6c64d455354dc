//! Band-limited oscillators, envelopes and a mixer, for a chip without time to spare.
#![no_std]

mod envelope;
mod mixer;
mod oscillator;

pub use envelope::Envelope;
pub use mixer::{Mixer, Note, VOICES};
pub use oscillator::Wave;

/// Samples that are made at a time: 2 ms.
pub const BLOCK: usize = 96;
