//! The input task. It is the most urgent one, so it does little and never waits for another.

use embedded_graphics::prelude::*;
use solderless_board::{
    Deflection,
    launchpad::{Button, Joystick},
};
use solderless_rtos::{Instant, Periodic, Queue, Shared, task};

use crate::{
    STATE, State, TICK, cube,
    grid::{self, Cell},
};

/// What the controls did in one tick.
pub struct Sample {
    pub at: Instant,
    pub crosshair: Point,
    pub press: Option<Press>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Press {
    Play,
    Demo,
}

/// Long enough for all the ticks that pass while the consumer ends a round.
pub static SAMPLES: Queue<Sample, 32> = Queue::new("samples");
/// The cell under the crosshair, where no cube should appear.
pub static AIM: Shared<u8> = Shared::new("aim", 0);
/// The tick from which the stick moves the crosshair.
static FIRST_TICK: Shared<u32> = Shared::new("first tick", 0);

/// Where the crosshair is when a round begins.
pub const HOME: Point = Point::new(53, 46);

/// The crosshair's place is kept in thousandths of a pixel, so that it can also move slowly.
const FINE: i32 = 1000;
/// Thousandths of a pixel in a tick, with the stick all the way over.
const TOP_SPEED: i32 = 1400;
/// The crosshair's centre stays this far inside the grid.
const MARGIN: i32 = 5;

/// `buttons` are two that play and one that shows the demo.
#[task(priority = 4)]
pub async fn producer(mut joystick: Joystick, mut buttons: [Button; 3]) {
    let mut ticks = Periodic::every(TICK);
    let mut were_down = [false; 3];
    let mut place = HOME * FINE;
    loop {
        let at = ticks.next().await;

        let stick = joystick.read();
        let are_down = buttons.each_mut().map(Button::is_pressed);
        let went_down = (0..3).find(|&button| are_down[button] && !were_down[button]);
        let press = went_down.map(|button| [Press::Play, Press::Play, Press::Demo][button]);
        were_down = are_down;

        if STATE.load() == State::Playing && tick_number(at) >= FIRST_TICK.load() {
            place = steer(place, stick);
            flag_hit(Cell::under(place / FINE));
        } else {
            place = HOME * FINE;
        }

        // Should the queue ever be full, losing a sample is better than missing a deadline.
        let _ = SAMPLES.try_send(Sample { at, crosshair: place / FINE, press });
    }
}

/// Keeps the crosshair at home until `moment`.
pub fn hold_still_until(moment: Instant) {
    FIRST_TICK.store(tick_number(moment));
}

fn tick_number(moment: Instant) -> u32 {
    (moment.as_micros() / TICK.as_micros()) as u32
}

fn steer(place: Point, stick: Deflection) -> Point {
    // Up on the stick is towards row 0 of the screen.
    let moved = place + Point::new(stick.x, -stick.y) * TOP_SPEED / Deflection::FULL;
    let room = grid::AREA.offset(-MARGIN);
    let (least, most) = (room.top_left, room.top_left + room.size - Point::new(1, 1));
    moved.component_max(least * FINE).component_min(most * FINE)
}

fn flag_hit(cell: Cell) {
    AIM.store(cell.0 as u8);
    if let Some(id) = cell.target() {
        cube::nudge(id);
    }
}
