//! The buzzer's square wave, from generator 3 of PWM module 1.

use crate::{chip, set};

const OUTPUT_6: u32 = 1 << 6;
/// Counting down, go high at the load value and low at comparator A.
const HIGH_AT_LOAD_LOW_AT_COMPARE: u32 = 0b11 << 2 | 0b10 << 6;

pub fn start() {
    set!(chip().PWM1._3_gena, HIGH_AT_LOAD_LOW_AT_COMPARE);
}

pub fn set_period(ticks: u16) {
    let pwm = chip().PWM1;
    let Some(load) = u32::from(ticks).checked_sub(1) else { return set!(pwm.enable, 0) };
    // Both take effect when the counter next reaches zero, so a change of pitch does not click.
    set!(pwm._3_load, load);
    set!(pwm._3_cmpa, load / 2);
    set!(pwm._3_ctl, 1);
    set!(pwm.enable, OUTPUT_6);
}
