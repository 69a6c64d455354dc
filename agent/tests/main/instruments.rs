//! The instruments' figures and signals, on real runs.

mod exports;

use std::{assert_matches, sync::LazyLock};

use proptest::{prelude::*, test_runner::RngSeed};
use solderless_agent::{Native, Program};
use solderless_analysis::{History, Row, Study, history::State, response::Unbounded};
use solderless_bench::{Attempt, Bench, Observer};
use solderless_scenario::{Scenario, Value};
use solderless_signals::{Bus, Trace};
use solderless_task_set::{Step::*, Task, TaskSet, Trigger, presets};
use solderless_wire::{CYCLES_PER_MICRO, CYCLES_PER_MILLI, Record};

use crate::support::{CUBES, SCOPE, SYNTH, cartridge_path, play, shipped_scenario};

static TASKS: LazyLock<Program> =
    LazyLock::new(|| Program::compile(&std::fs::read(cartridge_path("tasks")).unwrap()).unwrap());

/// Follows board 0.
struct Probe(Trace);

impl Observer for Probe {
    fn record(&mut self, cycles: u64, board: u8, record: &Record, _: &[u8]) {
        if board == 0 {
            self.0.follow(cycles, record);
        }
    }

    fn attempt(&mut self, attempt: &Attempt) {
        self.0.capture.attempt(attempt);
    }
}

fn probed(program: &Program, scenario: Scenario) -> (Bench<Native>, Trace) {
    let cartridge = program.insert().unwrap();
    let mut probe = Probe(Trace::new(cartridge.manifest().board, 0, 0));
    let mut bench = Bench::new(cartridge, scenario, &mut probe).unwrap();
    bench.probe(true, &mut probe);
    bench.run_to_end(&mut probe);
    probe.0.history.reach(bench.now());
    assert_eq!(bench.fault(), None);
    (bench, probe.0)
}

fn scenario_of(set: &TaskSet, duration_ms: u32) -> Scenario {
    let params = vec![("display".into(), Value::Choice("false".into()))];
    Scenario { params, ..set.to_scenario(duration_ms).unwrap() }
}

fn history_of(set: &TaskSet, duration_ms: u32) -> History {
    probed(&TASKS, scenario_of(set, duration_ms)).1.history
}

fn row<'a>(study: &'a Study, name: &str) -> &'a Row {
    study.rows.iter().find(|row| row.name == name).expect(name)
}

/// The worst response that was seen, and its bound, in microseconds.
fn responses(study: &Study, name: &str) -> [u64; 2] {
    let row = row(study, name);
    [row.worst_response.unwrap().0, row.bound.unwrap().response]
        .map(|cycles| cycles / CYCLES_PER_MICRO)
}

#[track_caller]
fn assert_within_bounds(study: &Study) {
    for Row { name, worst_response, bound, .. } in &study.rows {
        if let (Some((seen, _)), Ok(bound)) = (worst_response, bound) {
            assert!(*seen <= bound.response, "{name}: {seen} > {bound:?}\n{}", study.markdown(""));
        }
    }
}

/// What each task does at a moment.
fn states(history: &History, moment: u64) -> Vec<String> {
    let lanes = history.by_urgency().into_iter().map(|lane| &history.lanes()[lane]);
    let alive = lanes.filter(|lane| lane.state_at(moment) != State::Absent);
    alive.map(|lane| format!("{} {}", lane.name, history.describe(lane.state_at(moment)))).collect()
}

#[test]
fn the_timeline_shows_an_inversion_step_by_step() {
    let history = history_of(&presets::inversion(), 60);
    let at = |micros: u64| states(&history, micros * CYCLES_PER_MICRO).join("; ");
    assert_eq!(at(10_500), "control sleeping; radio sleeping; logger running");
    assert_eq!(
        at(11_500),
        "control blocked on bus, held by logger; radio sleeping; logger running"
    );
    assert_eq!(
        at(20_000),
        "control blocked on bus, held by logger; radio running; logger preempted"
    );
    assert_eq!(at(29_500), "control running; radio sleeping; logger preempted");
    let control = history.lanes().iter().find(|lane| lane.name == "control").unwrap();
    assert_eq!(control.misses.since(0).collect::<Vec<_>>(), [&(19 * CYCLES_PER_MILLI, ())]);

    let study = Study::of(&history);
    let [seen, bound] = responses(&study, "control");
    assert!(
        (19_000..19_200).contains(&seen) && (20_000..20_200).contains(&bound),
        "{seen} {bound}"
    );
    let said = study.findings.join(" ");
    assert!(
        said.contains("Not schedulable")
            && said.contains("while logger holds bus, radio can run and keep control waiting")
    );
}

#[test]
fn a_ceiling_cuts_the_blocking_to_one_hold() {
    let mut set = presets::inversion();
    set.locks[0].has_ceiling = true;
    let study = Study::of(&history_of(&set, 120));
    let [seen, bound] = responses(&study, "control");
    assert!((4000..4100).contains(&seen) && (5000..5100).contains(&bound), "{seen} {bound}");
    assert!(study.findings[0].starts_with("Schedulable"));
}

