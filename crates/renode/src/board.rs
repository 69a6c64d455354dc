//! What the harness must know about a kind of board.

use anyhow::Result;
use solderless_bench::Screen;
use solderless_wire::Action;

use crate::observations::Observation;

/// A kind of board: [`LAUNCHPAD`](crate::LAUNCHPAD) or [`STACKSYNTH`](crate::STACKSYNTH).
pub struct Board {
    pub(crate) platform: &'static str,
    /// The chip's own, without those that all share.
    pub(crate) models: &'static [&'static str],
    pub(crate) leds: &'static [&'static str],
    /// What the model must be told for an action, or `None` if it cannot do that.
    pub(crate) stimuli: fn(Action) -> Option<Vec<String>>,
    pub(crate) display: fn() -> Box<dyn Display>,
}

/// The display on the far side of the chip's pins.
pub(crate) trait Display {
    /// `at` is the time since reset.
    fn observe(&mut self, at: i64, observation: &Observation) -> Result<()>;

    /// What the glass would show if it were refreshed now.
    fn look(&mut self) -> &Screen;
}
