//! Reads a linked program.

use elf::{
    ElfBytes,
    abi::{EM_ARM, PT_LOAD},
    endian::LittleEndian,
};

use crate::{Chip, ImageError};

/// A linker makes a handful. Each of them can be as large as the flash.
const MOST_SEGMENTS: usize = 1000;

/// What one of our programs takes of its chip, in bytes.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// With the loader and the settings.
    pub flash: u64,
    /// With the stack.
    pub ram: u64,
    /// The stack alone.
    pub stack: u64,
    /// All the RAM that the chip has.
    pub all_ram: u64,
}

/// A size in KiB, to a tenth.
pub fn kib(bytes: u64) -> String {
    let tenths = (10 * bytes + 512) / 1024;
    format!("{}.{}", tenths / 10, tenths % 10).trim_end_matches(".0").to_owned() + " KiB"
}

/// An ELF file.
pub struct Elf<'a>(ElfBytes<'a, LittleEndian>);

impl<'a> Elf<'a> {
    /// Reads the contents of an `.elf`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let elf = ElfBytes::minimal_parse(bytes).map_err(broken)?;
        if elf.ehdr.e_machine == EM_ARM { Ok(Self(elf)) } else { Err(ImageError::NotArm) }
    }

    /// What it stores, each piece with the address that it is stored at.
    pub fn pieces(&self) -> Result<Vec<(u64, &'a [u8])>, ImageError> {
        if self.loaded().nth(MOST_SEGMENTS).is_some() {
            return Err(ImageError::BrokenElf(format!("it has over {MOST_SEGMENTS} segments")));
        }
        // GNU ld can put the file's own header at the start of a segment. No section holds that.
        let sections = self.0.section_headers().into_iter().flatten();
        let sections = sections.filter(|section| section.sh_type != 0);
        let first_section = sections.map(|section| section.sh_offset).min().unwrap_or(0);
        let piece = |segment: elf::segment::ProgramHeader| {
            let data = self.0.segment_data(&segment).map_err(broken)?;
            let header =
                if segment.p_offset == 0 { first_section.min(segment.p_filesz) } else { 0 };
            Ok((segment.p_paddr.saturating_add(header), &data[header as usize..]))
        };
        self.loaded().map(piece).collect()
    }

    /// How much RAM it takes, with the stack, which lies below the variables.
    pub fn ram_bytes(&self) -> u64 {
        let ends = self.loaded().map(|segment| segment.p_vaddr.saturating_add(segment.p_memsz));
        ends.max().unwrap_or(0).saturating_sub(Chip::RAM_START.into())
    }

    /// `None` if it was not linked with our scripts.
    pub fn sizes(&self) -> Option<Sizes> {
        Some(Sizes {
            flash: self.pieces().ok()?.iter().map(|(_, bytes)| bytes.len() as u64).sum(),
            ram: self.ram_bytes(),
            stack: self.address_of("STACK_SIZE")?,
            all_ram: self.address_of("RAM_SIZE")?,
        })
    }

    /// The address of a symbol.
    pub fn address_of(&self, name: &str) -> Option<u64> {
        self.symbols().find(|&(other, ..)| other == name).map(|(_, address, _)| address)
    }

    /// The name, the address and the size of each symbol.
    pub fn symbols(&self) -> impl Iterator<Item = (&'a str, u64, u64)> {
        self.0.symbol_table().ok().flatten().into_iter().flat_map(|(symbols, names)| {
            symbols.into_iter().filter_map(move |symbol| {
                Some((names.get(symbol.st_name as usize).ok()?, symbol.st_value, symbol.st_size))
            })
        })
    }

    fn loaded(&self) -> impl Iterator<Item = elf::segment::ProgramHeader> {
        self.0.segments().into_iter().flatten().filter(|segment| segment.p_type == PT_LOAD)
    }
}

fn broken(error: elf::ParseError) -> ImageError {
    ImageError::BrokenElf(error.to_string())
}
