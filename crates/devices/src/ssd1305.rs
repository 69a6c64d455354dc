//! The StackSynth's display: an SSD1305 with 132 columns of memory behind 128x32 of glass, on I2C.

use solderless_wire::Rows;

const WIDTH: usize = 128;
const HEIGHT: usize = 32;
const COLUMNS: u8 = 132;
const PAGES: u8 = 8;
/// With the columns mirrored, the glass starts at this one.
const FIRST_COLUMN: usize = 4;
const RESET_RECOVERY_US: u64 = 100;

/// The pale blue of a lit pixel, in RGB565.
const LIT: [u8; 2] = [0xB7, 0x7F];

/// Why the display did not do as it was told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OledMisuse {
    /// The controller has no such command, or the model leaves it out.
    #[error("the display's model does not know the command {0:#04x}")]
    UnknownCommand(u8),
    /// It was switched on with settings that do not suit its glass.
    #[error("the display's glass needs multiplex 3F, offset 20 and COM pins 12")]
    WrongGlass,
}

#[derive(Clone, Copy, PartialEq)]
struct Registers {
    on: bool,
    all_lit: bool,
    inverted: bool,
    mirrors_columns: bool,
    mirrors_rows: bool,
    /// Multiplex ratio, display offset and COM pins.
    glass: [u8; 3],
    start_line: u8,
    /// 0 is horizontal, 1 vertical, and 2 stays on its page.
    addressing: u8,
    columns: [u8; 2],
    pages: [u8; 2],
}

const AT_RESET: Registers = Registers {
    on: false,
    all_lit: false,
    inverted: false,
    mirrors_columns: false,
    mirrors_rows: false,
    glass: [0x3F, 0x00, 0x12],
    start_line: 0,
    addressing: 2,
    columns: [0, COLUMNS - 1],
    pages: [0, PAGES - 1],
};
const THIS_GLASS: [u8; 3] = [0x3F, 0x20, 0x12];

/// The display. Times are in microseconds.
pub struct Ssd1305 {
    is_supplied: bool,
    /// `None` while it is held in reset.
    ready_at: Option<u64>,
    registers: Registers,
    /// The control byte that governs the next byte of this transfer, once one has come.
    control: Option<u8>,
    command: [u8; 3],
    command_len: usize,
    cursor: (u8, u8),
    memory: [[u8; COLUMNS as usize]; PAGES as usize],
    is_stale: bool,
    glass: [[[u8; 2]; WIDTH]; HEIGHT],
}

impl Default for Ssd1305 {
    fn default() -> Self {
        Self {
            is_supplied: false,
            ready_at: None,
            registers: AT_RESET,
            control: None,
            command: [0; 3],
            command_len: 0,
            cursor: (0, 0),
            memory: [[0; COLUMNS as usize]; PAGES as usize],
            is_stale: true,
            glass: [[[0; 2]; WIDTH]; HEIGHT],
        }
    }
}

impl Ssd1305 {
    /// Its 7-bit address.
    pub const ADDRESS: u8 = 0x3C;

    /// The supply and reset latches are now as given. Reset is active low.
    pub fn set_latches(&mut self, supply: bool, reset: bool, now_us: u64) {
        self.is_stale |= (supply, reset) != (self.is_supplied, self.ready_at.is_some());
        self.is_supplied = supply;
        if reset {
            self.ready_at.get_or_insert(now_us + RESET_RECOVERY_US);
        } else {
            (self.ready_at, self.registers, self.command_len, self.cursor) =
                (None, AT_RESET, 0, (0, 0));
        }
    }

    /// A transfer starts. Returns whether the display acknowledges the address.
    pub fn start(&mut self, address: u8, now_us: u64) -> bool {
        self.control = None;
        address == Self::ADDRESS && self.ready_at.is_some_and(|ready| ready <= now_us)
    }

    /// The next byte of a transfer that was acknowledged.
    pub fn receive(&mut self, byte: u8) -> Result<(), OledMisuse> {
        const FOR_ONE_BYTE: u8 = 0x80;
        const IS_DATA: u8 = 0x40;
        let Some(control) = self.control else {
            self.control = Some(byte);
            return Ok(());
        };
        self.control.take_if(|_| control & FOR_ONE_BYTE != 0);
        self.is_stale = true;
        if control & IS_DATA == 0 {
            return self.take_command_byte(byte);
        }
        self.store(byte);
        Ok(())
    }

