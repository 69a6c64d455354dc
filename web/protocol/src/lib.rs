//! What the page and its worker say to each other.

mod drawings;
pub mod explore;
mod trace;

pub use drawings::{DrawingJob, Framing, Picture, Strokes, Traced, Tracing};
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize, Serializer, de::DeserializeOwned, ser};
use solderless_analysis::TaskSummary;
use solderless_bench::{Gesture, Screen, Stereo, Stride};
use solderless_scenario::{Manifest, Value};
use solderless_wire::{Action, Button};
pub use trace::{TracePiece, TraceWish};
use wasm_bindgen::{JsCast, JsValue};

/// The most lines of the log that the page keeps.
pub const LOG_LINES: usize = 500;
/// What comes before a cartridge's fingerprint, in the address of a fresh run on it.
pub const CARTRIDGE_MARKER: &str = "#cartridge=";
/// A speed of 1, in the thousandths that speeds are counted in.
pub const REAL_TIME: u32 = 1000;
/// The worker sends a [`Status`] at least this often, to show that it is alive.
pub const HEARTBEAT_MS: u32 = 100;

/// From the page. Its only other message is a `MessagePort` to the audio worklet.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Starts the worker's one run.
    Open {
        /// Each app's name, and the address of its cartridge.
        apps: Vec<(String, String)>,
        /// The address of a [loose](is_loose) cartridge. It plays unless the plan names another of those apps.
        loose: Option<String>,
        /// What to run.
        plan: Plan,
        /// Whether to send [`Notice::Diary`].
        has_diary: bool,
    },
    /// The player does something to a board.
    Gesture(u8, Gesture),
    /// Stops time, or lets it go on.
    Pause(bool),
    /// Sets the speed, in thousandths. Only [`REAL_TIME`] is heard.
    Speed(u32),
    /// Goes to this many cycles after time zero, or to the end.
    Seek(u64),
    /// Pauses, and takes a step as this board sees it: forwards if `true`.
    Step(Stride, u8, bool),
    /// Brings back the run from before the last branch.
    Undo,
    /// Replaces the run with one that starts alike, as `Link::to_plain` has it. It can be undone.
    Revise(Vec<u8>),
    /// Asks for a board's trace from now on, or for no more of it.
    Trace(Option<TraceWish>),
    /// Drops what was to come, and lets the player go on from here.
    TakeOver,
    /// Asks for the whole run, once any seek is over. It comes after the boards' present pictures.
    Share,
    /// Asks for the sound of the five minutes up to now.
    Recording,
    /// Asks for the log, the bus and the tasks again, from their start.
    Recap,
    /// Asks for the latest of an X-Y signal again.
    Signal,
}

/// What to run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    /// A fresh run.
    Play {
        /// The app's name.
        app: String,
        /// Where its random numbers come from.
        seed: u64,
        /// The parameters that are set.
        params: Vec<(String, Value)>,
    },
    /// The run of a link, as `Link::to_plain` has it.
    Replay(Vec<u8>),
    /// A player's own run in that form, which goes on live from its end.
    Resume(Vec<u8>),
}

/// From the worker.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    /// The worker can take requests. Earlier ones would be lost.
    Ready,
    /// The run cannot start, for this reason.
    Refused(String),
    /// The run has started.
    Opened(Opened),
    /// A board's display shows a new picture.
    Frame(u8, Screen),
    /// Time has passed.
    Status(Status),
    /// The same, when a live player has just changed it, so that it is worth keeping.
    Keep(u8, Vec<u8>),
    /// The plan that brings back the run as it is now.
    Diary(Plan),
    /// From the page: the view that the instruments should show.
    Show(String),
    /// From the page: a real board's trace, for the instruments.
    Inspect(Vec<u8>),
    /// From the page: the user wants an expectation on this watch.
    Expect(String),
    /// What board 0 has in a slot, as of this moment.
    Saved(u8, Vec<u8>),
    /// The marks of board 0's latest map.
    Map(Vec<u8>),
    /// The run has jumped. The log and the bus start over.
    Rewound,
    /// New lines of the log, each with its time in milliseconds.
    Log(Vec<(u32, String)>),
    /// The same for the CAN bus.
    Bus(Vec<(u32, String)>),
    /// The sound that was asked for, in little-endian 16-bit samples.
    Recording(Vec<u8>),
    /// The next samples of an X-Y signal: the same that the speaker gets.
    Signal(Vec<Stereo>),
    /// The tasks' figures so far.
    Tasks(Vec<TaskSummary>),
    /// The run that was asked for, as `Link::to_plain` has it, and its digest if this is its end.
    /// It opens at the present moment.
    Shared(Vec<u8>, Option<String>),
    /// More of the trace that was asked for.
    Trace(TracePiece),
    /// A live player has done this to board 0.
    Played(Action),
}

