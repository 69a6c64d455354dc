//! Mutexes, semaphores, queues, ceilings and deadlocks.

use solderless_board::log;
use solderless_rtos::{
    Ceiling, Mutex, Queue, Semaphore, numbered, sleep, spawn, task, timeout, work,
};

use crate::{at, launch, ms};

static LOCK: Mutex<u32> = Mutex::new("lock", 0);
static SEATS: Semaphore = Semaphore::counting("seats", 2, 2);

async fn use_lock(name: &str, from_ms: u64, hold_ms: u64) {
    at(from_ms).await;
    let mut users = LOCK.lock().await;
    *users += 1;
    log!("{name} is user {}", *users);
    sleep(ms(hold_ms)).await;
}

#[task(priority = 1, pool = 4)]
async fn user(name: &'static str, from_ms: u64, hold_ms: u64) {
    use_lock(name, from_ms, hold_ms).await;
}

#[task(priority = 2)]
async fn urgent_user(from_ms: u64) {
    use_lock("urgent", from_ms, 1).await;
}

#[task(priority = 3)]
async fn reaper() {
    let holder = spawn(user("holder", 1, 1000)).unwrap();
    let waiter = spawn(user("waiter", 2, 1000)).unwrap();
    launch(user("heir", 3, 1));
    spawn(user("unborn", 0, 1000)).unwrap().kill();
    at(5).await;
    holder.kill();
    waiter.kill();
    at(8).await;
    // The newcomer has the slot of a dead task, whose handle must not reach it.
    launch(user("newcomer", 9, 1));
    holder.kill();
}

pub fn kill() {
    launch(reaper());
}

pub fn handover() {
    launch(user("first", 1, 10));
    launch(user("third", 3, 1));
    launch(user("second", 2, 1));
    launch(urgent_user(4));
}

#[task(priority = 1, pool = 3)]
async fn guest(from_ms: u64) {
    at(from_ms).await;
    log!("free: {}", SEATS.try_take().is_some());
    let _seat = SEATS.take().await;
    log!("seated; give: {}", SEATS.give());
    sleep(ms(10)).await;
}

pub fn counting() {
    (1..=3).for_each(|from_ms| launch(guest(from_ms)));
}

static PIPE: Queue<u32, 2> = Queue::new("pipe");

#[task(priority = 2)]
async fn sender() {
    for number in 1..=4 {
        PIPE.send(number).await;
        log!("sent {number}");
    }
}

#[task(priority = 1)]
async fn receiver() {
    for from_ms in [10, 20, 30, 40] {
        at(from_ms).await;
        log!("got {}", PIPE.receive().await);
    }
    log!("then {:?}", timeout(ms(5), PIPE.receive()).await);
}

pub fn backpressure() {
    launch(sender());
    launch(receiver());
}

static BUS: Ceiling<()> = Ceiling::new("bus", 3, ());

async fn use_bus(with_ceiling: bool, busy_ms: u64) {
    if with_ceiling {
        BUS.lock(|()| work(ms(busy_ms)));
    } else {
        let _guard = LOCK.lock().await;
        work(ms(busy_ms));
    }
}

#[task(priority = 1)]
async fn humble(with_ceiling: bool) {
    at(10).await;
    use_bus(with_ceiling, 4).await;
}

#[task(priority = 2)]
async fn middling() {
    at(12).await;
    work(ms(20));
}

#[task(priority = 3)]
async fn important(with_ceiling: bool) {
    at(11).await;
    use_bus(with_ceiling, 0).await;
    log!("important is done");
}

#[task(priority = 4)]
async fn above() {
    at(13).await;
    log!("above runs");
}

pub fn inversion(with_ceiling: bool) {
    launch(humble(with_ceiling));
    launch(middling());
    launch(important(with_ceiling));
    launch(above());
}

static FORKS: [Semaphore; 3] = numbered![Semaphore::binary("fork", true); 3];

#[task(priority = 1, pool = 3)]
async fn diner(
    first: &'static Semaphore,
    second: &'static Semaphore,
    hungry_ms: u64,
    patient: bool,
) {
    let _first = first.take().await;
    at(hungry_ms).await;
    let second =
        if patient { Some(second.take().await) } else { timeout(ms(20), second.take()).await };
    log!("{}", if second.is_some() { "eats" } else { "gives up" });
}

pub fn deadlock() {
    for seat in 0..3 {
        launch(diner(&FORKS[seat], &FORKS[(seat + 1) % 3], 10 * (seat as u64 + 1), true));
    }
}

/// There is a cycle from 20 ms on, but the other seat's holder can break it until 30 ms.
pub fn counting_deadlock() {
    launch(diner(&FORKS[0], &SEATS, 10, true));
    launch(diner(&SEATS, &FORKS[0], 20, true));
    launch(diner(&SEATS, &FORKS[0], 30, true));
}

/// Takes both seats, gives up the one that it took first, and then wants it back.
#[task(priority = 1)]
async fn sprawler() {
    let (first, _second) = (SEATS.take().await, SEATS.take().await);
    drop(first);
    launch(diner(&SEATS, &FORKS[0], 10, true));
    let _fork = FORKS[0].take().await;
    at(20).await;
    let _third = SEATS.take().await;
}

pub fn greedy_deadlock() {
    launch(sprawler());
}

pub fn near_deadlock() {
    launch(diner(&FORKS[0], &FORKS[1], 10, false));
    launch(diner(&FORKS[1], &FORKS[0], 20, true));
}
