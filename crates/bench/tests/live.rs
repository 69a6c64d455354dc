//! How a live player's gestures become inputs, and how long their links get.

use proptest::{prelude::*, test_runner::RngSeed};
use solderless_bench::{Gesture, Player};
use solderless_scenario::{Input, Scenario, Value, link::Link};
use solderless_wire::{Action, Button};

fn record(gestures: impl IntoIterator<Item = (u32, Gesture)>) -> Vec<Input> {
    let (mut player, mut inputs) = (Player::default(), Vec::new());
    gestures
        .into_iter()
        .for_each(|(now_ms, gesture)| player.record(&mut inputs, now_ms, 0, gesture));
    inputs
}

fn timeline(gestures: &[(u32, Gesture)]) -> Vec<(u32, Action)> {
    record(gestures.iter().copied()).iter().map(|input| (input.at_ms, input.action)).collect()
}

fn link_length(inputs: Vec<Input>) -> usize {
    let outcome =
        ["state", "score", "lives"].map(|name| (name.into(), Value::Choice("playing".into())));
    let scenario = Scenario { seed: 999_999, inputs, ..Scenario::new("cubes", 60_000) };
    Link { scenario, outcome: outcome.into() }
        .to_url("https://some-course.example.org/solderless/")
        .unwrap()
        .len()
}

#[test]
fn an_instant_tap_is_held_long_enough_to_be_seen() {
    let taps = [true, true, false].map(|is_down| (5, Gesture::Button(Button::Button1, is_down)));
    assert_eq!(
        timeline(&taps),
        [(5, Action::Press(Button::Button1)), (25, Action::Release(Button::Button1))]
    );
}

#[test]
fn a_drag_starts_at_once_and_then_keeps_only_its_latest_position() {
    let drag = [(0, 0.01), (10, 0.3), (20, 0.5), (30, 7.0), (500, 0.0)]
        .map(|(at, x)| (at, Gesture::Drag(x, 0.0)));
    assert_eq!(
        timeline(&drag),
        [(10, 250), (70, 1000), (500, 0)].map(|(at, x)| (at, Action::Stick { x, y: 0 }))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_minute_of_keys_fits_1000_characters(keys in prop::collection::vec((20..480_u32, 1..10_u8), 240)) {
        let (mut now_ms, mut position, mut is_down) = (0, 4, false);
        let inputs = record(keys.into_iter().map(|(gap, key)| {
            now_ms += gap;
            if key == 9 {
                is_down = !is_down;
                return (now_ms, Gesture::Button(Button::Button1, is_down));
            }
            position = (position + key) % 9;
            (now_ms, Gesture::Steer(f32::from(position % 3) - 1.0, f32::from(position / 3) - 1.0))
        }));
        prop_assert_eq!(inputs.len(), 240);
        prop_assert!(link_length(inputs) <= 1000);
    }

    /// No finger moves this erratically, so no real minute takes more.
    #[test]
    fn a_minute_of_noise_on_the_stick_fits_2000_characters(touches in prop::collection::vec((-1.0..1.0_f32, -1.0..1.0_f32), 3750)) {
        let inputs = record((0..).step_by(16).zip(touches).map(|(now_ms, (x, y))| (now_ms, Gesture::Drag(x, y))));
        prop_assert!(inputs.len() >= 990 && inputs.is_sorted_by_key(|input| input.at_ms));
        prop_assert!(link_length(inputs) <= 2000);
    }
}
