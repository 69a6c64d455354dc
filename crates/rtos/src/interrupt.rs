//! Handlers that a hardware timer calls.

use core::cell::Cell;

use critical_section::Mutex;
use embassy_time::Duration;
use solderless_wire::{CPU_HZ, CYCLES_PER_MICRO, Event, INTERRUPT_PRIORITY, TaskId};

use crate::{kernel, port::PORT};

/// How many hardware timers there are for [`TimerInterrupt`]s.
pub const TIMERS: usize = 4;

type Handler = Option<(TaskId, fn())>;

static HANDLERS: Mutex<[Cell<Handler>; TIMERS]> = Mutex::new([const { Cell::new(None) }; TIMERS]);

/// A function that a timer calls at a steady rate, above every task. Up to four can run.
///
/// A handler cannot `.await`. It can use shared words, [`give`](crate::Semaphore::give) and
/// [`try_send`](crate::Queue::try_send). Handlers do not preempt each other, and ticks that come
/// while an earlier one still waits are lost.
pub struct TimerInterrupt {
    timer: usize,
}

impl TimerInterrupt {
    /// Calls `handler` once every `period`, which is from 1 µs to 53 s.
    pub fn every(name: &'static str, period: Duration, handler: fn()) -> Self {
        Self::start(name, period.as_micros().saturating_mul(CYCLES_PER_MICRO), handler)
    }

    /// Calls `handler` `hertz` times a second, as nearly as the 80 MHz clock divides.
    pub fn at_rate(name: &'static str, hertz: u32, handler: fn()) -> Self {
        Self::start(name, (CPU_HZ + u64::from(hertz / 2)) / u64::from(hertz), handler)
    }

    fn start(name: &'static str, cycles: u64, handler: fn()) -> Self {
        let in_range = (CYCLES_PER_MICRO..=u32::MAX.into()).contains(&cycles);
        assert!(in_range, "a timer's period is from 1 microsecond to 53 seconds");
        kernel::with(|kernel| {
            let handlers = HANDLERS.borrow(kernel.0);
            let free = handlers.iter().position(|handler| handler.get().is_none());
            let timer = free.expect("all four timers are in use");
            let task = kernel.claim(name, INTERRUPT_PRIORITY).expect("there are too many tasks");
            handlers[timer].set(Some((task, handler)));
            kernel.trace(Event::Spawned { task, name, priority: INTERRUPT_PRIORITY });
            PORT.start_timer(timer, cycles as u32);
            Self { timer }
        })
    }

    /// Stops the timer. Without this call it runs for ever, even once this value is dropped.
    pub fn stop(self) {
        kernel::with(|kernel| {
            PORT.stop_timer(self.timer);
            if let Some((task, _)) = HANDLERS.borrow(kernel.0)[self.timer].take() {
                kernel.leave(kernel.enter(task), Event::Ended);
                kernel.free(task);
            }
        });
    }
}

/// The back end calls this from a timer's interrupt.
pub fn on_timer(timer: usize) {
    let entered = kernel::with(|kernel| {
        let (task, handler) = HANDLERS.borrow(kernel.0)[timer].get()?;
        Some((handler, kernel.enter(task)))
    });
    if let Some((handler, preempted)) = entered {
        handler();
        kernel::with(|kernel| kernel.leave(preempted, Event::Yielded));
    }
}
