//! The screens between rounds.

use embedded_graphics::{
    mono_font::ascii::{FONT_6X10, FONT_9X15_BOLD},
    prelude::*,
};
use heapless::{String, format};
use solderless_board::{Canvas, launchpad::Lcd};

use super::{
    face, field,
    pen::{self, GREEN, GREY, NIGHT, RED, WHITE, YELLOW},
};

pub enum Card {
    Rules { goal: u8 },
    Result { won: bool, score: u8 },
    Faces,
}

/// The screen is 21 characters wide.
type Line = String<21>;

impl Card {
    pub fn draw(&self, canvas: &mut Canvas) {
        canvas.fill(Lcd::AREA, NIGHT);
        match *self {
            Self::Rules { goal } => draw_rules(canvas, goal),
            Self::Result { won, score } => draw_result(canvas, won, score),
            Self::Faces => draw_faces(canvas),
        }
    }
}

fn draw_rules(canvas: &mut Canvas, goal: u8) {
    pen::centre(canvas, "CUBE GAME", 4, &FONT_9X15_BOLD, YELLOW);
    for (id, x) in [26, 56, 86].into_iter().enumerate() {
        field::draw_cube(canvas, Point::new(x, 24), id, 3 - id as u8);
    }
    field::draw_crosshair(canvas, Point::new(113, 32));

    let win: Line = format!("{goal} points win").unwrap_or_default();
    let rules = ["Steer onto the cubes", "A cube that runs out", "costs you a life", &win];
    for (line, top) in rules.into_iter().zip((48..).step_by(11)) {
        pen::centre(canvas, line, top, &FONT_6X10, WHITE);
    }
    draw_choices(canvas, "Button 1 to play");
}

fn draw_result(canvas: &mut Canvas, won: bool, score: u8) {
    let (title, colour) = if won { ("YOU WIN!", GREEN) } else { ("GAME OVER", RED) };
    pen::centre(canvas, title, 4, &FONT_9X15_BOLD, colour);
    face::draw_computed(canvas, Point::new(64, 51), 29, won);
    let score: Line = format!("Score {score}").unwrap_or_default();
    pen::centre(canvas, &score, 86, &FONT_6X10, WHITE);
    draw_choices(canvas, "Button 1 to restart");
}

fn draw_faces(canvas: &mut Canvas) {
    pen::centre(canvas, "GRAPHICS DEMO", 4, &FONT_9X15_BOLD, YELLOW);
    face::draw_bitmap(canvas, Point::new(9, 28), 3);
    face::draw_computed(canvas, Point::new(95, 52), 24, true);
    for (caption, x, y) in
        [("16x16", 18, 82), ("bitmap", 15, 93), ("discs and", 68, 82), ("a curve", 74, 93)]
    {
        canvas.write(caption, Point::new(x, y), &FONT_6X10, WHITE);
    }
    pen::centre(canvas, "Any button goes back", 114, &FONT_6X10, GREY);
}

fn draw_choices(canvas: &mut Canvas, play: &str) {
    pen::centre(canvas, play, 102, &FONT_6X10, GREEN);
    pen::centre(canvas, "Button 2 for a demo", 114, &FONT_6X10, GREY);
}
