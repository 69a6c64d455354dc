//! A scenario says everything about a run. This crate keeps one as a file or as a link.

#[cfg(feature = "file")]
pub mod file;
pub mod link;
mod manifest;
mod suggest;

use std::fmt;

pub use manifest::{Manifest, ParamSpec, WatchSpec};
use serde::{Deserialize, Serialize};
use solderless_wire::{Action, STICK_FULL};
pub use suggest::find_by_name;

/// The longest run: 24 hours.
pub const MAX_DURATION_MS: u32 = 24 * 60 * 60 * 1000;
/// The most inputs in a scenario.
pub const MAX_INPUTS: usize = 500_000;
/// The largest seed, which is the largest integer of TOML.
pub const MAX_SEED: u64 = i64::MAX as u64;

/// An app, how it starts, and all that is done to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    /// The app's name.
    pub app: String,
    /// Where the app's random numbers come from.
    pub seed: u64,
    /// How many boards run the app.
    pub boards: u8,
    /// How long the run is.
    pub duration_ms: u32,
    /// The parameters that are set, by name.
    pub params: Vec<(String, Value)>,
    /// What is done to the boards, in order of time.
    pub inputs: Vec<Input>,
    /// What should be true, in order of time.
    pub expectations: Vec<Expectation>,
}

/// Something that a player does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    /// When.
    pub at_ms: u32,
    /// To which board.
    pub board: u8,
    /// What.
    pub action: Action,
}

/// Something that should be true at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expectation {
    /// When.
    pub at_ms: u32,
    /// Of which board.
    pub board: u8,
    /// What.
    pub check: Check,
}

/// What an [`Expectation`] checks. Links number these by position, so new ones go at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Check {
    /// A watch has a value.
    Equals {
        /// The watch's name.
        watch: String,
        /// The value.
        value: Value,
    },
}

/// The value of a parameter or a watch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    /// A whole number.
    Number(i32),
    /// One of several named choices.
    Choice(String),
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Choice(name) => name.fmt(formatter),
        }
    }
}

impl Scenario {
    /// One board, left alone, with seed 0.
    pub fn new(app: &str, duration_ms: u32) -> Self {
        let (params, inputs, expectations) = Default::default();
        Self { app: app.into(), seed: 0, boards: 1, duration_ms, params, inputs, expectations }
    }

    /// Checks that the app of `manifest` can play this scenario, and says why not.
    pub fn check(&self, manifest: &Manifest) -> Result<(), String> {
        manifest.check_boards(self.boards.into())?;
        manifest.param_numbers(&self.params)?;
        if self.duration_ms > MAX_DURATION_MS || self.seed > MAX_SEED {
            return Err("the duration or the seed is too large".into());
        }
        if self.inputs.len() > MAX_INPUTS {
            return Err(too_many_inputs());
        }
        if !self.inputs.is_sorted_by_key(|input| input.at_ms)
            || !self.expectations.is_sorted_by_key(|expectation| expectation.at_ms)
        {
            return Err("the inputs or expectations are out of order".into());
        }
        for input in &self.inputs {
            self.check_board(input.board.into())?;
            match input.action {
                Action::Press(button) | Action::Release(button) => {
                    manifest.button(button.name())?;
                }
                Action::Stick { x, y }
                    if x.unsigned_abs().max(y.unsigned_abs()) > STICK_FULL as u16 =>
                {
                    return Err("the stick is pushed past its end".into());
                }
                Action::Stick { .. } => {}
            }
        }
        for Expectation { at_ms, board, check: Check::Equals { watch, value } } in
            &self.expectations
        {
            self.check_board((*board).into())?;
            self.check_reached(*at_ms)?;
            manifest.watch(watch)?.1.number(value)?;
        }
        Ok(())
    }

    fn check_board(&self, board: i64) -> Result<u8, String> {
        u8::try_from(board).ok().filter(|&board| board < self.boards).ok_or_else(|| {
            format!(
                "there is no board {board}: they are numbered from 0, and boards = {}",
                self.boards
            )
        })
    }

    fn check_reached(&self, at_ms: u32) -> Result<(), String> {
        if at_ms <= self.duration_ms {
            return Ok(());
        }
        Err(format!(
            "an expectation at {at_ms} ms would never be checked: the run ends at {} ms",
            self.duration_ms
        ))
    }
}

fn too_many_inputs() -> String {
    format!("a scenario holds at most {MAX_INPUTS} inputs")
}
