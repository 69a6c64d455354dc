//! Which expectations make sense. Files and links are held to the same rules.

use solderless_wire::{BoardKind, can::Frame};

use super::{
    Check, Decimal, Expectation, MAX_ELABORATE, MAX_WORDS, Pace, Range, Region, Span, chip_pin,
};
use crate::{Manifest, Scenario, caption::check_length, check_board};

const MOST_NOTES: usize = 12;
const MOST_COUNTED: i64 = 1_000_000_000;

/// What is wrong, after the key of a file that is to blame.
pub(crate) type Mistake = (&'static str, String);

impl Scenario {
    /// Checks that the expectations make sense for the app of `manifest`, and says why not.
    pub fn check_expectations(&self, manifest: &Manifest) -> Result<(), String> {
        self.check_expectations_on(manifest.board)?;
        let mut checks = self.expectations.iter().map(|expectation| &expectation.check);
        checks.try_for_each(|check| check.check_watch(manifest)).map_err(|(_, problem)| problem)
    }

    /// The same for any app on that board, whatever watches it has.
    pub fn check_expectations_on(&self, board: BoardKind) -> Result<(), String> {
        check_count(&self.expectations)?;
        let boards = self.most_boards();
        (self.expectations.iter())
            .try_for_each(|expectation| expectation.check_in(self.duration_ms, boards, board))
            .map_err(|(_, problem)| problem)
    }
}

pub(crate) fn check_count(expectations: &[Expectation]) -> Result<(), String> {
    let is_plain = |expectation: &&Expectation| {
        expectation.check.watch().is_some() && expectation.terms.span == Span::Moment
    };
    if expectations.len() - expectations.iter().filter(is_plain).count() <= MAX_ELABORATE {
        return Ok(());
    }
    Err(format!(
        "a scenario holds at most {MAX_ELABORATE} expectations, besides those on a watch at one moment"
    ))
}

impl Expectation {
    pub(crate) fn check_in(
        &self,
        duration_ms: u32,
        boards: u8,
        kind: BoardKind,
    ) -> Result<(), Mistake> {
        blame("board", check_board(self.board, boards))?;
        blame("name", check_length("name", &self.terms.name, MAX_WORDS))?;
        self.terms.marks.map_or(Ok(()), |marks| within("marks", marks, 0, 1_000_000))?;
        self.check.check_on(kind)?;
        self.check_time(duration_ms)
    }

    fn check_time(&self, duration_ms: u32) -> Result<(), Mistake> {
        let Self { at_ms, check, terms, .. } = self;
        let ending = format!("the run ends at {duration_ms} ms");
        require("at_ms", *at_ms <= duration_ms, || {
            format!("an expectation at {at_ms} ms would never be checked: {ending}")
        })?;
        let (key, span_ms) = match terms.span {
            Span::Moment => ("at_ms", 0),
            Span::For(ms) => ("for_ms", ms),
            Span::Within(ms) => ("within_ms", ms),
            Span::Run => {
                let is_allowed = check.is_counted() || matches!(check, Check::Deadlock(_));
                return require("at_ms", is_allowed && *at_ms == 0, || {
                    "this expect needs at_ms".into()
                });
            }
        };
        let shortest_ms = check.shortest_span_ms().unwrap_or(0);
        require(key, span_ms >= shortest_ms, || {
            format!("this takes {shortest_ms} ms to measure, so {key} must be at least that")
        })?;
        require(key, self.end_ms() <= duration_ms, || {
            format!("an expectation until {} ms cannot be checked: {ending}", self.end_ms())
        })
    }
}

impl Check {
    /// Checks that the app has the watch that this is about, if it is about one.
    pub(crate) fn check_watch(&self, manifest: &Manifest) -> Result<(), Mistake> {
        let Some(watch) = self.watch() else { return Ok(()) };
        let (_, spec) = blame("watch", manifest.watch(watch))?;
        match self {
            Self::Equals { value, .. } => blame("equals", spec.number(value)).map(drop),
            _ => require("watch", spec.choices.is_empty(), || {
                format!("{watch} is one of {}, so it takes equals", spec.choices.join(", "))
            }),
        }
    }

    fn check_on(&self, board: BoardKind) -> Result<(), Mistake> {
        let on_screen = |region: &Region| {
            let (width, height) = board.screen_size();
            require("screen", region.fits((width, height)), || {
                format!("{region} is not [x, y, width, height] on a screen of {width} by {height}")
            })
        };
        let audible = |hz: &Decimal| within("pitch", *hz, 16, 10_000);
        let counts = |key, count: &Range| {
            range_within(key, *count, 0, MOST_COUNTED)?;
            let mut ends = [count.at_least, count.at_most].into_iter().flatten();
            require(key, ends.all(|end| end.0 % 1000 == 0), || format!("{key} takes whole numbers"))
        };
        match self {
            Self::Equals { .. } | Self::Deadlock(_) => Ok(()),
            Self::Between { range, .. } => {
                range_within("watch", *range, i32::MIN.into(), i32::MAX.into())
            }
            Self::Picture { region, picture, tolerance_percent, .. } => {
                on_screen(region)?;
                require("picture", picture.pixels(*region).is_some(), || {
                    let Region { width, height, .. } = region;
                    format!("this picture is damaged, or is not of {width} by {height} pixels")
                })?;
                within("tolerance_percent", *tolerance_percent, 0, 99)
            }
            Self::Coloured { region, percent, .. } => {
                on_screen(region).and(range_within("percent", *percent, 0, 100))
            }
            Self::Lit { region, percent } => {
                on_screen(region).and(range_within("lit_percent", *percent, 0, 100))
            }
            Self::Pitch { hz, cents } => audible(hz).and(within("cents", *cents, 1, 600)),
            Self::Chord { hz, cents } => {
                require("pitch", (1..=MOST_NOTES).contains(&hz.len()), || {
                    format!("a chord has 1 to {MOST_NOTES} notes")
                })?;
                hz.iter().try_for_each(audible).and(within("cents", *cents, 1, 50))
            }
            Self::Loudness(db) => {
                range_within("loudness_db", *db, -120, 0)?;
                require("loudness_db", db.at_least != db.at_most, || {
                    "no sound is exactly so loud: give a range, such as [-30, -10]".into()
                })
            }
            Self::Level { pin, .. } => blame("pin", chip_pin(board, pin)).map(drop),
            Self::Period { pin, pace, tolerance_percent } => {
                blame("pin", chip_pin(board, pin))?;
                let (key, amount) = match *pace {
                    Pace::PeriodMs(ms) => ("period_ms", ms),
                    Pace::FrequencyHz(hz) => ("frequency_hz", hz),
                };
                require(key, amount.0 > 0, || format!("{key} must be at least 0.001"))?;
                within(key, amount, 0, 10_000_000)?;
                within("tolerance_percent", *tolerance_percent, 0, 99)
            }
            Self::Can { pattern, count } => {
                require("can", board == BoardKind::Stacksynth, || {
                    format!("a {} has no CAN bus", board.title())
                })?;
                require(
                    "can",
                    pattern.id <= Some(Frame::MAX_ID) && pattern.data.len() <= 8,
                    || "a CAN frame has an 11-bit identifier and up to 8 bytes".into(),
                )?;
                counts("count", count)
            }
            Self::Log { text, count } => {
                blame("log", check_length("text to look for", text, MAX_WORDS))?;
                counts("count", count)
            }
            Self::MissedDeadlines { task, count } => {
                blame("task", check_length("task's name", task, MAX_WORDS))?;
                counts("missed_deadlines", count)
            }
        }
    }
}

fn blame<T>(key: &'static str, result: Result<T, String>) -> Result<T, Mistake> {
    result.map_err(|problem| (key, problem))
}

fn require(key: &'static str, holds: bool, problem: impl Fn() -> String) -> Result<(), Mistake> {
    holds.ok_or_else(|| (key, problem()))
}

fn within(key: &'static str, number: Decimal, least: i64, most: i64) -> Result<(), Mistake> {
    require(key, (Decimal::whole(least)..=Decimal::whole(most)).contains(&number), || {
        format!("{key} is from {least} to {most}, not {number}")
    })
}

fn range_within(key: &'static str, range: Range, least: i64, most: i64) -> Result<(), Mistake> {
    let mut ends = [range.at_least, range.at_most].into_iter().flatten().peekable();
    require(key, ends.peek().is_some(), || format!("{key} needs at_least or at_most"))?;
    ends.try_for_each(|end| within(key, end, least, most))?;
    require(key, range.at_least.is_none_or(|least| !range.is_below(least)), || {
        format!("nothing is {range}: the smaller number comes first")
    })
}
