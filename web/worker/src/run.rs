//! One run, live or replayed, and what the page hears of it.

use std::{collections::VecDeque, mem};

use solderless_bench::{Bench, CYCLES_PER_SAMPLE, Gesture, Observer, Player, outcome_differences};
use solderless_protocol::{
    BoardState, Ending, HEARTBEAT_MS, LOG_LINES, Notice, Opened, Plan, SharedLink, Status,
};
use solderless_scenario::{MAX_DURATION_MS, Scenario, Value, find_by_name, link::Link};
use solderless_wire::{Action, CYCLES_PER_MILLI};

use crate::{
    engine::{self, Browser},
    notify,
    pace::BLOCK,
};

const TASKS_EVERY_MS: f64 = 500.0;

enum Mode {
    Live(Player),
    Replay { outcome: Vec<(String, Value)> },
}

pub struct Run {
    bench: Bench<Browser>,
    mode: Mode,
    heard: Heard,
    board: BoardState,
    inputs_shown: usize,
    frames_sent: u64,
    last_status: Status,
    status_due: f64,
    tasks_due: f64,
}

#[derive(Default)]
struct Heard {
    samples: VecDeque<i16>,
    log: VecDeque<(u32, String)>,
}

impl Observer for Heard {
    fn samples(&mut self, samples: &[i16]) {
        self.samples.extend(samples);
    }

    fn log(&mut self, cycles: u64, line: &str) {
        if self.log.len() == LOG_LINES {
            self.log.pop_front();
        }
        self.log.push_back(((cycles / CYCLES_PER_MILLI) as u32, line.into()));
    }
}

impl Run {
    pub async fn open(apps: &[(String, String)], plan: Plan) -> Result<Self, String> {
        let (mut scenario, mode) = match plan {
            Plan::Play { app, seed, params } => (
                Scenario { seed, params, ..Scenario::new(&app, MAX_DURATION_MS) },
                Mode::Live(Player::default()),
            ),
            Plan::Replay(url) => {
                let Link { scenario, outcome } =
                    Link::from_url(&url).map_err(|error| error.to_string())?;
                (scenario, Mode::Replay { outcome })
            }
        };
        let (_, (name, address)) = find_by_name("app", &scenario.app, apps, |(name, _)| name)?;
        scenario.app.clone_from(name);
        let cartridge = engine::load(address).await?;
        let opened = Opened {
            manifest: cartridge.manifest().clone(),
            seed: scenario.seed,
            params: scenario.params.clone(),
        };
        let mut heard = Heard::default();
        let bench = Bench::new(cartridge, scenario, &mut heard)?;
        notify(&Notice::Opened(opened));
        Ok(Self {
            bench,
            mode,
            heard,
            board: BoardState::default(),
            inputs_shown: 0,
            frames_sent: 0,
            last_status: Status::default(),
            status_due: 0.0,
            tasks_due: 0.0,
        })
    }

    /// Runs for as long as one block of sound takes, and returns that block.
    pub fn next_block(&mut self) -> [f32; BLOCK] {
        let missing = BLOCK.saturating_sub(self.heard.samples.len()) as u64;
        self.bench.run_until(self.bench.now() + missing * CYCLES_PER_SAMPLE, &mut self.heard);
        let block =
            [(); BLOCK].map(|()| f32::from(self.heard.samples.pop_front().unwrap_or(0)) / 32768.0);
        self.board.is_sounding = block.iter().any(|&sample| sample != 0.0);
        block
    }

    pub fn play(&mut self, gesture: Gesture) {
        if let Mode::Live(player) = &mut self.mode {
            player.play(&mut self.bench, gesture);
        }
    }

    pub fn take_over(&mut self) {
        self.bench.take_over(MAX_DURATION_MS);
        self.mode = Mode::Live(Player::taking_over(&mut self.bench));
    }

    /// A live run's link leads up to now. A replay's link is the one that was opened.
    pub fn link(&mut self, base: &str) -> Result<SharedLink, String> {
        let (link, is_at_end) = match &self.mode {
            Mode::Live(_) => {
                self.bench.run_until(
                    self.bench.now().next_multiple_of(CYCLES_PER_MILLI),
                    &mut self.heard,
                );
                (
                    Link { scenario: self.bench.scenario_so_far(), outcome: self.bench.watches() },
                    true,
                )
            }
            Mode::Replay { outcome } => (
                Link { scenario: self.bench.scenario().clone(), outcome: outcome.clone() },
                self.bench.is_over(),
            ),
        };
        Ok(SharedLink {
            url: link.to_url(base).map_err(|error| error.to_string())?,
            duration_ms: link.scenario.duration_ms,
            digest: is_at_end.then(|| self.bench.digest()),
        })
    }

    /// Tells the page what is new. `now` is wall time.
    pub fn report(&mut self, now: f64, is_paused: bool) {
        if mem::replace(&mut self.frames_sent, self.bench.frames()) != self.frames_sent {
            notify(&Notice::Frame(self.bench.screen().clone()));
        }
        if !self.heard.log.is_empty() {
            notify(&Notice::Log(mem::take(&mut self.heard.log).into()));
        }
        if now >= self.tasks_due {
            self.tasks_due = now + TASKS_EVERY_MS;
            notify(&Notice::Tasks(self.bench.tasks()));
        }

        self.board.is_sounding &= !is_paused;
        self.follow_controls();
        let status = self.status();
        self.last_status.now_ms = status.now_ms;
        if status != self.last_status || now >= self.status_due {
            self.status_due = now + f64::from(HEARTBEAT_MS);
            notify(&Notice::Status(status.clone()));
            self.last_status = status;
        }
    }

    fn follow_controls(&mut self) {
        let inputs = self.bench.inputs_so_far();
        for input in &inputs[mem::replace(&mut self.inputs_shown, inputs.len())..] {
            match input.action {
                Action::Press(button) if self.board.pressed.contains(&button) => {}
                Action::Press(button) => self.board.pressed.push(button),
                Action::Release(button) => self.board.pressed.retain(|&held| held != button),
                Action::Stick { x, y } => self.board.stick = (x, y),
            }
        }
    }

    fn status(&self) -> Status {
        let bench = &self.bench;
        Status {
            now_ms: (bench.now() / CYCLES_PER_MILLI) as u32,
            replay_ms: matches!(self.mode, Mode::Replay { .. })
                .then(|| bench.scenario().duration_ms),
            watches: bench.watches(),
            board: BoardState { leds: bench.leds(), ..self.board.clone() },
            deadlock: bench.analysis().deadlock().map(ToString::to_string),
            ending: bench.is_over().then(|| self.ending()),
        }
    }

    fn ending(&self) -> Ending {
        const MOST_FAILURES: usize = 5;
        let changed = match &self.mode {
            Mode::Live(_) => None,
            Mode::Replay { outcome } => outcome_differences(outcome, &self.bench.watches()),
        };
        let failures =
            self.bench.failures().iter().take(MOST_FAILURES).map(|failure| format!("{failure}."));
        Ending {
            digest: self.bench.digest(),
            fault: self.bench.fault().map(ToString::to_string),
            surprises: changed.into_iter().chain(failures).collect(),
        }
    }
}
