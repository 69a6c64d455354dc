//! Virtual time, the meter, the buses and faults.

use solderless_agent::Program;
use solderless_bench::Bench;
use solderless_scenario::Scenario;

use crate::support::{CUBES, TRIALS, Tape, play, shipped_scenario, trial, trial_scenario};

/// Plays in slices of 1 to `longest` cycles.
fn play_sliced(program: &Program, scenario: Scenario, longest: u64) -> (String, Tape) {
    let (mut random, mut tape) = (fastrand::Rng::with_seed(longest), Tape::default());
    let mut bench = Bench::new(program.insert().unwrap(), scenario, &mut tape).unwrap();
    while !bench.is_over() {
        bench.run_until(bench.now() + random.u64(1..=longest), &mut tape);
    }
    (bench.digest(), tape)
}

#[test]
fn the_digest_does_not_depend_on_how_time_is_sliced() {
    let (straight, tape) = play(&CUBES, shipped_scenario("cubes-win"));
    for longest in [2_000, 213_376, 8_000_000, 500_000_000] {
        let (digest, sliced) = play_sliced(&CUBES, shipped_scenario("cubes-win"), longest);
        assert_eq!(digest, straight.digest());
        assert!(
            sliced.samples == tape.samples
                && sliced.frames == tape.frames
                && sliced.log == tape.log
        );
    }
}

#[test]
fn every_trial_can_be_paused_anywhere() {
    let trials = TRIALS.insert().unwrap().manifest().params[0].word.choices.clone();
    assert!(trials.len() > 20);
    for name in trials {
        let digest = trial(&name, 310).0.digest();
        assert_eq!(play_sliced(&TRIALS, trial_scenario(&name, 310), 300).0, digest, "{name}");
    }
}

#[test]
fn the_digest_tells_runs_apart() {
    let original = shipped_scenario("cubes-win");
    let (mut reseeded, mut later, mut longer) =
        (original.clone(), original.clone(), original.clone());
    reseeded.seed += 1;
    later.inputs[0].at_ms += 10;
    longer.duration_ms += 1;
    let digest = play(&CUBES, original).0.digest();
    for changed in [reseeded, later, longer] {
        assert_ne!(play(&CUBES, changed).0.digest(), digest);
    }
}

#[test]
fn rewritten_code_computes_what_native_code_does() {
    fn fold(depth: u32, whole: u64, single: f32, double: f64) -> (u64, f32, f64) {
        if depth == 0 {
            return (whole, single, double);
        }
        let left = fold(depth - 1, whole.wrapping_mul(31) + 7, single * 0.5 + 1.0, double + 0.25);
        let right = fold(depth - 1, left.0 ^ whole, left.1 + single, left.2 - double * 0.5);
        (left.0.wrapping_add(right.0) >> 1, (left.1 + right.1) * 0.5, (left.2 + right.2) * 0.5)
    }
    let (whole, single, double) = fold(9, 1, 1.0, 1.0);
    let (_, tape) = play_sliced(&TRIALS, trial_scenario("computation", 20), 50);
    assert_eq!(tape.log[0].1, format!("{whole} {} {}", single.to_bits(), double.to_bits()));
}

#[test]
fn computing_takes_time_and_doubles_take_far_more() {
    let durations = |percent| {
        let (scenario, mut tape) = (trial_scenario("computation", 300), Tape::default());
        Bench::with_cpu_cost(TRIALS.insert().unwrap(), scenario, percent, &mut tape)
            .unwrap()
            .run_to_end(&mut tape);
        (tape.time_of("f32 done") - 100.0, tape.time_of("f64 done") - 200.0)
    };
    let (single, double) = durations(100);
    assert!((1.0..4.0).contains(&single), "10,000 multiply-adds took {single} ms");
    assert!(double > 8.0 * single);
    assert!((durations(200).1 / double - 2.0).abs() < 0.01);
}

#[test]
fn a_full_redraw_takes_its_bus_time_and_tears() {
    let (bench, tape) = trial("redraw", 100);
    // 32,768 bytes at 13.33 MHz are 19.7 ms, and the last few hundred leave after the call has returned.
    assert!((19.0..23.0).contains(&(tape.time_of("painted") - 10.0)));
    let red_rows = tape
        .frames
        .iter()
        .map(|(_, screen)| screen.to_rgba().chunks(4 * 128).filter(|row| row[0] == 255).count());
    let [0, torn, 128] = red_rows.collect::<Vec<_>>()[..] else {
        panic!("wanted black, torn and red")
    };
    assert!((30..50).contains(&torn));
    assert!(
        bench.tasks().iter().all(|task| task.load < 0.05),
        "the processor is free while the bus works"
    );
}

#[test]
fn the_panel_sees_what_a_driver_really_sends() {
    let (_, tape) = trial("hasty_driver", 300);
    let corners: Vec<_> =
        tape.frames.iter().map(|(at_ms, screen)| (*at_ms as u32, screen.to_rgba()[0])).collect();
    assert_eq!(
        corners,
        [(0, 0), (116, 255)],
        "only the command that was waited for inverts the screen"
    );
    assert_eq!(tape.lines(), ["216 warning: the display got bytes while it was not selected"]);
}

#[test]
fn the_buzzer_sounds_its_pitch() {
    assert!((trial("tone", 1100).1.pitch(0.0, 1000.0) - 440.0).abs() < 0.5);
}

#[test]
fn a_fault_names_its_task_and_stops_time_and_sound() {
    let cases = [
        (
            "panic",
            "At 300 ms, task clumsy panicked at crates/trials/src/faults.rs:",
            ": dropped 3 <b>plates</b>",
        ),
        ("endless_loop", "At 300 ms, task spinner is in an endless loop", ".await"),
        ("endless_work", "At 2300 ms, task spinner is in an endless loop", ".await"),
        ("recursion", "At 300 ms, task diver overflowed its stack", ""),
    ];
    for (name, start, end) in cases {
        let (bench, tape) = trial(name, 5000);
        let fault = bench.fault().expect(name);
        let sentence = fault.to_string().replace('\\', "/");
        assert!(sentence.starts_with(start) && sentence.ends_with(end), "{sentence}");
        assert!(tape.samples.len() as u64 <= 48 * (fault.at_ms + 1));
        assert_eq!(
            play(&TRIALS, bench.scenario_so_far()).0.fault(),
            Some(fault),
            "a link to it shows it"
        );
    }
}
