//! Going back and forth in a run.

use fastrand::Rng;
use solderless_agent::{Native, Program};
use solderless_bench::{Bench, Deck, Gesture, Notes, Observer, Stride};
use solderless_scenario::{Input, Scenario, link::Link};
use solderless_wire::{Action, Button, CYCLES_PER_MILLI as MS, Change, Event, Record};

use crate::support::{CUBES, SCOPE, SYNTH, TRIALS, for_seeds, shipped_scenario, trial_scenario};

const SNAPSHOT_ROOM: usize = 64 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
struct Log(Vec<(u64, String)>);

impl Observer for Log {
    fn log(&mut self, cycles: u64, _: u8, line: &str) {
        self.0.push((cycles, line.into()));
    }
}

impl Notes for Log {
    fn bytes_beyond(&self, _: &Self) -> usize {
        0
    }
}

type TestDeck = Deck<Native, Log>;

fn open(program: &Program, scenario: &Scenario, room: usize) -> TestDeck {
    let run = Link { scenario: scenario.clone(), outcome: Vec::new() };
    Deck::new(program.insert().unwrap(), run, false, room).unwrap()
}

fn seek(deck: &mut TestDeck, cycles: u64) {
    deck.approach(cycles, &mut ());
    deck.run_until(cycles, &mut ());
}

/// The deck is just where a straight run of this scenario would be.
#[track_caller]
fn assert_is_straight(deck: &TestDeck, program: &Program, scenario: &Scenario) {
    let (bench, mut log) = (deck.bench(), Log::default());
    let mut straight = Bench::new(program.insert().unwrap(), scenario.clone(), &mut log).unwrap();
    straight.run_until(bench.now() + u64::from(bench.fault().is_some()), &mut log);
    assert_eq!((bench.now(), bench.digest()), (straight.now(), straight.digest()));
    assert_eq!((bench.fault(), bench.tasks()), (straight.fault(), straight.tasks()));
    assert!(bench.screen() == straight.screen());
    assert_eq!(deck.notes(), &log);
}

/// Modules come and go while they play.
fn changing_stack(random: &mut Rng) -> Scenario {
    let changes = [(300, 2, Change::Add), (700, 3, Change::Add), (1100, 2, Change::Unplug)];
    let changes = changes.into_iter().chain([(1400, 3, Change::Remove), (1700, 2, Change::Plug)]);
    let mut inputs: Vec<_> = changes
        .map(|(at_ms, board, change)| Input { at_ms, board, action: Action::Module(change) })
        .collect();
    for _ in 0..60 {
        let key = Button::Key(random.u8(..12));
        let action = if random.bool() { Action::Press(key) } else { Action::Release(key) };
        inputs.push(Input { at_ms: random.u32(..2500), board: random.u8(..4), action });
    }
    inputs.sort_by_key(|input| input.at_ms);
    Scenario { boards: 2, inputs, ..Scenario::new("synth", 2500) }
}

#[test]
fn seeking_back_and_forth_gives_the_digest_of_a_straight_run() {
    for_seeds(0..12, |seed| {
        let mut random = Rng::with_seed(seed);
        let (program, scenario) = match seed % 4 {
            0 => (&*CUBES, shipped_scenario("cubes-restart")),
            1 => (&*SYNTH, changing_stack(&mut random)),
            2 => (&*SCOPE, Scenario::new("scope", 1500)),
            _ => (
                &*TRIALS,
                trial_scenario(["panic", "overload", "deadlock"][seed as usize / 4], 900),
            ),
        };
        // The smaller room has the snapshots thinned several times.
        let room = if seed < 4 { 100_000 } else { SNAPSHOT_ROOM };
        let mut deck = open(program, &scenario, room);
        for _ in 0..6 {
            let to = random.u64(..=deck.end());
            seek(&mut deck, if random.bool() { to } else { to / (450 * MS) * 450 * MS });
            assert_is_straight(&deck, program, &scenario);
        }
        let end = deck.end();
        seek(&mut deck, end);
        assert_is_straight(&deck, program, &scenario);
    });
}

fn play_at_random(deck: &mut TestDeck, random: &mut Rng) {
    deck.play(0, Gesture::Button(Button::Button2, true));
    for _ in 0..60 {
        let (x, y) = (2.0 * random.f32() - 1.0, 2.0 * random.f32() - 1.0);
        let gestures =
            [Gesture::Drag(x, y), Gesture::Steer(x, y), Gesture::Button(Button::Button1, x > 0.0)];
        deck.play(0, gestures[random.usize(..3)]);
        deck.run_until(deck.bench().now() + random.u64(..4) * random.u64(..20 * MS), &mut ());
    }
}

