//! "Will it fit": flash, RAM and processor time against the board's limits.

use leptos::prelude::*;
use solderless_analysis::Percent;
use solderless_flash::{Chip, Elf, FLASH_BYTES, Sizes};
use solderless_kit::site;
use solderless_wire::{CPU_HZ, image::PROGRAM_OFFSET};
use wasm_bindgen_futures::spawn_local;

use crate::{desk::Desk, study::study};

async fn sizes_of(firmware: Option<String>) -> Option<Sizes> {
    Elf::parse(&site::fetch(&firmware?).await.ok()?).ok()?.sizes()
}

fn kib(bytes: u64) -> String {
    solderless_flash::kib(bytes).replace(' ', "\u{a0}")
}

#[component]
pub fn Fit(desk: Desk) -> impl IntoView {
    let (study, sizes) = (study(desk), RwSignal::new(None));
    let app = Memo::new(move |_| desk.app.get());
    Effect::new(move |_| {
        let firmware = app.get()?.firmware;
        spawn_local(async move { _ = sizes.try_set(Some(sizes_of(firmware).await)) });
        Some(())
    });
    let memory = move || {
        match sizes.get() {
        None => view! { <p class="small">"Reading the firmware…"</p> }.into_any(),
        Some(None) => view! { <p class="warning">"This site has no firmware for this app, so its sizes are not known. “solderless build” gives them for an app of your own."</p> }.into_any(),
        Some(Some(Sizes { flash, ram, stack, all_ram })) => {
            let memory = |name, limit: u64, used: u64, (first, fixed): (&'static str, u64), second| {
                let parts = [(first, fixed), (second, used.saturating_sub(fixed))];
                let parts = parts.map(|(part, bytes)| (format!("{part} {}", kib(bytes)), bytes as f64 / limit as f64));
                gauge(name, format!("{} of {}", kib(used), kib(limit)), parts)
            };
            let flash = memory("Flash", FLASH_BYTES as u64, flash, ("loader and settings", PROGRAM_OFFSET as u64), "program");
            (flash, memory("RAM", all_ram, ram, ("stack", stack), "variables and tasks")).into_any()
        }
    }
    };
    let processor = move || {
        let (load, worst) = (study.read().load(), study.read().utilisation());
        let parts = [
            (format!("measured {}", Percent(load)), load),
            (
                format!("{} more if every job is a worst one", Percent((worst - load).max(0.0))),
                (worst - load).max(0.0),
            ),
        ];
        gauge(
            "Processor",
            format!("{} of {}\u{a0}MHz", Percent(worst.max(load)), CPU_HZ / 1_000_000),
            parts,
        )
    };
    let heading = move || {
        app.get().map(|app| {
            format!(
                "Will {} fit the {}'s {}?",
                app.title,
                app.board.title(),
                Chip::of(app.board).name()
            )
        })
    };
    view! {
        <p class="verdict">{heading}</p>
        <div class="gauges">{memory}{processor}</div>
        <p class="small">"The sizes are those of the firmware that Flash writes. " {move || study.read().coverage()}</p>
    }
}

/// A bar of two parts, each a share of the limit.
fn gauge(name: &'static str, amount: String, parts: [(String, f64); 2]) -> impl IntoView {
    let fits = parts[0].1 + parts[1].1 <= 1.0;
    let widths = parts.each_ref().map(|(_, share)| format!("width: {}", Percent(share.min(1.0))));
    view! {
        <div class="gauge" role="group" aria-label=name data-bad=!fits>
            <p><b>{name}</b>" "{amount}" "<strong>{if fits { "✓\u{a0}fits" } else { "✗\u{a0}too much" }}</strong></p>
            <div>{widths.map(|width| view! { <span style=width></span> })}</div>
            <ul class="key">{parts.map(|(text, _)| view! { <li>{text}</li> })}</ul>
        </div>
    }
}
