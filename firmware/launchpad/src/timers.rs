//! Wide timer 5 counts the uptime, timer 4 is the alarm, and timers 0 to 3 are the app's.

use cortex_m::peripheral::NVIC;
use solderless_firmware::{DRIVER_PRIORITY, clock, enable_interrupt};
use solderless_rtos::port::{TIMERS, on_timer};
use solderless_wire::INTERRUPT_PRIORITY;
use tm4c123x::{Interrupt, interrupt, timer0::RegisterBlock};

use crate::{chip, set};

const ONE_SHOT: u32 = 1;
const PERIODIC: u32 = 2;
const COUNT_UP: u32 = 1 << 4;
const ENABLE: u32 = 1;
const TIMEOUT: u32 = 1;

const ALARM: usize = 4;
const INTERRUPTS: [Interrupt; TIMERS] =
    [Interrupt::TIMER0A, Interrupt::TIMER1A, Interrupt::TIMER2A, Interrupt::TIMER3A];

pub fn start() {
    // At reset its halves are joined, and it counts through all 64 bits.
    let uptime = chip().WTIMER5;
    set!(uptime.tamr, PERIODIC | COUNT_UP);
    set!(uptime.ctl, ENABLE);
    enable_interrupt(Interrupt::TIMER4A, DRIVER_PRIORITY);
    INTERRUPTS.into_iter().for_each(|interrupt| enable_interrupt(interrupt, INTERRUPT_PRIORITY));
}

pub fn uptime() -> u64 {
    let timer = chip().WTIMER5;
    loop {
        let (high, low) = (timer.tbv.read().bits(), timer.tav.read().bits());
        if timer.tbv.read().bits() == high {
            return u64::from(high) << 32 | u64::from(low);
        }
    }
}

pub fn set_alarm(cycles: u32) {
    restart(registers(ALARM), ONE_SHOT, cycles);
}

pub fn set_periodic(timer: usize, period: Option<u32>) {
    match period {
        // It counts from its load value down to zero, inclusive.
        Some(period) => restart(registers(timer), PERIODIC, period - 1),
        None => {
            set!(registers(timer).ctl, 0);
            acknowledge(timer);
            NVIC::unpend(INTERRUPTS[timer]);
        }
    }
}

fn registers(timer: usize) -> &'static RegisterBlock {
    // SAFETY: the six timers are 4 KiB apart.
    unsafe { &*tm4c123x::TIMER0::ptr().byte_add(0x1000 * timer) }
}

fn restart(timer: &RegisterBlock, mode: u32, load: u32) {
    set!(timer.ctl, 0);
    set!(timer.tamr, mode);
    set!(timer.tailr, load);
    set!(timer.imr, TIMEOUT);
    set!(timer.ctl, ENABLE);
}

fn acknowledge(timer: usize) {
    set!(registers(timer).icr, TIMEOUT);
}

#[interrupt]
fn TIMER4A() {
    acknowledge(ALARM);
    clock::on_alarm();
}

macro_rules! app_timers {
    ($($name:ident = $timer:expr),*) => {$(
        #[interrupt]
        fn $name() {
            acknowledge($timer);
            on_timer($timer);
        }
    )*};
}
app_timers!(TIMER0A = 0, TIMER1A = 1, TIMER2A = 2, TIMER3A = 3);
