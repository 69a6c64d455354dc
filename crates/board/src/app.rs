//! How an app describes itself.

use solderless_rtos::{Watch, spawn};
use solderless_wire::{BoardKind, Declaration, MAX_PARAMS, MAX_WATCHES, SampleRate};

use crate::{
    AnyParam, Param,
    launchpad::{self, Launchpad},
    stacksynth::{self, Stacksynth},
};

/// Everything that the page, the command line and the firmware know about an app.
///
/// ```no_run
/// use solderless_board::{App, Start, log};
///
/// pub static APP: App = App {
///     name: "hello",
///     title: "Hello",
///     summary: "The smallest app there is.",
///     help: "Look in the log.",
///     params: &[],
///     watches: &[],
///     start: Start::launchpad(|board| log!("Hello from run {}", board.seed)),
/// };
/// ```
pub struct App {
    /// The name in scenarios, such as `"cubes"`.
    pub name: &'static str,
    /// The name for people, such as `"Cube Game"`.
    pub title: &'static str,
    /// One sentence on what it is.
    pub summary: &'static str,
    /// How to use it: a paragraph per line.
    pub help: &'static str,
    /// The values that are chosen before a run, at most 16.
    pub params: &'static [&'static dyn AnyParam],
    /// The shared words that the page shows and scenarios can check, at most 16.
    pub watches: &'static [&'static dyn Watch],
    /// The board, and the function that starts the app on it.
    pub start: Start,
}

/// An app's first function, which spawns its tasks. They run once it has returned.
///
/// It is called at time zero, which is when the display has finished starting up.
///
/// ```no_run
/// use solderless_board::stacksynth::{SampleRate, Stacksynth};
/// use solderless_board::{Param, Start};
///
/// fn start(mut board: Stacksynth) {
///     board.led.set(true);
/// }
///
/// const FOR_A_SPEAKER: Start = Start::stacksynth(start);
///
/// static RATE: Param<SampleRate> = Param::choice("rate", "Samples a second", SampleRate::Khz96);
/// static FOR_A_SCOPE: Start = Start::stacksynth_xy(start, &RATE);
/// ```
#[derive(Clone, Copy)]
pub struct Start {
    app: FirstFunction,
    /// Chosen with the board, so that a program links the code of that board only.
    power_up: fn(u64, FirstFunction) -> bool,
}

#[derive(Clone, Copy)]
enum FirstFunction {
    Launchpad(fn(Launchpad)),
    /// With the rate of its X-Y signal, if it makes one.
    Stacksynth(fn(Stacksynth), Option<&'static Param<SampleRate>>),
}

impl Start {
    /// The app runs on a LaunchPad.
    pub const fn launchpad(app: fn(Launchpad)) -> Self {
        let power_up = |seed, app| matches!(app, FirstFunction::Launchpad(app) if spawn(launchpad::start(seed, app)).is_ok());
        Self { app: FirstFunction::Launchpad(app), power_up }
    }

    /// The app runs on a StackSynth.
    pub const fn stacksynth(app: fn(Stacksynth)) -> Self {
        Self::on_stacksynth(FirstFunction::Stacksynth(app, None))
    }

    /// The app runs on a StackSynth, and its sound is a picture for an oscilloscope: left is X, and
    /// right is Y. The DAC streams at `rate`, which must be among the app's parameters.
    pub const fn stacksynth_xy(app: fn(Stacksynth), rate: &'static Param<SampleRate>) -> Self {
        Self::on_stacksynth(FirstFunction::Stacksynth(app, Some(rate)))
    }

    const fn on_stacksynth(app: FirstFunction) -> Self {
        let power_up = |seed, app| {
            let FirstFunction::Stacksynth(app, rate) = app else { return false };
            spawn(stacksynth::start(seed, rate.map_or_default(Param::get), app)).is_ok()
        };
        Self { app, power_up }
    }
}

/// The side of an app that back ends use.
#[doc(hidden)]
impl App {
    pub fn declare(&self, mut declare: impl FnMut(Declaration<'static>)) {
        assert!(self.params.len() <= MAX_PARAMS, "an app has at most {MAX_PARAMS} parameters");
        assert!(self.watches.len() <= MAX_WATCHES, "an app has at most {MAX_WATCHES} watches");
        let Self { name, title, summary, help, .. } = *self;
        let board = match self.start.app {
            FirstFunction::Launchpad(_) => BoardKind::Launchpad,
            FirstFunction::Stacksynth(..) => BoardKind::Stacksynth,
        };
        declare(Declaration::App { name, title, summary, help, board });

        let params = self.params.iter().map(|param| (param.declaration(), param.choices()));
        let watches = self.watches.iter();
        let watches =
            watches.map(|watch| (Declaration::Watch { name: watch.name() }, watch.choices()));
        for (declaration, choices) in params.chain(watches) {
            declare(declaration);
            choices.iter().for_each(|choice| declare(Declaration::Choice(choice)));
        }
        if let Some(rate) = self.xy_rate() {
            let place = self.params.iter().position(|&param| core::ptr::addr_eq(param, rate));
            let rate_param = place.expect("the rate is not among the app's parameters") as u8;
            declare(Declaration::Xy { rate_param });
        }
    }

    pub fn xy_rate(&self) -> Option<&'static Param<SampleRate>> {
        match self.start.app {
            FirstFunction::Stacksynth(_, rate) => rate,
            FirstFunction::Launchpad(_) => None,
        }
    }

    /// Powers the board's parts up and starts the app. Missing parameters keep their defaults.
    pub fn boot(&self, seed: u64, params: &[i32]) {
        for (param, &value) in self.params.iter().zip(params) {
            param.set(value);
        }
        assert!((self.start.power_up)(seed, self.start.app), "a board boots once");
    }
}
