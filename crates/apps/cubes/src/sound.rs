//! The task that owns the buzzer, so that no other task has to wait for a tune to end.

use solderless_board::launchpad::{Buzzer, Led};
use solderless_rtos::{Duration, Queue, task, timeout};

#[derive(Clone, Copy)]
pub enum Tune {
    Hit { row: usize },
    LifeLost,
    Win,
    Loss,
}

/// A pitch in hertz and a length in milliseconds.
type Note = (u16, u16);

/// A pentatonic scale from C6 down to C5, so that any run of catches makes a melody.
static HITS: [Note; 6] = [(1047, 90), (880, 90), (784, 90), (659, 90), (587, 90), (523, 90)];

static TUNES: Queue<Tune, 4> = Queue::new("tunes");

impl Tune {
    fn notes(self) -> &'static [Note] {
        match self {
            Self::Hit { row } => &HITS[row..=row],
            Self::LifeLost => &[(233, 100), (175, 180)],
            Self::Win => {
                &[(523, 110), (659, 110), (784, 110), (1047, 220), (784, 110), (1047, 440)]
            }
            Self::Loss => &[(392, 220), (370, 220), (349, 220), (330, 600)],
        }
    }

    fn is_good_news(self) -> bool {
        matches!(self, Self::Hit { .. } | Self::Win)
    }
}

/// Asks for a tune, which cuts short the one that is playing. It never waits.
pub fn play(tune: Tune) {
    // The sound task is more urgent than any caller, so the queue has room.
    let _ = TUNES.try_send(tune);
}

#[task(priority = 3)]
pub async fn sound(mut buzzer: Buzzer, mut green: Led, mut red: Led) {
    loop {
        let mut next = Some(TUNES.receive().await);
        while let Some(tune) = next {
            green.set(tune.is_good_news());
            red.set(!tune.is_good_news());
            next = play_until_interrupted(&mut buzzer, tune).await;
        }
        buzzer.silence();
        green.set(false);
        red.set(false);
    }
}

/// Returns the tune that interrupted this one, if any did.
async fn play_until_interrupted(buzzer: &mut Buzzer, tune: Tune) -> Option<Tune> {
    for &(hertz, milliseconds) in tune.notes() {
        buzzer.tone(hertz.into());
        if let Some(next) =
            timeout(Duration::from_millis(milliseconds.into()), TUNES.receive()).await
        {
            return Some(next);
        }
    }
    None
}
