//! The page's one audio context, and the speaker that workers feed.

use leptos::{ev, prelude::*};
use solderless_bench::SAMPLE_RATE;
use wasm_bindgen::prelude::*;
use web_sys::{
    AnalyserNode, AudioContext, AudioContextOptions, AudioContextState, AudioWorkletNode, GainNode,
};

#[derive(Clone, Copy)]
pub struct Audio {
    graph: StoredValue<Option<Graph>, LocalStorage>,
    /// One serves every run, because a browser is slow to free those that are done with.
    speaker: StoredValue<Option<AudioWorkletNode>, LocalStorage>,
    pub is_muted: RwSignal<bool>,
    /// Browsers allow sound only after a key press or a click.
    pub is_allowed: RwSignal<bool>,
}

#[derive(Clone)]
struct Graph {
    context: AudioContext,
    analyser: AnalyserNode,
    volume: GainNode,
}

impl Audio {
    pub fn new() -> Self {
        let audio = Self {
            graph: StoredValue::new_local(None),
            speaker: StoredValue::new_local(None),
            is_muted: RwSignal::new(false),
            is_allowed: RwSignal::new(false),
        };
        window_event_listener(ev::keydown, move |_| audio.wake());
        window_event_listener(ev::pointerdown, move |_| audio.wake());
        // A touch counts as permission only once it ends.
        window_event_listener(ev::pointerup, move |_| audio.wake());
        audio
    }

    pub fn set_muted(self, is_muted: bool) {
        self.is_muted.set(is_muted);
        if let Some(graph) = self.graph.get_value() {
            graph.volume.gain().set_value(if is_muted { 0.0 } else { 1.0 });
        }
    }

    /// Sees the sound before it is muted.
    pub fn analyser(self) -> Option<AnalyserNode> {
        self.graph.get_value().map(|graph| graph.analyser)
    }

    /// The speaker, connected to the output.
    pub async fn speaker(self) -> Result<AudioWorkletNode, JsValue> {
        if let Some(speaker) = self.speaker.get_value() {
            return Ok(speaker);
        }
        let graph = self.graph.get_value().map_or_else(|| self.build(), Ok)?;
        let made = solderless_kit::speaker(&graph.context).await?;
        // Another run may have made one meanwhile.
        let speaker = self.speaker.write_value().get_or_insert(made).clone();
        speaker.connect_with_audio_node(&graph.analyser)?;
        Ok(speaker)
    }

    fn build(self) -> Result<Graph, JsValue> {
        let options = AudioContextOptions::new();
        options.set_sample_rate(SAMPLE_RATE as f32);
        let context = AudioContext::new_with_context_options(&options)?;
        let volume = context.create_gain()?;
        volume.connect_with_audio_node(&context.destination())?;
        let analyser = context.create_analyser()?;
        analyser.set_fft_size(8192);
        analyser.connect_with_audio_node(&volume)?;

        let watched = context.clone();
        let follow_state =
            move || self.is_allowed.set(watched.state() == AudioContextState::Running);
        follow_state();
        context.set_onstatechange(Some(
            Closure::<dyn Fn()>::new(follow_state).into_js_value().unchecked_ref(),
        ));
        let graph = Graph { context, analyser, volume };
        self.graph.set_value(Some(graph.clone()));
        self.set_muted(self.is_muted.get_untracked());
        Ok(graph)
    }

    fn wake(self) {
        if let Some(graph) = self.graph.get_value().filter(|_| !self.is_allowed.get_untracked()) {
            let _ = graph.context.resume();
        }
    }
}
