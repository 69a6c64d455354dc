//! One run, and how it moves through time.

use solderless_bench::{Cartridge, Stereo};
use solderless_engine::{Browser, now};
use solderless_protocol::{Notice, Opened, Plan, REAL_TIME, Request, is_loose};
use solderless_scenario::{Scenario, find_by_name, link::Link};
use solderless_wire::CYCLES_PER_MILLI;

use crate::{
    news::News,
    notes::Heard,
    notify,
    pace::BLOCK,
    retake::{Recording, Tap},
    signal::Signal,
    speakers::Speakers,
};

pub type Deck = solderless_bench::Deck<Browser, Heard>;

/// Enough for a snapshot every 0.9 s of ten minutes with four loaded synthesisers.
const SNAPSHOT_ROOM: usize = 54 << 20;
/// Wall time for one turn of a long job: while nothing is heard, and between blocks of sound.
const QUIET_TURN_MS: f64 = 30.0;
const SOUNDING_TURN_MS: f64 = 2.5;
const SLICE: u64 = 20 * CYCLES_PER_MILLI;
/// After a seek, an oscilloscope needs this much signal for a picture.
const TRACE_LEAD: u64 = 100 * CYCLES_PER_MILLI;

pub struct Run {
    pub deck: Deck,
    pub is_paused: bool,
    pub speed: u32,
    /// Where a seek is going.
    pub goal: Option<u64>,
    pub is_sounding: bool,
    speakers: Speakers,
    signal: Signal,
    tap: Option<Tap>,
    recording: Option<Recording>,
}

/// The cartridge for an app, and its address.
async fn load(
    app: &str,
    apps: &[(String, String)],
    mut loose: Option<String>,
) -> Result<(Cartridge<Browser>, String), String> {
    let sites =
        find_by_name("app", app, apps, |(name, _)| name).map(|(_, (_, address))| address.clone());
    let is_sites = sites.as_ref().is_ok_and(|address| !is_loose(address));
    loop {
        let (is_last, address) = (loose.is_none(), loose.take().map_or(sites.clone(), Ok)?);
        let cartridge = solderless_engine::load(&address).await?;
        if is_last || !is_sites || cartridge.manifest().name == app {
            return Ok((cartridge, address));
        }
    }
}

impl Run {
    pub async fn open(
        apps: &[(String, String)],
        loose: Option<String>,
        plan: Plan,
    ) -> Result<Self, String> {
        let is_own = !matches!(plan, Plan::Replay(_));
        let mut run = match plan {
            Plan::Play { app, seed, params } => {
                Link::from(Scenario { seed, params, ..Scenario::new(&app, 0) })
            }
            Plan::Replay(run) | Plan::Resume(run) => {
                Link::from_plain(&run).ok_or("reload the page to play this")?
            }
        };
        let Scenario { app, seed, params, open_at_ms, .. } = &mut run.scenario;
        let (cartridge, address) = load(app, apps, loose).await?;
        app.clone_from(&cartridge.manifest().name);
        let (manifest, opens_at) =
            (cartridge.manifest().clone(), u64::from(*open_at_ms) * CYCLES_PER_MILLI);
        let opened = Opened { manifest, cartridge: address, seed: *seed, params: params.clone() };
        let deck = Deck::new(cartridge, run, is_own, SNAPSHOT_ROOM)?;
        notify(&Notice::Opened(opened));
        Ok(Self {
            goal: Some(opens_at.min(deck.end())),
            deck,
            is_paused: opens_at > 0,
            speed: REAL_TIME,
            is_sounding: false,
            speakers: Speakers::default(),
            signal: Signal::default(),
            tap: None,
            recording: None,
        })
    }

