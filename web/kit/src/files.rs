//! Asks the worker that reads and writes links and files, takes the user's files and hands some back.

use js_sys::{Array, Promise, Uint8Array};
use leptos::{ev, prelude::*};
use solderless_protocol::{Answer, Job, pack, unpack};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Event, File, HtmlElement, HtmlInputElement, MessageEvent, Url, Worker};

const NOT_LOADED: &str = "a part of the page could not be loaded: try again";

/// Has that worker do a job.
pub async fn ask(job: Job) -> Answer {
    let answer = exchange("solderless-files_loader.js", &pack(&job)).await?;
    unpack(&answer).unwrap_or_else(|| Err(NOT_LOADED.into()))
}

/// Starts a worker, sends it a message once it is ready, and ends it once it has answered.
pub async fn exchange(script: &str, message: &JsValue) -> Result<JsValue, String> {
    let answer = async {
        let worker = Worker::new(&crate::site::address(script)).ok()?;
        let next_message = || {
            JsFuture::from(Promise::new(&mut |resolve, reject| {
                worker.set_onmessage(Some(&resolve));
                worker.set_onerror(Some(&reject));
            }))
        };
        next_message().await.ok()?;
        worker.post_message(message).ok()?;
        let reply = next_message().await;
        worker.terminate();
        Some(reply.ok()?.unchecked_into::<MessageEvent>().data())
    };
    answer.await.ok_or_else(|| NOT_LOADED.into())
}

/// What was chosen in the file input that has changed. That is emptied, so that the same files can
/// be chosen again once they have been edited.
pub fn chosen(change: &Event) -> Vec<File> {
    let input: HtmlInputElement = event_target(change);
    let files = (0..).map_while(|place| input.files()?.get(place)).collect();
    input.set_value("");
    files
}

/// Opens a file that is dropped anywhere on the page, for as long as the calling component is shown.
pub fn take_dropped(open: impl Fn(File) + 'static) {
    // The page allows the drop, and takes cartridges first.
    let listener = window_event_listener(ev::drop, move |event| {
        if let Some(file) = event.data_transfer().and_then(|dropped| dropped.files()?.get(0)) {
            event.prevent_default();
            open(file);
        }
    });
    on_cleanup(move || listener.remove());
}

/// Whether a file is named like a cartridge.
pub fn is_cartridge(file: &File) -> bool {
    file.name().to_ascii_lowercase().ends_with(".wasm")
}

/// Reads a file, but only one byte past `limit`: enough to see that it is too large.
/// One that cannot be read is empty.
pub async fn read(file: &Blob, limit: usize) -> Vec<u8> {
    let Ok(start) = file.slice_with_f64_and_f64(0.0, limit as f64 + 1.0) else { return Vec::new() };
    let buffer = JsFuture::from(start.array_buffer()).await;
    buffer.map_or_default(|buffer| Uint8Array::new(&buffer).to_vec())
}

/// Offers a file as a download.
pub fn download(name: &str, bytes: &[u8]) -> Option<()> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).ok()?;
    let (url, anchor) =
        (Url::create_object_url_with_blob(&blob).ok()?, document().create_element("a").ok()?);
    anchor
        .set_attribute("href", &url)
        .and_then(|()| anchor.set_attribute("download", name))
        .ok()?;
    anchor.unchecked_into::<HtmlElement>().click();
    Url::revoke_object_url(&url).ok()
}
