//! A scenario as a TOML file. `docs/scenarios.md` describes the format.

mod fields;
mod read;
mod write;

pub use read::read;
pub use write::write;

/// The most bytes in a scenario file.
pub const MAX_BYTES: usize = 32 << 20;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {message}")]
pub struct FileError {
    /// The line, counted from 1.
    pub line: usize,
    /// The cause.
    pub message: String,
}
