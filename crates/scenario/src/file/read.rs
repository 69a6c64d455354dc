//! From a file's bytes to a scenario that its app can play.

use std::ops::Range;

use solderless_wire::{Action, Change, MAX_TASKS, STICK_FULL, can::Frame};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};
use toml_parser::{Source, lexer::TokenKind};

use super::{
    FileError, MAX_BYTES,
    fields::{Field, Fields, Located, Result},
    read_expect::Reader,
    split,
};
use crate::{
    Caption, Input, MAX_CAPTION, MAX_DURATION_MS, MAX_INPUTS, MAX_SEED, MAX_START_OFFSET_US,
    MAX_TITLE, Manifest, Scenario, Value, caption, expect, find_by_name,
};

/// Reads a scenario file. `find_app` looks up the app that it names, or says why it cannot.
pub fn read(
    bytes: &[u8],
    find_app: impl FnOnce(&str) -> std::result::Result<Manifest, String>,
) -> std::result::Result<Scenario, FileError> {
    if bytes.len() > MAX_BYTES {
        let message = format!("a scenario file holds at most {} MiB", MAX_BYTES >> 20);
        return Err(FileError { line: 1, column: 1, span: 0..0, message });
    }
    let text = decode(bytes);
    let checked = if str::from_utf8(bytes).is_ok() { Ok(()) } else { check_encoding(&text) };
    checked.and_then(|()| parse(&text, find_app)).map_err(|Located { span, message }| {
        let span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
        let lines = text[..span.start].split('\n');
        let column = 1 + lines.clone().next_back().map_or(0, |line| line.chars().count());
        FileError { line: lines.count(), column, span, message }
    })
}

/// The text of a file: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => String::from_utf16le_lossy(rest).into(),
        [0xFE, 0xFF, rest @ ..] => String::from_utf16be_lossy(rest).into(),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

/// Another encoding's letters do no harm in a comment, but would change a title or a log's text.
fn check_encoding(text: &str) -> Result<()> {
    let tokens = Source::new(text).lex().filter(|token| token.kind() != TokenKind::Comment);
    let mut spans = tokens.map(|token| token.span().start()..token.span().end());
    spans
        .find(|span| text[span.clone()].contains(char::REPLACEMENT_CHARACTER))
        .map_or(Ok(()), |span| Err(Located { span, message: "save this file as UTF-8".into() }))
}

fn parse(
    text: &str,
    find_app: impl FnOnce(&str) -> std::result::Result<Manifest, String>,
) -> Result<Scenario> {
    let (rest, more_inputs) = split::without_inputs(text);
    let document = document(&rest)?;
    let keys = [
        "app",
        "title",
        "seed",
        "boards",
        "duration_ms",
        "open_at_ms",
        "start_offsets_us",
        "params",
        "input",
        "caption",
        "expect",
    ];
    let fields = Field::new("scenario", &document).fields("key", &keys)?;

    let app = fields.required("app")?;
    let manifest = app.blame(find_app(app.text()?))?;
    let mut scenario = Scenario::new(&manifest.name, moment(fields.required("duration_ms")?)?);
    if let Some(seed) = fields.optional("seed") {
        scenario.seed = seed.integer_within(0..=MAX_SEED as i64)? as u64;
    }
    if let Some(boards) = fields.optional("boards") {
        scenario.boards = boards.blame(manifest.check_boards(boards.integer()?))?;
    }
    if let Some(title) = fields.optional("title") {
        scenario.title = words(title, "title", MAX_TITLE)?;
    }
    if let Some(at) = fields.optional("open_at_ms") {
        scenario.open_at_ms = at.integer_within(0..=scenario.duration_ms.into())? as u32;
    }
    if let Some(list) = fields.optional("start_offsets_us") {
        let wanted = format!("up to {MAX_TASKS} whole numbers from 0 to {MAX_START_OFFSET_US}");
        let offset = |&us: &i64| u32::try_from(us).ok().filter(|&us| us <= MAX_START_OFFSET_US);
        scenario.start_offsets_us = list.list(&wanted, |numbers| {
            (numbers.len() <= MAX_TASKS).then(|| numbers.iter().map(offset).collect())?
        })?;
    }
    if let Some(list) = fields.optional("caption") {
        list.blame(caption::check_count(list.tables()?.len()))?;
        scenario.captions = list.tables()?.map(caption).collect::<Result<_>>()?;
        scenario.captions.sort_by_key(|caption| caption.at_ms);
    }
    if let Some(table) = fields.optional("params") {
        scenario.params = params(table, &manifest)?;
    }
    if let Some(list) = fields.optional("input") {
        if list.tables()?.len() + more_inputs.len() > MAX_INPUTS {
            return Err(list.error(crate::too_many_inputs()));
        }
        let inputs = list.tables()?.map(|table| Ok((input(table, &manifest)?, table.span())));
        let more = more_inputs.into_iter().map(|table| lone_input(text, table, &manifest));
        let mut inputs: Vec<_> = inputs.chain(more).collect::<Result<_>>()?;
        // What happens in the same millisecond keeps the file's order.
        inputs.sort_by_key(|(input, span)| (input.at_ms, span.start));
        scenario.inputs = inputs.iter().map(|(input, _)| *input).collect();
        scenario
            .check_inputs(&manifest)
            .map_err(|(place, message)| Located { span: inputs[place].1.clone(), message })?;
    }
    if let Some(list) = fields.optional("expect") {
        let reader = Reader::new(&manifest, scenario.duration_ms, scenario.most_boards());
        scenario.expectations =
            list.tables()?.map(|table| reader.read(table)).collect::<Result<_>>()?;
        list.blame(expect::check_count(&scenario.expectations))?;
    }
    scenario.expectations.sort_by_key(|expectation| expectation.at_ms);
    Ok(scenario)
}

