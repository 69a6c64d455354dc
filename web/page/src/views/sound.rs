//! The synthesiser's Sound tab: its waveform and spectrum, MIDI in, and files.

use gloo_timers::callback::Interval;
use js_sys::{Function, Uint8Array};
use leptos::{html::Canvas, prelude::*};
use solderless_bench::Gesture;
use solderless_protocol::{Job, Request};
use solderless_wire::Action;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    AnalyserNode, CanvasRenderingContext2d, HtmlInputElement, MidiAccess, MidiInput,
    MidiMessageEvent,
};

use super::sentence;
use crate::{audio::Audio, files, runner::Runner, tracks};

const WIDTH: usize = 512;
/// The waveform has the top half, and the spectrum the bottom half.
const HALF: f64 = 128.0;
/// A little more than the importer takes, so that it can say that a file is too large.
const MOST_BYTES_READ: i32 = 5 << 20;

#[component]
pub fn Sound(runner: Runner) -> impl IntoView {
    let (canvas, audio) = (NodeRef::<Canvas>::new(), expect_context::<Audio>());
    StoredValue::new_local(Interval::new(40, move || {
        let pen = canvas.get_untracked().and_then(|canvas| canvas.get_context("2d").ok()?);
        pen.zip(audio.analyser())
            .into_iter()
            .for_each(|(pen, analyser)| plot(&pen.unchecked_into(), &analyser));
    }));

    let say = move |message: String| _ = runner.message.try_set(sentence(&message));
    let open = move |event: web_sys::Event| {
        let input: HtmlInputElement = event_target(&event);
        let Some(file) = input
            .files()
            .and_then(|files| files.get(0)?.slice_with_i32_and_i32(0, MOST_BYTES_READ).ok())
        else {
            return;
        };
        spawn_local(async move {
            let bytes = JsFuture::from(file.array_buffer())
                .await
                .map_or(Vec::new(), |buffer| Uint8Array::new(&buffer).to_vec());
            input.set_value("");
            say(match files::ask(Job::OpenMidi(bytes)).await {
                Ok((loaded, left_out)) => {
                    tracks::replace(runner, &loaded);
                    if left_out.is_empty() {
                        "the whole file is playing".into()
                    } else {
                        format!("playing, but this was left out: {left_out}")
                    }
                }
                Err(reason) => format!("{reason}. The tracks are as they were"),
            });
        });
    };
    let use_midi = move |_| {
        spawn_local(async move {
            say(match listen_to_midi(runner).await {
                Some(()) => "MIDI keyboards now play the westmost module".into(),
                None => "this browser does not allow MIDI".into(),
            });
        });
    };
    let is_replay = move || runner.status.read().replay_ms.is_some();
    view! {
        <canvas node_ref=canvas class="scope" width=WIDTH height=2.0 * HALF role="img" aria-label="Waveform and spectrum"></canvas>
        <p class="small">"The last 11 ms, and the spectrum from 30 Hz to 24 kHz."</p>
        <div class="actions">
            <label class="button">
                "Open MIDI file"
                <input type="file" accept=".mid,.midi" disabled=is_replay on:change=open />
            </label>
            <button class="button" disabled=is_replay on:click=use_midi>"Use MIDI keyboard"</button>
            <button class="button" on:click=move |_| runner.save("tracks.mid", Job::MakeMidi(runner.saved.get_value().into()))>
                "Save tracks"
            </button>
            <button class="button" on:click=move |_| runner.send(&Request::Recording)>"Save sound"</button>
        </div>
        <p role="status">{move || runner.message.get()}</p>
        <p class="small">"Opening a file replaces all four tracks. Save sound writes the last five minutes as WAV."</p>
    }
}

fn plot(pen: &CanvasRenderingContext2d, analyser: &AnalyserNode) {
    let (mut samples, mut levels) =
        (vec![0.0; 4 * WIDTH], vec![0; analyser.frequency_bin_count() as usize]);
    analyser.get_float_time_domain_data(&mut samples);
    analyser.get_byte_frequency_data(&mut levels);
    // Starting at the lowest point keeps a steady note still.
    let start = (0..3 * WIDTH)
        .fold(0, |lowest, at| if samples[at] < samples[lowest] { at } else { lowest });
    let peak = samples.iter().fold(0.02, |peak: f32, sample| peak.max(sample.abs()));
    let row = |at: usize| HALF / 2.0 * f64::from(1.0 - 0.9 * samples[at] / peak);

    pen.clear_rect(0.0, 0.0, WIDTH as f64, 2.0 * HALF);
    pen.set_fill_style_str("#5bd6bd");
    // Each octave is equally wide.
    let mut bin = levels.len() as f64 / 800.0;
    for x in 0..WIDTH {
        let (here, next) = (row(start + x), row(start + x + 1));
        pen.fill_rect(x as f64, here.min(next), 2.0, (here - next).abs() + 2.0);
        let first = bin as usize;
        bin *= 1.01314;
        let loudest = levels
            .iter()
            .take(bin as usize + 1)
            .skip(first)
            .max()
            .map_or(0.0, |&level| f64::from(level));
        pen.fill_rect(x as f64, 2.0 * HALF, 1.0, -1.0 - loudest * HALF / 280.0);
    }
}

async fn listen_to_midi(runner: Runner) -> Option<()> {
    let access: MidiAccess = JsFuture::from(window().navigator().request_midi_access().ok()?)
        .await
        .ok()?
        .unchecked_into();
    let on_message = move |event: MidiMessageEvent| {
        // Notes, the bend wheel and all-notes-off. Clocks and pressure would only lengthen links.
        if let Ok(
            &[status @ (0x80..=0x9F | 0xE0..=0xEF), first, second]
            | &[status @ 0xB0..=0xBF, first @ (120 | 123), second],
        ) = event.data().as_deref()
        {
            runner.send(&Request::Gesture(0, Gesture::Act(Action::Midi([status, first, second]))));
        }
    };
    let on_message: Function = Closure::<dyn Fn(_)>::new(on_message).into_js_value().into();
    let ports = access.clone();
    let attach = move || {
        for input in ports.inputs().unchecked_into::<js_sys::Map>().values().into_iter().flatten() {
            input.unchecked_into::<MidiInput>().set_onmidimessage(Some(&on_message));
        }
    };
    attach();
    access
        .set_onstatechange(Some(Closure::<dyn Fn()>::new(attach).into_js_value().unchecked_ref()));
    Some(())
}
