//! Tasks and timer interrupts that share things.

use solderless_board::log;
use solderless_rtos::{Queue, Semaphore, Shared, TimerInterrupt, critical_section, task};

use crate::{COUNT, at, launch, ms};

static INTERRUPTS: Shared<u32> = Shared::new("interrupts", 0);

fn increment() {
    COUNT.store(COUNT.load() + 1);
}

#[task(priority = 1)]
async fn counter(guarded: bool) {
    let timer = TimerInterrupt::at_rate("ticker", 7_000, || {
        increment();
        INTERRUPTS.update(|count| count + 1);
    });
    for _ in 0..10_000 {
        if guarded { critical_section(increment) } else { increment() }
    }
    timer.stop();
    log!("{} increments", 10_000 + INTERRUPTS.load());
}

pub fn shared_counter(guarded: bool) {
    launch(counter(guarded));
}

static BELL: Semaphore = Semaphore::binary("bell", false);
static NUMBERS: Queue<u32, 2> = Queue::new("numbers");

#[task(priority = 1)]
async fn listener() {
    BELL.wait().await;
    log!("rung");
    at(45).await;
    loop {
        log!("got {}", NUMBERS.receive().await);
    }
}

pub fn interrupt_signals() {
    launch(listener());
    TimerInterrupt::every("ringer", ms(10), || {
        BELL.give();
        let _ = NUMBERS.try_send(COUNT.update(|count| count + 1));
    });
}
