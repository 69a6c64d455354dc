//! The real board's tab: an app's watches, log and trace, or a plain console for any other program.

mod heard;
mod link;

use std::time::Duration;

use leptos::prelude::*;
use link::{Link, State};
pub use link::{connect_when_shown, reconnect};
use solderless_flash::Chip;
use solderless_kit::{Host, TaskTable, sentence};
use solderless_protocol::{Errand, Notice};
use solderless_wire::{Action, CYCLES_PER_MILLI, serial::Request};

use crate::browser;

const BAUD_RATES: [u32; 10] =
    [1200, 2400, 4800, 9600, 19_200, 38_400, 57_600, 115_200, 230_400, 921_600];
/// A burst ends after this long, if the board's free RAM has not filled first.
const LONGEST_BURST: Duration = Duration::from_secs(1);

#[component]
pub fn Live(host: Host) -> impl IntoView {
    if !browser::has_serial() {
        return view! { <p>"This browser cannot reach a serial port. Chrome, Edge and Firefox can, on a computer and a secure page."</p> }.into_any();
    }
    let (link, page_app) = (Link::new(), RwSignal::new(String::new()));
    let is_same_app = Memo::new(move |_| {
        link.heard
            .read()
            .app
            .manifest
            .as_ref()
            .is_some_and(|manifest| manifest.name == *page_app.read())
    });
    host.listen(move |notice| match notice {
        Notice::Opened(opened) => {
            link.let_go();
            page_app.set(opened.manifest.name.clone());
            link.set_chip(Chip::of(opened.manifest.board));
        }
        Notice::Played(Action::Module(_) | Action::Can(_)) => {}
        Notice::Played(action) if is_same_app.get_untracked() => {
            link.request(Request::Act(*action))
        }
        _ => {}
    });

    let is_open = Memo::new(move |_| link.state.get() == State::Open);
    let is_app = Memo::new(move |_| link.heard.read().is_app);
    let news = Memo::new(move |_| match (link.state.get(), &link.heard.read().app) {
        (State::Closed, _) => {
            "Connect a real board to see its log and watches, and to play it from this page.".into()
        }
        (State::Lent, _) => "The board is being flashed.".into(),
        (State::Failed(problem), _) => browser::explain(&problem),
        (State::Open, app) => match &app.manifest {
            Some(manifest) if is_same_app.get() => {
                format!(
                    "It runs {} with seed {}. The controls on this page play it too.",
                    manifest.title, app.seed
                )
            }
            Some(manifest) => {
                format!("It runs {}. Open that app to play it from the page.", manifest.title)
            }
            None => "No Solderless app has answered, so this is a plain console.".into(),
        },
    });
    let toggle = move |_| if is_open.get() { link.disconnect() } else { link.connect() };
    view! {
        <style>{include_str!("../../../../static/styles/log.css")}</style>
        <style>{include_str!("../../../../static/styles/live.css")}</style>
        <div class="connection">
            <p role="status" class="small">{news}</p>
            <button class="button" disabled=move || link.state.get() == State::Lent on:click=toggle>
                {move || if is_open.get() { "Disconnect" } else { "Connect" }}
            </button>
        </div>
        {move || match (is_app.get(), is_open.get()) {
            (true, _) => view! { <App host link is_open /> }.into_any(),
            (false, true) => view! { <Console link /> }.into_any(),
            (false, false) => ().into_any(),
        }}
    }
    .into_any()
}

#[component]
fn App(host: Host, link: Link, is_open: Memo<bool>) -> impl IntoView {
    let watches = Memo::new(move |_| link.heard.read().app.watches());
    let fault = Memo::new(move |_| link.heard.read().app.fault.clone());
    let trace = Memo::new(move |_| link.heard.read().app.trace.clone());
    let log = Memo::new(move |_| {
        let app = &link.heard.read().app;
        let lost = (app.lost_lines > 0)
            .then(|| format!("({} lines were too many for the line)", app.lost_lines));
        app.log.iter().cloned().chain(lost).collect::<String>()
    });
    let is_capturing = RwSignal::new(false);
    let capture = move |_| {
        is_capturing.set(true);
        link.heard.write().app.trace = None;
        link.request(Request::Burst(true));
        set_timeout(move || link.request(Request::Burst(false)), LONGEST_BURST);
    };
    let watch = |(name, value)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    view! {
        {move || fault.get().map(|reason| view! { <p class="warning" role="alert">{sentence(&reason)}</p> })}
        <dl class="watches" aria-label="The real board's watches">{move || watches.get().into_iter().map(watch).collect_view()}</dl>
        <Scroll name="The real board's log" text=log />
        <div class="actions">
            <button class="button" disabled=move || !is_open.get() on:click=capture>"Capture a trace"</button>
        </div>
        {move || match trace.get() {
            Some(Ok(burst)) => view! {
                <p class="small">{format!("The board recorded {} ms. Recording takes some of its time.", burst.cycles() / CYCLES_PER_MILLI)}</p>
                <TaskTable tasks=Signal::stored(burst.analysis().tasks(burst.cycles())) />
                <button class="button" on:click=move |_| host.ask(&Errand::Inspect(postcard::to_vec(&burst).unwrap_or_default()))>
                    "Show it in the instruments"
                </button>
            }.into_any(),
            Some(Err(())) => view! { <p class="warning">"A part of the trace was lost on the line. Capture it again."</p> }.into_any(),
            None => view! { <p class="small" hidden=move || !is_capturing.get()>"Waiting for the trace…"</p> }.into_any(),
        }}
    }
}

#[component]
fn Console(link: Link) -> impl IntoView {
    let typed = RwSignal::new(String::new());
    let send = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        link.send(format!("{}\r\n", typed.get()).as_bytes());
        typed.set(String::new());
    };
    let set_baud = move |event| {
        link.baud.set(event_target_value(&event).parse().unwrap_or(BAUD_RATES[0]));
        link.reopen();
    };
    let option =
        |rate| view! { <option selected=rate == link.baud.get_untracked()>{rate}</option> };
    view! {
        <label>"Baud rate"<select on:change=set_baud>{BAUD_RATES.map(option)}</select></label>
        <Scroll name="Console" text=Memo::new(move |_| link.heard.read().text()) />
        <form class="connection" on:submit=send>
            <input aria-label="A line to send" bind:value=typed />
            <button class="button">"Send"</button>
        </form>
    }
}

#[component]
fn Scroll(name: &'static str, text: Memo<String>) -> impl IntoView {
    view! { <div class="log received" role="log" aria-live="off" aria-label=name tabindex="0"><pre>{text}</pre></div> }
}