/// The first kinds of [`Notice`], in the same order, with only what the page itself reads of them.
/// It passes the rest on to its parts unread.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum PageNotice {
    Ready,
    Refused(String),
    Opened(#[serde(serialize_with = "never")] Opened),
    Frame(u8, #[serde(serialize_with = "never")] Screen),
    Status(#[serde(serialize_with = "never")] Status),
    Keep(u8, Vec<u8>),
    Diary(Plan),
    Show(String),
    Inspect(Vec<u8>),
    Expect(String),
    Saved(u8),
    Map,
}

/// For what only the worker sends, so that the page need not carry the code to write it.
fn never<T, S: Serializer>(_: &T, _: S) -> Result<S::Ok, S::Error> {
    Err(ser::Error::custom(""))
}

/// What is known of a run from its start.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    /// The app.
    pub manifest: Manifest,
    /// The address of its cartridge.
    pub cartridge: String,
    /// The run's seed.
    pub seed: u64,
    /// The parameters that are set.
    pub params: Vec<(String, Value)>,
}

impl Opened {
    /// The address of the app's firmware with this ending. A dropped cartridge comes with none.
    pub fn firmware(&self, ending: &str) -> Option<String> {
        match self.cartridge.strip_suffix("wasm") {
            _ if !is_loose(&self.cartridge) => {
                Some(format!("firmware/{}.{ending}", self.manifest.name))
            }
            stem => Some(format!("{}{ending}", stem?)),
        }
    }
}

/// Whether the cartridge at this address is not one that the site keeps. It was dropped on the
/// page, or came in a link, or is the latest build of `solderless dev`.
pub fn is_loose(cartridge: &str) -> bool {
    !cartridge.starts_with("cartridges/")
}

/// How a run stands.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// The time on the board, in cycles.
    pub now: u64,
    /// The same in milliseconds.
    pub now_ms: u32,
    /// How long the run is so far.
    pub end_ms: u32,
    /// Where a seek that is not over yet is going.
    pub seeking_ms: Option<u32>,
    /// The speed, in thousandths.
    pub speed: u32,
    /// Whether a player is making the run longer.
    pub is_live: bool,
    /// A number that changes whenever the run is replaced.
    pub branch: u32,
    /// Whether there is a branch to undo.
    pub can_undo: bool,
    /// What the run is called, or nothing.
    pub title: String,
    /// The present caption, which may be empty, or `None` if the run has none at all.
    pub caption: Option<String>,
    /// Whether time has been stopped.
    pub is_paused: bool,
    /// Where the replay ends, or `None` for a player's own run.
    pub replay_ms: Option<u32>,
    /// Each watch's name and value.
    pub watches: Vec<(String, Value)>,
    /// What can be seen of each board besides its display.
    pub boards: Vec<BoardState>,
    /// A deadlock, if there was one, in a sentence.
    pub deadlock: Option<String>,
    /// How the run ended, once it has.
    pub ending: Option<Ending>,
}

/// The controls and lights.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BoardState {
    /// The buttons that are down.
    pub pressed: Vec<Button>,
    /// The stick, as in an input.
    pub stick: (i16, i16),
    /// How far each knob has been turned, in detents.
    pub knobs: [i32; 4],
    /// Whether it is joined to a board in the west.
    pub is_plugged: bool,
    /// A bit each for red, green and blue.
    pub leds: u8,
    /// Whether the board is making a sound.
    pub is_sounding: bool,
    /// The task that has the processor, while that can be read. Empty for none.
    pub running: Option<String>,
}

/// How a run ended.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// The digest of the whole run.
    pub digest: String,
    /// The app's fault, in a sentence.
    pub fault: Option<String>,
    /// How the run differed from what its link says, in a sentence.
    pub surprise: Option<String>,
    /// Whether its link says how it ends.
    pub has_outcome: bool,
    /// Whether it has expectations to check.
    pub has_expectations: bool,
}

/// What a part of the page, loaded on demand, has the page do.
#[derive(Serialize, Deserialize)]
pub enum Errand {
    /// Replaces all of the synthesiser's tracks.
    ReplaceTracks(Vec<Vec<u8>>),
    /// Closes the flashing dialog, and opens the real board's tab.
    ShowBoard,
    /// Begins a live run of the same app, with these parameters.
    Restart(Vec<(String, Value)>),
    /// The same, with this seed, or a new one for each run.
    Configure(Option<u64>, Vec<(String, Value)>),
    /// Shows the link to a run, as `Link::to_plain` has it.
    Share(Vec<u8>),
    /// Replays a run in that form on this bench.
    Open(Vec<u8>),
    /// Shows a tab by its name in lower case. Any other text is for the instruments.
    ShowTab(String),
    /// Shows a real board's trace in the instruments.
    Inspect(Vec<u8>),
    /// Goes on with the cartridge at this address: with this plan, or as the page's address says.
    Insert(String, Option<Plan>),
}

/// For the worker that reads and writes links and files.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Gives the run of a link, and as its text the fingerprint of a cartridge that it names.
    OpenLink(String),
    /// Gives the tracks of a MIDI file, and as its text what was left out.
    OpenMidi(Vec<u8>),
    /// Gives a MIDI file of these tracks.
    MakeMidi(Vec<Vec<u8>>),
    /// Gives a WAV file of this recording.
    MakeWav(Vec<u8>),
}

/// For the worker that plays runs at full speed.
#[derive(Serialize, Deserialize)]
pub enum Exam {
    /// Gives the verdict on a run, as `Link::to_plain` has it, on the cartridge at this address.
    Judge(String, Vec<u8>),
    /// Searches around such a run, and answers with [`explore::Progress`] until that is over.
    Explore(String, Vec<u8>, solderless_explore::Options),
}

/// What a [`Job`] gives, as bytes and as text, or why it cannot be done.
pub type Answer = Result<(Vec<Vec<u8>>, String), String>;

/// Makes a message fit for `postMessage`.
pub fn pack(message: &impl Serialize) -> JsValue {
    let bytes = postcard::to_vec(message).ok().unwrap_or_default();
    Uint8Array::from(bytes.as_slice()).into()
}

/// The reverse of [`pack`].
pub fn unpack<T: DeserializeOwned>(data: &JsValue) -> Option<T> {
    postcard::from_bytes(&data.dyn_ref::<Uint8Array>()?.to_vec()).ok()
}
