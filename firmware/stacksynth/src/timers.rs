//! TIM2 counts the uptime, its four comparators are the app's timers, and TIM7 is the alarm.

use core::cell::Cell;

use cortex_m::peripheral::NVIC;
use critical_section::{CriticalSection, Mutex};
use embassy_stm32::pac::{self, Interrupt, interrupt, timer::vals::Urs};
use solderless_firmware::{DRIVER_PRIORITY, clock, enable_interrupt};
use solderless_rtos::port::{TIMERS, on_timer};
use solderless_wire::{CYCLES_PER_MICRO, INTERRUPT_PRIORITY};

#[derive(Clone, Copy)]
struct Periodic {
    due: u64,
    period: u32,
}

/// The last reading. The alarm comes at least every 66 ms, so the counter never laps it.
static UPTIME: Mutex<Cell<u64>> = Mutex::new(Cell::new(0));
static PERIODICS: Mutex<[Cell<Option<Periodic>>; TIMERS]> =
    Mutex::new([const { Cell::new(None) }; TIMERS]);

pub fn start() {
    // At reset it counts every cycle, through all 32 bits.
    pac::TIM2.cr1().write(|control| control.set_cen(true));
    pac::TIM7.psc().write_value(CYCLES_PER_MICRO as u16 - 1);
    pac::TIM7.dier().write(|interrupts| interrupts.set_uie(true));
    enable_interrupt(Interrupt::TIM7, DRIVER_PRIORITY);
    enable_interrupt(Interrupt::TIM2, INTERRUPT_PRIORITY);
}

pub fn uptime() -> u64 {
    critical_section::with(|cs| {
        let last = UPTIME.borrow(cs).get();
        let now = last + u64::from(pac::TIM2.cnt().read().wrapping_sub(last as u32));
        UPTIME.borrow(cs).set(now);
        now
    })
}

/// Keeps the processor busy.
pub fn pause(micros: u32) {
    let end = uptime() + u64::from(micros) * CYCLES_PER_MICRO;
    while uptime() < end {
        cortex_m::asm::delay(micros);
    }
}

/// One that is too far off comes early, and the clock sets it again.
pub fn set_alarm(cycles: u32) {
    let control = |is_running| {
        pac::TIM7.cr1().write(|control| {
            control.set_opm(true);
            control.set_urs(Urs::COUNTER_ONLY);
            control.set_cen(is_running);
        });
    };
    control(false);
    // It takes one tick more than this, and does not count at all with 0.
    let micros = (cycles / CYCLES_PER_MICRO as u32).clamp(1, u16::MAX.into());
    pac::TIM7.arr().write(|reload| reload.set_arr(micros as u16));
    // This clears the counter and loads the prescaler.
    pac::TIM7.egr().write(|events| events.set_ug(true));
    control(true);
}

pub fn set_periodic(timer: usize, period: Option<u32>) {
    critical_section::with(|cs| {
        pac::TIM2.dier().modify(|interrupts| interrupts.set_ccie(timer, period.is_some()));
        match period {
            Some(period) => arm(cs, timer, Periodic { due: uptime() + u64::from(period), period }),
            None => PERIODICS.borrow(cs)[timer].set(None),
        }
    });
}

fn arm(cs: CriticalSection, timer: usize, periodic: Periodic) {
    PERIODICS.borrow(cs)[timer].set(Some(periodic));
    pac::TIM2.ccr(timer).write_value(periodic.due as u32);
    // A comparator only notices the moment of equality.
    if uptime() >= periodic.due {
        NVIC::pend(Interrupt::TIM2);
    }
}

/// Whether a timer is due. If so it is set again, and periods that were missed are left out.
fn take_tick(cs: CriticalSection, timer: usize) -> bool {
    let Some(Periodic { due, period }) = PERIODICS.borrow(cs)[timer].get() else { return false };
    let Some(late) = uptime().checked_sub(due) else { return false };
    let due = due + late + u64::from(period - late as u32 % period);
    arm(cs, timer, Periodic { due, period });
    true
}

#[interrupt]
fn TIM2() {
    pac::TIM2.sr().write(|_| {});
    for timer in 0..TIMERS {
        if critical_section::with(|cs| take_tick(cs, timer)) {
            on_timer(timer);
        }
    }
}

#[interrupt]
fn TIM7() {
    pac::TIM7.sr().write(|_| {});
    clock::on_alarm();
}