fn document(text: &str) -> Result<Spanned<DeValue<'_>>> {
    let table = DeTable::parse(text).map_err(|error| invalid(text, &error))?;
    Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
}

fn invalid(text: &str, error: &toml::de::Error) -> Located {
    let span = error.span().unwrap_or_default();
    let line_start =
        text[..text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    // Text that is pasted from a web page has these, and nobody can see them.
    let hint = if line.contains('\u{a0}') { " (this line has a no-break space)" } else { "" };
    Located { span, message: format!("this is not valid TOML: {}{hint}", error.message()) }
}

/// Reads an input that was split off from these bytes of the text. Returns it with its place.
fn lone_input(
    text: &str,
    bytes: Range<usize>,
    manifest: &Manifest,
) -> Result<(Input, Range<usize>)> {
    let in_text = |span: Range<usize>| bytes.start + span.start..bytes.start + span.end;
    let read = |table: Field| Ok((input(table, manifest)?, in_text(table.span())));
    let parse = |own: &str| {
        if let Some(inline) = own.strip_suffix(',').filter(|own| own.starts_with('{')) {
            let table = DeValue::parse(inline).map_err(|error| invalid(own, &error))?;
            return read(Field::new("input", &table));
        }
        let document = document(own)?;
        let list =
            Field::new("scenario", &document).fields("key", &["input"])?.required("input")?;
        read(list.tables()?.next().expect("it begins with its heading"))
    };
    parse(&text[bytes.clone()])
        .map_err(|Located { span, message }| Located { span: in_text(span), message })
}

pub(super) fn moment(field: Field) -> Result<u32> {
    Ok(field.integer_within(0..=MAX_DURATION_MS.into())? as u32)
}

fn words(field: Field, what: &str, most: usize) -> Result<String> {
    let text = field.words()?;
    field.blame(caption::check_length(what, text, most)).map(|()| text.into())
}

fn caption(table: Field) -> Result<Caption> {
    let fields = table.fields("key", &["at_ms", "for_ms", "text"])?;
    Ok(Caption {
        at_ms: moment(fields.required("at_ms")?)?,
        for_ms: fields.optional("for_ms").map_or(Ok(Caption::USUAL_MS), moment)?,
        text: words(fields.required("text")?, "caption", MAX_CAPTION)?,
    })
}

pub(super) fn board(fields: &Fields) -> Result<u8> {
    fields
        .optional("board")
        .map_or(Ok(0), |board| Ok(board.integer_within(0..=u8::MAX.into())? as u8))
}

fn params(table: Field, manifest: &Manifest) -> Result<Vec<(String, Value)>> {
    let names: Vec<_> = manifest.params.iter().map(|param| param.word.name.as_str()).collect();
    let param = |field: Field| {
        let (_, spec) = field.blame(manifest.param(field.key))?;
        let number = field.blame(spec.number(&field.value()?))?;
        Ok((field.key.to_owned(), spec.word.value(number)))
    };
    table.fields("parameter", &names)?.all().map(param).collect()
}

fn input(table: Field, manifest: &Manifest) -> Result<Input> {
    let keys = [
        "at_ms", "board", "press", "release", "stick", "turn", "by", "module", "midi", "data",
        "can", "click",
    ];
    let fields = table.fields("key", &keys)?;
    let is_turn = fields.optional("turn").is_some();
    let mut actions = fields
        .all()
        .filter(|field| !matches!((field.key, is_turn), ("at_ms" | "board", _) | ("by", true)));
    let field = actions.next().ok_or_else(|| {
        table.error("this input needs press, release, stick or another action".into())
    })?;
    if let Some(extra) = actions.next() {
        return Err(extra.error(format!(
            "an input does one thing: give {} an [[input]] of its own",
            extra.key
        )));
    }
    let button = || field.blame(manifest.button(field.text()?));
    let bytes = |numbers: &[i64]| {
        numbers.iter().map(|&number| u8::try_from(number).ok()).collect::<Option<Vec<_>>>()
    };
    let action = match field.key {
        "press" => Action::Press(button()?),
        "release" => Action::Release(button()?),
        "stick" | "click" => {
            let [x, y] =
                field.direction()?.map(|axis| (axis * f64::from(STICK_FULL)).round() as i16);
            if field.key == "stick" { Action::Stick { x, y } } else { Action::Click { x, y } }
        }
        "module" => Action::Module(
            *field
                .blame(find_by_name("change", field.text()?, &Change::ALL, |change| change.name()))?
                .1,
        ),
        "midi" => Action::Midi(field.list("three bytes, such as [0x90, 69, 100]", |numbers| {
            bytes(numbers)?.try_into().ok()
        })?),
        "data" => {
            Action::Data(field.list("four bytes", |numbers| bytes(numbers)?.try_into().ok())?)
        }
        "can" => {
            Action::Can(field.list("an 11-bit identifier and then up to 8 bytes", |numbers| {
                let (&id, data) = numbers.split_first()?;
                Frame::new(id.try_into().ok()?, &bytes(data)?)
            })?)
        }
        _ => {
            let (knob, by) = (fields.required("turn")?, fields.required("by")?);
            Action::Turn {
                knob: knob.blame(manifest.knob(knob.text()?))?,
                by: by.integer_within(-128..=127)? as i8,
            }
        }
    };
    Ok(Input { at_ms: moment(fields.required("at_ms")?)?, board: board(&fields)?, action })
}
