//! The buttons and the joystick's converter. A host can work them too, over the serial link.

use solderless_board::launchpad::Axis;
use solderless_firmware::link::REMOTE;
use solderless_wire::{Button, STICK_FULL};

use crate::{chip, pins, set};

const CHANNELS: [u32; 2] = [11, 4];
const SEQUENCER_3: u32 = 1 << 3;
const RATE_125_KHZ: u32 = 1;
// Its one step ends the sequence and raises the flag.
const ONE_SAMPLE: u32 = 0b0110;
const FROM_TEMPERATURE_SENSOR: u32 = 0b1000;

pub fn start() {
    set!(chip().ADC0.pc, RATE_125_KHZ);
    // The first conversions after the clock has started can be wrong.
    for _ in 0..2 {
        convert(CHANNELS[0], ONE_SAMPLE);
    }
}

pub fn is_pressed(button: Button) -> bool {
    pins::input(button).is_low() || REMOTE.is_pressed(button)
}

pub fn stick(axis: Axis) -> u16 {
    let remote = i32::from(REMOTE.stick()[axis as usize]) * 2047 / i32::from(STICK_FULL);
    (i32::from(convert(CHANNELS[axis as usize], ONE_SAMPLE)) + remote).clamp(0, 4095) as u16
}

/// A seed, from the flicker in the last bits of the converter.
pub fn noise() -> u32 {
    let sources = [
        (CHANNELS[0], ONE_SAMPLE),
        (CHANNELS[1], ONE_SAMPLE),
        (0, ONE_SAMPLE | FROM_TEMPERATURE_SENSOR),
    ];
    solderless_firmware::stir(
        sources.into_iter().cycle().map(|(channel, step)| convert(channel, step)),
    )
}

fn convert(channel: u32, step: u32) -> u16 {
    let adc = chip().ADC0;
    // A sequencer is set up while it is off.
    set!(adc.actss, 0);
    set!(adc.ssmux3, channel);
    set!(adc.ssctl3, step);
    set!(adc.actss, SEQUENCER_3);
    set!(adc.pssi, SEQUENCER_3);
    while adc.ris.read().bits() & SEQUENCER_3 == 0 {}
    set!(adc.isc, SEQUENCER_3);
    adc.ssfifo3.read().bits() as u16 & 0xFFF
}
