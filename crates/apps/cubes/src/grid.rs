//! The 6x6 grid, and the semaphores that keep two cubes off one cell.

use embedded_graphics::{prelude::*, primitives::Rectangle};
use solderless_rtos::{Permit, Semaphore, Shared, numbered};

pub const SIDE: usize = 6;
pub const CELLS: usize = SIDE * SIDE;

const CELL_SIZE: Size = Size::new(21, 18);
/// Where the grid is on the screen.
pub const AREA: Rectangle = Rectangle::new(
    Point::new(1, 1),
    Size::new(CELL_SIZE.width * SIDE as u32, CELL_SIZE.height * SIDE as u32),
);

/// One semaphore for each cell. Whoever holds it may stand there.
static FREE: [Semaphore; CELLS] = numbered![Semaphore::binary("cell", true); CELLS];
/// The cube that can be caught in each cell, counted from 1, or [`NOBODY`].
static TARGET: [Shared<u8>; CELLS] = numbered![Shared::new("target", NOBODY); CELLS];
const NOBODY: u8 = 0;

/// A cell, numbered row by row from the top left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell(pub usize);

impl Cell {
    /// The cell under a point of the screen, or the nearest one.
    pub fn under(point: Point) -> Self {
        let Point { x, y } = point - AREA.top_left;
        let place =
            |pixels: i32, cell: u32| (pixels / cell as i32).clamp(0, SIDE as i32 - 1) as usize;
        Self(place(y, CELL_SIZE.height) * SIDE + place(x, CELL_SIZE.width))
    }

    pub fn row(self) -> usize {
        self.0 / SIDE
    }

    pub fn column(self) -> usize {
        self.0 % SIDE
    }

    /// The next cell that way, unless the grid ends there.
    pub fn towards(self, (right, down): (isize, isize)) -> Option<Self> {
        let (column, row) =
            (self.column().checked_add_signed(right)?, self.row().checked_add_signed(down)?);
        (column < SIDE && row < SIDE).then_some(Self(row * SIDE + column))
    }

    pub fn area(self) -> Rectangle {
        let offset = CELL_SIZE.component_mul(Size::new(self.column() as u32, self.row() as u32));
        Rectangle::new(AREA.top_left + offset, CELL_SIZE)
    }

    /// The cube that can be caught here.
    pub fn target(self) -> Option<usize> {
        usize::from(TARGET[self.0].load()).checked_sub(1)
    }

    /// Takes the cell for a cube, if it is free.
    ///
    /// This never waits. If it did, two cubes that each wanted the other's cell would both wait for
    /// ever: holding one thing while waiting for another is what deadlocks are made of.
    pub fn try_claim(self, cube: usize) -> Option<Claim> {
        let permit = FREE[self.0].try_take()?;
        TARGET[self.0].store(cube as u8 + 1);
        Some(Claim { cell: self, _permit: permit })
    }
}

/// A cube's hold on a cell. Dropping it frees the cell.
pub struct Claim {
    pub cell: Cell,
    _permit: Permit,
}

impl Claim {
    /// Keeps the cell, but can no longer be caught in it.
    pub fn stop_being_a_target(&self) {
        TARGET[self.cell.0].store(NOBODY);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.stop_being_a_target();
    }
}

/// Waits for each cell in turn to be free. It holds none while it waits, so it cannot deadlock.
pub async fn wait_until_empty() {
    for cell in &FREE {
        drop(cell.take().await);
    }
}
