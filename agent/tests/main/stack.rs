//! Several synthesisers on one CAN bus.

use solderless_bench::Bench;
use solderless_scenario::link::Link;
use solderless_wire::CYCLES_PER_MILLI;

use crate::support::{
    KEYS, SYNTH, Tape, assert_passed, expect, hold, judge_of, shipped_scenario, step, synth,
    synth_scenario, watch,
};

#[test]
fn the_handshake_finds_each_position_and_octave_and_the_west_end_sounds() {
    for boards in 1..=4 {
        let mut steps = hold(100, 400, boards - 1, "key.A").to_vec();
        for board in 0..boards {
            let watches = [
                ("position", board),
                ("octave", 2 + board),
                ("modules", boards),
                ("voices", u8::from(board == 0)),
            ];
            steps.extend(watches.map(|(watch, value)| expect(150, board, watch, value)));
        }
        let (_, tape) = synth(
            500,
            &format!("boards = {boards}\nparams = {{ octave = 2, waveform = 'sine' }}"),
            &steps,
        );
        assert!((tape.pitch(150.0, 390.0) / f64::from(55 << boards) - 1.0).abs() < 0.002);

        let notes: Vec<_> = tape
            .attempts
            .iter()
            .filter(|attempt| attempt.frame.id() == 0x123)
            .map(|attempt| attempt.frame.data())
            .collect();
        let course_frames = b"PR".map(|kind| [kind, boards + 1, 9, 0, 0, 0, 0, 0]);
        assert!(if boards == 1 { tape.attempts.is_empty() } else { notes == course_frames });
    }
}

#[test]
fn any_module_transposes_the_whole_stack() {
    let steps = [
        step(100, "board = 1; turn = 'knob2'; by = 9"),
        expect(200, 0, "octave", 6),
        expect(200, 2, "octave", 8),
    ];
    synth(200, "boards = 3", &steps);
}

#[test]
fn simultaneous_presses_on_several_modules_all_arrive() {
    for (boards, keys) in [(4, 1), (4, 9), (3, 12)] {
        let presses = (0..boards)
            .flat_map(|board| KEYS[..keys].iter().flat_map(move |key| hold(200, 500, board, key)));
        let checks =
            [expect(300, 0, "voices", usize::from(boards) * keys), expect(700, 0, "voices", 0)];
        let (_, tape) =
            synth(700, &format!("boards = {boards}"), &presses.chain(checks).collect::<Vec<_>>());
        assert!(tape.attempts.iter().any(|attempt| attempt.outcome.is_err()), "they did collide");
    }
}

#[test]
fn plugging_while_playing_moves_the_notes_and_leaves_none_stuck() {
    let steps = [
        step(100, "board = 1; press = 'key.C'"),
        expect(150, 0, "voices", 1),
        step(200, "board = 1; module = 'unplug'"),
        expect(400, 0, "voices", 0),
        expect(400, 1, "voices", 1),
        step(400, "board = 1; module = 'plug'"),
        expect(600, 0, "voices", 1),
        expect(600, 1, "voices", 0),
        step(600, "board = 2; module = 'add'"),
        step(610, "board = 2; press = 'key.D'"),
        expect(850, 0, "voices", 2),
        expect(850, 2, "octave", 6),
        step(900, "board = 2; module = 'remove'"),
        expect(1100, 0, "voices", 1),
        expect(1100, 0, "modules", 2),
    ];
    synth(1100, "boards = 2", &steps);
}

/// Two seconds of playing and pulling plugs. Then all is plugged in, and one key is held on each.
fn rough_handling(seed: u64) -> Vec<(u32, String)> {
    let (mut random, mut steps) = (fastrand::Rng::with_seed(seed), Vec::new());
    for _ in 0..60 {
        let at_ms = random.u32(..1700);
        steps.extend(hold(
            at_ms,
            at_ms + random.u32(1..300),
            random.u8(..4),
            KEYS[random.usize(1..12)],
        ));
    }
    for _ in 0..random.u8(1..12) {
        let (at_ms, board) = (random.u32(..1700), random.u8(1..4));
        let changes = [(at_ms, "unplug"), (at_ms + random.u32(1..300) / random.u32(1..9), "plug")];
        steps.extend(
            changes.map(|(at_ms, change)| (at_ms, format!("board = {board}; module = '{change}'"))),
        );
    }
    for board in 0..4 {
        steps.push((random.u32(..2000), format!("board = {board}; press = 'key.C'")));
        let watches = [
            ("voices", if board == 0 { 4 } else { 0 }),
            ("position", board),
            ("octave", 4 + board),
            ("modules", 4),
        ];
        steps.extend(watches.map(|(watch, value)| expect(2700, board, watch, value)));
    }
    steps
}

