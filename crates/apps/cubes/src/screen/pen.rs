//! Colours, and a few ways to draw that all screens use.

use embedded_graphics::{
    mono_font::MonoFont, pixelcolor::Rgb565, prelude::*, primitives::Rectangle,
};
use solderless_board::Canvas;

pub const NIGHT: Rgb565 = rgb(0x0B1020);
pub const WHITE: Rgb565 = rgb(0xFFFFFF);
pub const GREY: Rgb565 = rgb(0xA8B4D0);
pub const YELLOW: Rgb565 = rgb(0xFFD040);
pub const GREEN: Rgb565 = rgb(0x58E088);
pub const RED: Rgb565 = rgb(0xFF5060);

/// A colour as the web writes it: 0xRRGGBB.
pub const fn rgb(colour: u32) -> Rgb565 {
    let [_, red, green, blue] = colour.to_be_bytes();
    Rgb565::new(red >> 3, green >> 2, blue >> 3)
}

pub const fn rectangle(x: i32, y: i32, width: u32, height: u32) -> Rectangle {
    Rectangle::new(Point::new(x, y), Size::new(width, height))
}

/// Writes a line in the middle of the screen's width.
pub fn centre(canvas: &mut Canvas, text: &str, top: i32, font: &MonoFont, colour: Rgb565) {
    let width = (text.len() as u32 * font.character_size.width) as i32;
    canvas.write(text, Point::new(64 - width / 2, top), font, colour);
}

/// Draws a picture that is written as text, with each character `scale` pixels square.
/// Characters that `palette` lacks are left clear.
pub fn stamp(
    canvas: &mut Canvas,
    rows: &[&str],
    top_left: Point,
    scale: u32,
    palette: &[(u8, Rgb565)],
) {
    for (y, row) in (top_left.y..).step_by(scale as usize).zip(rows) {
        if !canvas.shows(rectangle(top_left.x, y, row.len() as u32 * scale, scale)) {
            continue;
        }
        let mut x = top_left.x;
        for run in row.as_bytes().chunk_by(|a, b| a == b) {
            let width = run.len() as u32 * scale;
            if let Some(&(_, colour)) = palette.iter().find(|(character, _)| *character == run[0]) {
                canvas.fill(rectangle(x, y, width, scale), colour);
            }
            x += width as i32;
        }
    }
}
