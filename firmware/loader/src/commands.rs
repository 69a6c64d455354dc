//! One command, from its first byte to its answer.

use core::ops::Range;

use solderless_wire::{
    image::{self, ERASED, SETTINGS_OFFSET},
    loader::{ACK, Command, MAX_BLOCK, SYNC, VERSION, chip_id, parity},
};

use crate::{BYTE_PATIENCE_MS, FLASH_BYTES, Hardware, Unit, has_whole_program};

const READABLE: Range<usize> = 0..FLASH_BYTES;
/// Everything but the loader itself.
const WRITABLE: Range<usize> = SETTINGS_OFFSET..FLASH_BYTES;
const LARGEST_PAGE: usize = 2048;
const MOST_PAGES: usize = 256;
/// Counts from here up ask to erase a whole chip or bank.
const MASS_ERASURES: usize = 0xFFF0;

pub enum Failure {
    /// The host is told no.
    Refused,
    /// The host has gone quiet.
    Abandoned,
}

type Outcome<T = ()> = Result<T, Failure>;

pub fn touches_flash(command: Command) -> bool {
    !matches!(command, Command::Get | Command::Version | Command::Id)
}

/// Returns the command that was done, or `None` for a [`SYNC`].
pub fn serve(chip: &mut impl Hardware, code: u8) -> Outcome<Option<Command>> {
    let mut host = Exchange(chip);
    // No command has it as its second byte, so it also brings a host back into step.
    let second = if code == SYNC { SYNC } else { host.byte()? };
    if second == SYNC {
        host.send(&[ACK]);
        return Ok(None);
    }
    let command = Command::ALL.into_iter().find(|command| command.bytes() == [code, second]);
    let command = command.ok_or(Failure::Refused)?;
    host.accept(!(touches_flash(command) && host.0.is_protected()))?;
    match command {
        Command::Get => {
            host.send(&[Command::ALL.len() as u8, VERSION]);
            host.send(&Command::ALL.map(|command| command as u8));
            host.send(&[ACK]);
        }
        Command::Version => host.send(&[VERSION, 0, 0, ACK]),
        Command::Id => {
            let [high, low] = chip_id(host.0.layout().board).to_be_bytes();
            host.send(&[1, high, low, ACK]);
        }
        Command::Read => host.read()?,
        Command::Go => host.go()?,
        Command::Write => host.write()?,
        Command::Erase => host.erase()?,
        Command::Checksums => host.checksums()?,
    }
    Ok(Some(command))
}

fn require(condition: bool) -> Outcome {
    condition.ok_or(Failure::Refused)
}

struct Exchange<'a, H>(&'a mut H);

impl<H: Hardware> Exchange<'_, H> {
    fn read(&mut self) -> Outcome {
        let offset = self.address(READABLE, 1)?;
        let block = &mut [0; MAX_BLOCK][..self.count()?];
        self.accept(offset + block.len() <= FLASH_BYTES)?;
        self.0.read(offset, block);
        self.send(block);
        Ok(())
    }

    fn checksums(&mut self) -> Outcome {
        let page = &mut [0; LARGEST_PAGE][..self.0.layout().page_bytes];
        let start = self.address(READABLE, page.len())?;
        let end = start + self.count()? * page.len();
        self.accept(end <= FLASH_BYTES)?;
        for offset in (start..end).step_by(page.len()) {
            self.0.has_read_torn_word();
            self.0.read(offset, page);
            let checksum = image::checksum(page);
            let checksum = if self.0.has_read_torn_word() { !checksum } else { checksum };
            self.send(&checksum.to_be_bytes());
        }
        Ok(())
    }

    fn go(&mut self) -> Outcome {
        let offset = self.offset()?;
        let is_ready = matches!(offset, 0 | image::PROGRAM_OFFSET) && has_whole_program(self.0);
        self.accept(is_ready)
    }

    fn write(&mut self) -> Outcome {
        let start = self.address(WRITABLE, size_of::<Unit>())?;
        let (last, mut block) = (self.byte()?, [ERASED; MAX_BLOCK]);
        let bytes = &mut block[..=last.into()];
        self.fill(bytes)?;
        require(self.byte()? == last ^ parity(bytes) && start + bytes.len() <= FLASH_BYTES)?;
        let units = (start..).step_by(size_of::<Unit>()).zip(block.as_chunks().0);
        // A unit can be programmed once, even with all ones, so those are left for later.
        for (offset, &unit) in units.filter(|(_, unit)| **unit != [ERASED; _]) {
            let mut written = Unit::default();
            require(self.0.write(offset, unit))?;
            self.0.read(offset, &mut written);
            require(written == unit)?;
        }
        self.accept(true)
    }

    /// Nothing is erased unless the whole list is good.
    fn erase(&mut self) -> Outcome {
        let (mut count, mut list) = ([0; 2], [[0; 2]; MOST_PAGES]);
        self.fill(&mut count)?;
        let last = usize::from(u16::from_be_bytes(count));
        if last >= MASS_ERASURES {
            self.byte()?;
        }
        let list = list.get_mut(..=last).ok_or(Failure::Refused)?;
        self.fill(list.as_flattened_mut())?;
        require(self.byte()? == parity(&count) ^ parity(list.as_flattened()))?;
        let page_bytes = self.0.layout().page_bytes;
        let mut pages = list.iter().map(|&page| usize::from(u16::from_be_bytes(page)) * page_bytes);
        require(pages.clone().all(|offset| WRITABLE.contains(&offset)))?;
        let is_done = pages.all(|offset| self.0.erase(offset));
        self.accept(is_done)
    }

    /// Takes an address, and accepts it.
    fn address(&mut self, allowed: Range<usize>, alignment: usize) -> Outcome<usize> {
        let offset = self.offset()?;
        self.accept(allowed.contains(&offset) && offset % alignment == 0)?;
        Ok(offset)
    }

    fn offset(&mut self) -> Outcome<usize> {
        let mut address = [0; 4];
        self.fill(&mut address)?;
        require(self.byte()? == parity(&address))?;
        Ok(u32::from_be_bytes(address).wrapping_sub(self.0.layout().flash_start) as usize)
    }

    fn count(&mut self) -> Outcome<usize> {
        let last = self.byte()?;
        require(self.byte()? == !last)?;
        Ok(usize::from(last) + 1)
    }

    fn accept(&mut self, is_good: bool) -> Outcome {
        require(is_good).map(|()| self.send(&[ACK]))
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Outcome {
        bytes.iter_mut().try_for_each(|place| self.byte().map(|byte| *place = byte))
    }

    fn byte(&mut self) -> Outcome<u8> {
        crate::receive(self.0, &mut Some(BYTE_PATIENCE_MS)).ok_or(Failure::Abandoned)
    }

    fn send(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.0.send(byte));
    }
}
