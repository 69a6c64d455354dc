//! Images of a board's flash, and the ways of writing them. The page and the command share it all.
//!
//! Each route to a board is a [`Target`]. [`foreign_firmware`] and [`flash`] work over any of them.

pub mod agent;
mod chip;
mod deadline;
mod image;
mod job;
mod problem;
mod program;
pub mod serial;
mod update;
#[cfg(feature = "usb")]
pub mod usb;

pub use chip::{Chip, FLASH_BYTES};
pub use deadline::within;
pub use image::{Image, ImageError, MAX_FILE_BYTES};
pub use job::{Ending, begins_with, fingerprint, run_job};
pub use problem::{Problem, System};
pub use program::{Elf, Sizes, kib};
pub use update::{Outcome, Progress, Stage, Target, flash, foreign_firmware};
