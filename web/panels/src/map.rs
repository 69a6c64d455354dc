//! The shooter's Map tab: its chunks from above, and the render distance.

use std::f64::consts::{FRAC_PI_4, TAU};

use leptos::{html::Canvas, prelude::*};
use solderless_bench::Gesture;
use solderless_kit::Host;
use solderless_protocol::{Notice, Request, Status};
use solderless_wire::{Action, Mark, MarkKind};
use wasm_bindgen::JsCast;
use web_sys::CanvasRenderingContext2d;

/// The canvas's side, in pixels.
const SIDE: f64 = 640.0;
const CHUNK: f64 = 100.0;
const DISTANCE_KNOB: u8 = 2;

fn colour(kind: MarkKind) -> &'static str {
    match kind {
        MarkKind::Chunk => "#273040",
        MarkKind::NewChunk => "#1d7a5f",
        MarkKind::DroppedChunk => "#8a6a2a",
        MarkKind::Gaze => "#ffffff22",
        MarkKind::Obstacle => "#9fb0c8",
        MarkKind::Enemy => "#ff6b5e",
        MarkKind::Remains => "#6b4a4a",
        MarkKind::Bullet => "#ffe26b",
    }
}

fn watch(status: &Status, name: &str) -> String {
    let found = status.watches.iter().find(|(watch, _)| watch == name);
    found.map_or_default(|(_, value)| value.to_string())
}

#[component]
pub fn Map(host: Host) -> impl IntoView {
    let (canvas, marks) = (NodeRef::<Canvas>::new(), RwSignal::new(Vec::new()));
    let status = RwSignal::new(Status::default());
    host.listen(move |notice| match notice {
        Notice::Map(record) => marks.set(Mark::all_in(record).collect()),
        Notice::Status(latest) => status.set(latest.clone()),
        _ => {}
    });
    let distance =
        Memo::new(move |_| watch(&status.read(), "render_distance").parse().unwrap_or(1));
    Effect::new(move |_| {
        let pen = canvas.get()?.get_context("2d").ok()??.unchecked_into();
        draw(&pen, &marks.read(), distance.get())
    });

    // These turn the board's own knob, which has this job only in the game.
    let stepper = move |label: &'static str, sign: &'static str, by: i8, end: u8| {
        let is_idle = move || {
            let status = status.read();
            distance.get() == end
                || status.replay_ms.is_some()
                || watch(&status, "screen") != "shooter"
        };
        let turn = Request::Gesture(0, Gesture::Act(Action::Turn { knob: DISTANCE_KNOB, by }));
        view! { <button class="button" aria-label=label disabled=is_idle on:click=move |_| host.send(&turn)>{sign}</button> }
    };
    let key = |(kind, name)| view! { <li style=format!("--colour: {}", colour(kind))>{name}</li> };
    let keys = [
        (MarkKind::NewChunk, "loaded"),
        (MarkKind::DroppedChunk, "dropped"),
        (MarkKind::Enemy, "enemy"),
        (MarkKind::Obstacle, "pillar"),
    ];
    view! {
        <style>{include_str!("../../../static/styles/map.css")}</style>
        <p class="small">"Arrows walk and turn, A and D sidestep, Space or J fires, and 2 pauses."</p>
        <div class="map">
            <canvas node_ref=canvas width="640" height="640" role="img" aria-label="The world from above, with north up"></canvas>
        </div>
        <ul class="legend small">{keys.map(key)}</ul>
        <div class="actions">
            {stepper("Shorter render distance", "−", -1, 1)}
            {stepper("Longer render distance", "+", 1, 5)}
            <output>
                "Render distance " {distance}
                <small>{move || format!("{} chunks in memory", (2 * distance.get() + 1_u8).pow(2))}</small>
            </output>
        </div>
    }
}

fn draw(pen: &CanvasRenderingContext2d, marks: &[Mark], distance: u8) -> Option<()> {
    // There is room for the ring of chunks that has just been dropped.
    let zoom = SIDE / CHUNK / f64::from(2 * distance + 4);
    pen.reset_transform().ok()?;
    pen.clear_rect(0.0, 0.0, SIDE, SIDE);
    pen.set_transform(zoom, 0.0, 0.0, -zoom, SIDE / 2.0, SIDE / 2.0).ok()?;
    let disc = |x, y, radius| {
        pen.begin_path();
        pen.arc(x, y, radius, 0.0, TAU).map(|()| pen.fill()).ok()
    };
    for &Mark { kind, east, north } in marks {
        let (x, y) = (f64::from(east), f64::from(north));
        let square = |side: f64| pen.fill_rect(x - side / 2.0, y - side / 2.0, side, side);
        pen.set_fill_style_str(colour(kind));
        match kind {
            MarkKind::Chunk | MarkKind::NewChunk | MarkKind::DroppedChunk => square(CHUNK - 4.0),
            MarkKind::Obstacle => square(14.0),
            MarkKind::Enemy | MarkKind::Remains => disc(x, y, 12.0)?,
            MarkKind::Bullet => disc(x, y, 6.0)?,
            MarkKind::Gaze => {
                let heading = y.atan2(x);
                pen.begin_path();
                pen.move_to(0.0, 0.0);
                pen.arc(0.0, 0.0, x.hypot(y), heading - FRAC_PI_4, heading + FRAC_PI_4).ok()?;
                pen.fill();
            }
        }
    }
    pen.set_fill_style_str("#fff");
    disc(0.0, 0.0, 12.0)
}
