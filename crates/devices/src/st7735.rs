//! The booster pack's display: an ST7735 with 132x132 pixels of memory behind 128x128 of glass.

use core::{mem, ops::Range};

use solderless_wire::Rows;

const SIDE: usize = 128;
const MEMORY_SIDE: u16 = 132;
/// The memory column and row behind the top left corner of the glass. Both run backwards from it.
const CORNER: (u16, u16) = (129, 128);

const SHORTEST_RESET_US: u64 = 10;
const RESET_RECOVERY_US: u64 = 120_000;
const WAKE_RECOVERY_US: u64 = 5_000;

// The bits of the orientation register, MADCTL.
const MIRROR_ROWS: u8 = 0x80;
const MIRROR_COLUMNS: u8 = 0x40;
const EXCHANGE: u8 = 0x20;
const RED_FIRST: u8 = 0x08;

// The pixel formats of COLMOD.
const BITS_16: u8 = 0b101;
const BITS_18: u8 = 0b110;

const WRITE_PIXELS: u8 = 0x2C;

/// Why the panel did not do as it was told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misuse {
    /// Bytes came with the select pin high.
    #[error("the display got bytes while it was not selected")]
    NotSelected,
    /// Bytes came in reset, or before the first one.
    #[error("the display got bytes before its reset pin had been low for 10 us and then high")]
    NotReset,
    /// Bytes came while the controller was still busy.
    #[error("the display needs 120 ms after a reset, and 5 ms after waking, before a command")]
    TooSoon,
    /// The controller has no such command, or the model leaves it out.
    #[error("the display's model does not know the command {0:#04x}")]
    UnknownCommand(u8),
    /// The pixel format is neither 16 nor 18 bits.
    #[error("the display's model takes pixels of 16 or 18 bits, not format {0:#04x}")]
    UnknownFormat(u8),
    /// A window ends before it starts.
    #[error("the display got a window that ends before it starts")]
    BackwardWindow,
}

/// What a reset puts back.
struct Registers {
    awake: bool,
    on: bool,
    inverted: bool,
    orientation: u8,
    format: u8,
    /// First and last, as the driver numbers them.
    columns: [u16; 2],
    rows: [u16; 2],
}

impl Registers {
    const AT_RESET: Self = Self {
        awake: false,
        on: false,
        inverted: false,
        orientation: 0,
        format: BITS_18,
        columns: [0, MEMORY_SIDE - 1],
        rows: [0, MEMORY_SIDE - 1],
    };

    /// The settings that change how all of the memory looks: whether it shows, and inverted or not.
    fn look(&self) -> (bool, bool) {
        (self.awake && self.on, self.inverted)
    }
}

type Picture = [[[u8; 2]; SIDE]; SIDE];

/// The panel. Tell it of every change of a pin and every byte, with the time in microseconds.
pub struct St7735 {
    selected: bool,
    data_pin: bool,
    reset_low_since: Option<u64>,
    /// `None` until the first reset, and during any.
    ready_at: Option<u64>,
    registers: Registers,
    command: u8,
    /// The arguments so far, or the bytes of an unfinished pixel.
    partial: [u8; 4],
    partial_len: usize,
    cursor: (u16, u16),
    /// The part of the memory that is behind the glass, upright, in RGB565.
    memory: Picture,
    changed_rows: Range<usize>,
    glass: Picture,
    glass_look: Option<(bool, bool)>,
}

impl Default for St7735 {
    fn default() -> Self {
        Self::new()
    }
}

impl St7735 {
    /// The fastest clock that the controller takes.
    pub const MAX_SPI_HZ: u64 = 15_000_000;

    /// A panel that has just been powered.
    pub const fn new() -> Self {
        Self {
            selected: false,
            data_pin: false,
            reset_low_since: None,
            ready_at: None,
            registers: Registers::AT_RESET,
            command: 0,
            partial: [0; 4],
            partial_len: 0,
            cursor: (0, 0),
            memory: [[[0; 2]; SIDE]; SIDE],
            changed_rows: 0..0,
            glass: [[[0; 2]; SIDE]; SIDE],
            glass_look: None,
        }
    }

