//! What a board's flash is to hold, from an ELF, HEX or BIN file, checked before anything is erased.

use ihex::Record;
use solderless_wire::image::{self, ERASED, PROGRAM_OFFSET, SETTINGS_OFFSET, Settings};

use crate::{Chip, Elf, FLASH_BYTES};

/// The largest file that is read. An ELF file can be mostly debugging information.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// Why a file is no image for a board.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    /// The file is too long to look at.
    #[error("a firmware file can have at most {} MiB", MAX_FILE_BYTES >> 20)]
    FileTooLarge,
    /// It begins as an ELF file does.
    #[error("this ELF file is damaged or cut short ({0})")]
    BrokenElf(String),
    /// It is an ELF file for something else.
    #[error("this program is not for an Arm microcontroller")]
    NotArm,
    /// It begins as a HEX file does.
    #[error("this HEX file is damaged at line {0} ({1})")]
    BrokenHex(usize, String),
    /// It ends before its program does.
    #[error("this file is damaged or cut short: build or download it again")]
    CutShort,
    /// It is too long for the chip.
    #[error("the program is {0} bytes too large for the chip's 256 KiB of flash")]
    TooLarge(u64),
    /// It stores something outside flash. That includes the option bytes.
    #[error("the program has bytes at {0:#010x}, outside the flash of the {name}", name = .1.name())]
    OutsideFlash(u64, Chip),
    /// It starts neither where the chip boots nor where the loader does.
    #[error("the program is linked at {0:#010x}: link it at {start:#010x}, or at {above:#010x} to keep the loader", start = .1.flash_start(), above = .1.flash_start() as usize + PROGRAM_OFFSET)]
    WronglyLinked(u64, Chip),
    /// Its first two words are no stack pointer and reset handler for this chip.
    #[error("this is no program for the {name}: it would start at {reset:#010x} with its stack at {stack:#010x}", name = .chip.name())]
    NoVectors {
        /// The chip.
        chip: Chip,
        /// The first word.
        stack: u32,
        /// The second word.
        reset: u32,
    },
    /// It is linked above the loader, and none was given to go with it.
    #[error("this program needs a loader to start it")]
    NeedsLoader,
}

/// The bytes of flash from its start. With our loader, they are loader, settings and program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    chip: Chip,
    bytes: Vec<u8>,
}

impl Image {
    /// Reads an ELF, HEX or BIN file, told apart by their contents.
    ///
    /// A program that is linked at [`PROGRAM_OFFSET`] gets `loader` before it, and its seal.
    pub fn open(file: &[u8], chip: Chip, loader: Option<&[u8]>) -> Result<Self, ImageError> {
        let text = file.trim_prefix(b"\xEF\xBB\xBF").trim_ascii_start();
        let (offset, bytes) = match file {
            _ if file.len() > MAX_FILE_BYTES => return Err(ImageError::FileTooLarge),
            [0x7F, b'E', b'L', b'F', ..] => lay_out(&Elf::parse(file)?.pieces()?, chip)?,
            _ if text.starts_with(b":") && text.is_ascii() => lay_out(&hex_pieces(text)?, chip)?,
            _ => lay_out(&[(bin_address(file, chip), file)], chip)?,
        };
        check_vectors(&bytes, offset, chip)?;
        if offset == 0 {
            let image = Self { chip, bytes };
            let is_whole = || image.bytes.get(PROGRAM_OFFSET..).is_some_and(image::is_sealed);
            return if image.has_loader() && !is_whole() {
                Err(ImageError::CutShort)
            } else {
                Ok(image)
            };
        }
        let mut whole = loader.ok_or(ImageError::NeedsLoader)?.to_vec();
        whole.resize(PROGRAM_OFFSET, ERASED);
        whole.extend(bytes);
        image::seal(&mut whole[PROGRAM_OFFSET..]);
        Ok(Self { chip, bytes: whole })
    }

    /// The chip that it is for.
    pub fn chip(&self) -> Chip {
        self.chip
    }

    /// The bytes, as a `.bin` holds them.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether it has our loader. If not, flashing it replaces the board's.
    pub fn has_loader(&self) -> bool {
        image::is_our_loader(&self.bytes)
    }

    /// Our loader, if it has that.
    pub fn loader(&self) -> Option<&[u8]> {
        self.bytes.get(..SETTINGS_OFFSET).filter(|_| self.has_loader())
    }

