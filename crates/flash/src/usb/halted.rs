//! Flashing through any debugger.

use std::ops::Range;

use super::{chips, cortex, routine};
use crate::{Chip, Problem, Target};

/// A hold on a chip's memory and processor. Addresses and lengths are in whole words.
#[expect(async_fn_in_trait, reason = "a browser's futures cannot be sent between threads")]
pub trait Debugger {
    /// Reads memory.
    async fn read(&mut self, address: u32, length: usize) -> Result<Vec<u8>, Problem>;

    /// Writes RAM or registers.
    async fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Problem>;

    /// Reads one word.
    async fn word(&mut self, address: u32) -> Result<u32, Problem> {
        Ok(word_at(&self.read(address, 4).await?, 0))
    }

    /// Writes one word.
    async fn set_word(&mut self, address: u32, value: u32) -> Result<(), Problem> {
        self.write(address, &value.to_le_bytes()).await
    }

    /// Sets a register of the halted processor, numbered as in its DCRSR.
    async fn set_register(&mut self, number: u8, value: u32) -> Result<(), Problem>;

    /// Lets the processor run, until a breakpoint.
    async fn resume(&mut self) -> Result<(), Problem>;

    /// Erases some pages and programs them. It may reset the chip.
    async fn program(&mut self, address: u32, pages: &[u8]) -> Result<(), Problem>;

    /// Lets go of the chip.
    async fn leave(&mut self) -> Result<(), Problem>;
}

pub(super) fn word_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| bytes[offset + index]))
}

/// A chip of the right kind, unprotected, and stopped before its first instruction.
pub struct Halted<D> {
    chip: Chip,
    debugger: D,
}

impl<D: Debugger> Halted<D> {
    /// Resets the chip and checks it. One that is refused is left running.
    pub async fn new(chip: Chip, mut debugger: D) -> Result<Self, Problem> {
        cortex::reset_and_halt(&mut debugger).await?;
        if let Some(refusal) = chips::refusal(chip, &mut debugger).await? {
            // The refusal says more than a failure here would.
            _ = cortex::release(&mut debugger).await;
            return Err(refusal);
        }
        chips::expose_flash(chip, &mut debugger).await?;
        Ok(Self { chip, debugger })
    }

    fn address(&self, offset: usize) -> u32 {
        self.chip.flash_start() + offset as u32
    }
}

impl<D: Debugger> Target for Halted<D> {
    fn chip(&self) -> Chip {
        self.chip
    }

    async fn read(&mut self, place: Range<usize>) -> Result<Vec<u8>, Problem> {
        self.debugger.read(self.address(place.start), place.len()).await
    }

    async fn checksums(&mut self, place: Range<usize>) -> Result<Vec<u32>, Problem> {
        let place = self.address(place.start)..self.address(place.end);
        routine::checksums(self.chip, &mut self.debugger, place).await
    }

    async fn write(&mut self, offset: usize, pages: &[u8]) -> Result<(), Problem> {
        self.debugger.program(self.address(offset), pages).await?;
        chips::expose_flash(self.chip, &mut self.debugger).await
    }

    async fn start(&mut self) -> Result<(), Problem> {
        let will_boot = chips::boot_from_flash(self.chip, &mut self.debugger).await?;
        cortex::reset_and_halt(&mut self.debugger).await?;
        cortex::release(&mut self.debugger).await?;
        will_boot.ok_or(Problem::NeedsPowerCycle)
    }
}
