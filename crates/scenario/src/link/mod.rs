//! A run as a link: `BASE#run=PAYLOAD`. `docs/scenarios.md` describes the format.

mod cartridge;
mod envelope;

pub use cartridge::{Fingerprint, MAX_CARRIED, Named, carried};
use miniz_oxide::{
    deflate::compress_to_vec,
    inflate::{TINFLStatus, decompress_to_vec_with_limit},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use solderless_wire::{Action, Button};

use crate::{Caption, Check, Expectation, Input, MAX_INPUTS, Scenario, Value, expect::Terms};

/// What comes between a link's address and its payload.
pub const MARKER: &str = "#run=";
/// The same for a link that opens the compact player.
pub const EMBED_MARKER: &str = "#embed=";
/// The most characters in a payload.
pub const MAX_PAYLOAD: usize = 64_000;

const FORMAT: u8 = 1;
/// A column unpacks to at most this: four bytes for each input, which only messages exceed.
const MAX_COLUMN: usize = 4 * MAX_INPUTS + 8;

/// A run, and how it came out when the link was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// The run.
    pub scenario: Scenario,
    /// The watches at its end.
    pub outcome: Vec<(String, Value)>,
}

/// Why a link cannot be made or opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// There is no payload.
    #[error("this link holds no run: it should have {MARKER} in it")]
    NotARun,
    /// The payload is shorter than it says.
    #[error("this link was cut short: copy all of it and try again")]
    CutShort,
    /// The checksum does not match, or the content makes no sense.
    #[error("this link was altered after it was made, so its run cannot be played")]
    Altered,
    /// The link is whole, but of a later format.
    #[error("this link has format {0}, which needs a newer release of Solderless")]
    NewerFormat(u8),
    /// The link is whole, but has a kind of content that was added later.
    #[error("this link holds something that needs a newer release of Solderless")]
    NewerContent,
    /// The payload is, or would be, too long.
    #[error("this run is too long for a link, which holds at most {MAX_PAYLOAD} characters")]
    TooLong,
    /// The payload unpacks to too much.
    #[error("this link unpacks to more than the {MAX_INPUTS} inputs that a run can have")]
    TooManyInputs,
}

#[derive(Serialize, Deserialize)]
struct Body<Inputs> {
    app: String,
    seed: u64,
    boards: u8,
    duration_ms: u32,
    params: Vec<(String, Value)>,
    /// The moment, the board and the check of each.
    expectations: Vec<(u32, u8, Check)>,
    outcome: Vec<(String, Value)>,
    inputs: Inputs,
}

/// What only some runs have. Any number follow the body, and new kinds go at the end.
#[derive(Serialize, Deserialize)]
enum Extra {
    Title(String),
    Captions(Vec<Caption>),
    OpenAt(u32),
    StartOffsets(Vec<u32>),
    /// Those of each expectation.
    Terms(Vec<Terms>),
    Cartridge(Fingerprint),
}

/// The inputs, with like beside like and each column deflated alone, which is what keeps links short.
#[derive(Serialize, Deserialize)]
struct Columns {
    /// The board and [`Kind`] of each input.
    kinds: Vec<u8>,
    /// The milliseconds since the input before.
    gaps: Vec<u8>,
    /// For each move of a stick, how many steps it goes along x and along y.
    moves: Vec<u8>,
    /// The largest number that divides every position of the stick.
    stick_step: u16,
}

#[derive(Serialize, Deserialize)]
enum Kind {
    Press(Button),
    Release(Button),
    Stick,
    /// Anything else, whole.
    Other(Action),
}

impl Link {
    /// The run without compression, checks or a limit on its length. The page stores runs so.
    pub fn to_plain(&self) -> Vec<u8> {
        [vec![FORMAT], self.to_body(&self.scenario.inputs)].concat()
    }

    /// The reverse of [`to_plain`](Self::to_plain).
    pub fn from_plain(bytes: &[u8]) -> Option<Self> {
        Self::from_body(bytes.strip_prefix(&[FORMAT])?, Ok).ok().map(|(link, _)| link)
    }

