//! What reaches an app from outside.

use serde::{Deserialize, Serialize};

use crate::MAX_PARAMS;

/// The kind of board that an app is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BoardKind {
    /// EK-TM4C123GXL with the BOOSTXL-EDUMKII booster pack.
    Launchpad,
}

impl BoardKind {
    /// The name that people know the board by.
    pub const fn title(self) -> &'static str {
        match self {
            Self::Launchpad => "LaunchPad",
        }
    }

    /// The board's buttons.
    pub const fn buttons(self) -> &'static [Button] {
        match self {
            Self::Launchpad => &[Button::Button1, Button::Button2, Button::Stick],
        }
    }

    /// The display's width and height in pixels.
    pub const fn screen_size(self) -> (usize, usize) {
        match self {
            Self::Launchpad => (128, 128),
        }
    }
}

/// Something that can be pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Button {
    /// The upper button.
    Button1,
    /// The lower button.
    Button2,
    /// The joystick, pushed in.
    Stick,
}

impl Button {
    /// The name in scenario files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Button1 => "button1",
            Self::Button2 => "button2",
            Self::Stick => "stick",
        }
    }
}

/// Full deflection of the stick along one axis.
pub const STICK_FULL: i16 = 1000;

/// One thing that a player does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// A button goes down.
    Press(Button),
    /// A button comes up.
    Release(Button),
    /// The stick moves, to at most [`STICK_FULL`] either way.
    Stick {
        /// Positive to the right.
        x: i16,
        /// Positive upwards.
        y: i16,
    },
}

/// What a host asks of a cartridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Powers the board up and runs to time zero. It comes first, and once.
    Boot {
        /// Where the app's random numbers come from.
        seed: u64,
        /// The parameters' values, in the order of their declarations.
        params: [i32; MAX_PARAMS],
        /// What code costs, as a percentage of the meter's estimate.
        cpu_cost_percent: u16,
    },
    /// Moves a control, now.
    Act(Action),
    /// Runs until this many cycles after time zero, and stops before anything due at that time.
    RunUntil(u64),
}
