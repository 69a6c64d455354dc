//! Embassy's time driver, on virtual time.

use core::{
    cell::{Cell, RefCell},
    task::Waker,
};

use embassy_time_queue_utils::Queue;
use solderless_wire::CYCLES_PER_MICRO;

use crate::{
    Global,
    cpu::{self, Line, NEVER},
};

static SLEEPERS: Global<RefCell<Queue>> = Global(RefCell::new(Queue::new()));
/// In cycles since power-on.
static ALARM: Global<Cell<u64>> = Global(Cell::new(NEVER));

struct Clock;
embassy_time_driver::time_driver_impl!(static CLOCK: Clock = Clock);

impl embassy_time_driver::Driver for Clock {
    fn now(&self) -> u64 {
        cpu::enter(|| (cpu::now() - cpu::origin()) / CYCLES_PER_MICRO)
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        critical_section::with(|_| {
            if SLEEPERS.borrow_mut().schedule_wake(at, waker) {
                set_alarm(|alarm| alarm.min(in_cycles(at)));
            }
        });
    }
}

fn in_cycles(micros: u64) -> u64 {
    micros.saturating_mul(CYCLES_PER_MICRO).saturating_add(cpu::origin())
}

fn set_alarm(change: impl FnOnce(u64) -> u64) {
    cpu::enter(|| {
        ALARM.update(change);
        cpu::stop_at(advance());
    });
}

/// Raises the alarm's interrupt if it is due, and returns when it next will be.
pub fn advance() -> u64 {
    if ALARM.get() <= cpu::now() {
        ALARM.set(NEVER);
        cpu::raise(Line::ALARM);
    }
    ALARM.get()
}

/// The alarm's interrupt handler.
pub fn on_alarm() {
    critical_section::with(|_| {
        let next = SLEEPERS.borrow_mut().next_expiration(embassy_time_driver::now());
        set_alarm(|_| in_cycles(next));
    });
}