    fn to_body(&self, inputs: impl Serialize) -> Vec<u8> {
        let run = &self.scenario;
        let mut bytes = to_bytes(&Body {
            app: run.app.clone(),
            seed: run.seed,
            boards: run.boards,
            duration_ms: run.duration_ms,
            params: run.params.clone(),
            expectations: run
                .expectations
                .iter()
                .map(|it| (it.at_ms, it.board, it.check.clone()))
                .collect(),
            outcome: self.outcome.clone(),
            inputs,
        });
        let mut add = |is_absent: bool, extra: Extra| {
            if !is_absent {
                bytes.extend(to_bytes(&extra));
            }
        };
        add(run.title.is_empty(), Extra::Title(run.title.clone()));
        add(run.captions.is_empty(), Extra::Captions(run.captions.clone()));
        add(run.open_at_ms == 0, Extra::OpenAt(run.open_at_ms));
        add(run.start_offsets_us.is_empty(), Extra::StartOffsets(run.start_offsets_us.clone()));
        let terms: Vec<_> = run.expectations.iter().map(|it| it.terms.clone()).collect();
        add(terms.iter().all(|terms| *terms == Terms::default()), Extra::Terms(terms));
        bytes
    }

    fn from_body<Inputs: DeserializeOwned>(
        bytes: &[u8],
        unpack: impl FnOnce(Inputs) -> Result<Vec<Input>, LinkError>,
    ) -> Result<(Self, Option<Fingerprint>), LinkError> {
        let (body, mut rest) =
            postcard::take_from_bytes(bytes).map_err(|_| LinkError::NewerContent)?;
        let Body { app, seed, boards, duration_ms, params, expectations, outcome, inputs } = body;
        let inputs = unpack(inputs)?;
        let expectations = (expectations.into_iter())
            .map(|(at_ms, board, check)| Expectation::at(at_ms, board, check))
            .collect();
        let mut scenario = Scenario {
            app,
            seed,
            boards,
            duration_ms,
            params,
            inputs,
            expectations,
            ..Scenario::default()
        };
        let mut cartridge = None;
        while !rest.is_empty() {
            let extra;
            (extra, rest) = postcard::take_from_bytes(rest).map_err(|_| LinkError::NewerContent)?;
            match extra {
                Extra::Title(title) => scenario.title = title,
                Extra::Captions(captions) => scenario.captions = captions,
                Extra::OpenAt(at_ms) => scenario.open_at_ms = at_ms,
                Extra::StartOffsets(offsets) => scenario.start_offsets_us = offsets,
                Extra::Terms(terms) => scenario
                    .expectations
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(it, terms)| it.terms = terms),
                Extra::Cartridge(fingerprint) => cartridge = Some(fingerprint),
            }
        }
        Ok((Self { scenario, outcome }, cartridge))
    }

    /// The link's text. `base` is the address of a Solderless page.
    pub fn to_url(&self, base: &str) -> Result<String, LinkError> {
        self.to_url_naming(base, None)
    }

    /// The same, for a run on a cartridge that the page may not have.
    pub fn to_url_naming(
        &self,
        base: &str,
        cartridge: Option<Fingerprint>,
    ) -> Result<String, LinkError> {
        let mut body =
            self.to_body(Columns::pack(&self.scenario.inputs).ok_or(LinkError::TooLong)?);
        body.extend(cartridge.iter().flat_map(|&it| to_bytes(&Extra::Cartridge(it))));
        let base = base.split_once('#').map_or(base, |(address, _)| address);
        Ok(format!("{base}{MARKER}{}", envelope::seal(&body)?))
    }

    /// Opens a link, or just its part from the `#` on, also after it was broken over lines, quoted,
    /// percent-encoded or put in a sentence.
    pub fn open(url: &str) -> Result<(Self, Option<Named>), LinkError> {
        let (body, cargo) = envelope::open(url)?;
        let (link, cartridge) = Self::from_body(&body, |columns: Columns| columns.unpack())?;
        Ok((link, cartridge.map(|fingerprint| Named::carried_in(&cargo, fingerprint))))
    }

    /// The same, for only the run.
    pub fn from_url(url: &str) -> Result<Self, LinkError> {
        Self::open(url).map(|(link, _)| link)
    }
}

