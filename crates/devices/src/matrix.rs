//! The StackSynth's key matrix: a row decoder, four columns, the knobs' contacts and the latches.

use solderless_wire::{Action, Button};

/// How long the columns take to follow a newly selected row.
const SETTLING_NS: u64 = 2500;
/// How long a knob stays on each half of a detent: 250 detents a second, a fast flick.
const KNOB_STEP_NS: u64 = 2_000_000;

/// An output that is set by selecting its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latch {
    /// On revision 2, high keeps the knobs in the matrix.
    KnobsInMatrix = 2,
    /// High powers the display's glass.
    DisplaySupply = 3,
    /// Low holds the display in reset.
    DisplayReset = 4,
    /// The handshake signal to the west.
    West = 5,
    /// The handshake signal to the east.
    East = 6,
}

#[derive(Clone, Copy, Default)]
struct Knob {
    /// In half detents. Its contacts, as BA, go 00, 01, 11, 10 clockwise.
    position: i32,
    goal: i32,
    next_step_ns: u64,
}

impl Knob {
    fn contacts(&mut self, now_ns: u64) -> u8 {
        while self.position != self.goal && self.next_step_ns <= now_ns {
            self.position += (self.goal - self.position).signum();
            self.next_step_ns += KNOB_STEP_NS;
        }
        [0b00, 0b01, 0b11, 0b10][(self.position & 3) as usize]
    }
}

/// The matrix. Times are in nanoseconds.
#[derive(Default)]
pub struct Matrix {
    /// A bit for each `Button`.
    pressed: u32,
    knobs: [Knob; 4],
    /// West and east.
    neighbours: [bool; 2],
    /// The row that is pulled low, if any, and since when.
    selected: Option<(u8, u64)>,
    /// A bit for each row.
    latches: u8,
}

impl Matrix {
    /// A player presses, releases or turns something.
    pub fn act(&mut self, action: Action, now_ns: u64) {
        match action {
            Action::Press(button) => self.pressed |= button.bit(),
            Action::Release(button) => self.pressed &= !button.bit(),
            Action::Turn { knob, by } => {
                let knob = &mut self.knobs[usize::from(knob) % 4];
                knob.contacts(now_ns);
                knob.next_step_ns = knob.next_step_ns.max(now_ns);
                knob.goal = knob.goal.wrapping_add(2 * i32::from(by));
            }
            _ => {}
        }
    }

    /// The neighbours' handshake signals have changed.
    pub fn set_neighbours(&mut self, west: bool, east: bool) {
        self.neighbours = [west, east];
    }

    /// The pins have changed. A row's latch takes `out` when that row stops being selected.
    pub fn set_pins(&mut self, address: u8, is_enabled: bool, out: bool, now_ns: u64) {
        let (before, row) = (self.selected.map(|(row, _)| row), is_enabled.then_some(address));
        if row == before {
            return;
        }
        if let Some(left) = before {
            self.latches = self.latches & !(1 << left) | u8::from(out) << left;
        }
        self.selected = row.map(|row| (row, now_ns));
    }

    /// The state of a latch. All start low.
    pub fn latch(&self, latch: Latch) -> bool {
        self.latches >> latch as u8 & 1 == 1
    }

    /// The four column pins, a bit each. A closed contact reads 0, once the row has settled.
    pub fn columns(&mut self, now_ns: u64) -> u8 {
        let Some((row, _)) = self.selected.filter(|(_, since)| now_ns - since >= SETTLING_NS)
        else {
            return 0b1111;
        };
        let is_down = |button: Button| self.pressed & button.bit() != 0;
        let closed = match row {
            0..=2 => [0, 1, 2, 3].map(|column| is_down(Button::Key(4 * row + column))),
            3 | 4 if self.latch(Latch::KnobsInMatrix) => {
                let right = usize::from(3 - 2 * (row - 3));
                return self.knobs[right].contacts(now_ns)
                    | self.knobs[right - 1].contacts(now_ns) << 2;
            }
            5 => [
                is_down(Button::Knob(2)),
                is_down(Button::Knob(3)),
                is_down(Button::Stick),
                self.neighbours[0],
            ],
            6 => [is_down(Button::Knob(0)), is_down(Button::Knob(1)), false, self.neighbours[1]],
            _ => [false; 4],
        };
        closed.into_iter().rfold(0, |pins, is_closed| pins << 1 | u8::from(!is_closed))
    }
}
