//! Cube Game: steer the crosshair onto wandering cubes before their countdowns run out.
//!
//! The game is an excuse for its tasks, which share a grid, a screen and a score.
//!
//! | Task       | Priority | Job                                                     |
//! |------------|----------|---------------------------------------------------------|
//! | `producer` | 4        | Reads the controls every tick and flags hits            |
//! | `sound`    | 3        | Plays tunes on the buzzer                               |
//! | `consumer` | 2        | Draws the crosshair and runs the state machine          |
//! | `spawner`  | 1        | Makes 1 to 5 cubes once all are gone                    |
//! | `cube`     | 1        | One for each cube: moves it, and scores or costs a life |
//!
//! Every decision is tied to a moment on the clock, never to when a drawing happened to finish.
//! So the same seed and inputs give the same game on a faster or a slower processor.
#![no_std]

mod consumer;
mod cube;
mod grid;
mod producer;
mod random;
mod screen;
mod sound;
mod spawner;

use solderless_board::{App, Param, Start, launchpad::Launchpad};
use solderless_rtos::{Duration, Shared, Word, spawn};

/// The game, as the page and the firmware see it.
pub static APP: App = App {
    name: "cubes",
    title: "Cube Game",
    summary: "Catch the wandering cubes before their time runs out. Each cube is a task of its own.",
    help: "Press button 1 to start, then steer the crosshair with the stick.\n\
           Touch a cube to score a point. The number on a cube counts its seconds down, \
           and a cube that reaches zero costs you a life.\n\
           Cubes tend to keep going straight, so head them off.\n\
           Between rounds, button 2 shows a face drawn in two ways.",
    params: &[&GOAL, &FIRST_LIVES],
    watches: &[&STATE, &SCORE, &LIVES],
    start: Start::launchpad(start),
};

static GOAL: Param<u8> = Param::number("goal", "Points that win a round", 1..=99, 20);
static FIRST_LIVES: Param<u8> = Param::number("lives", "Lives at the start of a round", 1..=7, 5);

/// One word drives everything: every task reacts to it, and only the consumer changes it.
#[derive(Clone, Copy, PartialEq, Eq, Word)]
enum State {
    Start,
    Playing,
    Win,
    Lose,
    Demo,
}

static STATE: Shared<State> = Shared::new("state", State::Start);
static SCORE: Shared<u8> = Shared::new("score", 0);
static LIVES: Shared<u8> = Shared::new("lives", 0);

/// How often the controls are read.
const TICK: Duration = Duration::from_millis(10);
const MAX_CUBES: usize = 5;

fn start(board: Launchpad) {
    let Launchpad {
        seed, lcd, joystick, stick_button, button1, button2, buzzer, red, green, ..
    } = board;
    LIVES.store(FIRST_LIVES.get());
    spawn(producer::producer(joystick, [button1, stick_button, button2])).unwrap();
    spawn(sound::sound(buzzer, green, red)).unwrap();
    spawn(consumer::consumer(lcd, random::Random::new(seed))).unwrap();
}
