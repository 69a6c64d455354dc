//! The page: a front page of running apps, and a bench to play or replay one on.

mod audio;
mod choices;
mod connection;
mod controls;
mod diary;
mod runner;
mod storage;
mod tracks;
mod views;

use leptos::{ev, prelude::*};
use solderless_kit::site::Site;
use solderless_protocol::CARTRIDGE_MARKER;
use solderless_scenario::link::MARKER;
use views::{BenchPage, Dropped, Home, Opening, Problem, SpritePage};

/// What comes before an app's name in the address of a fresh run. `&NAME=VALUE` sets a parameter.
const PLAY_MARKER: &str = "#play=";
const EMBED_MARKER: &str = "#embed=";
const LESSON_MARKER: &str = "#lesson=";
const FILE_MARKER: &str = "#open";
const SPRITE_MARKER: &str = "#sprite";

/// It is smaller than the standard allocator, and every byte delays the first frame.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    wasm_bindgen_futures::spawn_local(async {
        match Site::fetch().await {
            Some(site) => leptos::mount::mount_to_body(move || router(site)),
            None => leptos::mount::mount_to_body(|| {
                view! { <Problem reason="the list of apps could not be loaded: reload to try again".into() /> }
            }),
        }
    });
}

fn router(site: Site) -> impl IntoView {
    provide_context(site);
    provide_context(audio::Audio::new());
    follow_pixel_density();

    let current = || location().hash().unwrap_or_default();
    let hash = RwSignal::new(current());
    window_event_listener(ev::hashchange, move |_| hash.set(current()));
    let screen = move || {
        let hash = hash.get();
        let opening = match hash.as_str() {
            "" => return view! { <Home /> }.into_any(),
            SPRITE_MARKER => return view! { <SpritePage /> }.into_any(),
            FILE_MARKER => Opening::File,
            _ => match hash.split_at(hash.find('=').map_or(0, |equals| equals + 1)) {
                (PLAY_MARKER, app) => Opening::App(app.into()),
                (CARTRIDGE_MARKER, fingerprint) => Opening::Cartridge(fingerprint.into()),
                (LESSON_MARKER, lesson) => Opening::Lesson(lesson.into()),
                (EMBED_MARKER, payload) => Opening::Embed(format!("{MARKER}{payload}")),
                // A link can be cut short even within its marker.
                _ if MARKER.starts_with(&hash) => Opening::Link(MARKER.into()),
                _ => Opening::Link(hash),
            },
        };
        view! { <BenchPage opening /> }.into_any()
    };
    (screen, view! { <Dropped /> })
}

/// Tells the styles how large a pixel of the device is, so that they scale displays by whole ones.
fn follow_pixel_density() {
    let update = || {
        let style =
            format!("--pixels-per-inch: {}", (96.0 * window().device_pixel_ratio()).round() as u32);
        document().document_element().map(|root| root.set_attribute("style", &style));
    };
    update();
    window_event_listener(ev::resize, move |_| update());
}