    /// Scans the memory out to the glass, and returns the picture if anything was sent since.
    pub fn refresh(&mut self) -> Option<Rows<'_>> {
        if !core::mem::take(&mut self.is_stale) {
            return None;
        }
        let Registers {
            on,
            all_lit,
            inverted,
            mirrors_columns,
            mirrors_rows,
            glass,
            start_line,
            ..
        } = self.registers;
        let shines = on && self.is_supplied && glass == THIS_GLASS;
        // Four pixels at a time, as 16-bit lanes of one word: this is a shooter's hottest loop.
        const LANES: u64 = 0x0001_0001_0001_0001;
        let mask = |is_set: bool| LANES * u64::from(is_set);
        let (flipped, forced) = (mask(inverted), mask(all_lit));
        let colour = if shines { u16::from_le_bytes(LIT).into() } else { 0 };
        for (y, row) in self.glass.iter_mut().enumerate() {
            let line =
                (if mirrors_rows { y } else { HEIGHT - 1 - y } + usize::from(start_line)) % 64;
            let first = if mirrors_columns { FIRST_COLUMN } else { 0 };
            let columns = self.memory[line / 8][first..].as_chunks().0;
            for (pixels, &[a, b, c, d]) in
                row.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(columns)
            {
                let lanes = u64::from_le_bytes([a, 0, b, 0, c, 0, d, 0]);
                let lit = (lanes >> (line % 8) & LANES ^ flipped) | forced;
                *pixels = (lit * colour).to_le_bytes();
            }
            if !mirrors_columns {
                row.reverse();
            }
        }
        Some(Rows { top: 0, pixels: self.glass.as_flattened().as_flattened() })
    }

    fn take_command_byte(&mut self, byte: u8) -> Result<(), OledMisuse> {
        self.command[self.command_len] = byte;
        self.command_len += 1;
        let ([command, first, second], registers) = (self.command, &mut self.registers);
        let arguments = match command {
            0x21 | 0x22 => 2,
            0x20 | 0x81 | 0x82 | 0xA8 | 0xAD | 0xD3 | 0xD5 | 0xD8..=0xDB => 1,
            _ => 0,
        };
        if self.command_len <= arguments {
            return Ok(());
        }
        self.command_len = 0;
        match command {
            0x00..=0x0F => self.cursor.0 = self.cursor.0 & 0xF0 | command,
            0x10..=0x1F => self.cursor.0 = self.cursor.0 & 0x0F | command << 4,
            0x20 => registers.addressing = first & 3,
            0x21 => (registers.columns, self.cursor.0) = ([first, second], first),
            0x22 => (registers.pages, self.cursor.1) = ([first & 7, second & 7], first & 7),
            0x40..=0x7F => registers.start_line = command & 0x3F,
            0xA0 | 0xA1 => registers.mirrors_columns = command == 0xA1,
            0xA4 | 0xA5 => registers.all_lit = command == 0xA5,
            0xA6 | 0xA7 => registers.inverted = command == 0xA7,
            0xA8 => registers.glass[0] = first,
            0xAE | 0xAF => registers.on = command == 0xAF,
            0xB0..=0xB7 => self.cursor.1 = command & 7,
            0xC0 | 0xC8 => registers.mirrors_rows = command == 0xC8,
            0xD3 => registers.glass[1] = first,
            0xDA => registers.glass[2] = first,
            // Scrolling off, no operation, and analogue tuning.
            0x2E | 0xE3 | 0x81 | 0x82 | 0xAD | 0xD5 | 0xD8 | 0xD9 | 0xDB => {}
            _ => return Err(OledMisuse::UnknownCommand(command)),
        }
        if command == 0xAF && registers.glass != THIS_GLASS {
            Err(OledMisuse::WrongGlass)
        } else {
            Ok(())
        }
    }

    fn store(&mut self, byte: u8) {
        let ((column, page), Registers { addressing, columns, pages, .. }) =
            (self.cursor, self.registers);
        if let Some(cell) = self.memory[usize::from(page)].get_mut(usize::from(column)) {
            *cell = byte;
        }
        let next =
            |place: u8, [first, last]: [u8; 2]| if place >= last { first } else { place + 1 };
        self.cursor = match addressing {
            0 if column >= columns[1] => (columns[0], next(page, pages)),
            1 if page >= pages[1] => (next(column, columns), pages[0]),
            1 => (column, page + 1),
            _ => (next(column, columns), page),
        };
    }
}