    /// The select pin changed. Low selects.
    pub fn set_select_pin(&mut self, high: bool) {
        self.selected = !high;
    }

    /// The data/command pin changed. Low marks commands.
    pub fn set_data_pin(&mut self, high: bool) {
        self.data_pin = high;
    }

    /// The reset pin changed. Low resets.
    pub fn set_reset_pin(&mut self, high: bool, now_us: u64) {
        if !high {
            self.reset_low_since.get_or_insert(now_us);
            self.reset(None);
        } else if self
            .reset_low_since
            .take()
            .is_some_and(|since| now_us - since >= SHORTEST_RESET_US)
        {
            self.reset(Some(now_us + RESET_RECOVERY_US));
        }
    }

    /// Bytes arrived over SPI, with the pins as they are now. What is refused has no effect.
    pub fn receive(&mut self, bytes: &[u8], now_us: u64) -> Result<(), Misuse> {
        if !self.selected {
            return Err(Misuse::NotSelected);
        }
        if !self.data_pin {
            return bytes.iter().try_for_each(|&command| self.begin(command, now_us));
        }
        self.check_ready(now_us)?;
        match self.command {
            WRITE_PIXELS => self.write_pixels(bytes),
            _ => bytes.iter().try_for_each(|&byte| self.take_argument(byte)),
        }
    }

