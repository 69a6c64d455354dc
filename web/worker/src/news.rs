//! Tells the page what is new in a run.

use std::mem;

use solderless_bench::outcome_differences;
use solderless_engine::now;
use solderless_protocol::{BoardState, Ending, HEARTBEAT_MS, Notice, Plan, REAL_TIME, Status};
use solderless_scenario::{Caption, link::Link};
use solderless_wire::{Action, CYCLES_PER_MILLI, Change};

use crate::{
    notes::{Bytes, SLOTS, is_same},
    notify,
    run::{Deck, Run},
};

const TASKS_EVERY_MS: f64 = 500.0;
/// Browsers limit how often a page may store its state. A long run is also stored less often.
const DIARY_EVERY_MS: f64 = 500.0;
const DIARY_BYTES_PER_MS: f64 = 100.0;
/// At this speed and below, the name of the running task can be read.
const READABLE_SPEED: u32 = REAL_TIME / 100;

#[derive(Default)]
pub struct News {
    /// Whether the page has asked for the run.
    pub owes_run: bool,
    /// Whether it keeps a diary of it.
    pub has_diary: bool,
    sent: Sent,
    /// These outlast a jump, which may change none of them.
    map: Bytes,
    saved: [Bytes; SLOTS],
    status: Status,
    status_due: f64,
    /// The moment, the branch and the number of inputs that the page's diary has.
    diary: (u32, u32, usize),
    diary_due: f64,
}

/// What the page has heard since the run last jumped.
#[derive(Default)]
struct Sent {
    has_begun: bool,
    was_live: bool,
    frames: [Option<u64>; 4],
    log: u64,
    bus: u64,
    inputs: usize,
    boards: [BoardState; 4],
    tasks_due: f64,
}

impl News {
    /// The run has jumped.
    pub fn start_over(&mut self) {
        (self.sent, self.diary) = Default::default();
    }

    /// A part of the page has come late.
    pub fn recap(&mut self) {
        self.sent =
            Sent { has_begun: false, log: 0, bus: 0, tasks_due: 0.0, ..mem::take(&mut self.sent) };
    }

    pub fn report_seeking(&mut self, run: &Run) {
        self.sent.was_live = false;
        if now() >= self.status_due {
            self.send_status(run);
        }
    }

    /// `asked_for` is the whole run, if the page is waiting for it.
    pub fn report(&mut self, run: &Run, asked_for: Option<Link>) {
        let (deck, bench, notes) = (&run.deck, run.deck.bench(), run.deck.notes());
        if !mem::replace(&mut self.sent.has_begun, true) {
            self.status_due = 0.0;
            notify(&Notice::Rewound);
        }
        // The past must neither drive a real board nor replace what the user has kept.
        let is_fresh = mem::replace(&mut self.sent.was_live, deck.is_live()) && deck.is_live();
        self.follow_controls(deck, is_fresh);
        for ((board, (outputs, _)), sent) in (0..).zip(bench.boards()).zip(&mut self.sent.frames) {
            if sent.replace(outputs.frames) != Some(outputs.frames) || asked_for.is_some() {
                notify(&Notice::Frame(board, outputs.screen.clone()));
            }
        }
        if let Some(marks) = changed(&mut self.map, &notes.map) {
            notify(&Notice::Map(marks));
        }
        for ((slot, sent), saved) in (0..).zip(&mut self.saved).zip(&notes.saved) {
            let Some(bytes) = changed(sent, saved) else { continue };
            if is_fresh {
                notify(&Notice::Keep(slot, bytes.clone()));
            }
            notify(&Notice::Saved(slot, bytes));
        }
        notes
            .bus
            .news(&mut self.sent.bus, |attempt| (attempt.cycles, attempt.describe()))
            .map(Notice::Bus)
            .iter()
            .for_each(notify);
        notes.log.news(&mut self.sent.log, Clone::clone).map(Notice::Log).iter().for_each(notify);
        if now() >= self.sent.tasks_due {
            self.sent.tasks_due = now() + TASKS_EVERY_MS;
            notify(&Notice::Tasks(bench.tasks()));
        }
        self.send_status(run);

        let now_ms = if deck.is_live() { deck.end_ms() } else { self.status.now_ms };
        let opening_here = |mut run: Link| {
            run.scenario.open_at_ms = now_ms;
            run.to_plain()
        };
        if let Some(whole) = asked_for {
            self.owes_run = false;
            let is_at_end = deck.is_live() || bench.is_over();
            notify(&Notice::Shared(opening_here(whole), is_at_end.then(|| bench.digest())));
        }
        let diary = (now_ms, deck.branch(), bench.scenario().inputs.len());
        if self.has_diary
            && now() >= self.diary_due
            && mem::replace(&mut self.diary, diary) != diary
        {
            let bytes = opening_here(deck.recorded());
            self.diary_due = now() + DIARY_EVERY_MS + bytes.len() as f64 / DIARY_BYTES_PER_MS;
            notify(&Notice::Diary(if deck.is_own() {
                Plan::Resume(bytes)
            } else {
                Plan::Replay(bytes)
            }));
        }
    }

