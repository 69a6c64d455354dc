//! The way out to a real scope. While it is off there is no audio context, so nothing can sound.

use std::{ops::Deref, rc::Rc};

use js_sys::Reflect;
use leptos::prelude::*;
use solderless_kit::{line_to, speaker};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{AudioContext, AudioContextOptions, AudioContextState, AudioNode, GainNode};

use super::{board::Board, devices, source::Source};

const WIRING_KEY: &str = "solderless.scope.wiring.1";

/// An audio context that closes when it is dropped.
pub struct Context(AudioContext);

impl Context {
    /// Without a `rate` it has the device's own. An empty `device` is the default one.
    pub fn new(rate: Option<u32>, device: &str) -> Result<Self, JsValue> {
        let options = AudioContextOptions::new();
        rate.inspect(|&rate| options.set_sample_rate(rate as f32));
        Reflect::set(&options, &"sinkId".into(), &device.into())?;
        AudioContext::new_with_context_options(&options).map(Self)
    }
}

impl Deref for Context {
    type Target = AudioContext;

    fn deref(&self) -> &AudioContext {
        &self.0
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = self.0.close();
    }
}

/// What makes up for the way that a scope is connected. The browser remembers it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Wiring {
    pub is_swapped: bool,
    /// For X and for Y.
    pub is_inverted: [bool; 2],
}

impl Wiring {
    fn recall() -> Option<Self> {
        let bits: u8 = window().local_storage().ok()??.get_item(WIRING_KEY).ok()??.parse().ok()?;
        Some(Self { is_swapped: bits & 1 != 0, is_inverted: [bits & 2 != 0, bits & 4 != 0] })
    }

    fn keep(self) -> Option<()> {
        let [x, y] = self.is_inverted.map(u8::from);
        let bits = u8::from(self.is_swapped) | x << 1 | y << 2;
        window().local_storage().ok()??.set_item(WIRING_KEY, &bits.to_string()).ok()
    }

    /// How much of one channel of the signal goes to one output.
    fn gain(self, channel: usize, output: usize) -> f32 {
        match ((channel != output) == self.is_swapped, self.is_inverted[channel]) {
            (false, _) => 0.0,
            (true, false) => 1.0,
            (true, true) => -1.0,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Output {
    /// Only the user's own click sets this, and it is never remembered.
    pub is_on: RwSignal<bool>,
    pub device: RwSignal<String>,
    /// From 0 to 1.
    pub level: RwSignal<f32>,
    pub wiring: RwSignal<Wiring>,
    /// Where it says why it has turned itself off.
    message: RwSignal<String>,
    graph: StoredValue<Option<Rc<Graph>>, LocalStorage>,
}

struct Graph {
    context: Context,
    entrance: AudioNode,
    /// For each channel of the signal, its way to each output.
    gains: Vec<(usize, usize, GainNode)>,
}

impl Output {
    /// An output that is off. Once on, it follows the source.
    pub fn new(
        board: Board,
        source: RwSignal<Source, LocalStorage>,
        is_paused: Memo<bool>,
        message: RwSignal<String>,
    ) -> Self {
        let output = Self {
            is_on: RwSignal::new(false),
            device: RwSignal::default(),
            level: RwSignal::new(0.25),
            wiring: RwSignal::new(Wiring::recall().unwrap_or_default()),
            message,
            graph: StoredValue::new_local(None),
        };
        Effect::new(move || {
            output.graph.set_value(None);
            if output.is_on.get() {
                output
                    .connect(board, &source.read(), is_paused)
                    .unwrap_or_else(|error| output.fail(&error));
            }
        });
        Effect::new(move || output.adjust());
        Effect::watch(move || output.wiring.get(), |wiring, _, _| wiring.keep(), false);
        output
    }

    /// The sound card's own time in seconds, while it is playing.
    pub fn clock(self) -> Option<f64> {
        let graph = self.graph.get_value()?;
        (graph.context.state() == AudioContextState::Running).then(|| graph.context.current_time())
    }

    fn connect(self, board: Board, source: &Source, is_paused: Memo<bool>) -> Result<(), JsValue> {
        match (source, source.recording()) {
            (Source::Board, _) => {
                // Each run has a new worker.
                board.opened.track();
                let graph = Rc::downgrade(&self.open(board.rate.get())?);
                spawn_local(async move {
                    let Some(context) = graph.upgrade().map(|graph| graph.context.clone()) else {
                        return;
                    };
                    let made = speaker(&context).await;
                    let Some(graph) = graph.upgrade() else { return };
                    let connect = |node: web_sys::AudioWorkletNode| {
                        node.connect_with_audio_node(&graph.entrance)?;
                        line_to(&node).map(|port| board.host.send_speaker(&port))
                    };
                    made.and_then(connect).unwrap_or_else(|error| self.fail(&error));
                });
            }
            (_, Some(recording)) if !is_paused.get() => {
                let graph = self.open(recording.rate())?;
                let player = graph.context.create_buffer_source()?;
                player.set_buffer(Some(&recording.buffer));
                player.set_loop(true);
                player.connect_with_audio_node(&graph.entrance)?;
                // Between two samples, the browser would blend them.
                let rate = f64::from(recording.rate());
                player.start_with_when_and_grain_offset(
                    0.0,
                    (recording.position() * rate).floor() / rate,
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    fn open(self, rate: u32) -> Result<Rc<Graph>, JsValue> {
        let context = Context::new(Some(rate), &self.device.read())?;
        let on_error =
            Closure::once_into_js(move || self.fail(&js_sys::Error::new("the device has gone")));
        context.add_event_listener_with_callback("error", on_error.unchecked_ref())?;
        let splitter = context.create_channel_splitter_with_number_of_outputs(2)?;
        let merger = context.create_channel_merger_with_number_of_inputs(2)?;
        let mut gains = Vec::new();
        for (channel, output) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let gain = context.create_gain()?;
            splitter.connect_with_audio_node_and_output(&gain, channel as u32)?;
            gain.connect_with_audio_node_and_output_and_input(&merger, 0, output as u32)?;
            gains.push((channel, output, gain));
        }
        merger.connect_with_audio_node(&context.destination())?;
        let graph = Rc::new(Graph { context, entrance: splitter.into(), gains });
        self.graph.set_value(Some(graph.clone()));
        untrack(|| self.adjust());
        Ok(graph)
    }

    fn adjust(self) {
        let (level, wiring) = (self.level.get(), self.wiring.get());
        for (channel, output, gain) in self.graph.get_value().iter().flat_map(|graph| &graph.gains)
        {
            gain.gain().set_value(level * wiring.gain(*channel, *output));
        }
    }

    fn fail(self, error: &JsValue) {
        self.is_on.try_set(false);
        self.message.try_set(format!("The output is off: {}.", devices::explain(error)));
    }
}
