//! Images of a board's flash.

use elf::{ElfBytes, abi::PT_LOAD, endian::LittleEndian};
use solderless_wire::image::{ERASED, PROGRAM_OFFSET, SETTINGS_OFFSET, Settings};

/// Both chips have this much flash.
const FLASH_BYTES: u64 = 256 * 1024;
const RAM_START: u64 = 0x2000_0000;

/// Why a file is no image for a board.
#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    /// It cannot be parsed.
    #[error("this is not a little-endian ELF file: {0}")]
    NotElf(#[from] elf::ParseError),
    /// It loads something outside flash.
    #[error("the program has bytes at {0:#010x}, outside the chip's flash")]
    OutsideFlash(u64),
    /// It does not have our layout.
    #[error("the image has no program after its first {PROGRAM_OFFSET} bytes")]
    NoProgram,
}

/// The bytes of flash from its start: loader, settings and program. This is what a `.bin` holds.
#[derive(Clone)]
pub struct Image(Vec<u8>);

impl Image {
    /// Takes the contents of a `.bin`.
    pub fn from_bin(bytes: Vec<u8>) -> Result<Self, ImageError> {
        match bytes.len() {
            ..=PROGRAM_OFFSET => Err(ImageError::NoProgram),
            length if length as u64 > FLASH_BYTES => Err(ImageError::OutsideFlash(length as u64)),
            _ => Ok(Self(bytes)),
        }
    }

    /// The bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Makes the board start its app with this seed and these parameters. Only one page changes.
    pub fn with_settings(mut self, settings: &Settings) -> Self {
        self.0[SETTINGS_OFFSET..PROGRAM_OFFSET].copy_from_slice(&settings.to_page());
        self
    }
}

/// A linked program.
pub struct Elf<'a>(ElfBytes<'a, LittleEndian>);

impl<'a> Elf<'a> {
    /// Reads the contents of an `.elf`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ImageError> {
        Ok(Self(ElfBytes::minimal_parse(bytes)?))
    }

    /// What it puts in flash, with the gaps erased.
    pub fn image(&self) -> Result<Image, ImageError> {
        let flash_start = self.0.ehdr.e_entry & !(FLASH_BYTES - 1);
        let mut bytes = Vec::new();
        for segment in self.loaded().filter(|segment| segment.p_filesz > 0) {
            let data = self.0.segment_data(&segment)?;
            let start = segment.p_paddr.checked_sub(flash_start);
            let start = start.filter(|start| start.saturating_add(segment.p_filesz) <= FLASH_BYTES);
            let start = start.ok_or(ImageError::OutsideFlash(segment.p_paddr))? as usize;
            bytes.resize(bytes.len().max(start + data.len()), ERASED);
            bytes[start..][..data.len()].copy_from_slice(data);
        }
        Image::from_bin(bytes)
    }

    /// How much RAM it takes, with the stack, which lies below the variables.
    pub fn ram_bytes(&self) -> u64 {
        let ends = self.loaded().map(|segment| segment.p_vaddr.saturating_add(segment.p_memsz));
        ends.max().unwrap_or(0).saturating_sub(RAM_START)
    }

    /// The address of a symbol.
    pub fn address_of(&self, name: &str) -> Option<u64> {
        let (symbols, names) = self.0.symbol_table().ok()??;
        let is_it = |symbol: &elf::symbol::Symbol| {
            names.get(symbol.st_name as usize).is_ok_and(|found| found == name)
        };
        symbols.iter().find(is_it).map(|symbol| symbol.st_value)
    }

    fn loaded(&self) -> impl Iterator<Item = elf::segment::ProgramHeader> {
        self.0.segments().into_iter().flatten().filter(|segment| segment.p_type == PT_LOAD)
    }
}