#[test]
fn however_the_plugs_are_pulled_exactly_the_held_notes_sound_in_the_end() {
    for seed in 0..40 {
        println!("seed {seed}");
        synth(2700, "boards = 4", &rough_handling(seed));
    }
}

#[test]
fn a_stack_has_one_digest_however_it_is_sliced_and_through_a_link() {
    let digest = synth(2700, "boards = 4", &rough_handling(1)).0.digest();
    let link = Link {
        scenario: synth_scenario(2700, "boards = 4", &rough_handling(1)),
        outcome: Vec::new(),
    };
    let scenario = Link::from_url(&link.to_url("").unwrap()).unwrap().scenario;
    let (mut bench, mut random) = (
        Bench::new(SYNTH.insert().unwrap(), scenario, &mut ()).unwrap(),
        fastrand::Rng::with_seed(1),
    );
    while !bench.is_over() {
        bench.run_until(bench.now() + random.u64(1..30_000), &mut ());
    }
    assert_eq!(bench.digest(), digest);
}

#[test]
fn a_stack_has_the_same_outcome_at_half_and_at_double_the_cost_of_code() {
    // A frame can come a tick sooner or later, so the samples differ. What is played does not.
    let duet = shipped_scenario("synth-duet");
    let outcome = |cost| {
        let (mut tape, mut judge) = (Tape::default(), judge_of(&SYNTH, &duet));
        let both = &mut (&mut tape, &mut judge);
        let mut bench =
            Bench::with_cpu_cost(SYNTH.insert().unwrap(), duet.clone(), cost, both).unwrap();
        let settled = (0..duet.duration_ms).filter(|&at_ms| {
            at_ms % 10 == 0
                && duet.inputs.iter().all(|input| !(input.at_ms..input.at_ms + 10).contains(&at_ms))
        });
        let mut watches: Vec<_> = settled
            .map(|at_ms| {
                bench.run_until(u64::from(at_ms) * CYCLES_PER_MILLI, both);
                bench.watches()
            })
            .collect();
        watches.dedup();
        bench.run_to_end(both);
        assert_passed(&bench, &judge.finish(bench.now()));
        assert_eq!(watch(&bench, "underruns"), "0");
        let arrived = tape.attempts.iter().filter(|attempt| attempt.outcome.is_ok());
        (watches, arrived.map(|attempt| attempt.frame).collect::<Vec<_>>())
    };
    let (watches, frames) = outcome(100);
    assert!(watches.len() > 3 && frames.iter().any(|frame| frame.id() == 0x123));
    for cost in [50, 200] {
        assert_eq!(outcome(cost), (watches.clone(), frames.clone()), "at {cost}%");
    }
}

#[test]
fn malformed_frames_are_ignored_and_counted() {
    let frames = [
        "0x123, 0x50, 4, 9",
        "0x123, 0x51, 4, 9, 0, 0, 0, 0, 0",
        "0x123, 0x50, 9, 0, 0, 0, 0, 0, 0",
        "0x123, 0x50, 4, 12, 0, 0, 0, 0, 0",
        "0x100",
        "0x7FF, 1",
    ];
    let mut steps = frames.map(|frame| (50, format!("can = [{frame}]"))).to_vec();
    steps.extend([expect(100, 0, "bad_frames", 5), expect(100, 0, "voices", 0)]);
    steps.extend([
        step(100, "can = [0x123, 0x50, 4, 9, 7, 0, 0, 0, 0]"),
        expect(150, 0, "voices", 1),
    ]);
    synth(150, "", &steps);
}
