//! The life of one cube.

use solderless_board::log;
use solderless_rtos::{Duration, Instant, Semaphore, numbered, sleep_until, task, timeout_at};

use crate::{
    LIVES, MAX_CUBES, SCORE, STATE, State, TICK,
    grid::{CELLS, Cell, Claim},
    producer::AIM,
    random::Random,
    screen::{Look, SCREEN},
    sound::{self, Tune},
    spawner::DEPARTURES,
};

/// The time between two moves.
pub const MOVE: Duration = Duration::from_millis(200);
const MOVES_PER_SECOND: u8 = 5;
/// How long the mark of a catch or a miss stays on the screen.
const AFTERGLOW: Duration = Duration::from_millis(150);

const DIRECTIONS: [(isize, isize); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
/// With nothing in its way, a cube still turns on one move in this many.
const RESTLESSNESS: usize = 5;

/// Wakes a cube early: it was hit, or the round is over.
static NUDGES: [Semaphore; MAX_CUBES] = numbered![Semaphore::binary("nudge", false); MAX_CUBES];

enum Fate {
    Caught,
    Expired,
    RoundOver,
}

#[task(priority = 1, pool = MAX_CUBES)]
pub async fn cube(id: usize, birth: Instant, seconds: u8, mut random: Random) {
    if is_nudged_before(id, birth).await {
        return;
    }
    let mut claim = claim_any_cell(id, &mut random);
    let fate = wander(id, &mut claim, birth, seconds, &mut random).await;
    claim.stop_being_a_target();

    let (cell, left_at) = (claim.cell, this_tick());
    if let Some(mark) = settle(id, fate, cell) {
        SCREEN.lock().await.show_cube(id, cell, mark).await;
        sleep_until(left_at + AFTERGLOW).await;
    }
    SCREEN.lock().await.erase_cube(id).await;
    drop(claim);
    DEPARTURES.send(left_at).await;
}

/// Moves about until something ends it.
async fn wander(
    id: usize,
    claim: &mut Claim,
    birth: Instant,
    seconds: u8,
    random: &mut Random,
) -> Fate {
    let mut heading = random.below(DIRECTIONS.len());
    let mut next_move = birth;
    for moves_left in (1..=seconds * MOVES_PER_SECOND).rev() {
        let countdown = moves_left.div_ceil(MOVES_PER_SECOND);
        SCREEN.lock().await.show_cube(id, claim.cell, Look::Alive { countdown }).await;

        next_move += MOVE;
        if is_nudged_before(id, next_move).await {
            return if STATE.load() == State::Playing { Fate::Caught } else { Fate::RoundOver };
        }
        if moves_left > 1 {
            heading = step(id, claim, heading, random);
        }
    }
    Fate::Expired
}

/// Tries to move one cell on, and returns the heading for next time.
fn step(id: usize, claim: &mut Claim, heading: usize, random: &mut Random) -> usize {
    let ahead = claim.cell.towards(DIRECTIONS[heading]).and_then(|cell| cell.try_claim(id));
    let is_blocked = ahead.is_none();
    if let Some(ahead) = ahead {
        // This drops the old claim, so the old cell is freed only now that the new one is held.
        *claim = ahead;
    }
    if is_blocked || random.below(RESTLESSNESS) == 0 {
        (heading + 1 + random.below(DIRECTIONS.len() - 1)) % DIRECTIONS.len()
    } else {
        heading
    }
}

/// Scores the cube, and returns the mark that it leaves.
fn settle(id: usize, fate: Fate, cell: Cell) -> Option<Look> {
    match fate {
        Fate::Caught => {
            let score = SCORE.update(|score| score + 1);
            sound::play(Tune::Hit { row: cell.row() });
            log!("Cube {} caught in row {}: score {score}", id + 1, cell.row() + 1);
            Some(Look::Caught)
        }
        Fate::Expired => {
            let lives = LIVES.update(|lives| lives.saturating_sub(1));
            sound::play(Tune::LifeLost);
            log!("Cube {} expired: lives {lives}", id + 1);
            Some(Look::Expired)
        }
        Fate::RoundOver => None,
    }
}

fn claim_any_cell(id: usize, random: &mut Random) -> Claim {
    let (first, aim) = (random.below(CELLS), Cell(AIM.load().into()));
    let cells = (first..first + CELLS).map(|number| Cell(number % CELLS));
    cells
        .filter(|&cell| cell != aim)
        .find_map(|cell| cell.try_claim(id))
        .expect("cells outnumber cubes")
}

/// The start of the present tick, which is the same however long the work since then has taken.
fn this_tick() -> Instant {
    let now = Instant::now().as_micros();
    Instant::from_micros(now - now % TICK.as_micros())
}

async fn is_nudged_before(id: usize, moment: Instant) -> bool {
    timeout_at(moment, NUDGES[id].wait()).await.is_some()
}

/// Wakes a cube. It never waits.
pub fn nudge(id: usize) {
    NUDGES[id].give();
}

pub fn nudge_all() {
    (0..MAX_CUBES).for_each(nudge);
}

/// Takes back the nudges that found no cube, before they wake one of the next round.
pub fn forget_nudges() {
    NUDGES.iter().filter_map(Semaphore::try_take).for_each(|nudge| nudge.consume());
}