    /// Makes the board start its app with this seed and these parameters. Only one page changes.
    ///
    /// An image without our loader has no such page, and stays as it is.
    pub fn with_settings(mut self, settings: &Settings) -> Self {
        if self.has_loader() {
            self.bytes[SETTINGS_OFFSET..PROGRAM_OFFSET].copy_from_slice(&settings.to_page());
        }
        self
    }
}

/// The stack pointer and the reset handler.
fn vectors(program: &[u8]) -> Option<[u32; 2]> {
    let &[stack, reset, ..] = program.as_chunks().0 else { return None };
    Some([stack, reset].map(u32::from_le_bytes))
}

/// A `.bin` does not say where it belongs. It starts the flash, unless its handlers lie beyond it
/// there, and within it above the loader.
fn bin_address(file: &[u8], chip: Chip) -> u64 {
    let fits = |offset| check_vectors(file, offset, chip).is_ok();
    u64::from(chip.flash_start())
        + if !fits(0) && fits(PROGRAM_OFFSET) { PROGRAM_OFFSET as u64 } else { 0 }
}

/// Joins the pieces, with the gaps erased. Returns their offset in flash too.
fn lay_out(pieces: &[(u64, impl AsRef<[u8]>)], chip: Chip) -> Result<(usize, Vec<u8>), ImageError> {
    let flash_start = u64::from(chip.flash_start());
    let (mut first, mut bytes) = (FLASH_BYTES, Vec::new());
    for (address, data) in pieces.iter().map(|(address, data)| (*address, data.as_ref())) {
        let start = match address.checked_sub(flash_start) {
            _ if data.is_empty() => continue,
            Some(start) if start <= FLASH_BYTES as u64 => start as usize,
            _ => return Err(ImageError::OutsideFlash(address, chip)),
        };
        let end = start + data.len();
        if end > FLASH_BYTES {
            let ends = pieces
                .iter()
                .map(|(address, data)| address.saturating_add(data.as_ref().len() as u64));
            let last = ends.filter(|&end| end < Chip::RAM_START.into()).max().unwrap_or(0);
            return Err(ImageError::TooLarge(
                last.saturating_sub(flash_start + FLASH_BYTES as u64),
            ));
        }
        bytes.resize(bytes.len().max(end), ERASED);
        bytes[start..end].copy_from_slice(data);
        first = first.min(start);
    }
    match first {
        0 | PROGRAM_OFFSET => Ok((first, bytes.split_off(first))),
        FLASH_BYTES => Err(ImageError::CutShort),
        _ => Err(ImageError::WronglyLinked(flash_start + first as u64, chip)),
    }
}

/// The first 16 words of a program are the processor's own vectors.
fn check_vectors(program: &[u8], offset: usize, chip: Chip) -> Result<(), ImageError> {
    let [stack, reset] =
        vectors(program).filter(|_| program.len() >= 64).ok_or(ImageError::CutShort)?;
    let handler = reset.wrapping_sub(chip.flash_start()) as usize;
    let has_stack = chip.stack_tops().iter().any(|tops| tops.contains(&stack));
    if !has_stack || reset % 2 == 0 || !(offset..FLASH_BYTES).contains(&handler) {
        return Err(ImageError::NoVectors { chip, stack, reset });
    }
    // A `.bin` has no length of its own, but no handler can lie past its end.
    let handlers = program.as_chunks().0[1..7].iter().map(|&word| u32::from_le_bytes(word));
    let mut handlers = handlers.map(|address| address.wrapping_sub(chip.flash_start()) as usize);
    match handlers
        .any(|handler| handler % 2 == 1 && (offset + program.len()..FLASH_BYTES).contains(&handler))
    {
        true => Err(ImageError::CutShort),
        false => Ok(()),
    }
}

fn hex_pieces(text: &[u8]) -> Result<Vec<(u64, Vec<u8>)>, ImageError> {
    let (mut pieces, mut base) = (Vec::new(), 0);
    let text = String::from_utf8_lossy(text);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim)) {
        match line.parse() {
            _ if line.is_empty() => {}
            Ok(Record::Data { offset, value }) => pieces.push((base + u64::from(offset), value)),
            Ok(Record::ExtendedLinearAddress(high)) => base = u64::from(high) << 16,
            Ok(Record::ExtendedSegmentAddress(segment)) => base = u64::from(segment) << 4,
            Ok(Record::EndOfFile) => return Ok(pieces),
            Ok(Record::StartLinearAddress(_) | Record::StartSegmentAddress { .. }) => {}
            Err(error) => return Err(ImageError::BrokenHex(number, error.to_string())),
        }
    }
    Err(ImageError::CutShort)
}
