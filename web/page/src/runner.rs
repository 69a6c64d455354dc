//! The page's side of a run: starts a worker, and turns what it says into signals.

use std::collections::VecDeque;

use gloo_timers::callback::Interval;
use js_sys::Array;
use leptos::prelude::*;
use solderless_analysis::TaskSummary;
use solderless_bench::Screen;
use solderless_protocol::{
    HEARTBEAT_MS, LOG_LINES, Notice, Opened, Plan, Request, SharedLink, Status, pack, unpack,
};
use wasm_bindgen::prelude::*;
use web_sys::{AudioWorkletNode, MessageEvent, Worker};

use crate::{audio::Audio, site::Site};

/// Counted in the page's own ticks, so that a busy or hidden page does not blame the worker.
const MISSED_HEARTBEATS: u32 = 40;

#[derive(Clone)]
pub struct LogLine {
    /// Counts up, to tell lines apart.
    pub number: u64,
    pub at_ms: u32,
    pub text: String,
}

/// Why there is no worker.
#[derive(Clone, PartialEq)]
pub enum Breakdown {
    /// The run could not start.
    Refused(String),
    /// The worker stopped answering, and was ended.
    Stuck,
}

#[derive(Clone, Copy)]
pub struct Runner {
    connection: StoredValue<Option<Connection>, LocalStorage>,
    site: StoredValue<Site>,
    /// `None` for a run that is only watched.
    audio: Option<Audio>,
    pub opened: RwSignal<Option<Opened>>,
    pub status: RwSignal<Status>,
    pub screen: RwSignal<Option<Screen>>,
    pub log: RwSignal<VecDeque<LogLine>>,
    pub tasks: RwSignal<Vec<TaskSummary>>,
    pub link: RwSignal<Option<Result<SharedLink, String>>>,
    pub is_paused: RwSignal<bool>,
    pub breakdown: RwSignal<Option<Breakdown>>,
}

struct Connection {
    worker: Worker,
    /// What to run, until the worker is ready for it.
    plan: Option<Plan>,
    speaker: Option<AudioWorkletNode>,
    /// `None` until the run has started: a slow download is not a stuck worker.
    silent_ticks: Option<u32>,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn()>,
    _watchdog: Interval,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
        self.speaker.as_ref().map(|speaker| speaker.disconnect());
    }
}

impl Runner {
    /// The run ends with the view that made its runner.
    pub fn new(audio: Option<Audio>) -> Self {
        Self {
            connection: StoredValue::new_local(None),
            site: StoredValue::new(expect_context()),
            audio,
            opened: RwSignal::default(),
            status: RwSignal::default(),
            screen: RwSignal::default(),
            log: RwSignal::default(),
            tasks: RwSignal::default(),
            link: RwSignal::default(),
            is_paused: RwSignal::default(),
            breakdown: RwSignal::default(),
        }
    }

    /// Starts a run in a fresh worker, and ends the one before.
    pub fn start(self, plan: Plan) {
        self.connection.set_value(None);
        self.status.set(Status::default());
        self.log.set(VecDeque::new());
        self.is_paused.set(false);
        self.breakdown.set(None);

        let Ok(worker) = Worker::new("solderless-worker_loader.js") else {
            return self.on_worker_error();
        };
        let on_message = Closure::new(move |event: MessageEvent| {
            unpack(&event.data()).into_iter().for_each(|notice| self.hear(notice));
        });
        let on_error = Closure::new(move || self.on_worker_error());
        worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        self.connection.set_value(Some(Connection {
            worker,
            plan: Some(plan),
            speaker: None,
            silent_ticks: None,
            _on_message: on_message,
            _on_error: on_error,
            _watchdog: Interval::new(HEARTBEAT_MS, move || self.check_pulse()),
        }));
    }

    pub fn send(self, request: &Request) {
        self.with_connection(|connection| connection.worker.post_message(&pack(request)));
    }

    pub fn pause(self, is_paused: bool) {
        self.is_paused.set(is_paused);
        self.send(&Request::Pause(is_paused));
    }

    fn with_connection<R>(self, action: impl FnOnce(&mut Connection) -> R) -> Option<R> {
        self.connection.try_update_value(|connection| connection.as_mut().map(action))?
    }

    fn hear(self, notice: Notice) {
        match notice {
            Notice::Ready => self.open(),
            Notice::Refused(reason) => self.break_down(Breakdown::Refused(reason)),
            Notice::Opened(opened) => {
                self.with_connection(|connection| connection.silent_ticks = Some(0));
                self.opened.set(Some(opened));
            }
            Notice::Frame(screen) => self.screen.set(Some(screen)),
            Notice::Status(status) => {
                self.with_connection(|connection| connection.silent_ticks = Some(0));
                self.status.set(status);
            }
            Notice::Log(lines) => self.log.update(|log| {
                let numbers = log.back().map_or(0, |line| line.number + 1)..;
                log.extend(numbers.zip(lines).map(|(number, (at_ms, text))| LogLine {
                    number,
                    at_ms,
                    text,
                }));
                log.drain(..log.len().saturating_sub(LOG_LINES));
            }),
            Notice::Tasks(tasks) => self.tasks.set(tasks),
            Notice::Link(link) => self.link.set(Some(link)),
        }
    }

    fn open(self) {
        let Some((Some(plan), worker)) =
            self.with_connection(|connection| (connection.plan.take(), connection.worker.clone()))
        else {
            return;
        };
        let apps =
            self.site.get_value().apps.into_iter().map(|app| (app.name, app.cartridge)).collect();
        self.send(&Request::Open { apps, plan });
        self.send(&Request::Pause(self.is_paused.get_untracked()));

        let Some(audio) = self.audio else { return };
        wasm_bindgen_futures::spawn_local(async move {
            // Without a speaker the run is silent, and keeps time by the wall clock.
            let Ok(speaker) = audio.speaker().await else { return };
            if self.with_connection(|connection| connection.worker == worker) != Some(true) {
                return drop(speaker.disconnect());
            }
            let _ = speaker
                .port()
                .and_then(|port| worker.post_message_with_transfer(&port, &Array::of1(&port)));
            self.with_connection(|connection| connection.speaker = Some(speaker));
        });
    }

    fn check_pulse(self) {
        let silent_ticks = self.with_connection(|connection| {
            connection.silent_ticks = connection.silent_ticks.map(|ticks| ticks + 1);
            connection.silent_ticks
        });
        if silent_ticks.flatten() > Some(MISSED_HEARTBEATS) {
            self.break_down(Breakdown::Stuck);
        }
    }

    fn on_worker_error(self) {
        self.break_down(Breakdown::Refused(
            "the simulator could not run: reload to try again".into(),
        ));
    }

    fn break_down(self, breakdown: Breakdown) {
        self.connection.set_value(None);
        self.breakdown.set(Some(breakdown));
    }
}
