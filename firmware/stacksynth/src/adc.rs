//! ADC1 and the joystick. A host can push the stick too, over the serial link.

use embassy_stm32::pac::{ADC1, ADC1_COMMON, adc::vals::SampleTime};
use solderless_board::stacksynth::Axis;
use solderless_firmware::link::REMOTE;
use solderless_wire::STICK_FULL;

use crate::{pins::STICK, timers::pause};

const CHANNELS: [u8; 2] = [6, 5];
const HALF_THE_BUS_CLOCK: u8 = 2;
const REGULATOR_START_UP_MICROS: u32 = 20;
/// What a full push to the right, or up, does to a reading.
const TRAVEL: i32 = -1600;

pub fn start() {
    STICK.iter().for_each(|pin| pin.make_analogue());
    ADC1_COMMON.ccr().write(|control| control.set_ckmode(HALF_THE_BUS_CLOCK));
    ADC1.cr().write(|control| control.set_deeppwd(false));
    ADC1.cr().write(|control| control.set_advregen(true));
    pause(REGULATOR_START_UP_MICROS);
    ADC1.cr().modify(|control| control.set_adcal(true));
    while ADC1.cr().read().adcal() {}
    // It ignores being enabled for four of its cycles after a calibration.
    pause(1);
    ADC1.cr().modify(|control| control.set_aden(true));
    while !ADC1.isr().read().adrdy() {}
    ADC1.smpr(0).write(|times| {
        CHANNELS.iter().for_each(|&channel| times.set_smp(channel.into(), SampleTime::CYCLES47_5));
    });
}

pub fn stick(axis: Axis) -> u16 {
    let remote = i32::from(REMOTE.stick()[axis as usize]) * TRAVEL / i32::from(STICK_FULL);
    (i32::from(convert(CHANNELS[axis as usize])) + remote).clamp(0, 4095) as u16
}

/// A seed, from the flicker in the last bits of the converter.
pub fn noise() -> u32 {
    solderless_firmware::stir(CHANNELS.into_iter().cycle().map(convert))
}

fn convert(channel: u8) -> u16 {
    ADC1.sqr1().write(|sequence| sequence.set_sq(0, channel));
    ADC1.cr().modify(|control| control.set_adstart(true));
    while ADC1.cr().read().adstart() {}
    ADC1.dr().read().regular_data()
}