    pub fn obey(&mut self, request: Request, news: &mut News) {
        let present = self.deck.bench().now();
        match request {
            Request::Open { .. } => {}
            Request::Gesture(board, gesture) => {
                // Where a long seek has got to is no place to branch.
                if self.goal.is_none() || self.deck.is_live() {
                    self.deck.play(board, gesture);
                }
            }
            Request::Pause(is_paused) => self.is_paused = is_paused,
            Request::Speed(speed) => self.speed = speed.clamp(1, 16 * REAL_TIME),
            Request::Seek(cycles) => self.goal = Some(cycles.min(self.deck.end())),
            Request::Step(stride, board, is_forward) => {
                self.seek(now() + QUIET_TURN_MS, news);
                self.is_paused = true;
                self.goal.get_or_insert_with(|| self.deck.step(stride, board, is_forward));
            }
            Request::TakeOver => {
                self.seek(now() + QUIET_TURN_MS, news);
                self.goal = None;
                self.deck.take_over();
            }
            Request::Undo => {
                (self.goal, self.is_paused) = (self.deck.undo(), true);
                news.start_over();
            }
            Request::Revise(run) => {
                if Link::from_plain(&run).is_some_and(|run| self.deck.revise(run).is_ok()) {
                    self.goal = Some(self.goal.unwrap_or(present).min(self.deck.end()));
                    news.start_over();
                }
            }
            Request::Trace(wish) => self.tap = wish.and_then(|wish| Tap::new(&self.deck, wish)),
            Request::Share => news.owes_run = true,
            Request::Recording => self.recording = Recording::new(&self.deck),
            Request::Recap => news.recap(),
            Request::Signal => self.signal.repeat(),
        }
    }

    /// Samples in a second.
    pub fn rate(&self) -> u32 {
        self.deck.bench().sample_rate().hz()
    }

    fn is_heard(&self) -> bool {
        !self.is_paused && self.goal.is_none() && self.speed == REAL_TIME
    }

    /// In real time, runs for as long as one block of sound takes, and returns that block.
    pub fn next_block(&mut self) -> [Stereo; BLOCK] {
        if !self.is_heard() {
            return [[0; 2]; BLOCK];
        }
        let (bench, missing) = (self.deck.bench(), BLOCK.saturating_sub(self.speakers.waiting()));
        let end = bench.now() + missing as u64 * bench.sample_rate().cycles();
        self.deck.run_until(end, &mut self.speakers);
        let made = BLOCK.min(self.speakers.waiting());
        let block = [(); BLOCK].map(|()| self.speakers.next());
        self.is_sounding = block != [[0; 2]; BLOCK];
        if self.deck.bench().manifest().is_xy() {
            self.signal.add(&block[..made], self.rate());
        }
        block
    }

    /// Does all that the speaker does not set the pace of. `elapsed_ms` is wall time.
    pub fn tick(&mut self, elapsed_ms: f64, news: &mut News) {
        let deadline = now() + if self.is_heard() { SOUNDING_TURN_MS } else { QUIET_TURN_MS };
        self.is_sounding &= self.is_heard();
        if self.goal.is_some() {
            self.seek(deadline, news);
        } else if !self.is_paused && self.speed != REAL_TIME {
            let cycles = elapsed_ms * f64::from(self.speed) * (CYCLES_PER_MILLI / 1000) as f64;
            self.run_unheard(self.deck.bench().now() + cycles as u64, deadline);
        }
        if self.goal.is_some() {
            return news.report_seeking(self);
        }
        let run = news.owes_run.then(|| self.deck.whole_run(&mut self.speakers));
        self.signal.news().iter().for_each(notify);
        news.report(self, run);
        self.tap.as_mut().and_then(|tap| tap.follow(&self.deck, deadline));
        self.recording.take_if(|recording| recording.work(deadline));
    }

    fn seek(&mut self, deadline: f64, news: &mut News) {
        let Some(goal) = self.goal else { return };
        let (present, is_xy) = (self.deck.bench().now(), self.deck.bench().manifest().is_xy());
        let lead = goal.saturating_sub(if is_xy { TRACE_LEAD } else { 0 });
        if !(lead..=goal).contains(&present) && self.deck.approach(lead, &mut ()) {
            self.signal = Signal::default();
            news.start_over();
        }
        if self.run_unheard(goal, deadline) {
            self.goal = None;
        }
    }

    /// Returns whether it got there, or as far as the run goes, before the wall clock's `deadline`.
    fn run_unheard(&mut self, to: u64, deadline: f64) -> bool {
        while self.deck.bench().now() < to && !self.deck.bench().is_over() {
            if now() > deadline {
                return false;
            }
            self.deck.run_until(to.min(self.deck.bench().now() + SLICE), &mut self.speakers);
            if self.deck.bench().manifest().is_xy() {
                let samples: Vec<_> =
                    (0..self.speakers.waiting()).map(|_| self.speakers.next()).collect();
                self.signal.add(&samples, self.rate());
            }
            self.speakers.clear();
        }
        true
    }
}
