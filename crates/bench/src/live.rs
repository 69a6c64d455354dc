//! Turns what a live player does into a scenario's inputs, so that playing and replaying are one.

use serde::{Deserialize, Serialize};
use solderless_scenario::{Input, MAX_INPUTS};
use solderless_wire::{Action, Button, STICK_FULL};

use crate::Bench;

/// No real button or stick changes twice within this time, and an app that polls would miss it.
const SHORTEST_HOLD_MS: u32 = 20;
/// A finger or gamepad moves the stick at most this often, and in this many steps to each side.
/// Both keep links short.
const STICK_INTERVAL_MS: u32 = 60;
const STICK_STEPS: f32 = 8.0;

/// Something that a live player does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Gesture {
    /// A button goes down (`true`) or up.
    Button(Button, bool),
    /// Keys put the stick somewhere, from -1 to 1. Every one of these counts.
    Steer(f32, f32),
    /// A finger or gamepad moves the stick, from -1 to 1. Only the latest of these counts.
    Drag(f32, f32),
}

/// Remembers enough of a live player's inputs to space the next ones out.
#[derive(Default)]
pub struct Player {
    /// The latest input of each control that has had one.
    latest: Vec<Input>,
    is_dragging: bool,
}

impl Player {
    /// Takes over the controls as a replay left them, and lets go of them all.
    pub fn taking_over<E>(bench: &mut Bench<E>) -> Self {
        let mut player = Self::default();
        bench.inputs_so_far().iter().for_each(|&input| player.remember(input));
        for &button in bench.manifest().board.buttons() {
            player.play(bench, Gesture::Button(button, false));
        }
        player.play(bench, Gesture::Steer(0.0, 0.0));
        player
    }

    /// Schedules a gesture on the bench, as soon as it can be.
    pub fn play<E>(&mut self, bench: &mut Bench<E>, gesture: Gesture) {
        let (inputs, now_ms) = bench.open_inputs();
        self.record(inputs, now_ms, gesture);
    }

    /// Adds a gesture to `inputs`, of which those from `now_ms` on have not been played yet.
    pub fn record(&mut self, inputs: &mut Vec<Input>, now_ms: u32, gesture: Gesture) {
        let (action, rest, spacing) = match gesture {
            Gesture::Button(button, true) => {
                (Action::Press(button), Action::Release(button), SHORTEST_HOLD_MS)
            }
            Gesture::Button(button, false) => {
                (Action::Release(button), Action::Release(button), SHORTEST_HOLD_MS)
            }
            Gesture::Steer(x, y) => (stick(x, y), stick(0.0, 0.0), SHORTEST_HOLD_MS),
            Gesture::Drag(x, y) => (stick(x, y), stick(0.0, 0.0), STICK_INTERVAL_MS),
        };
        let before =
            self.latest.iter().copied().find(|input| control(input.action) == control(action));
        if before.map_or(rest, |input| input.action) == action || inputs.len() >= MAX_INPUTS {
            return;
        }
        let is_drag = matches!(gesture, Gesture::Drag(..));
        let at_ms = match before {
            Some(waiting) if is_drag && self.is_dragging && waiting.at_ms >= now_ms => {
                inputs
                    .iter()
                    .rposition(|input| *input == waiting)
                    .map(|stale| inputs.remove(stale));
                waiting.at_ms
            }
            Some(before) => now_ms.max(before.at_ms + spacing),
            None => now_ms,
        };
        if control(action).is_none() {
            self.is_dragging = is_drag;
        }
        let input = Input { at_ms, board: 0, action };
        inputs.insert(inputs.partition_point(|earlier| earlier.at_ms <= at_ms), input);
        self.remember(input);
    }

    fn remember(&mut self, input: Input) {
        self.latest.retain(|earlier| control(earlier.action) != control(input.action));
        self.latest.push(input);
    }
}

/// The button that an action moves, or `None` for the stick.
fn control(action: Action) -> Option<Button> {
    match action {
        Action::Press(button) | Action::Release(button) => Some(button),
        Action::Stick { .. } => None,
    }
}

fn stick(x: f32, y: f32) -> Action {
    let step = STICK_FULL / STICK_STEPS as i16;
    let [x, y] = [x, y].map(|axis| (axis.clamp(-1.0, 1.0) * STICK_STEPS).round() as i16 * step);
    Action::Stick { x, y }
}
