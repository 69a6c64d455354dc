//! From a file's bytes to a scenario that its app can play.

use solderless_wire::{Action, STICK_FULL};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    FileError, MAX_BYTES,
    fields::{Field, Fields, Located, Result},
};
use crate::{
    Check, Expectation, Input, MAX_DURATION_MS, MAX_INPUTS, MAX_SEED, Manifest, Scenario, Value,
};

/// Reads a scenario file. `find_app` looks up the app that it names, or says why it cannot.
pub fn read(
    bytes: &[u8],
    find_app: impl FnOnce(&str) -> std::result::Result<Manifest, String>,
) -> std::result::Result<Scenario, FileError> {
    if bytes.len() > MAX_BYTES {
        let message = format!("a scenario file holds at most {} MiB", MAX_BYTES >> 20);
        return Err(FileError { line: 1, message });
    }
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    parse(&text, find_app).map_err(|Located { offset, message }| FileError {
        line: 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(),
        message,
    })
}

fn parse(
    text: &str,
    find_app: impl FnOnce(&str) -> std::result::Result<Manifest, String>,
) -> Result<Scenario> {
    let document = DeTable::parse(text).map_err(|error| Located {
        offset: error.span().map_or(0, |span| span.start),
        message: format!("this is not valid TOML: {}", error.message()),
    })?;
    let document = Spanned::new(0..0, DeValue::Table(document.into_inner()));
    let keys = ["app", "seed", "boards", "duration_ms", "params", "input", "expect"];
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
    if let Some(table) = fields.optional("params") {
        scenario.params = params(table, &manifest)?;
    }
    if let Some(list) = fields.optional("input") {
        if list.tables()?.len() > MAX_INPUTS {
            return Err(list.error(crate::too_many_inputs()));
        }
        scenario.inputs = list
            .tables()?
            .map(|table| input(table, &scenario, &manifest))
            .collect::<Result<_>>()?;
    }
    if let Some(list) = fields.optional("expect") {
        let expectations = list.tables()?.map(|table| expectation(table, &scenario, &manifest));
        scenario.expectations = expectations.collect::<Result<_>>()?;
    }
    // These sorts are stable, so what happens in the same millisecond keeps the file's order.
    scenario.inputs.sort_by_key(|input| input.at_ms);
    scenario.expectations.sort_by_key(|expectation| expectation.at_ms);
    Ok(scenario)
}

fn moment(field: Field) -> Result<u32> {
    Ok(field.integer_within(0..=MAX_DURATION_MS.into())? as u32)
}

fn board(fields: &Fields, scenario: &Scenario) -> Result<u8> {
    fields
        .optional("board")
        .map_or(Ok(0), |board| board.blame(scenario.check_board(board.integer()?)))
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

fn input(table: Field, scenario: &Scenario, manifest: &Manifest) -> Result<Input> {
    let fields = table.fields("key", &["at_ms", "board", "press", "release", "stick"])?;
    let mut actions = fields.all().filter(|field| !matches!(field.key, "at_ms" | "board"));
    let field = actions
        .next()
        .ok_or_else(|| table.error("this input needs press, release or stick".into()))?;
    if let Some(extra) = actions.next() {
        return Err(extra.error(format!(
            "an input does one thing: give {} an [[input]] of its own",
            extra.key
        )));
    }
    let button = || field.blame(manifest.button(field.text()?));
    let action = match field.key {
        "press" => Action::Press(button()?),
        "release" => Action::Release(button()?),
        _ => {
            let [x, y] =
                field.direction()?.map(|axis| (axis * f64::from(STICK_FULL)).round() as i16);
            Action::Stick { x, y }
        }
    };
    Ok(Input {
        at_ms: moment(fields.required("at_ms")?)?,
        board: board(&fields, scenario)?,
        action,
    })
}

fn expectation(table: Field, scenario: &Scenario, manifest: &Manifest) -> Result<Expectation> {
    let fields = table.fields("key", &["at_ms", "board", "watch", "equals"])?;
    let (at, watch, equals) =
        (fields.required("at_ms")?, fields.required("watch")?, fields.required("equals")?);
    let at_ms = moment(at)?;
    at.blame(scenario.check_reached(at_ms))?;
    let (_, spec) = watch.blame(manifest.watch(watch.text()?))?;
    let value = spec.value(equals.blame(spec.number(&equals.value()?))?);
    let check = Check::Equals { watch: spec.name.clone(), value };
    Ok(Expectation { at_ms, board: board(&fields, scenario)?, check })
}
