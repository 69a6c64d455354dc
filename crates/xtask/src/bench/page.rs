//! Times the page, in Chromium.

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::{AtLeast, AtMost, Figure, figure};
use crate::tools;

pub fn figures(shell: &Shell) -> Result<Vec<Figure>> {
    tools::add_node_packages(shell)?;
    tools::add_chromium(shell)?;
    Ok([apps(shell)?, endurance(shell)?, sprites(shell)?].into_iter().flatten().collect())
}

fn apps(shell: &Shell) -> Result<Vec<Figure>> {
    let measured: Value = serde_json::from_str(&cmd!(shell, "node web/tests/measure.js").read()?)?;
    let figures = [
        ("first_load_kb", "page: gzipped before the first playable frame, kB", Some(AtMost(300.0))),
        ("first_frame_ms", "page: first playable frame on loopback, ms", None),
        ("key_to_sample_ms", "page: synthesiser key to rendered sample, ms", Some(AtMost(45.0))),
        ("audio_gaps", "page: audio gaps in 20 blocks of 250 ms", Some(AtMost(0.0))),
        ("tube_webgl_ms", "tube: the page's time for a WebGL2 frame, ms", Some(AtMost(16.7))),
        ("tube_plain_ms", "tube: a frame on the plain canvas, ms", Some(AtMost(16.7))),
        ("tube_plain_192_ms", "tube: the same at 192 kHz, ms", Some(AtMost(16.7))),
        ("tube_plain_fps", "tube: frames a second on the plain canvas", None),
        ("keyboard_link", "link: a minute of keyboard play, characters", Some(AtMost(1000.0))),
        ("keyboard_inputs", "link: inputs in that minute", None),
        ("touch_link", "link: a minute on the touch stick, characters", Some(AtMost(2000.0))),
        ("touch_inputs", "link: inputs in that minute", None),
    ];
    let pick = |(key, name, target)| Ok(figure(name, measured[key].as_f64().context(key)?, target));
    figures.into_iter().map(pick).collect()
}

/// On a slow line, on a slow processor, and over a long visit.
fn endurance(shell: &Shell) -> Result<Vec<Figure>> {
    let script = cmd!(shell, "node web/tests/measure-endurance.js");
    let measured: Value = serde_json::from_str(&script.read()?)?;
    let figures = [
        ("slow_frame_ms", "page: first playable frame at 1.6 Mbit/s, ms", Some(AtMost(2500.0))),
        ("slow_link_ms", "page: a link's at that speed, ms", Some(AtMost(2500.0))),
        ("slow_lesson_ms", "page: a lesson's at that speed, ms", Some(AtMost(2500.0))),
        ("far_frame_ms", "page: first frame with round trips of 150 ms, ms", None),
        ("far_link_ms", "page: a link's first frame on that line, ms", None),
        ("far_lesson_ms", "page: a lesson's first frame on that line, ms", None),
        ("slowdown", "throttled: a loop in the worker, times slower", Some(AtLeast(4.0))),
        ("switch_mb", "200 switches of app: growth of the page's process, MB", Some(AtMost(20.0))),
        ("switch_heap_mb", "200 switches of app: growth of heap and wasm, MB", Some(AtMost(2.0))),
        ("switch_nodes", "200 switches of app: elements left behind", Some(AtMost(0.0))),
    ];
    let pick = |(key, name, target)| Ok(figure(name, measured[key].as_f64().context(key)?, target));
    let speeds = measured["speeds"].as_object().context("speeds")?.iter().map(|(app, speed)| {
        let name = format!("throttled: {app}, times real time");
        Ok(figure(&name, speed.as_f64().context("speeds")?, AtLeast(0.98)))
    });
    figures.into_iter().map(pick).chain(speeds).collect()
}

pub fn rewinding(shell: &Shell) -> Result<Vec<Figure>> {
    tools::add_node_packages(shell)?;
    tools::add_chromium(shell)?;
    let script = cmd!(shell, "node web/tests/measure-rewind.js 10 60");
    let [short, long]: [Value; 2] = serde_json::from_str(&script.read()?)?;
    let figures = [
        (&short, "speed", "four loaded synths: playing in the page, times real time", None),
        (&short, "median", "four loaded synths: median seek in 10 minutes, ms", None),
        (&short, "worst", "four loaded synths: worst seek in 10 minutes, ms", Some(AtMost(100.0))),
        (&short, "memory", "four loaded synths: memory after 10 minutes, MB", None),
        (&long, "median", "four loaded synths: median seek in an hour, ms", None),
        (&long, "worst", "four loaded synths: worst seek in an hour, ms", None),
        (&long, "memory", "four loaded synths: memory after an hour, MB", Some(AtMost(200.0))),
    ];
    let pick = |(run, key, name, target): (&Value, &'static str, _, _)| {
        Ok(figure(name, run[key].as_f64().context(key)?, target))
    };
    figures.into_iter().map(pick).collect()
}

fn sprites(shell: &Shell) -> Result<Vec<Figure>> {
    let script = cmd!(shell, "node web/tests/measure-sprites.js");
    let rows: Vec<(String, f64)> = serde_json::from_str(&script.read()?)?;
    Ok(rows.iter().map(|(name, value)| figure(name, *value, None)).collect())
}
