//! Lessons, from Markdown and scenarios. `docs/lessons.md` describes the format.

mod read;
mod runs;
mod site;

use std::collections::BTreeMap;

pub use read::{Shelf, read, read_files};
pub use runs::{Order, Prepared};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub use site::{add_to_site, read_folder, site_files};

/// The most bytes in a lesson's Markdown, or in a scenario or source file that it names.
pub const MAX_FILE_BYTES: usize = 256 << 10;

/// The instruments that a step can show in the bench's drawer.
pub const DRAWER_VIEWS: [&str; 6] = ["timeline", "tasks", "locks", "analysis", "fit", "signals"];
/// Those in its side panel, which take no span.
pub const SIDE_TABS: [&str; 4] = ["log", "sound", "stack", "explore"];

/// Where a site keeps its list of [`Entry`]s.
pub const INDEX_PATH: &str = "lessons.bin";
/// Where it keeps a list of scenarios to watch. The name of each [`Entry`] is its link, from the `#` on.
pub const RUNS_PATH: &str = "runs.bin";
/// Where it keeps the [`Files`] that its lessons quote, for other lessons to quote too.
pub const SOURCES_PATH: &str = "lesson-sources.bin";

/// Where it keeps a [`Lesson`].
pub fn lesson_path(name: &str) -> String {
    format!("lessons/{name}.bin")
}

/// Where it keeps a lesson together with its [runs](Lesson::plain_runs), which spares a phone the
/// reader. Making that takes a wasm engine, so the site of `cargo xtask serve` has none.
pub fn ready_path(name: &str) -> String {
    format!("lessons/{name}.ready.bin")
}

/// The contents of files, by their names.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A lesson in a site's list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The name in its address.
    pub name: String,
    /// Its heading.
    pub title: String,
    /// Its first paragraph, as plain text.
    pub summary: String,
}

/// A lesson, ready to show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    /// The name of its Markdown file, for errors.
    pub file: String,
    /// Its heading.
    pub title: String,
    /// The text between that and the first step, as plain text.
    pub summary: String,
    /// There is at least one.
    pub steps: Vec<Step>,
    /// The scenarios that the steps name. Only a cartridge can say whether they make sense.
    pub scenarios: Files,
}

/// One screen of a lesson.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Its heading.
    pub title: String,
    /// What the bench does meanwhile.
    pub setup: Setup,
    /// What it says.
    pub body: Vec<Block>,
    /// What it asks, before its scenario plays.
    pub question: Option<Question>,
}

/// What a step does with the bench.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The line of the lesson where this is set.
    pub line: usize,
    /// The scenario to play.
    pub play: String,
    /// The one to play in its place, once the fix is switched on.
    pub fix: Option<String>,
    /// The instrument to show.
    pub show: Option<String>,
    /// How much time that instrument shows at once.
    pub span_us: Option<u32>,
    /// The moment at which to hold the run still.
    pub at_us: Option<u32>,
    /// The watches to show in large type.
    pub watches: Vec<String>,
    /// The oscilloscope's lead ringing, in percent.
    pub ringing: u8,
    /// The corner of its AC coupling, in hertz.
    pub coupling: u8,
}

/// A prediction to make.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// The question itself.
    pub body: Vec<Block>,
    /// What there is to choose from, if anything.
    pub choices: Vec<Choice>,
    /// What is revealed.
    pub answer: Vec<Block>,
}

/// A possible answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Its words, as a [`Block::Html`] has them.
    pub html: String,
    /// Whether it is a right one.
    pub is_right: bool,
}

/// A stretch of a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Block {
    /// Text. Every tag in it was made from Markdown, and every link is to the web or to this site.
    Html(String),
    /// Lines from a source file.
    Source {
        /// The file's name.
        file: String,
        /// The lines, without the indentation that they share.
        lines: Vec<Line>,
    },
}

/// A line of source code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Its number in its file, or 0 for the gap between two items.
    pub number: usize,
    /// What the fix does to it.
    pub change: Change,
    /// The code.
    pub text: String,
}

/// What a fix does to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// Nothing.
    Kept,
    /// It is there only before the fix.
    Removed,
    /// It is there only after the fix.
    Added,
}

/// What is wrong with a lesson, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct Error {
    /// The file.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
    /// The cause.
    pub message: String,
}

/// The contents of a site's file. Only the same release can read them.
pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("plain data can always be encoded")
}

/// The reverse of [`to_bytes`].
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
