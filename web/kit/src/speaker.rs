//! The audio node that a run's worker feeds.

use js_sys::{Array, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AudioContext, AudioWorkletNode, AudioWorkletNodeOptions, MessageChannel, MessagePort,
};

/// Sound kept ready beyond the device's own buffer, for when the worker is scheduled late.
const SLACK_SECONDS: f64 = 0.022;
const BLOCK: f64 = 128.0;

/// A new stereo speaker. This fails where the browser has no audio worklets.
pub async fn speaker(context: &AudioContext) -> Result<AudioWorkletNode, JsValue> {
    JsFuture::from(context.audio_worklet()?.add_module(&crate::site::address("speaker.js"))?)
        .await?;
    let latency = Reflect::get(context, &"baseLatency".into())?.as_f64().unwrap_or(0.0);
    let options = AudioWorkletNodeOptions::new();
    options.set_number_of_inputs(0);
    options.set_output_channel_count(&Array::of1(&2.into()));
    let blocks = ((latency + SLACK_SECONDS) * f64::from(context.sample_rate()) / BLOCK).ceil();
    options.set_processor_options(Some(&Array::of1(&blocks.into())));
    AudioWorkletNode::new_with_options(context, "speaker", &options)
}

/// A port for a worker to feed this speaker through. It takes the place of any earlier one.
pub fn line_to(speaker: &AudioWorkletNode) -> Result<MessagePort, JsValue> {
    let line = MessageChannel::new()?;
    speaker.port()?.post_message_with_transferable(&JsValue::NULL, &Array::of1(&line.port1()))?;
    Ok(line.port2())
}
