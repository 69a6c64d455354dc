//! From a scenario to the text of its file.

use solderless_wire::{Action, Button, STICK_FULL};

use super::write_expectation;
use crate::{Caption, Input, MAX_DURATION_MS, Scenario, Value};

/// The text that [`read`](super::read) turns into this same scenario.
///
/// A link can have times that no run reaches. Those are written as the latest that a file can have.
pub fn write(scenario: &Scenario) -> String {
    let Scenario { app, seed, boards, duration_ms, params, inputs, expectations, .. } = scenario;
    let mut text = format!("app = {}\n", quoted(app));
    if !scenario.title.is_empty() {
        text += &format!("title = {}\n", quoted(&scenario.title));
    }
    text += &format!("seed = {seed}\n");
    if *boards != 1 {
        text += &format!("boards = {boards}\n");
    }
    text += &format!("duration_ms = {duration_ms}\n");
    if scenario.open_at_ms != 0 {
        text += &format!("open_at_ms = {}\n", scenario.open_at_ms.min(scenario.duration_ms));
    }
    if !scenario.start_offsets_us.is_empty() {
        text += &format!("start_offsets_us = {:?}\n", scenario.start_offsets_us);
    }

    if !params.is_empty() {
        text += "\n[params]\n";
    }
    for (name, value) in params {
        let is_bare =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let key = if is_bare && !name.is_empty() { name.clone() } else { quoted(name) };
        text += &format!("{key} = {}\n", to_toml(value));
    }
    for Caption { at_ms, for_ms, text: words } in &scenario.captions {
        text += &heading("caption", *at_ms, 0);
        if *for_ms != Caption::USUAL_MS {
            text += &format!("for_ms = {}\n", MAX_DURATION_MS.min(*for_ms));
        }
        text += &format!("text = {}\n", quoted(words));
    }
    for Input { at_ms, board, action } in inputs {
        text += &heading("input", *at_ms, *board);
        text += &match *action {
            Action::Press(button) => format!("press = \"{}\"\n", button.name()),
            Action::Release(button) => format!("release = \"{}\"\n", button.name()),
            Action::Turn { knob, by } => {
                format!("turn = \"{}\"\nby = {by}\n", Button::Knob(knob).name())
            }
            Action::Module(change) => format!("module = \"{}\"\n", change.name()),
            Action::Midi(bytes) => format!("midi = {bytes:?}\n"),
            Action::Data(bytes) => format!("data = {bytes:?}\n"),
            Action::Can(frame) => {
                let data: String = frame.data().iter().map(|byte| format!(", {byte}")).collect();
                format!("can = [{:#x}{data}]\n", frame.id())
            }
            Action::Stick { x, y } => format!("stick = {:?}\n", shares([x, y])),
            Action::Click { x, y } => format!("click = {:?}\n", shares([x, y])),
        };
    }
    text.extend(expectations.iter().map(write_expectation));
    text
}

fn shares(axes: [i16; 2]) -> [f64; 2] {
    axes.map(|axis| f64::from(axis) / f64::from(STICK_FULL))
}

fn heading(table: &str, at_ms: u32, board: u8) -> String {
    let board = if board == 0 { String::new() } else { format!("board = {board}\n") };
    format!("\n[[{table}]]\nat_ms = {}\n{board}", at_ms.min(MAX_DURATION_MS))
}

/// On one line, and with nothing in it that could command a terminal.
pub(super) fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' | '\n' | '\t' => character.escape_default().to_string(),
        _ if character.is_control() => format!("\\u{:04x}", u32::from(character)),
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

pub(super) fn to_toml(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        Value::Choice(name) => quoted(name),
    }
}
