//! Why a file or a setting cannot be used.

use std::ops::RangeInclusive;

/// Why a file or a setting cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file's name does not say what it holds.
    #[error("only .svg, .obj and .txt files can be drawn")]
    UnknownType,
    /// It is past a limit.
    #[error("{what} can have at most {most} {unit}")]
    TooLarge {
        /// Such as `"a drawing"`.
        what: &'static str,
        /// The limit.
        most: usize,
        /// What the limit counts.
        unit: &'static str,
    },
    /// It is not text, whatever its name says.
    #[error("this file is not text in UTF-8, or in UTF-16 with a byte order mark")]
    NotText,
    /// It cannot be parsed as SVG.
    #[error("this is not a valid SVG file: {0}")]
    Svg(String),
    /// A line of an OBJ file is wrong.
    #[error("line {line}: {problem}")]
    Obj {
        /// Counted from 1.
        line: usize,
        /// What is wrong.
        problem: String,
    },
    /// It has no line. This holds what it has instead.
    #[error("there is nothing to draw{}", .0.iter().map(|what| format!("; left out: {what}")).collect::<String>())]
    Empty(Vec<String>),
    /// A setting is out of its range.
    #[error("{what} must be from {} to {} {unit}", .range.start(), .range.end())]
    OutOfRange {
        /// Such as `"the refresh rate"`.
        what: &'static str,
        /// What is allowed.
        range: RangeInclusive<f32>,
        /// Its unit.
        unit: &'static str,
    },
    /// It cannot be decoded as sound.
    #[error("this cannot be played as a WAV or FLAC file: {0}")]
    NotSound(String),
    /// The sound has this many channels.
    #[error("a picture takes two channels, X and Y, and this sound has {0}")]
    NotStereo(usize),
    /// The WAV file cannot be written.
    #[error("{0}")]
    Unwritable(String),
}

impl Error {
    pub(crate) fn if_over(
        amount: usize,
        most: usize,
        what: &'static str,
        unit: &'static str,
    ) -> Result<(), Self> {
        if amount > most { Err(Self::TooLarge { what, most, unit }) } else { Ok(()) }
    }

    pub(crate) fn if_outside(
        value: f32,
        range: RangeInclusive<f32>,
        what: &'static str,
        unit: &'static str,
    ) -> Result<(), Self> {
        range.contains(&value).ok_or(Self::OutOfRange { what, range, unit })
    }
}
