//! An app that puts the RTOS and the simulator on trial. Tests choose a trial and read its log.
#![no_std]

mod display;
mod faults;
mod kernels;
mod locks;
mod races;
mod scheduling;

use solderless_board::{App, Param, Start, launchpad::Launchpad};
use solderless_rtos::{Duration, Instant, Shared, Task, Word};

/// The app.
pub static APP: App = App {
    name: "trials",
    title: "Trials",
    summary: "Small programs that tests run.",
    help: "Choose a trial.",
    params: &[&TRIAL],
    watches: &[&COUNT],
    start: Start::launchpad(start),
};

static TRIAL: Param<Trial> = Param::choice("trial", "The program to run", Trial::Preemption);
static COUNT: Shared<u32> = Shared::new("count", 0);

#[derive(Clone, Copy, Word)]
enum Trial {
    Preemption,
    Deadlines,
    Overload,
    InterruptOverload,
    Pool,
    Computation,
    Kernels,
    Chatter,
    LostUpdate,
    GuardedUpdate,
    InterruptSignals,
    Kill,
    Handover,
    Counting,
    Backpressure,
    Inversion,
    Ceiling,
    Deadlock,
    CountingDeadlock,
    GreedyDeadlock,
    NearDeadlock,
    Redraw,
    HastyDriver,
    Tone,
    Panic,
    EndlessLoop,
    EndlessWork,
    Recursion,
}

fn start(board: Launchpad) {
    match TRIAL.get() {
        Trial::Preemption => scheduling::preemption(),
        Trial::Deadlines => scheduling::deadlines(),
        Trial::Overload => scheduling::overload(),
        Trial::InterruptOverload => scheduling::interrupt_overload(),
        Trial::Pool => scheduling::pool(),
        Trial::Computation => scheduling::computation(),
        Trial::Kernels => kernels::start(),
        Trial::Chatter => launch(scheduling::chatterbox()),
        Trial::LostUpdate => races::shared_counter(false),
        Trial::GuardedUpdate => races::shared_counter(true),
        Trial::InterruptSignals => races::interrupt_signals(),
        Trial::Kill => locks::kill(),
        Trial::Handover => locks::handover(),
        Trial::Counting => locks::counting(),
        Trial::Backpressure => locks::backpressure(),
        Trial::Inversion => locks::inversion(false),
        Trial::Ceiling => locks::inversion(true),
        Trial::Deadlock => locks::deadlock(),
        Trial::CountingDeadlock => locks::counting_deadlock(),
        Trial::GreedyDeadlock => locks::greedy_deadlock(),
        Trial::NearDeadlock => locks::near_deadlock(),
        Trial::Redraw => launch(display::redraw(board.lcd)),
        Trial::HastyDriver => launch(display::hasty_driver(board.lcd.into_bus())),
        Trial::Tone => { board.buzzer }.tone(440),
        Trial::Panic => launch(faults::clumsy(board.buzzer)),
        Trial::EndlessLoop => launch(faults::spinner(false)),
        Trial::EndlessWork => launch(faults::spinner(true)),
        Trial::Recursion => launch(faults::diver()),
    }
}

fn launch(task: impl Task) {
    solderless_rtos::spawn(task).unwrap();
}

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Sleeps until this many milliseconds after time zero.
async fn at(milliseconds: u64) {
    solderless_rtos::sleep_until(Instant::from_millis(milliseconds)).await;
}