impl From<Scenario> for Link {
    /// A run whose outcome is not known.
    fn from(scenario: Scenario) -> Self {
        Self { scenario, outcome: Vec::new() }
    }
}

/// Whether a text is meant as a link, and not as the name of a file.
pub fn is_link(text: &str) -> bool {
    text.contains("://") || envelope::after_marker(text).is_some()
}

impl Columns {
    /// `None` if a column would be too large to unpack.
    fn pack(inputs: &[Input]) -> Option<Self> {
        let positions = inputs.iter().filter_map(|input| match input.action {
            Action::Stick { x, y } => Some([x, y]),
            _ => None,
        });
        let stick_step =
            positions.clone().flatten().map(i16::unsigned_abs).fold(0, common_divisor).max(1);
        let mut last = [0; 2];
        let moves = positions.flat_map(|position| {
            let steps = position.map(|axis| i32::from(axis) / i32::from(stick_step));
            let before = std::mem::replace(&mut last, steps);
            [steps[0] - before[0], steps[1] - before[1]]
        });
        let kinds = inputs.iter().map(|input| match input.action {
            Action::Press(button) => (input.board, Kind::Press(button)),
            Action::Release(button) => (input.board, Kind::Release(button)),
            Action::Stick { .. } => (input.board, Kind::Stick),
            other => (input.board, Kind::Other(other)),
        });
        let gaps = inputs
            .iter()
            .scan(0, |last, input| Some(input.at_ms - std::mem::replace(last, input.at_ms)));
        Some(Self {
            kinds: deflate(kinds)?,
            gaps: deflate(gaps)?,
            moves: deflate(moves)?,
            stick_step,
        })
    }

    fn unpack(&self) -> Result<Vec<Input>, LinkError> {
        let (kinds, gaps) = (inflate::<(u8, Kind)>(&self.kinds)?, inflate::<u32>(&self.gaps)?);
        if kinds.len() > MAX_INPUTS {
            return Err(LinkError::TooManyInputs);
        }
        let (mut gaps, mut moves) = (gaps.into_iter(), inflate::<i32>(&self.moves)?.into_iter());
        let (mut at_ms, mut position) = (0_u32, [0_i32; 2]);
        let mut follow = |axis: usize| {
            position[axis] = position[axis].checked_add(moves.next()?)?;
            i16::try_from(position[axis].checked_mul(self.stick_step.into())?).ok()
        };
        let inputs = kinds.into_iter().map(|(board, kind)| {
            at_ms = at_ms.checked_add(gaps.next()?)?;
            let action = match kind {
                Kind::Press(button) => Action::Press(button),
                Kind::Release(button) => Action::Release(button),
                Kind::Stick => Action::Stick { x: follow(0)?, y: follow(1)? },
                Kind::Other(action) => action,
            };
            Some(Input { at_ms, board, action })
        });
        inputs.collect::<Option<_>>().ok_or(LinkError::Altered)
    }
}

fn common_divisor(a: u16, b: u16) -> u16 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

fn deflate<T: Serialize>(column: impl Iterator<Item = T>) -> Option<Vec<u8>> {
    let bytes = to_bytes(&column.collect::<Vec<_>>());
    (bytes.len() <= MAX_COLUMN).then(|| compress_to_vec(&bytes, 9))
}

fn inflate<T: DeserializeOwned>(column: &[u8]) -> Result<Vec<T>, LinkError> {
    match decompress_to_vec_with_limit(column, MAX_COLUMN) {
        Ok(bytes) => from_bytes(&bytes),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(LinkError::TooManyInputs),
        Err(_) => Err(LinkError::Altered),
    }
}

fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("plain data can always be encoded")
}

fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, LinkError> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(LinkError::NewerContent),
    }
}
