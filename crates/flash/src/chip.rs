//! The two chips' memories.

use std::ops::RangeInclusive;

use solderless_wire::BoardKind;

/// Both chips have this much flash.
pub const FLASH_BYTES: usize = 256 * 1024;

/// A board's microcontroller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Chip {
    /// The StackSynth's.
    Stm32l432,
    /// The LaunchPad's.
    Tm4c123,
}

impl Chip {
    /// Every chip.
    pub const ALL: [Self; 2] = [Self::Stm32l432, Self::Tm4c123];
    /// Where the RAM of both begins.
    pub const RAM_START: u32 = 0x2000_0000;

    /// The chip that a board has.
    pub const fn of(board: BoardKind) -> Self {
        match board {
            BoardKind::Stacksynth => Self::Stm32l432,
            BoardKind::Launchpad => Self::Tm4c123,
        }
    }

    /// The board that has it.
    pub const fn board(self) -> BoardKind {
        match self {
            Self::Stm32l432 => BoardKind::Stacksynth,
            Self::Tm4c123 => BoardKind::Launchpad,
        }
    }

    /// Its maker's name for it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Stm32l432 => "STM32L432KC",
            Self::Tm4c123 => "TM4C123GH6PM",
        }
    }

    /// The address of its flash.
    pub const fn flash_start(self) -> u32 {
        match self {
            Self::Stm32l432 => 0x0800_0000,
            Self::Tm4c123 => 0,
        }
    }

    /// The least that can be erased.
    pub const fn page_bytes(self) -> usize {
        match self {
            Self::Stm32l432 => 2048,
            Self::Tm4c123 => 1024,
        }
    }

    /// Where a stack can begin. It grows down, so that includes the address just past the RAM.
    #[expect(clippy::single_range_in_vec_init, reason = "these are lists of ranges")]
    pub(crate) const fn stack_tops(self) -> &'static [RangeInclusive<u32>] {
        match self {
            Self::Stm32l432 => &[0x2000_0004..=0x2001_0000, 0x1000_0004..=0x1000_4000],
            Self::Tm4c123 => &[0x2000_0004..=0x2000_8000],
        }
    }
}
