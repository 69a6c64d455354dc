//! Keyboard and gamepad, and what they share with the pointer: who is holding what.

use gloo_timers::callback::Interval;
use leptos::{ev, prelude::*};
use solderless_bench::Gesture;
use solderless_protocol::Request;
use solderless_wire::Button;
use wasm_bindgen::JsCast;
use web_sys::{Element, Gamepad, GamepadButton, KeyboardEvent};

use crate::runner::Runner;

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Button(Button),
    /// The stick, all the way to the right or left, up or down.
    Lean(i8, i8),
}

/// Keys by their place on the keyboard, whatever is printed on them.
fn control_of_key(code: &str) -> Option<Control> {
    Some(match code {
        "ArrowLeft" | "KeyA" => Control::Lean(-1, 0),
        "ArrowRight" | "KeyD" => Control::Lean(1, 0),
        "ArrowUp" | "KeyW" => Control::Lean(0, 1),
        "ArrowDown" | "KeyS" => Control::Lean(0, -1),
        "KeyJ" | "Space" | "Enter" | "Digit1" => Control::Button(Button::Button1),
        "KeyK" | "Digit2" => Control::Button(Button::Button2),
        "KeyL" => Control::Button(Button::Stick),
        _ => return None,
    })
}

/// Buttons of the standard gamepad layout.
const GAMEPAD: [(u32, Control); 7] = [
    (0, Control::Button(Button::Button1)),
    (1, Control::Button(Button::Button2)),
    (10, Control::Button(Button::Stick)),
    (12, Control::Lean(0, 1)),
    (13, Control::Lean(0, -1)),
    (14, Control::Lean(-1, 0)),
    (15, Control::Lean(1, 0)),
];
const GAMEPAD_POLL_MS: u32 = 16;
const GAMEPAD_DEAD_ZONE: f32 = 0.15;

/// What can hold a control down. Several can hold the same one.
#[derive(Clone, PartialEq)]
pub enum Holder {
    Key(String),
    Pointer(i32),
    Gamepad(u32),
}

#[derive(Clone, Copy)]
pub struct Controls {
    runner: Runner,
    held: StoredValue<Vec<(Holder, Control)>>,
}

impl Controls {
    /// Listens to the keyboard and to gamepads for as long as the calling view lives.
    pub fn listen(runner: Runner) -> Self {
        let controls = Self { runner, held: StoredValue::default() };
        let listeners = [
            window_event_listener(ev::keydown, move |event| controls.key_down(&event)),
            window_event_listener(ev::keyup, move |event| {
                controls.release(&Holder::Key(event.code()))
            }),
            window_event_listener(ev::blur, move |_| controls.release_all()),
        ];
        on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
        let mut lean = (0.0, 0.0);
        StoredValue::new_local(Interval::new(GAMEPAD_POLL_MS, move || {
            controls.poll_gamepad(&mut lean)
        }));
        controls
    }

    /// Does nothing while paused, so that presses cannot pile up.
    pub fn hold(self, holder: Holder, control: Control) {
        let is_new = self.held.read_value().iter().all(|(other, _)| *other != holder);
        if is_new && !self.runner.is_paused.get_untracked() {
            self.held.write_value().push((holder, control));
            self.report(control);
        }
    }

    pub fn release(self, holder: &Holder) {
        let place = self.held.read_value().iter().position(|(other, _)| other == holder);
        if let Some((_, control)) = place.map(|place| self.held.write_value().remove(place)) {
            self.report(control);
        }
    }

    /// Moves the stick anywhere from -1 to 1.
    pub fn drag(self, x: f32, y: f32) {
        if (x, y) == (0.0, 0.0) || !self.runner.is_paused.get_untracked() {
            self.runner.send(&Request::Gesture(Gesture::Drag(x, y)));
        }
    }

    /// Without the focus, the page would never hear that a key has come up.
    fn release_all(self) {
        self.held.get_value().iter().for_each(|(holder, _)| self.release(holder));
        self.drag(0.0, 0.0);
    }

    fn report(self, control: Control) {
        let is_held = |control| self.held.read_value().iter().any(|&(_, held)| held == control);
        let axis = |x, y| {
            f32::from(is_held(Control::Lean(x, y))) - f32::from(is_held(Control::Lean(-x, -y)))
        };
        self.runner.send(&Request::Gesture(match control {
            Control::Button(button) => Gesture::Button(button, is_held(control)),
            Control::Lean(..) => Gesture::Steer(axis(1, 0), axis(0, 1)),
        }));
    }

    fn key_down(self, event: &KeyboardEvent) {
        if let Some(control) = control_of_key(&event.code()).filter(|_| is_shortcut(event)) {
            event.prevent_default();
            self.hold(Holder::Key(event.code()), control);
        }
    }

    fn poll_gamepad(self, lean: &mut (f32, f32)) {
        let gamepads =
            window().navigator().get_gamepads().ok().filter(|_| document().has_focus() == Ok(true));
        let gamepad = gamepads.and_then(|all| all.iter().find(|gamepad| gamepad.is_object()));
        let gamepad = gamepad.map(Gamepad::unchecked_from_js);
        for (index, control) in GAMEPAD {
            let button = gamepad
                .as_ref()
                .map(|gamepad| gamepad.buttons().get(index))
                .filter(|button| button.is_object());
            if button.is_some_and(|button| button.unchecked_into::<GamepadButton>().pressed()) {
                self.hold(Holder::Gamepad(index), control);
            } else {
                self.release(&Holder::Gamepad(index));
            }
        }
        let axis = |index| {
            let value = gamepad
                .as_ref()
                .and_then(|gamepad| gamepad.axes().get(index).as_f64())
                .unwrap_or(0.0) as f32;
            if value.abs() < GAMEPAD_DEAD_ZONE { 0.0 } else { value }
        };
        let now = (axis(0), -axis(1));
        if std::mem::replace(lean, now) != now {
            self.drag(now.0, now.1);
        }
    }
}

/// Whether a key is meant for the board, and not for the browser or for what has the focus.
pub fn is_shortcut(event: &KeyboardEvent) -> bool {
    let takes_the_key = if is_activation(event) {
        "a, button, dialog, input, select, textarea"
    } else {
        "dialog, input, select, textarea"
    };
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let is_taken =
        target.is_some_and(|target| target.closest(takes_the_key).ok().flatten().is_some());
    !(is_taken || event.ctrl_key() || event.meta_key() || event.alt_key())
}

/// Whether this is a key that presses whatever has the focus.
pub fn is_activation(event: &KeyboardEvent) -> bool {
    matches!(event.code().as_str(), "Space" | "Enter")
}
