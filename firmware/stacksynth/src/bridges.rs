//! Looks for the solder bridges of a factory Nucleo, using nothing stronger than the weak pulls.
//!
//! They join the row enable and the left sound output to the two lines of the display's bus.

use crate::{
    pins::{AUDIO_LEFT, I2C_CLOCK, I2C_DATA, Pin, ROW_ENABLE},
    timers::pause,
};

const SETTLING_MICROS: u32 = 100;
/// The amplifier's coupling capacitor can hold the sound output up for a while.
const PATIENCE_MILLIS: u32 = 200;

/// What to tell the owner, if there is a bridge.
pub fn find() -> Option<&'static str> {
    match [are_joined(ROW_ENABLE, I2C_CLOCK), are_joined(AUDIO_LEFT, I2C_DATA)] {
        [false, false] => None,
        [true, false] => Some("PA6 is joined to PB6: remove the Nucleo's bridges SB16 and SB18"),
        [false, true] => Some("PA5 is joined to PB7: remove the Nucleo's bridges SB16 and SB18"),
        [true, true] => {
            Some("PA6 is joined to PB6, and PA5 to PB7: remove the Nucleo's bridges SB16 and SB18")
        }
    }
}

fn are_joined(output: Pin, bus: Pin) -> bool {
    let are_joined = is_held_high(output, bus) || follows(output, bus);
    output.make_analogue();
    bus.make_analogue();
    are_joined
}

/// In a keyboard, the bus's pull-up resistor beats a weak pull-down on anything joined to it.
fn is_held_high(output: Pin, bus: Pin) -> bool {
    bus.make_input(None);
    output.make_input(Some(false));
    (0..PATIENCE_MILLIS).all(|_| {
        pause(1000);
        output.is_high()
    })
}

/// Outside a keyboard the bus floats, and goes wherever something joined to it is pulled.
fn follows(output: Pin, bus: Pin) -> bool {
    [false, true].into_iter().all(|level| {
        output.make_input(None);
        bus.make_input(Some(!level));
        pause(SETTLING_MICROS);
        bus.make_input(None);
        output.make_input(Some(level));
        pause(SETTLING_MICROS);
        bus.is_high() == level
    })
}
