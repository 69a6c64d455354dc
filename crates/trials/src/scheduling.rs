//! Priorities, periods, pools and overload.

use core::hint::black_box;

use solderless_board::log;
use solderless_rtos::{Duration, Periodic, TimerInterrupt, spawn, task, work};

use crate::{COUNT, at, launch, ms};

#[task(priority = 1, pool = 2)]
async fn low(name: &'static str, start_ms: u64, work_ms: u64) {
    at(start_ms).await;
    log!("{name} starts");
    work(ms(work_ms));
    log!("{name} ends");
}

#[task(priority = 2)]
async fn high() {
    at(12).await;
    log!("high starts");
    work(ms(3));
    log!("high ends");
}

pub fn preemption() {
    launch(low("low", 10, 5));
    launch(low("peer", 11, 1));
    launch(high());
}

/// Every fourth job takes too long.
#[task(priority = 1)]
async fn uneven() {
    let mut period = Periodic::with_deadline(ms(10), ms(4));
    for job in 1..=u32::MAX {
        period.next().await;
        work(ms(if job % 4 == 0 { 6 } else { 1 }));
    }
}

pub fn deadlines() {
    launch(uneven());
}

/// Never waits once it has begun, so overload finds it in the middle of its work.
#[task(priority = 1)]
async fn starved() {
    let mut period = Periodic::every(ms(1));
    loop {
        period.next().await;
        work(Duration::from_micros(900));
        COUNT.update(|count| count + 1);
    }
}

/// From 20.5 ms on, it needs 110% of the processor for 2,000 jobs.
#[task(priority = 2)]
async fn hog() {
    at(20).await;
    let mut period = Periodic::every(Duration::from_micros(500));
    for _ in 0..2000 {
        period.next().await;
        work(Duration::from_micros(550));
    }
}

#[task(priority = 3)]
async fn heartbeat() {
    let mut period = Periodic::every(ms(100));
    loop {
        period.next().await;
        log!("beat");
    }
}

pub fn overload() {
    launch(starved());
    launch(hog());
    launch(heartbeat());
}

pub fn interrupt_overload() {
    launch(heartbeat());
    TimerInterrupt::every("greedy", ms(150), || {
        work(ms(160));
        COUNT.update(|count| count + 1);
    });
}

#[task(priority = 3)]
async fn pool_user() {
    for name in ["first", "second", "third"] {
        log!("{name}: {:?}", spawn(low(name, 1, 0)).map(drop));
    }
    at(5).await;
    log!("fourth: {:?}", spawn(low("fourth", 6, 0)).map(drop));
}

pub fn pool() {
    launch(pool_user());
}

/// Keeps values of every type alive across calls that can pause, at many depths.
fn fold(depth: u32, whole: u64, single: f32, double: f64) -> (u64, f32, f64) {
    COUNT.update(|count| count + 1);
    if depth == 0 {
        return (whole, single, double);
    }
    let next: fn(u32, u64, f32, f64) -> _ = black_box(fold);
    let left = next(depth - 1, whole.wrapping_mul(31) + 7, single * 0.5 + 1.0, double + 0.25);
    let right = next(depth - 1, left.0 ^ whole, left.1 + single, left.2 - double * 0.5);
    (left.0.wrapping_add(right.0) >> 1, (left.1 + right.1) * 0.5, (left.2 + right.2) * 0.5)
}

#[task(priority = 1)]
async fn computer() {
    at(1).await;
    let (whole, single, double) = fold(9, 1, 1.0, 1.0);
    log!("{whole} {} {}", single.to_bits(), double.to_bits());

    at(100).await;
    let mut single = 1.0_f32;
    (0..10_000).for_each(|_| single = black_box(single) * 0.999 + 0.5);
    log!("f32 done");
    at(200).await;
    let mut double = 1.0_f64;
    (0..10_000).for_each(|_| double = black_box(double) * 0.999 + 0.5);
    log!("f64 done");
    black_box((single, double));
}

pub fn computation() {
    launch(computer());
}

/// Logs far more than a serial line can carry.
#[task(priority = 1)]
pub async fn chatterbox() {
    let mut period = Periodic::every(ms(1));
    for line in 1..=200 {
        period.next().await;
        log!("line {line} of a log that never pauses for breath");
        COUNT.store(line);
    }
}