#[test]
fn a_critical_instant_reaches_the_bound_of_a_published_set() {
    // Lehoczky's two tasks, in which the fifth job is the worst. A unit is a millisecond.
    let mut set = TaskSet::default();
    set.add(Task::periodic("first", 3, 70_000).doing([Work(26_000)]));
    set.add(Task::periodic("second", 2, 100_000).within(120_000).doing([Work(62_000)]));
    let [seen, bound] = responses(&Study::of(&history_of(&set, 800)), "second");
    assert!(118_000 <= seen && seen <= bound && bound < 118_400, "{seen} {bound}");
}

#[test]
fn a_queue_fed_task_answers_for_its_backlog() {
    let study = Study::of(&history_of(&presets::producer_and_consumer(), 520));
    assert_within_bounds(&study);
    let (filter, [seen, bound]) = (row(&study, "filter"), responses(&study, "filter"));
    assert_eq!(filter.jobs, row(&study, "sampler").jobs);
    assert!(
        filter.worst_execution < 850 * CYCLES_PER_MICRO && seen > 9800 && bound < 10_600,
        "{seen} {bound}"
    );

    let mut set = TaskSet::default();
    let queue = set.add_queue("notes", 8);
    set.add(Task::periodic("chord", 4, 20_000).doing([Send(queue); 6]));
    set.add(Task::new("decode", 3, Trigger::Message(queue)).doing([Work(1000)]));
    set.add(Task::periodic("screen", 2, 20_000).doing([Work(2000)]));
    let study = Study::of(&history_of(&set, 500));
    let burst = row(&study, "decode").demand;
    assert_eq!((burst.jobs, (burst.period + 8000) / CYCLES_PER_MILLI), (6, 20));
    let [seen, bound] = responses(&study, "screen");
    assert!(8000 < seen && seen <= bound && bound < 8400, "{seen} {bound}");
}

#[test]
fn a_deadlock_is_foreseen_and_its_cycle_is_found() {
    let mut set = presets::deadlock();
    let lucky = history_of(&set, 100);
    assert!(lucky.waits_at(lucky.until()).is_empty());
    assert_matches!(row(&Study::of(&lucky), "viewer").bound, Err(Unbounded::Deadlock(_)));

    set.tasks[1] = set.tasks[1].clone().after(19_500);
    let history = history_of(&set, 100);
    let cycle = history.waits_at(history.until());
    assert!(cycle.iter().all(|edge| edge.for_ever));
    let waits: Vec<_> =
        cycle.into_iter().map(|edge| history.describe_edge(edge).to_string()).collect();
    assert_eq!(
        waits,
        ["viewer waits for screen, which saver holds", "saver waits for card, which viewer holds"]
    );
}

fn any_set() -> impl Strategy<Value = TaskSet> {
    let step = (0..12, 0..3_u8, 20..900_u32, 20..400_u32);
    let task = (0..8, 1..=5_u8, 4..40_u32, 0..6000_u32, prop::collection::vec(step, 1..4));
    prop::collection::vec(task, 2..7).prop_map(|tasks| {
        let mut set = TaskSet::default();
        let [outer, inner, ceiling] = [("outer", false), ("inner", false), ("ceiling", true)]
            .map(|(name, has_ceiling)| set.add_lock(name, has_ceiling));
        let queue = set.add_queue("queue", 4);
        for (place, (kind, priority, period_ms, offset, parts)) in tasks.into_iter().enumerate() {
            let (name, period) = (format!("task {place}"), 1000 * period_ms);
            let part = |(choice, lock, long, short)| match choice {
                _ if kind == 0 && place < 4 => vec![Work(short), Send(queue)],
                0..=2 => vec![Take(lock), Work(long), Release(lock)],
                3 => vec![Take(outer), Take(inner), Work(long), Release(inner), Release(outer)],
                4 => vec![Take(lock % 2), Sleep(short), Work(long), Release(lock % 2)],
                5 => vec![Sleep(long)],
                6 => vec![Take(ceiling), Work(long), Release(ceiling)],
                7 if kind > 1 => vec![Send(queue), Send(queue)],
                _ => vec![Work(2 * long)],
            };
            let task = match kind {
                0 if place < 4 => Task::interrupt(&name, period),
                1 => Task::new(&name, priority, Trigger::Message(queue)),
                _ => Task::periodic(&name, priority, period),
            };
            // Most start together, which is the worst.
            set.add(
                task.after(offset.saturating_sub(3000)).doing(parts.into_iter().flat_map(part)),
            );
        }
        set.add(Task::new("drain", 6, Trigger::Message(queue)).doing([Work(50)]));
        set.add(Task::periodic("feed", 1, 30_000).doing([Send(queue)]));
        set
    })
}

