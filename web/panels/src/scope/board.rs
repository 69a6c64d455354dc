//! The scope app on its board: its watches, its signal, and the ways to tell it things.

use leptos::prelude::*;
use solderless_beam::Message;
use solderless_bench::{Gesture, SAMPLE_RATE};
use solderless_kit::Host;
use solderless_protocol::{Errand, Framing, Notice, Opened, Request, Status};
use solderless_scenario::Value;
use solderless_tube::Point;
use solderless_wire::{Action, Button};

/// Pushing it turns the app's signal on or off.
pub const SIGNAL_SWITCH: Button = Button::Knob(3);

#[derive(Clone, Copy)]
pub struct Board {
    pub host: Host,
    /// It is set anew for each run.
    pub opened: RwSignal<Option<Opened>>,
    pub status: RwSignal<Status>,
    pub rate: Memo<u32>,
    pub mode: Memo<String>,
    /// The corner of the AC coupling that the app makes up for, or 0.
    pub coupling_hz: Memo<f32>,
}

impl Board {
    /// Follows the run, and gives `hear` its samples with their rate.
    pub fn follow(host: Host, hear: impl Fn(u32, &[Point]) + 'static) -> Self {
        let (opened, status) = (RwSignal::new(None), RwSignal::new(Status::default()));
        let rate = Memo::new(move |_| {
            let of = |opened: &Opened| opened.manifest.sample_rate(&opened.params).hz();
            opened.read().as_ref().map_or(SAMPLE_RATE, of)
        });
        host.listen(move |notice| match notice {
            Notice::Opened(new) => opened.set(Some(new.clone())),
            Notice::Status(new) => status.set(new.clone()),
            Notice::Signal(samples) => {
                let samples = samples.iter().map(|pair| pair.map(|side| f32::from(side) / 32768.0));
                hear(rate.get_untracked(), &samples.collect::<Vec<_>>());
            }
            _ => {}
        });
        // A short run may be over by the time that this part has loaded.
        host.send(&Request::Signal);
        let mode = Memo::new(move |_| watch(status, "mode").to_string());
        let coupling_hz = Memo::new(move |_| number(watch(status, "coupling")) as f32 / 10.0);
        Self { host, opened, status, rate, mode, coupling_hz }
    }

    pub fn word(self, name: &str) -> String {
        watch(self.status, name).to_string()
    }

    pub fn number(self, name: &str) -> i32 {
        number(watch(self.status, name))
    }

    pub fn is(self, name: &str) -> bool {
        self.word(name) == "true"
    }

    pub fn framing(self) -> Framing {
        // The app inverts for an amplifier that inverts again.
        let sign = if self.is("inverted") { -1.0 } else { 1.0 };
        match (self.number("size"), self.number("refresh")) {
            (size @ 1.., refresh @ 1..) => Framing {
                size: sign * size as f32 / 1000.0,
                refresh_hz: refresh as f32,
                ..Framing::UNKNOWN
            },
            _ => Framing::UNKNOWN,
        }
    }

    /// What a parameter was when the run began.
    pub fn param(self, name: &str) -> Value {
        let find = |Opened { manifest, params, .. }: &Opened| {
            let (place, spec) = manifest.param(name).ok()?;
            Some(spec.word.value(manifest.param_numbers(params).ok()?[place]))
        };
        self.opened.read().as_ref().and_then(find).unwrap_or(Value::Number(0))
    }

    pub fn param_number(self, name: &str) -> i32 {
        number(self.param(name))
    }

    /// Changes a parameter while the app runs.
    pub fn set(self, name: &str, value: Value) {
        let message = self.opened.with_untracked(|opened| {
            let (place, spec) = opened.as_ref()?.manifest.param(name).ok()?;
            Some(Message::Set { param: place as u8, value: spec.number(&value).ok()? as u16 })
        });
        self.tell(message);
    }

    pub fn choose(self, name: &str, choice: &str) {
        self.set(name, Value::Choice(choice.into()));
    }

    pub fn make_up_for(self, coupling_hz: f32) {
        self.set("coupling", Value::Number((10.0 * coupling_hz).round() as i32));
    }

    /// Starts again at another sample rate, and otherwise as things stand.
    pub fn restart_at(self, rate: &str) {
        let mut params = self.opened.get_untracked().map_or_default(|opened| opened.params);
        let kept =
            ["mode", "method", "coupling"].map(|name| (name, untrack(|| watch(self.status, name))));
        for (name, value) in kept.into_iter().chain([("rate", Value::Choice(rate.into()))]) {
            params.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
            params.push((name.into(), value));
        }
        self.host.ask(&Errand::Restart(params));
    }

    pub fn tell(self, messages: impl IntoIterator<Item = Message>) {
        self.play(messages.into_iter().map(as_gesture));
    }

    pub fn tap(self, button: Button) {
        self.play(tap(button));
    }

    /// A replay would ignore these, so it is taken over first.
    pub fn play(self, gestures: impl IntoIterator<Item = Gesture>) {
        if self.status.try_update(|status| status.replay_ms.take()).flatten().is_some() {
            self.host.send(&Request::TakeOver);
        }
        gestures.into_iter().for_each(|gesture| self.host.send(&Request::Gesture(0, gesture)));
    }
}

pub fn tap(button: Button) -> [Gesture; 2] {
    [true, false].map(|is_down| Gesture::Button(button, is_down))
}

pub fn as_gesture(message: Message) -> Gesture {
    Gesture::Act(Action::Data(message.to_bytes()))
}

fn watch(status: RwSignal<Status>, name: &str) -> Value {
    let status = status.read();
    let found = status.watches.iter().find(|(other, _)| other == name);
    found.map_or(Value::Number(0), |(_, value)| value.clone())
}

fn number(value: Value) -> i32 {
    if let Value::Number(number) = value { number } else { 0 }
}
