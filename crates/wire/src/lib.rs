//! What a running app and its host say to each other.
//!
//! Everything here is encoded with postcard, which numbers variants by position. Old cartridges
//! must keep working, so add variants at the end and never reorder or change one.
#![no_std]

pub mod abi;
pub mod burst;
pub mod can;
pub mod image;
mod input;
pub mod loader;
mod map;
mod rate;
mod record;
pub mod serial;
pub mod signal;
mod trace;

pub use input::{Action, BoardKind, Button, Change, Command, STICK_FULL};
pub use map::{Mark, MarkKind};
pub use rate::SampleRate;
pub use record::{Dac, Declaration, Record, Rows};
pub use trace::{Event, ObjectId, ObjectKind, TaskId};

/// Guards serial frames and settings. Its table takes 1 KiB of flash.
static CHECKSUM: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);

/// Reads a message that is followed by its checksum.
fn take_checked<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    let (message, rest) = postcard::take_from_bytes(bytes).ok()?;
    let checksum = CHECKSUM.checksum(bytes.get(..bytes.len() - rest.len())?);
    (rest.first_chunk() == Some(&checksum.to_le_bytes())).then_some(message)
}

/// The processor clock. Simulated time is counted in its cycles.
pub const CPU_HZ: u64 = 80_000_000;
/// Processor cycles in a microsecond.
pub const CYCLES_PER_MICRO: u64 = CPU_HZ / 1_000_000;
/// Processor cycles in a millisecond.
pub const CYCLES_PER_MILLI: u64 = CPU_HZ / 1_000;

/// The usual sample clock divides the processor's by this: nominally 48 kHz, and truly 0.02% less.
pub const CYCLES_PER_SAMPLE: u64 = SampleRate::Khz48.cycles();

/// How many tasks and timer interrupts can exist at once.
pub const MAX_TASKS: usize = 24;
/// How many parameters an app can declare.
pub const MAX_PARAMS: usize = 16;
/// How many watches an app can declare.
pub const MAX_WATCHES: usize = 16;
/// The most urgent priority that a task can have. The least urgent is 1.
pub const HIGHEST_PRIORITY: u8 = 6;
/// The priority of timer interrupt handlers, above every task.
pub const INTERRUPT_PRIORITY: u8 = HIGHEST_PRIORITY + 1;
