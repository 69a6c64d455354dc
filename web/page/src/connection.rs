//! A worker that plays one run, and is ended when this is dropped.

use gloo_timers::callback::Interval;
use solderless_kit::site::address;
use solderless_protocol::{HEARTBEAT_MS, Plan};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

pub struct Connection {
    pub worker: Worker,
    pub is_ready: bool,
    /// Whether it has been given its run.
    pub is_used: bool,
    /// That run, until the worker is ready for it.
    pub plan: Option<Plan>,
    /// `None` until the run has started: a slow download is not a stuck worker.
    pub silent_ticks: Option<u32>,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn()>,
    _watchdog: Interval,
}

impl Connection {
    /// `on_tick` is called as often as the worker should be heard from.
    pub fn new(
        on_message: impl Fn(MessageEvent) + 'static,
        on_error: impl Fn() + 'static,
        on_tick: impl Fn() + 'static,
    ) -> Option<Self> {
        let worker = Worker::new(&address("solderless-worker_loader.js")).ok()?;
        let (on_message, on_error) = (Closure::new(on_message), Closure::new(on_error));
        worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        Some(Self {
            worker,
            is_ready: false,
            is_used: false,
            plan: None,
            silent_ticks: None,
            _on_message: on_message,
            _on_error: on_error,
            _watchdog: Interval::new(HEARTBEAT_MS, on_tick),
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}