    fn follow_controls(&mut self, deck: &Deck, is_fresh: bool) {
        let inputs = deck.bench().inputs_so_far();
        for input in &inputs[mem::replace(&mut self.sent.inputs, inputs.len())..] {
            if input.board == 0 && is_fresh {
                notify(&Notice::Played(input.action));
            }
            let board = &mut self.sent.boards[usize::from(input.board)];
            match input.action {
                Action::Press(button) if !board.pressed.contains(&button) => {
                    board.pressed.push(button)
                }
                Action::Release(button) => board.pressed.retain(|&held| held != button),
                Action::Stick { x, y } => board.stick = (x, y),
                Action::Turn { knob, by } => board.knobs[usize::from(knob)] += i32::from(by),
                Action::Module(Change::Add) => *board = BoardState::default(),
                _ => {}
            }
        }
    }

    fn send_status(&mut self, run: &Run) {
        let (deck, bench, scenario) = (&run.deck, run.deck.bench(), run.deck.bench().scenario());
        let in_ms = |cycles| (cycles / CYCLES_PER_MILLI) as u32;
        let (now_ms, is_readable) =
            (in_ms(bench.now()), run.is_paused || run.speed <= READABLE_SPEED);
        let caption = Caption::shown(&scenario.captions, now_ms);
        let boards = bench.boards().zip(&self.sent.boards).map(|((outputs, is_plugged), board)| {
            BoardState {
                leds: outputs.leds,
                is_plugged,
                is_sounding: run.is_sounding,
                running: is_readable.then(|| outputs.analysis.running_task().unwrap_or_default()),
                ..board.clone()
            }
        });
        let status = Status {
            now: bench.now(),
            now_ms,
            end_ms: deck.end_ms(),
            seeking_ms: run.goal.map(in_ms),
            speed: run.speed,
            is_live: deck.is_live(),
            branch: deck.branch(),
            can_undo: deck.can_undo(),
            title: scenario.title.clone(),
            caption: (!scenario.captions.is_empty())
                .then(|| caption.map_or_default(|caption| caption.text.clone())),
            is_paused: run.is_paused,
            replay_ms: (!deck.is_own()).then(|| deck.end_ms()),
            watches: bench.watches(),
            boards: boards.collect(),
            deadlock: bench.deadlock().map(ToString::to_string),
            ending: bench.is_over().then(|| Ending {
                digest: bench.digest(),
                fault: bench.fault().map(ToString::to_string),
                surprise: outcome_differences(deck.outcome(), &bench.watches()),
                has_outcome: !deck.outcome().is_empty(),
                has_expectations: !scenario.expectations.is_empty(),
            }),
        };
        // In real time, the mere passing of time can wait for the heartbeat.
        if !run.is_paused && run.speed == REAL_TIME {
            (self.status.now, self.status.now_ms, self.status.end_ms) =
                (status.now, now_ms, status.end_ms);
        }
        if status != self.status || now() >= self.status_due {
            self.status_due = now() + f64::from(HEARTBEAT_MS);
            notify(&Notice::Status(status.clone()));
            self.status = status;
        }
    }
}

fn changed(sent: &mut Bytes, present: &Bytes) -> Option<Vec<u8>> {
    let was = mem::replace(sent, present.clone());
    (!is_same(&was, present)).then(|| present.as_deref().unwrap_or_default().into())
}
