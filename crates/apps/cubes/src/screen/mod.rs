//! The display, which many tasks draw on, behind its lock.
//!
//! A picture of the whole screen would fill the chip's RAM. So the game remembers only what is
//! where, and repaints from that the few pixels that a change touches.

mod cards;
mod face;
mod field;
mod pen;

pub use cards::Card;
use embedded_graphics::{prelude::*, primitives::Rectangle};
use field::Field;
pub use field::Look;
use solderless_board::launchpad::Lcd;
use solderless_rtos::Mutex;

use crate::grid::Cell;

/// A drawing is several transfers on one bus. Without the lock, two tasks' bytes would mix.
pub static SCREEN: Mutex<Screen> = Mutex::new("lcd", Screen { lcd: None, field: Field::new(0, 0) });

pub struct Screen {
    lcd: Option<Lcd>,
    field: Field,
}

impl Screen {
    pub fn attach(&mut self, lcd: Lcd) {
        self.lcd = Some(lcd);
    }

    pub async fn show_card(&mut self, card: Card) {
        let Some(lcd) = &mut self.lcd else { return };
        lcd.paint(Lcd::AREA, |canvas| card.draw(canvas)).await;
    }

    /// Shows the field as a round begins.
    pub async fn show_field(&mut self, goal: u8, lives: u8) {
        self.field = Field::new(goal, lives);
        self.repaint(Lcd::AREA).await;
    }

    pub async fn move_crosshair(&mut self, to: Point) {
        let from = core::mem::replace(&mut self.field.crosshair, to);
        if from != to {
            // A step is small, so one box around both places is less to send than two.
            let (least, most) = (from.component_min(to), from.component_max(to));
            self.repaint(Rectangle::with_corners(least, most).offset(field::CROSSHAIR_REACH)).await;
        }
    }

    pub async fn show_tally(&mut self, score: u8, lives: u8) {
        if core::mem::replace(&mut self.field.score, score) != score {
            self.repaint(field::SCORE_AREA).await;
        }
        if core::mem::replace(&mut self.field.lives, lives) != lives {
            self.repaint(field::heart_area(lives)).await;
        }
    }

    pub async fn show_cube(&mut self, id: usize, cell: Cell, look: Look) {
        let before = self.field.cubes[id].replace((cell, look));
        if before != Some((cell, look)) {
            self.repaint(cell.area()).await;
        }
        if let Some((left, _)) = before.filter(|&(left, _)| left != cell) {
            self.repaint(left.area()).await;
        }
    }

    pub async fn erase_cube(&mut self, id: usize) {
        if let Some((cell, _)) = self.field.cubes[id].take() {
            self.repaint(cell.area()).await;
        }
    }

    async fn repaint(&mut self, area: Rectangle) {
        let Some(lcd) = &mut self.lcd else { return };
        lcd.paint(area, |canvas| self.field.draw(canvas)).await;
    }
}
