//! Ways for an app to die.

use core::{fmt, hint::black_box};

use solderless_board::{launchpad::Buzzer, log};
use solderless_rtos::{task, work};

use crate::{COUNT, at, ms};

/// Its text calls the RTOS, in the middle of a panic.
struct Plates;

impl fmt::Display for Plates {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} <b>plates</b>", COUNT.load() + 3)
    }
}

#[task(priority = 1)]
pub async fn clumsy(mut buzzer: Buzzer) {
    buzzer.tone(440);
    log!("<img src=x> \u{1b}[31m is only text");
    at(300).await;
    panic!("dropped {Plates}");
}

#[task(priority = 1)]
pub async fn spinner(calls_the_rtos: bool) {
    at(300).await;
    loop {
        if black_box(calls_the_rtos) {
            work(ms(1));
        }
    }
}

#[task(priority = 1)]
pub async fn diver() {
    fn dive(depth: u32) -> u32 {
        let ballast = black_box([depth; 64]);
        if depth == u32::MAX { 0 } else { dive(depth + 1) + black_box(&ballast)[7] }
    }
    at(300).await;
    black_box(dive(0));
}
