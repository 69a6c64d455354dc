//! The serial link between running firmware and a host, the same for every board.
//!
//! A frame is a postcard message and its CRC-32, in COBS, ended by a zero. So a reader can join at
//! any byte, and loses only the frames that were damaged.

use cobs::{CobsEncoder, DestBufTooSmallError};
use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

use crate::{Action, CHECKSUM, Record, burst::Piece, take_checked};

/// The line's speed, with 8 data bits, no parity and one stop bit.
pub const BAUD: u32 = 115_200;
/// The most bytes in a frame from a board.
pub const MAX_REPORT: usize = 768;
/// The most bytes in a frame from a host.
pub const MAX_REQUEST: usize = 64;

/// From the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Report<'a> {
    /// Sent at power-up and on request. The app's declarations and watches follow.
    Hello {
        /// The release of Solderless that the firmware was built with.
        version: &'a str,
        /// This run's seed.
        seed: u64,
        /// The board's clock, in cycles after time zero. It is negative during start-up.
        now: i64,
    },
    /// Something happened, this many cycles after time zero.
    Record(u64, Record<'a>),
    /// How much the line has had no room for, or has damaged, since power-up.
    Dropped(Dropped),
    /// A part of the burst that has been recorded.
    Burst(Piece<'a>),
}

/// What the link has lost. A watch is never lost, though it may skip to its latest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    /// Trace events.
    pub events: u32,
    /// Lines of the log, and declarations that are too long for a frame.
    pub lines: u32,
    /// Frames from the host that were damaged or not understood.
    pub requests: u32,
}

/// From the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Asks the board to introduce itself again.
    Hello,
    /// Moves a control, alongside the real one.
    Act(Action),
    /// Starts or stops the trace, which is off at power-up.
    Trace(bool),
    /// Silences the board, and restarts it into its loader.
    EnterLoader,
    /// Starts recording the trace into free RAM, in place of sending it, or stops that early.
    /// The burst is sent once it has stopped, the RAM is full or the app has faulted.
    Burst(bool),
}

/// Makes a frame in `buffer`, or returns `None` if it does not fit.
pub fn encode<'b>(message: &impl Serialize, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
    let framer = Framer { encoder: CobsEncoder::new(buffer), digest: CHECKSUM.digest() };
    let length = postcard::serialize_with_flavor(message, framer).ok()?;
    *buffer.get_mut(length)? = 0;
    Some(&buffer[..=length])
}

/// Encodes a message as it is written, because a board has no room for a second copy.
struct Framer<'b> {
    encoder: CobsEncoder<'b>,
    digest: crc::Digest<'static, u32>,
}

impl Flavor for Framer<'_> {
    type Output = usize;
    type PushError = DestBufTooSmallError;
    type FinalizeError = DestBufTooSmallError;

    fn try_push(&mut self, byte: u8) -> Result<(), DestBufTooSmallError> {
        self.digest.update(&[byte]);
        self.encoder.push(&[byte])
    }

    fn finalize(mut self) -> Result<usize, DestBufTooSmallError> {
        self.encoder.push(&self.digest.finalize().to_le_bytes())?;
        Ok(self.encoder.finalize())
    }
}

/// A frame that was too long, failed its checksum, or held no known message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damaged;

/// Finds messages in a stream of bytes, in frames of up to `N`.
pub struct Decoder<const N: usize> {
    frame: [u8; N],
    /// More than `N` while a frame that is too long goes by.
    length: usize,
}

impl<const N: usize> Default for Decoder<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> Decoder<N> {
    /// A decoder at the start of a frame.
    pub const fn new() -> Self {
        Self { frame: [0; N], length: 0 }
    }

    /// Takes the next byte. If that ends a frame, returns what it held.
    pub fn push<'a, T: Deserialize<'a>>(&'a mut self, byte: u8) -> Option<Result<T, Damaged>> {
        if byte != 0 {
            if let Some(free) = self.frame.get_mut(self.length) {
                *free = byte;
            }
            self.length = self.length.saturating_add(1);
            return None;
        }
        let length = core::mem::take(&mut self.length);
        (length > 0).then(|| {
            let frame = self.frame.get_mut(..length).ok_or(Damaged)?;
            let length = cobs::decode_in_place(frame).map_err(|_| Damaged)?;
            take_checked(&frame[..length]).ok_or(Damaged)
        })
    }
}
