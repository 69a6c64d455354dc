//! The front page.

use leptos::prelude::*;
use solderless_protocol::Plan;
use solderless_scenario::Manifest;

use super::{display::Display, frame::Brand};
use crate::{
    PLAY_MARKER,
    runner::Runner,
    site::{App, Site},
};

/// By now an app has drawn its first screen.
const STILL_PICTURE_MS: u32 = 300;

#[component]
pub fn Home() -> impl IntoView {
    document().set_title("Solderless");
    let apps = expect_context::<Site>().apps;
    view! {
        <header class="top"><Brand /></header>
        <main class="home">
            <h1>"An embedded-systems lab in a browser tab"</h1>
            <p class="lead">
                "Play real-time Rust on a simulated board, then share your run as a link that replays exactly."
            </p>
            <div class="cards">{apps.into_iter().map(|app| view! { <Card app /> }).collect_view()}</div>
        </main>
    }
}

/// An app, playing its demo over and over.
#[component]
fn Card(app: App) -> impl IntoView {
    let href = format!("{PLAY_MARKER}{}", app.name);
    let fresh = Plan::Play { app: app.name.clone(), seed: 0, params: Vec::new() };
    let (plan, runner) = (app.demo.map_or(fresh, Plan::Replay), Runner::new(None));
    runner.start(plan.clone());

    let preference = window().match_media("(prefers-reduced-motion: reduce)").ok().flatten();
    let keeps_still = preference.is_some_and(|preference| preference.matches());
    Effect::new(move || {
        let (is_over, now_ms) =
            runner.status.with(|status| (status.ending.is_some(), status.now_ms));
        if keeps_still && now_ms >= STILL_PICTURE_MS {
            runner.pause(true);
        } else if is_over {
            runner.start(plan.clone());
        }
    });

    let text = move |pick: fn(&Manifest) -> &str| {
        runner.opened.with(|opened| opened.as_ref().map(|opened| pick(&opened.manifest).to_owned()))
    };
    view! {
        <a class="card" href=href>
            <div class="preview"><Display screen=runner.screen /></div>
            <div class="about">
                <p class="eyebrow">{move || text(|app| app.board.title())}</p>
                <h2>{move || text(|app| &app.title).unwrap_or_else(|| app.name.clone())}</h2>
                <p>{move || text(|app| &app.summary)}</p>
                <span class="button primary">"Play"</span>
            </div>
        </a>
    }
}
