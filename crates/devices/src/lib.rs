//! Strict models of the parts on a board. They see only pins and bus bytes, as the real parts do.
#![no_std]

mod st7735;

use solderless_wire::STICK_FULL;
pub use st7735::{Misuse, St7735};

/// The 12-bit reading of the LaunchPad's joystick, for one axis of an `Action::Stick`.
pub const fn launchpad_stick_code(deflection: i16) -> u16 {
    (2048 + deflection as i32 * 2047 / STICK_FULL as i32) as u16
}