    /// Scans the memory out to the glass, and returns the band of rows that now looks different.
    pub fn refresh(&mut self) -> Option<Rows<'_>> {
        let look @ (lit, inverted) = self.registers.look();
        let mut rows = mem::take(&mut self.changed_rows);
        if self.glass_look.replace(look) != Some(look) {
            rows = 0..SIDE;
        } else if rows.is_empty() || !lit {
            return None;
        }
        let glass = self.glass[rows.clone()].as_flattened_mut().as_flattened_mut();
        glass.copy_from_slice(self.memory[rows.clone()].as_flattened().as_flattened());
        if !lit {
            // Undriven, the glass lets the backlight through.
            glass.fill(0xFF);
        } else if inverted {
            glass.iter_mut().for_each(|byte| *byte = !*byte);
        }
        Some(Rows { top: rows.start as u8, pixels: glass })
    }

    fn reset(&mut self, ready_at: Option<u64>) {
        (self.registers, self.command, self.ready_at) = (Registers::AT_RESET, 0, ready_at);
    }

    fn check_ready(&self, now_us: u64) -> Result<(), Misuse> {
        if now_us < self.ready_at.ok_or(Misuse::NotReset)? { Err(Misuse::TooSoon) } else { Ok(()) }
    }

    fn begin(&mut self, command: u8, now_us: u64) -> Result<(), Misuse> {
        self.check_ready(now_us)?;
        (self.command, self.partial_len) = (command, 0);
        let registers = &mut self.registers;
        match command {
            0x01 => self.reset(Some(now_us + RESET_RECOVERY_US)),
            0x10 | 0x11 => {
                registers.awake = command == 0x11;
                self.ready_at = Some(now_us + WAKE_RECOVERY_US);
            }
            0x20 | 0x21 => registers.inverted = command == 0x21,
            0x28 | 0x29 => registers.on = command == 0x29,
            WRITE_PIXELS => self.cursor = (registers.columns[0], registers.rows[0]),
            // These act when their arguments come.
            0x2A | 0x2B | 0x36 | 0x3A => {}
            // No operation, the default modes, and analogue tuning.
            0x00 | 0x13 | 0x26 | 0x34 | 0x35 | 0x38 => {}
            0xB1..=0xB6 | 0xC0..=0xC7 | 0xE0 | 0xE1 | 0xFC => {}
            _ => return Err(Misuse::UnknownCommand(command)),
        }
        Ok(())
    }

    fn take_argument(&mut self, byte: u8) -> Result<(), Misuse> {
        let Some(free) = self.partial.get_mut(self.partial_len) else { return Ok(()) };
        *free = byte;
        self.partial_len += 1;
        let [a, b, c, d] = self.partial;
        let span = [u16::from_be_bytes([a, b]), u16::from_be_bytes([c, d])];
        match (self.command, self.partial_len) {
            (0x2A | 0x2B, 4) if span[0] > span[1] => return Err(Misuse::BackwardWindow),
            (0x2A, 4) => self.registers.columns = span,
            (0x2B, 4) => self.registers.rows = span,
            (0x36, 1) => self.registers.orientation = byte,
            (0x3A, 1) => self.registers.format = byte & 0b111,
            _ => {}
        }
        Ok(())
    }

    fn write_pixels(&mut self, mut bytes: &[u8]) -> Result<(), Misuse> {
        let format = self.registers.format;
        if format != BITS_16 && format != BITS_18 {
            return Err(Misuse::UnknownFormat(format));
        }
        while let [byte, rest @ ..] = bytes {
            if format == BITS_16 && self.partial_len == 0 && !rest.is_empty() {
                let (whole, odd) = bytes.as_chunks();
                self.put(whole);
                bytes = odd;
                continue;
            }
            self.partial[self.partial_len] = *byte;
            self.partial_len += 1;
            bytes = rest;
            let pixel = match (format, &self.partial[..self.partial_len]) {
                (BITS_16, &[high, low]) => [high, low],
                (BITS_18, &[red, green, blue]) => {
                    [red & 0xF8 | green >> 5, (green & 0x1C) << 3 | blue >> 3]
                }
                _ => continue,
            };
            self.partial_len = 0;
            self.put(&[pixel]);
        }
        Ok(())
    }

    /// Stores pixels from the cursor on. It wraps at the window's right edge and at its end.
    fn put(&mut self, mut pixels: &[[u8; 2]]) {
        let Registers { columns, rows, orientation, .. } = self.registers;
        while !pixels.is_empty() {
            let (column, row) = self.cursor;
            let room = usize::from(columns[1] - column) + 1;
            let (run, rest) = pixels.split_at(room.min(pixels.len()));
            self.put_run(orientation, run);
            self.cursor = match run.len() < room {
                true => (column + run.len() as u16, row),
                false if row < rows[1] => (columns[0], row + 1),
                false => (columns[0], rows[0]),
            };
            pixels = rest;
        }
    }

    /// Stores pixels that stay within one row of the window.
    fn put_run(&mut self, orientation: u8, run: &[[u8; 2]]) {
        let (column, row) = self.cursor;
        // Upright, a run is a piece of a row of the glass, and is copied whole.
        if orientation == MIRROR_ROWS | MIRROR_COLUMNS | RED_FIRST
            && let Some((x, y)) = behind_glass(orientation, column, row)
            && let Some(target) = self.memory[y].get_mut(x..x + run.len())
        {
            target.copy_from_slice(run);
            return self.touch(y);
        }
        for (column, &pixel) in (column..=u16::MAX).zip(run) {
            let Some((x, y)) = behind_glass(orientation, column, row) else { continue };
            let value = u16::from_be_bytes(pixel);
            let swapped = value << 11 | value & 0x07E0 | value >> 11;
            self.memory[y][x] =
                if orientation & RED_FIRST == 0 { swapped.to_be_bytes() } else { pixel };
            self.touch(y);
        }
    }

    fn touch(&mut self, y: usize) {
        let Range { start, end } = self.changed_rows;
        self.changed_rows = if start == end { y..y + 1 } else { start.min(y)..end.max(y + 1) };
    }
}

/// Where on the upright glass the driver's column and row are, if they are not off its edge.
fn behind_glass(orientation: u8, column: u16, row: u16) -> Option<(usize, usize)> {
    let (column, row) = if orientation & EXCHANGE == 0 { (column, row) } else { (row, column) };
    let place = |address: u16, mirror: u8, corner: u16| {
        let address = if orientation & mirror == 0 {
            address
        } else {
            (MEMORY_SIDE - 1).checked_sub(address)?
        };
        Some(usize::from(corner.checked_sub(address)?)).filter(|&place| place < SIDE)
    };
    Some((place(column, MIRROR_COLUMNS, CORNER.0)?, place(row, MIRROR_ROWS, CORNER.1)?))
}
