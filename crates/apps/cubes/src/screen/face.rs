//! One face, made in two ways: stored as a bitmap, and computed.

use embedded_graphics::{pixelcolor::Rgb565, prelude::*};
use solderless_board::Canvas;

use super::pen::{self, YELLOW, rectangle, rgb};

const INK: Rgb565 = rgb(0x583818);
const BLUSH: Rgb565 = rgb(0xFF9060);
const TEAR: Rgb565 = rgb(0x48B0FF);

/// Simple to draw, but it turns to blocks when enlarged, and any change is made pixel by pixel.
#[rustfmt::skip]
const BITMAP: [&str; 16] = [
    "     ......     ",
    "   ..........   ",
    "  ............  ",
    " .............. ",
    " ...##....##... ",
    "....##....##....",
    "....##....##....",
    "................",
    ".oo..........oo.",
    ".oo..........oo.",
    "....#......#....",
    " ....#....#.... ",
    " .....####..... ",
    "  ............  ",
    "   ..........   ",
    "     ......     ",
];

pub fn draw_bitmap(canvas: &mut Canvas, top_left: Point, scale: u32) {
    pen::stamp(canvas, &BITMAP, top_left, scale, &[(b'.', YELLOW), (b'#', INK), (b'o', BLUSH)]);
}

/// Discs and a parabola are smooth at any size, and a frown is a smile with another sign.
pub fn draw_computed(canvas: &mut Canvas, centre: Point, radius: i32, is_happy: bool) {
    // Features are placed in twenty-fourths of the radius.
    let scaled = |length: i32| length * radius / 24;
    let at = |x: i32, y: i32| centre + Point::new(scaled(x), scaled(y));

    disc(canvas, centre, radius, YELLOW);
    for side in [-1, 1] {
        disc(canvas, at(9 * side, -8), scaled(3), INK);
        disc(canvas, at(9 * side, -6), scaled(3), INK);
        if is_happy {
            disc(canvas, at(16 * side, 3), scaled(4), BLUSH);
        }
    }
    if !is_happy {
        disc(canvas, at(12, 0), scaled(1), TEAR);
        disc(canvas, at(12, 3), scaled(3), TEAR);
    }

    let (middle, bend) = if is_happy { (at(0, 13), -1) } else { (at(0, 8), 1) };
    for x in -scaled(10)..=scaled(10) {
        let y = bend * x * x / scaled(18);
        canvas.fill(rectangle(middle.x + x, middle.y + y, 1, scaled(3) as u32), INK);
    }
}

/// Fills x² + y² ≤ r², one row at a time.
fn disc(canvas: &mut Canvas, centre: Point, radius: i32, colour: Rgb565) {
    let shown = canvas.bounding_box().rows();
    for y in (-radius).max(shown.start - centre.y)..=radius.min(shown.end - 1 - centre.y) {
        // Adding r is about half a pixel more, which keeps single dots off the four poles.
        let reach = (radius * radius + radius - y * y).isqrt();
        canvas.fill(rectangle(centre.x - reach, centre.y + y, 2 * reach as u32 + 1, 1), colour);
    }
}
