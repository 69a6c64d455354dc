//! Where things are in a board's flash, and the block of settings that a host can patch.

use postcard::{de_flavors::crc::from_bytes_u32, ser_flavors::crc::to_slice_u32};
use serde::{Deserialize, Serialize};

use crate::{CHECKSUM, MAX_PARAMS};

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
        to_slice_u32(&(FORMAT, self), &mut page, CHECKSUM.digest())
            .expect("settings fit their page");
        page
    }

    /// Reads a page. An erased one gives the defaults, and a damaged one `None`.
    pub fn from_page(page: &[u8]) -> Option<Self> {
        if page.iter().all(|&byte| byte == ERASED) {
            return Some(Self::default());
        }
        match from_bytes_u32(page, CHECKSUM.digest()) {
            Ok((FORMAT, settings)) => Some(settings),
            _ => None,
        }
    }
}
