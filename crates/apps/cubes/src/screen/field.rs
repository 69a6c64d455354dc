//! The screen during a round: the grid, its cubes, the crosshair, and the tally along the bottom.

use embedded_graphics::{
    mono_font::ascii::{FONT_6X10, FONT_7X13_BOLD},
    pixelcolor::Rgb565,
    prelude::*,
    primitives::Rectangle,
};
use heapless::{String, format};
use solderless_board::Canvas;

use super::pen::{self, GREY, NIGHT, RED, WHITE, YELLOW, rectangle, rgb};
use crate::{
    MAX_CUBES,
    grid::{self, Cell, SIDE},
    producer::HOME,
};

/// How far the crosshair's arms reach from its centre.
pub const CROSSHAIR_REACH: i32 = 5;
pub const SCORE_AREA: Rectangle = rectangle(3, 113, 14, 13);
const TALLY_AREA: Rectangle = rectangle(0, 110, 128, 18);

const TILES: [Rgb565; 2] = [rgb(0x182444), rgb(0x22325A)];

/// The front, top and side of each cube.
const CUBE_COLOURS: [[Rgb565; 3]; MAX_CUBES] = [
    [rgb(0x48C8FF), rgb(0xA8E8FF), rgb(0x2080B8)],
    [rgb(0x58E088), rgb(0xB8F8C8), rgb(0x28985A)],
    [rgb(0xFFC040), rgb(0xFFE8A8), rgb(0xB87818)],
    [rgb(0xD098FF), rgb(0xF0D8FF), rgb(0x8858C0)],
    [rgb(0xE0E8F0), rgb(0xFFFFFF), rgb(0x8894A8)],
];
/// Any cube in its last second.
const URGENT_COLOURS: [Rgb565; 3] = [RED, rgb(0xFFB0B0), rgb(0xB02038)];

#[rustfmt::skip]
const HEART: [&str; 7] = [
    " ##   ## ",
    "#### ####",
    "#########",
    " ####### ",
    "  #####  ",
    "   ###   ",
    "    #    ",
];

#[rustfmt::skip]
const SPARK: [&str; 7] = [
    "   #   ",
    " # # # ",
    "  ###  ",
    "### ###",
    "  ###  ",
    " # # # ",
    "   #   ",
];

#[rustfmt::skip]
const CROSS: [&str; 7] = [
    "##   ##",
    "### ###",
    " ##### ",
    "  ###  ",
    " ##### ",
    "### ###",
    "##   ##",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Alive { countdown: u8 },
    Caught,
    Expired,
}

/// All that is needed to draw any part of the screen.
pub struct Field {
    pub cubes: [Option<(Cell, Look)>; MAX_CUBES],
    pub crosshair: Point,
    pub score: u8,
    pub lives: u8,
    goal: u8,
}

impl Field {
    pub const fn new(goal: u8, lives: u8) -> Self {
        Self { cubes: [None; MAX_CUBES], crosshair: HOME, score: 0, lives, goal }
    }

    /// Draws from back to front.
    pub fn draw(&self, canvas: &mut Canvas) {
        if canvas.shows(grid::AREA) {
            draw_tiles(canvas);
            self.draw_cubes(canvas);
            draw_crosshair(canvas, self.crosshair);
        }
        if canvas.shows(TALLY_AREA) {
            self.draw_tally(canvas);
        }
    }

    fn draw_cubes(&self, canvas: &mut Canvas) {
        for (id, cube) in self.cubes.iter().enumerate() {
            let Some((cell, look)) = cube.filter(|(cell, _)| canvas.shows(cell.area())) else {
                continue;
            };
            let corner = cell.area().top_left + Point::new(3, 1);
            match look {
                Look::Alive { countdown } => draw_cube(canvas, corner, id, countdown),
                Look::Caught => {
                    pen::stamp(canvas, &SPARK, corner + Point::new(0, 1), 2, &[(b'#', YELLOW)])
                }
                Look::Expired => {
                    pen::stamp(canvas, &CROSS, corner + Point::new(0, 1), 2, &[(b'#', RED)])
                }
            }
        }
    }

    fn draw_tally(&self, canvas: &mut Canvas) {
        canvas.fill(TALLY_AREA, NIGHT);
        let score: String<3> = format!("{:2}", self.score).unwrap_or_default();
        canvas.write(&score, SCORE_AREA.top_left, &FONT_7X13_BOLD, YELLOW);
        let goal: String<4> = format!("/{}", self.goal).unwrap_or_default();
        canvas.write(&goal, Point::new(19, 116), &FONT_6X10, GREY);
        for heart in (0..self.lives).map(heart_area) {
            if canvas.shows(heart) {
                pen::stamp(canvas, &HEART, heart.top_left, 1, &[(b'#', RED)]);
            }
        }
    }
}

/// Where the heart of one life is, counted from 0 at the right.
pub fn heart_area(life: u8) -> Rectangle {
    rectangle(116 - 11 * i32::from(life), 116, 9, 7)
}

/// Draws only the tiles that the canvas shows. Most repaints touch one, and there are 36.
fn draw_tiles(canvas: &mut Canvas) {
    let shown = canvas.bounding_box();
    let (first, last) =
        (Cell::under(shown.top_left), Cell::under(shown.top_left + shown.size - Point::new(1, 1)));
    for row in first.row()..=last.row() {
        for column in first.column()..=last.column() {
            canvas.fill(Cell(row * SIDE + column).area(), TILES[(row + column) % 2]);
        }
    }
}

/// Draws a cube of 16x16 pixels with a digit on its front.
pub fn draw_cube(canvas: &mut Canvas, Point { x, y }: Point, id: usize, countdown: u8) {
    const DEPTH: i32 = 3;
    const EDGE: u32 = 13;
    let [front, top, side] = if countdown == 1 { URGENT_COLOURS } else { CUBE_COLOURS[id] };
    for step in 1..=DEPTH {
        canvas.fill(rectangle(x + step, y + DEPTH - step, EDGE, 1), top);
        canvas.fill(rectangle(x + EDGE as i32 - 1 + step, y + DEPTH - step + 1, 1, EDGE - 1), side);
    }
    canvas.fill(rectangle(x, y + DEPTH, EDGE, EDGE), front);
    let digit = char::from(b'0' + countdown);
    canvas.write(digit.encode_utf8(&mut [0]), Point::new(x + 3, y + DEPTH), &FONT_7X13_BOLD, NIGHT);
}

pub fn draw_crosshair(canvas: &mut Canvas, Point { x, y }: Point) {
    const ARM: u32 = CROSSHAIR_REACH as u32 - 1;
    for start in [-CROSSHAIR_REACH, 2] {
        canvas.fill(rectangle(x + start, y, ARM, 1), WHITE);
        canvas.fill(rectangle(x, y + start, 1, ARM), WHITE);
    }
    canvas.fill(rectangle(x, y, 1, 1), YELLOW);
}
