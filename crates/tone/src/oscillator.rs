//! Oscillators that read tables.
//!
//! A sharp edge has harmonics above half the sample rate, which fold back as out-of-tune whistles.
//! So each wave has several tables, and a higher note reads one with fewer harmonics.

use crate::BLOCK;

/// One period. An entry's top half is its value, and its bottom half twice the step to the next.
type Table = [i32; 256];

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// The shape of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Wave {
    Sine,
    Square,
    Saw,
    Triangle,
}

#[derive(Clone, Copy)]
pub struct Oscillator {
    table: &'static Table,
    /// Where it is in its period, which is 2^32 long.
    phase: u32,
    step: u32,
}

impl Oscillator {
    /// `pitch` is a MIDI note: 69 is 440 Hz.
    pub fn new(wave: Wave, pitch: u8) -> Self {
        let pitch = usize::from(pitch & 127);
        let level = usize::from(LEVELS[pitch]);
        let table = match wave {
            Wave::Sine => &SINE,
            Wave::Square => &SQUARE[level],
            Wave::Saw => &SAW[level],
            Wave::Triangle => &TRIANGLE[level],
        };
        Self { table, phase: 0, step: STEPS[pitch] }
    }

    /// Adds a block to `sums`, while the gain slides from one value to another, both below 2^15.
    ///
    /// This loop is nearly all that a synthesiser does. Each product is of two 16-bit halves, which
    /// a Cortex-M4 multiplies and adds in one instruction.
    #[inline(never)]
    pub fn add_to(&mut self, sums: &mut [i32; BLOCK], [from, to]: [i32; 2], bend: f32) {
        let (table, mut phase, step) = (self.table, self.phase, (self.step as f32 * bend) as u32);
        let (mut gain, slope) = (from << 16, ((to - from) << 16) / BLOCK as i32);
        // Unrolled this far, the loop's own counting hardly shows, and it fits the flash's cache.
        for stretch in sums.as_chunks_mut::<24>().0 {
            // The compiler unrolls no more than half of that by itself.
            let (first, second) = stretch.split_at_mut(12);
            (phase, gain) = add_samples(first, table, (phase, gain), (step, slope));
            (phase, gain) = add_samples(second, table, (phase, gain), (step, slope));
            // Otherwise it keeps every multiple of both steps, and runs out of registers.
            (phase, gain) = core::hint::black_box((phase, gain));
        }
        self.phase = phase;
    }
}

/// Returns the phase and the gain that follow.
#[inline(always)]
fn add_samples(
    sums: &mut [i32],
    table: &Table,
    (mut phase, mut gain): (u32, i32),
    (step, slope): (u32, i32),
) -> (u32, i32) {
    let mut add = |sum: i32| {
        let entry = table[(phase >> 24) as usize];
        let between = (phase >> 9 & 0x7FFF) as i16;
        let value = entry.wrapping_add(i32::from(entry as i16) * i32::from(between));
        let sum = sum.wrapping_add((value >> 16) * (gain >> 16));
        (phase, gain) = (phase.wrapping_add(step), gain.wrapping_add(slope));
        sum
    };
    // Neighbouring sums can be loaded in one instruction, and stored in one.
    for [first, second] in sums.as_chunks_mut().0 {
        (*first, *second) = (add(*first), add(*second));
    }
    (phase, gain)
}
