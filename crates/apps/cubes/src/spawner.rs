//! The task that makes a new batch of cubes whenever the last one is gone.

use solderless_board::log;
use solderless_rtos::{Duration, Instant, Queue, sleep_until, spawn, task};

use crate::{
    GOAL, MAX_CUBES, SCORE, TICK,
    cube::{MOVE, cube},
    random::Random,
};

/// The moment at which each cube left.
pub static DEPARTURES: Queue<Instant, MAX_CUBES> = Queue::new("departures");

const BREATHER: Duration = Duration::from_millis(300);

#[task(priority = 1)]
pub async fn spawner(start: Instant, mut random: Random) {
    let mut last_left = start;
    loop {
        // Cubes act halfway between two ticks, so they never tie with the producer.
        let birth = last_left + BREATHER + TICK / 2;
        sleep_until(birth).await;

        let count = 1 + random.below(MAX_CUBES);
        log!("Spawning {count} {}", if count == 1 { "cube" } else { "cubes" });
        for id in 0..count {
            // Each cube moves at its own point of the beat, so two never race for a cell.
            let turn = MOVE / MAX_CUBES as u32 * id as u32;
            let seconds = lifetime(id, &mut random);
            spawn(cube(id, birth + turn, seconds, random.fork())).expect("the last batch is gone");
        }
        for _ in 0..count {
            last_left = last_left.max(DEPARTURES.receive().await);
        }
    }
}

/// Each further cube of a batch lives a little longer, so that a quick player can catch them all.
/// In the second half of a round, all of them are in more of a hurry.
fn lifetime(id: usize, random: &mut Random) -> u8 {
    let hurry = SCORE.load() >= GOAL.get() / 2;
    (3 + id / 2 + random.below(2)) as u8 - u8::from(hurry)
}

/// Empties the queue of the cubes that left after the spawner was killed.
pub fn forget_departures() {
    while DEPARTURES.try_receive().is_some() {}
}
