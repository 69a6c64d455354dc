//! Strict models of the parts on a board. They see only pins and bus bytes, as the real parts do.
#![no_std]

mod can;
mod matrix;
mod ssd1305;
mod st7735;

pub use can::CanController;
pub use matrix::{Latch, Matrix};
use solderless_wire::STICK_FULL;
pub use ssd1305::{OledMisuse, Ssd1305};
pub use st7735::{Misuse, St7735};

/// The 12-bit reading of the LaunchPad's joystick, for one axis of an `Action::Stick`.
pub const fn launchpad_stick_code(deflection: i16) -> u16 {
    (2048 + deflection as i32 * 2047 / STICK_FULL as i32) as u16
}

/// The 12-bit reading of the StackSynth's joystick. It falls to the right and upwards, and reaches
/// neither end of the scale.
pub const fn stacksynth_stick_code(deflection: i16) -> u16 {
    (2000 - deflection as i32 * 1600 / STICK_FULL as i32) as u16
}
