//! Where things are in a board's flash, the settings that a host can patch, and a program's seal.

use core::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{CHECKSUM, MAX_PARAMS, take_checked};

/// The settings follow the 16 KiB that belong to the loader.
pub const SETTINGS_OFFSET: usize = 0x4000;
/// The largest erase page of any board, so that new settings leave the program alone.
pub const SETTINGS_SIZE: usize = 0x800;
/// The program, starting with its vector table.
pub const PROGRAM_OFFSET: usize = SETTINGS_OFFSET + SETTINGS_SIZE;
/// What erased flash reads as.
pub const ERASED: u8 = 0xFF;

const FORMAT: u8 = 1;

/// How a board starts its app.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// `None` lets the board make a new seed at every reset.
    pub seed: Option<u64>,
    /// In the order of their declarations. `None` leaves them at their defaults.
    pub params: Option<[i32; MAX_PARAMS]>,
}

impl Settings {
    /// The page that holds these settings.
    pub fn to_page(&self) -> [u8; SETTINGS_SIZE] {
        let mut page = [ERASED; SETTINGS_SIZE];
        let written =
            postcard::to_slice(&(FORMAT, self), &mut page).expect("settings fit their page");
        let (end, sum) = (written.len(), checksum(written).to_le_bytes());
        // Bytes that end in their own CRC always have the same CRC, so a flasher that compares the
        // page's would see no change. A second copy makes it differ.
        page[end..][..8].copy_from_slice([sum; 2].as_flattened());
        page
    }

    /// Reads a page. An erased one gives the defaults, and a damaged one `None`.
    pub fn from_page(page: &[u8]) -> Option<Self> {
        if page.iter().all(|&byte| byte == ERASED) {
            return Some(Self::default());
        }
        match take_checked(page) {
            Some((FORMAT, settings)) => Some(settings),
            _ => None,
        }
    }
}

/// The CRC-32C of some bytes.
pub fn checksum(bytes: &[u8]) -> u32 {
    CHECKSUM.checksum(bytes)
}

/// Words 7 to 10 of a vector table are reserved, so marks can go there in any program.
const MARK: Range<usize> = 28..32;
const LENGTH: Range<usize> = 32..36;
const SEAL: Range<usize> = 36..40;
/// What our loader has in word 7 of its vector table.
pub const LOADER_MARK: [u8; 4] = *b"SLdr";
/// What a Solderless app has there. A program of the user's own does not.
pub const APP_MARK: [u8; 4] = *b"SApp";

/// Whether these bytes from the start of flash are our loader.
pub fn is_our_loader(flash: &[u8]) -> bool {
    flash.get(MARK) == Some(&LOADER_MARK)
}

/// Whether these bytes from [`PROGRAM_OFFSET`] on are a Solderless app, or the start of one.
pub fn is_our_app(program: &[u8]) -> bool {
    program.get(MARK) == Some(&APP_MARK)
}

/// Marks a program as a Solderless app. It must be sealed afterwards.
pub fn mark_as_app(program: &mut [u8]) {
    program[MARK].copy_from_slice(&APP_MARK);
}

/// Writes a program's length and checksum into it, for the loader to check at every start.
pub fn seal(program: &mut [u8]) {
    let length = program.len() as u32;
    program[LENGTH].copy_from_slice(&length.to_le_bytes());
    let seal = checksum_around_seal(program);
    program[SEAL].copy_from_slice(&seal);
}

/// Whether these bytes begin with a whole program, as it was sealed.
pub fn is_sealed(flash: &[u8]) -> bool {
    let length = flash.get(LENGTH).and_then(|bytes| bytes.try_into().ok()).map(u32::from_le_bytes);
    let program = length.and_then(|length| flash.get(..length as usize));
    program.is_some_and(|program| {
        program.len() >= SEAL.end && program[SEAL] == checksum_around_seal(program)
    })
}

fn checksum_around_seal(program: &[u8]) -> [u8; 4] {
    let mut digest = CHECKSUM.digest();
    digest.update(&program[..SEAL.start]);
    digest.update(&program[SEAL.end..]);
    digest.finalize().to_le_bytes()
}
