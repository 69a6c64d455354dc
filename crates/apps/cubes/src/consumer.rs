//! The output task: it draws the crosshair and the score, and runs the state machine.

use solderless_board::{launchpad::Lcd, log};
use solderless_rtos::{Duration, Instant, spawn, task};

use crate::{
    FIRST_LIVES, GOAL, LIVES, SCORE, STATE, State, cube, grid,
    producer::{self, Press, SAMPLES},
    random::Random,
    screen::{Card, SCREEN},
    sound::{self, Tune},
    spawner::{self, spawner},
};

/// Time enough to draw a whole screen. It also outlasts a button's bounces.
const REDRAW: Duration = Duration::from_millis(200);
/// A player who is still mashing the controls should get to see the result.
const RESULT_PAUSE: Duration = Duration::from_millis(400);

#[task(priority = 2)]
pub async fn consumer(lcd: Lcd, mut random: Random) {
    SCREEN.lock().await.attach(lcd);
    show(State::Start).await;
    let mut deaf_until = Instant::MIN;
    loop {
        let (press, at) = next_press(deaf_until).await;
        deaf_until = at + REDRAW;
        match (STATE.load(), press) {
            (State::Demo, _) => show(State::Start).await,
            (_, Press::Demo) => show(State::Demo).await,
            (_, Press::Play) => {
                deaf_until = play_round(at + REDRAW, random.fork()).await + RESULT_PAUSE
            }
        }
    }
}

async fn next_press(deaf_until: Instant) -> (Press, Instant) {
    loop {
        let sample = SAMPLES.receive().await;
        if let Some(press) = sample.press.filter(|_| sample.at >= deaf_until) {
            return (press, sample.at);
        }
    }
}

/// Plays a round that begins at `start`, and returns when it ended.
async fn play_round(start: Instant, random: Random) -> Instant {
    reset(start);
    log!("New round: {} points win", GOAL.get());
    show(State::Playing).await;
    let spawner = spawn(spawner(start, random)).expect("the last round's spawner is gone");

    let (result, end) = loop {
        let sample = SAMPLES.receive().await;
        let (score, lives) = (SCORE.load(), LIVES.load());
        if score >= GOAL.get() {
            break (State::Win, sample.at);
        } else if lives == 0 {
            break (State::Lose, sample.at);
        }
        let mut screen = SCREEN.lock().await;
        screen.move_crosshair(sample.crosshair).await;
        screen.show_tally(score, lives).await;
    };

    // The cubes clean up after themselves once they see that the round is over.
    STATE.store(result);
    spawner.kill();
    cube::nudge_all();
    grid::wait_until_empty().await;

    let (tune, verdict) =
        if result == State::Win { (Tune::Win, "won") } else { (Tune::Loss, "lost") };
    log!("Round {verdict} with {} points", SCORE.load());
    sound::play(tune);
    show(result).await;
    end
}

/// Clears all that the last round left behind. None of its tasks is still alive to interfere.
fn reset(start: Instant) {
    SCORE.store(0);
    LIVES.store(FIRST_LIVES.get());
    producer::hold_still_until(start);
    cube::forget_nudges();
    spawner::forget_departures();
}

/// Enters a state and draws its screen.
async fn show(state: State) {
    STATE.store(state);
    let (goal, score) = (GOAL.get(), SCORE.load());
    let mut screen = SCREEN.lock().await;
    match state {
        State::Playing => screen.show_field(goal, LIVES.load()).await,
        State::Start => screen.show_card(Card::Rules { goal }).await,
        State::Win => screen.show_card(Card::Result { won: true, score }).await,
        State::Lose => screen.show_card(Card::Result { won: false, score }).await,
        State::Demo => screen.show_card(Card::Faces).await,
    }
}
