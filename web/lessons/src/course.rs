//! Where the reader is in a lesson, and what the bench must do for that.

use std::sync::Arc;

use leptos::prelude::*;
use solderless_kit::Host;
use solderless_lesson::{Entry, Files, Lesson, SIDE_TABS, Setup, Step};
use solderless_protocol::{Errand, Notice, Request};
use solderless_wire::CYCLES_PER_MICRO;
use wasm_bindgen::JsValue;

use crate::address::Address;

#[derive(Clone, Copy)]
pub struct Course {
    host: Host,
    pub lesson: RwSignal<Arc<Lesson>>,
    runs: StoredValue<Files>,
    pub address: RwSignal<Address>,
    pub next_lesson: RwSignal<Option<Entry>>,
    /// Whether the step's prediction has been made, and with which choice if any.
    pub answer: RwSignal<Option<Option<usize>>>,
    pub is_fixed: RwSignal<bool>,
    pub is_presenting: RwSignal<bool>,
    /// The watches of the run, as text.
    pub watches: RwSignal<Vec<(String, String)>>,
    /// Whether a run has been asked for, and has yet to be set up.
    is_opening: StoredValue<bool>,
}

impl Course {
    pub fn new(host: Host, address: Address) -> Self {
        let course = Self {
            host,
            lesson: RwSignal::default(),
            runs: StoredValue::default(),
            address: RwSignal::new(address),
            next_lesson: RwSignal::default(),
            answer: RwSignal::default(),
            is_fixed: RwSignal::default(),
            is_presenting: RwSignal::default(),
            watches: RwSignal::default(),
            is_opening: StoredValue::default(),
        };
        host.listen(move |notice| match notice {
            Notice::Opened(_) if course.is_opening.get_value() => untrack(|| course.set_up()),
            Notice::Status(status) => {
                let watches = status.watches.iter();
                course
                    .watches
                    .set(watches.map(|(name, value)| (name.clone(), value.to_string())).collect());
            }
            _ => {}
        });
        course
    }

    /// Stays at the same step, so that an author sees the edit that they have just made.
    pub fn open(self, (lesson, runs): (Lesson, Files)) {
        if self.lesson.try_set(Arc::new(lesson)).is_none() {
            self.runs.set_value(runs);
            untrack(|| self.go_to(self.place()));
        }
    }

    pub fn is_open(self) -> bool {
        self.steps() > 0
    }

    pub fn steps(self) -> usize {
        self.lesson.read().steps.len()
    }

    pub fn place(self) -> usize {
        self.address.read().step
    }

    pub fn step(self) -> Step {
        self.lesson.read().steps.get(self.place()).cloned().unwrap_or_default()
    }

    /// Until then the run waits at its start, or it would give the answer away.
    pub fn is_answered(self) -> bool {
        self.step().question.is_none() || self.answer.read().is_some()
    }

    pub fn go_to(self, step: usize) {
        self.address.write().step = step.min(self.steps() - 1);
        self.answer.set(None);
        // A change of the hash would make the page build the bench again.
        let fragment = self.address.read().fragment();
        let _ = window()
            .history()
            .map(|past| past.replace_state_with_url(&JsValue::NULL, "", Some(&fragment)));
        window().scroll_to_with_x_and_y(0.0, 0.0);
        self.switch_fix(false);
    }

    pub fn reveal(self, choice: Option<usize>) {
        self.answer.set(Some(choice));
        self.play();
    }

    pub fn switch_fix(self, is_on: bool) {
        self.is_fixed.set(is_on);
        self.play();
    }

    /// What a clicker's one button does: the answer, then the fix, then the next step.
    pub fn forward(self) {
        if !self.is_answered() {
            self.reveal(None);
        } else if self.step().setup.fix.is_some() && !self.is_fixed.get() {
            self.switch_fix(true);
        } else if self.place() + 1 < self.steps() {
            self.go_to(self.place() + 1);
        }
    }

    pub fn back(self) {
        if self.is_fixed.get() {
            self.switch_fix(false);
        } else {
            self.go_to(self.place().saturating_sub(1));
        }
    }

    fn play(self) {
        let Setup { play, fix, .. } = self.step().setup;
        let name = fix.filter(|_| self.is_fixed.get()).unwrap_or(play);
        if let Some(run) = self.runs.read_value().get(&name) {
            self.is_opening.set_value(true);
            self.host.ask(&Errand::Open(run.clone()));
        }
    }

    fn set_up(self) {
        self.is_opening.set_value(false);
        let Setup { show, span_us, at_us, .. } = self.step().setup;
        if let Some(at_us) = if self.is_answered() { at_us } else { Some(0) } {
            self.host.send(&Request::Pause(true));
            self.host.send(&Request::Seek(u64::from(at_us) * CYCLES_PER_MICRO));
        }
        let name = show.unwrap_or_default();
        if SIDE_TABS.contains(&name.as_str()) {
            self.host.ask(&Errand::ShowTab(String::new()));
        }
        // No name at all closes the drawer.
        let span = span_us.map_or_default(|span| format!(" {span}"));
        self.host.ask(&Errand::ShowTab(name + &span));
    }
}
