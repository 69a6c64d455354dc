//! What a page and `solderless serve` say to each other. Every request is a POST.

use serde::{Deserialize, Serialize};

use crate::{Chip, Ending, Problem, Progress};

/// Answers 204 to a page that may flash. Any other gets 401, and a code is shown in the terminal.
pub const HELLO_PATH: &str = "/agent/1/hello";
/// A board's [`name`] follows. The body is the image, and the answer is a stream of [`Event`]s.
pub const FLASH_PATH: &str = "/agent/1/flash/";
/// Holds the pairing code, for a page that the agent did not serve.
pub const CODE_HEADER: &str = "solderless-code";
/// Holds the fingerprints of firmware that may be erased, in decimal, with commas between.
pub const EXPENDABLE_HEADER: &str = "solderless-expendable";

/// The name of a chip's board in a path.
pub const fn name(chip: Chip) -> &'static str {
    match chip {
        Chip::Stm32l432 => "stacksynth",
        Chip::Tm4c123 => "launchpad",
    }
}

/// News of a job, as postcard in COBS, ended by a zero.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// It has got this far.
    Progress(Progress),
    /// It is over.
    Ended(Result<Ending, Problem>),
}

impl Event {
    /// Its bytes in the stream, with the zero.
    pub fn to_frame(&self) -> Vec<u8> {
        let message = postcard::to_vec(self).expect("an event can be encoded");
        let mut frame = vec![0; cobs::max_encoding_length(message.len()) + 1];
        let length = cobs::encode(&message, &mut frame);
        frame.truncate(length + 1);
        frame
    }

    /// The reverse of [`to_frame`](Self::to_frame).
    pub fn from_frame(mut frame: Vec<u8>) -> Option<Self> {
        let length = cobs::decode_in_place(&mut frame).ok()?;
        postcard::from_bytes(&frame[..length]).ok()
    }
}