#[test]
fn no_response_of_a_random_task_set_exceeds_its_bound() {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let counts = std::cell::Cell::new((0, 0));
    let check = |set: TaskSet| {
        let study = Study::of(&history_of(&set, 400));
        assert_within_bounds(&study);
        let bounded = study.rows.iter().filter(|row| row.bound.is_ok()).count();
        counts.update(|(sum, all)| (sum + bounded, all + study.rows.len()));
        Ok(())
    };
    prop::test_runner::TestRunner::new(config).run(&any_set(), check).unwrap();
    let (bounded, all) = counts.get();
    println!("{bounded} of {all} tasks have a bound");
    assert!(4 * bounded > 3 * all, "only {bounded} of {all} tasks have a bound");
}

fn shipped_runs() -> impl Iterator<Item = (&'static Program, Scenario)> {
    let runs = [
        (&CUBES, "cubes-win"),
        (&SYNTH, "synth-duet"),
        (&SYNTH, "synth-full-load"),
        (&SYNTH, "synth-shooter"),
        (&SCOPE, "scope-rocks"),
    ];
    runs.into_iter().map(|(program, name)| (&**program, shipped_scenario(name)))
}

#[test]
fn the_shipped_apps_stay_within_their_bounds_and_probing_changes_nothing() {
    for (program, scenario) in shipped_runs() {
        let ((bench, trace), (unprobed, _)) =
            (probed(program, scenario.clone()), play(program, scenario));
        assert_eq!((bench.digest(), bench.tasks()), (unprobed.digest(), unprobed.tasks()));
        assert!(
            Bus::all_of(trace.capture.board).iter().any(|&bus| trace
                .capture
                .transfers(bus)
                .last()
                .is_some())
        );

        let study = Study::of(&trace.history);
        println!("{}", study.markdown(&bench.scenario().app));
        assert_within_bounds(&study);
        assert!(study.rows.iter().all(|row| row.bound.is_ok() && row.name != "start"));
        for task in bench.tasks().iter().filter(|task| task.period_us.is_some()) {
            assert_eq!(
                task.worst_response_us,
                row(&study, &task.name).worst_response.map(|worst| worst.0 / CYCLES_PER_MICRO)
            );
        }
    }
}

#[test]
fn a_recap_brings_a_newcomer_to_the_same_states() {
    let mut stuck = presets::deadlock();
    stuck.tasks[1] = stuck.tasks[1].clone().after(19_500);
    let sets = [stuck, presets::inversion(), presets::producer_and_consumer()];
    let runs = sets.iter().map(|set| (&*TASKS, scenario_of(set, 200)));
    for (program, scenario) in
        runs.chain([(&*CUBES, Scenario { duration_ms: 3000, ..shipped_scenario("cubes-loss") })])
    {
        let (whole, end) = (
            probed(program, scenario.clone()).1.history,
            u64::from(scenario.duration_ms) * CYCLES_PER_MILLI,
        );
        let mut bench = Bench::new(program.insert().unwrap(), scenario, &mut ()).unwrap();
        for from in (1..50).map(|part| part * (end / 50) + 7777) {
            bench.run_until(from, &mut ());
            let mut late = Probe(Trace::new(bench.manifest().board, 0, from));
            bench.analysis().recap(&mut |event| late.0.history.follow(from, event));
            bench.run_until(from + end / 60, &mut late);
            late.0.history.reach(bench.now());
            // Copies may be numbered anew.
            let seen = |history: &History, moment| {
                let held = history
                    .objects()
                    .map(|(id, _, object)| (id, history.holders_at(id, moment).count(), object));
                let held: Vec<_> = held.filter(|lock| lock.1 > 0).map(|lock| lock.0).collect();
                let unnumbered = |state: &String| {
                    state.replace(|c: char| c.is_ascii_digit() || "# ".contains(c), "")
                };
                let mut states: Vec<_> = states(history, moment).iter().map(unnumbered).collect();
                states.sort();
                (states, held)
            };
            for moment in [from + 1, from + end / 70] {
                assert_eq!(seen(&late.0.history, moment), seen(&whole, moment), "at {moment}");
            }
        }
    }
}

#[test]
fn transfers_are_decoded_down_to_commands_and_notes() {
    let said = |trace: &Trace, bus| -> Vec<_> {
        trace.capture.transfers(bus).since(0).map(|(_, transfer)| transfer.describe()).collect()
    };
    let (_, cubes) = probed(&CUBES, Scenario::new("cubes", 50));
    assert_eq!(
        said(&cubes, Bus::Spi)[..5],
        ["set columns", "columns 2 to 129", "set rows", "rows 3 to 130", "write pixels"]
    );
    assert!(said(&cubes, Bus::Spi)[5].ends_with(" pixels"));

    let (_, duet) = probed(&SYNTH, shipped_scenario("synth-duet"));
    assert_eq!(said(&duet, Bus::I2c)[..2], ["column 4, page 0", "128 columns of 8 pixels"]);
    assert!(
        said(&duet, Bus::Can)
            .iter()
            .any(|frame| frame.starts_with("module 2: press ") && frame.contains("(123: 50 05"))
    );
}