#[test]
fn each_branch_replays_as_it_was_played_and_can_be_undone() {
    for_seeds(0..10, |seed| {
        let mut random = Rng::with_seed(seed);
        let mut deck = open(&CUBES, &shipped_scenario("cubes-win"), SNAPSHOT_ROOM);
        let mut takes = Vec::new();
        for branch in 0..4 {
            let to = random.u64(..deck.end().min(5000 * MS));
            seek(&mut deck, to);
            takes.push((to, deck.recorded().scenario));
            if branch == 0 {
                deck.play(0, Gesture::Steer(1.0, 0.0));
                assert!(!deck.can_undo(), "a replay takes no notice of a player");
                deck.take_over();
            }
            play_at_random(&mut deck, &mut random);
            let run = deck.whole_run(&mut ());
            assert!(deck.is_live());
            assert_is_straight(&deck, &CUBES, &run.scenario);
        }
        for (left_at, scenario) in takes.into_iter().rev() {
            assert_eq!(deck.undo(), Some(left_at));
            assert_eq!(deck.recorded().scenario, scenario);
            for to in [left_at, deck.end()] {
                seek(&mut deck, to);
                assert_is_straight(&deck, &CUBES, &scenario);
            }
        }
        assert!(deck.undo().is_none() && !deck.is_own());
    });
}

#[test]
fn a_players_past_replays_and_then_goes_on_live_with_nothing_held() {
    let run = Link { scenario: Scenario::new("cubes", 0), outcome: Vec::new() };
    let mut deck = TestDeck::new(CUBES.insert().unwrap(), run, true, SNAPSHOT_ROOM).unwrap();
    deck.play(0, Gesture::Button(Button::Button1, true));
    deck.run_until(900 * MS, &mut ());
    let digest = deck.bench().digest();

    seek(&mut deck, 100 * MS);
    deck.play(0, Gesture::Button(Button::Button1, false));
    assert!(!deck.is_live() && !deck.can_undo(), "letting go does not branch");
    deck.run_until(900 * MS, &mut ());
    assert!(deck.is_live() && deck.bench().digest() == digest);
    let release = Input { at_ms: 900, board: 0, action: Action::Release(Button::Button1) };
    assert_eq!(deck.recorded().scenario.inputs[1..], [release]);
}

#[test]
fn a_revised_run_is_the_run_of_its_new_scenario() {
    for_seeds(0..8, |seed| {
        let mut random = Rng::with_seed(seed);
        let before = shipped_scenario("cubes-restart");
        let mut deck = open(&CUBES, &before, SNAPSHOT_ROOM);
        let end = deck.end();
        seek(&mut deck, end);
        let mut after = before.clone();
        after.inputs.remove(random.usize(..after.inputs.len()));
        after.duration_ms += random.u32(..500);
        deck.revise(Link { scenario: after.clone(), outcome: Vec::new() }).unwrap();
        seek(&mut deck, end);
        assert_is_straight(&deck, &CUBES, &after);
        assert_eq!(deck.undo(), Some(end));
        seek(&mut deck, end);
        assert_is_straight(&deck, &CUBES, &before);

        after.seed += 1;
        assert!(deck.revise(Link { scenario: after, outcome: Vec::new() }).is_err());
    });
}

#[derive(Default)]
struct Moments {
    frames: Vec<u64>,
    switches: Vec<u64>,
}

impl Observer for Moments {
    fn record(&mut self, cycles: u64, _: u8, record: &Record, _: &[u8]) {
        match record {
            Record::Frame(_) => self.frames.push(cycles + 1),
            Record::Trace(Event::Running(_) | Event::Yielded | Event::Ended | Event::Killed) => {
                self.switches.push(cycles + 1)
            }
            _ => {}
        }
    }
}

#[test]
fn steps_visit_every_frame_millisecond_and_task_switch_both_ways() {
    let (scenario, mut moments) = (shipped_scenario("cubes-win"), Moments::default());
    let mut straight = Bench::new(CUBES.insert().unwrap(), scenario.clone(), &mut ()).unwrap();
    straight.run_until(4000 * MS, &mut moments);
    let milliseconds = (0..4000).map(|ms| ms * MS).collect();
    let mut deck = open(&CUBES, &scenario, SNAPSHOT_ROOM);
    for (stride, mut all) in [
        (Stride::Frame, moments.frames),
        (Stride::Millisecond, milliseconds),
        (Stride::TaskSwitch, moments.switches),
    ] {
        // These cross a snapshot.
        all.dedup();
        let path = &all[all.partition_point(|&moment| moment < 2800 * MS) - 3..][..8];
        seek(&mut deck, path[0]);
        let back = path.iter().rev().skip(1).map(|&moment| (moment, false));
        for (expected, is_forward) in path[1..].iter().map(|&moment| (moment, true)).chain(back) {
            assert_eq!(deck.step(stride, 0, is_forward), expected, "{stride:?}");
            seek(&mut deck, expected);
        }
    }
}

#[test]
fn snapshots_stay_within_their_room() {
    let mut deck = open(&SYNTH, &shipped_scenario("synth-full-load"), 200_000);
    while !deck.bench().is_over() {
        deck.run_until(deck.bench().now() + 500 * MS, &mut ());
        assert!((1..=200_000).contains(&deck.snapshot_bytes()));
    }
}
