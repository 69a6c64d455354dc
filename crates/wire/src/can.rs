//! CAN frames, and what a controller and the bus tell each other.

use serde::{Deserialize, Serialize};

use crate::CPU_HZ;

/// Processor cycles for one bit at 125 kbit/s.
pub const CYCLES_PER_BIT: u64 = CPU_HZ / 125_000;

/// A data frame with a standard identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    id: u16,
    length: u8,
    bytes: [u8; 8],
}

impl Frame {
    /// The largest identifier. A smaller one wins the bus.
    pub const MAX_ID: u16 = 0x7FF;

    /// `None` if the identifier has more than 11 bits, or the data more than 8 bytes.
    pub fn new(id: u16, data: &[u8]) -> Option<Self> {
        let mut bytes = [0; 8];
        bytes.get_mut(..data.len())?.copy_from_slice(data);
        (id <= Self::MAX_ID).then_some(Self { id, length: data.len() as u8, bytes })
    }

    /// The identifier.
    pub fn id(&self) -> u16 {
        self.id & Self::MAX_ID
    }

    /// The data.
    pub fn data(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length).min(8)]
    }
}

/// How a controller may take part, which its error counters decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// It is not on the bus: not started, in loopback, or thrown off for its errors.
    #[default]
    Off,
    /// It destroys a frame in which it sees an error.
    Active,
    /// It has had too many errors, and no longer disturbs others.
    Passive,
}

/// A controller, as the bus sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// Its standing.
    pub standing: Standing,
    /// The frame that it sends as soon as it can.
    pub wants: Option<Frame>,
}

/// Why a frame was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SendError {
    /// A frame with a smaller identifier went first.
    LostArbitration,
    /// Nobody acknowledged it.
    NoAcknowledge,
    /// Another node sent other data under the same identifier.
    Collision,
    /// The app withdrew it.
    Aborted,
}

/// What happens to a controller on the bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BusEvent {
    /// An attempt to send this frame is over.
    Attempted(Frame, Result<(), SendError>),
    /// Another node's frame has arrived.
    Received(Frame),
    /// Another node's frame was destroyed.
    Corrupted,
}

/// Lets frames through whose identifier equals `id` in the bits of `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    /// The bits that are wanted.
    pub id: u16,
    /// The bits that matter. 0 lets everything through.
    pub mask: u16,
}

impl Filter {
    /// Lets one identifier through.
    pub const fn only(id: u16) -> Self {
        Self { id, mask: Frame::MAX_ID }
    }

    /// Whether it lets this identifier through.
    pub const fn passes(self, id: u16) -> bool {
        (id ^ self.id) & self.mask == 0
    }
}

/// How a controller is set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CanSettings {
    /// It receives its own frames, needs no acknowledgement, and stays off the bus.
    pub loopback: bool,
    /// It repeats a frame until that succeeds. Otherwise each gets one attempt.
    pub retransmit: bool,
    /// A frame is received if any of these lets it through.
    pub filters: [Option<Filter>; 4],
}

/// A controller's counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CanStatus {
    /// Up by 8 for a failure, and down by 1 for a success.
    pub transmit_errors: u8,
    /// Up by 1 for a destroyed frame, and down by 1 for a good one.
    pub receive_errors: u8,
    /// Whether it has been thrown off the bus. It returns by itself.
    pub is_bus_off: bool,
    /// Frames that were lost because three were waiting already.
    pub overruns: u32,
}
