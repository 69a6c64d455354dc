//! The scope app, played through scenarios and judged by its signal.

use solderless_agent::Native;
use solderless_beam::{Message, Point};
use solderless_bench::Bench;
use solderless_scenario::{Scenario, link::Link};
use solderless_wire::{CYCLES_PER_MILLI, CYCLES_PER_SAMPLE};

use crate::support::{
    KEYS, LONG_TEXT, SCOPE, Tape, assert_passed, cartridge_path, expect, hold, judged, midi_note,
    scenario_for, scratch, send, shipped_scenario, solderless, step, watch,
};

type Steps = Vec<(u32, String)>;

/// Starts the signal at once, and then does what the steps say.
fn scenario(duration_ms: u32, settings: &str, steps: &[(u32, String)]) -> Scenario {
    scenario_for("scope", duration_ms, settings, &[&hold(0, 20, 0, "knob3"), steps].concat())
}

#[track_caller]
fn check(scenario: Scenario) -> (Bench<Native>, Tape) {
    let (bench, tape, verdict) = judged(&SCOPE, scenario);
    assert_passed(&bench, &verdict);
    assert_eq!(watch(&bench, "underruns"), "0");
    (bench, tape)
}

#[track_caller]
fn scope(duration_ms: u32, settings: &str, steps: &[(u32, String)]) -> (Bench<Native>, Tape) {
    check(scenario(duration_ms, settings, steps))
}

fn tap(at_ms: u32, button: &str) -> Steps {
    hold(at_ms, at_ms + 20, 0, button).into()
}

/// A cell every `every_ms`, from then on.
fn cells(every_ms: u32, cells: &[usize]) -> Steps {
    (1..).zip(cells).flat_map(|(turn, &cell)| tap(turn * every_ms, KEYS[cell])).collect()
}

fn points(tape: &Tape) -> Vec<Point> {
    let pairs = tape.left.iter().zip(&tape.samples);
    pairs.map(|(&x, &y)| Point::new(x.into(), y.into()) * (1.0 / 32752.0)).collect()
}

/// What the beam does in the 25 ms before a moment.
struct Picture(Vec<Point>);

impl Picture {
    fn at(tape: &Tape, at_ms: usize) -> Self {
        let end = at_ms * CYCLES_PER_MILLI as usize / CYCLES_PER_SAMPLE as usize;
        Self(points(tape)[end - 48 * 25..end].into())
    }

    /// Whether the beam goes through a point while it draws, and not just as it jumps.
    fn has(&self, x: f32, y: f32) -> bool {
        let strokes = self.0.windows(2).filter(|pair| pair[0].distance(pair[1]) < 0.07);
        let mut beam =
            strokes.flat_map(|pair| (0..8).map(|n| pair[0].lerp(pair[1], n as f32 / 8.0)));
        beam.any(|point| point.distance(Point::new(x, y)) < 0.008)
    }

    fn has_x(&self, cell: usize) -> bool {
        let Point { x, y } = centre(cell);
        self.has(x + 0.06, y + 0.06) && self.has(x - 0.06, y + 0.06)
    }

    fn has_o(&self, cell: usize) -> bool {
        let Point { x, y } = centre(cell);
        self.has(x + 0.176, y) && self.has(x, y - 0.176)
    }

    fn reach(&self) -> f32 {
        self.0.iter().map(|point| point.length()).fold(0.0, f32::max)
    }
}

fn centre(cell: usize) -> Point {
    Point::new(0.52 * ((cell % 3) as f32 - 1.0), 0.52 * (1.0 - (cell / 3) as f32) - 0.12)
}

#[test]
fn the_signal_is_off_until_a_press_whatever_else_arrives() {
    let mut steps = send(10, Message::for_text("Hello"));
    steps.extend(midi_note(30, 90, 60));
    steps.extend([step(40, "click = [0, 0]"), step(50, "stick = [1, 1]")]);
    steps.extend([step(60, "turn = 'knob0'; by = -1"), expect(200, 0, "signal", false)]);
    steps.extend(
        [tap(200, "key.B"), tap(400, "knob3"), tap(500, "key.B"), tap(600, "knob3")].concat(),
    );
    let (_, tape) = check(scenario_for("scope", 700, "params.coupling = 185", &steps));

    let is_silent = |from_ms: usize, to_ms: usize| {
        points(&tape)[48 * from_ms..48 * to_ms].iter().all(|&point| point == Point::CENTRE)
    };
    let stretches = [(0, 200), (240, 250), (440, 600), (640, 650)];
    assert_eq!(stretches.map(|(from, to)| is_silent(from, to)), [true, false, true, false]);
}

#[test]
fn two_players_take_turns_and_a_win_is_struck_through() {
    let (_, tape) = check(shipped_scenario("scope-tic-tac-toe"));
    let (playing, won) = (Picture::at(&tape, 3650), Picture::at(&tape, 4500));
    let marks = |picture: &Picture| -> String {
        let mark = |cell| match (picture.has_x(cell), picture.has_o(cell)) {
            (true, _) => 'X',
            (_, true) => 'O',
            _ => '.',
        };
        (0..9).map(mark).collect()
    };
    assert_eq!([marks(&playing), marks(&won)], ["X.O.O.X..", "X.OXO.X.."]);
    assert!(won.has(-0.52, 0.2) && !playing.has(-0.52, 0.2));
}

#[test]
fn a_full_board_is_a_draw_and_only_a_finished_game_restarts() {
    let mut steps = cells(100, &[0, 1, 2, 4, 3, 5, 7, 6, 8]);
    steps.extend([tap(450, "stick"), tap(1000, "key.C"), tap(1100, "stick")].concat());
    steps.extend([expect(490, 0, "marks", 4), expect(1090, 0, "state", "'draw'")]);
    steps.extend([expect(1150, 0, "marks", 0), expect(1150, 0, "state", "'x_to_play'")]);
    scope(1200, "params.opponent = 'human'", &steps);
}

#[test]
fn the_stick_moves_a_cursor_and_clicks_beside_the_board_do_nothing() {
    let mut steps = vec![step(50, "click = [0.95, 0]"), expect(90, 0, "marks", 0)];
    steps.extend([step(100, "stick = [1, 1]"), step(150, "stick = [0, 0]")]);
    steps.extend(tap(200, "stick"));
    steps.push(step(300, "click = [-0.6, -0.6]"));
    let picture = Picture::at(&scope(600, "params.opponent = 'human'", &steps).1, 600);
    assert!(picture.has_x(2) && picture.has_o(6));
}

#[test]
fn the_computer_blocks_and_wins_and_cannot_be_hurried() {
    // It takes the middle, blocks at 2, and wins at 6. The press at 900 ms comes while it thinks.
    let mut steps = [cells(700, &[0, 1, 8]), tap(900, "key.F#")].concat();
    steps.extend([expect(1000, 0, "marks", 1), expect(2700, 0, "state", "'o_won'")]);
    let picture = Picture::at(&scope(3000, "", &steps).1, 3000);
    assert!([4, 2, 6].into_iter().all(|cell| picture.has_o(cell)));
}

#[test]
fn shots_score_and_rocks_end_the_game() {
    let (bench, _) = check(shipped_scenario("scope-rocks"));
    assert_eq!([watch(&bench, "refresh"), watch(&bench, "clipped")], ["60", "false"]);

    // At full thrust and never firing, the ship does not last a minute.
    let mut steps = vec![step(100, "stick = [0.1, 1]"), expect(60_000, 0, "state", "'game_over'")];
    steps.extend([expect(60_000, 0, "lives", 0), expect(60_000, 0, "score", 0)]);
    steps.extend(tap(60_000, "key.A"));
    steps.extend([expect(60_050, 0, "lives", 3), expect(60_050, 0, "state", "'playing'")]);
    scope(60_100, "params.mode = 'rocks'", &steps);
}

#[test]
fn moving_scenes_show_a_new_frame_in_every_trace() {
    let wireframe =
        scenario(2000, "params.mode = 'wireframe'", &[step(30, "turn = 'knob1'; by = -1")]);
    for scenario in [wireframe, shipped_scenario("scope-rocks")] {
        let points = points(&check(scenario).1);
        let (traces, _) = points[4800..].as_chunks::<800>();
        let repeats = |pair: &&[[Point; 800]]| {
            pair[0].iter().zip(&pair[1]).filter(|(a, b)| a == b).count() > 700
        };
        assert_eq!(traces.windows(2).filter(repeats).count(), 0);
    }
}

#[test]
fn keys_and_midi_set_the_frequency_of_the_trace() {
    let mut steps = [tap(30, "stick"), hold(100, 1500, 0, "key.A").into()].concat();
    steps.extend([step(30, "turn = 'knob2'; by = -1"), expect(200, 0, "note", 57)]);
    steps.extend(midi_note(600, 1000, 76));
    steps.push(step(1200, "turn = 'knob1'; by = 8"));
    let (_, tape) = scope(1700, "params.mode = 'instrument'", &steps);
    for (from_ms, hz) in [(120.0, 220.0), (620.0, 659.26), (1020.0, 220.0)] {
        assert!((tape.pitch(from_ms, from_ms + 350.0) / hz - 1.0).abs() < 0.001, "{hz}");
    }

    let [square, circle, resting] = [500, 1450, 1700].map(|at_ms| Picture::at(&tape, at_ms));
    let least =
        |picture: &Picture| picture.0.iter().map(|point| point.length()).fold(1.0, f32::min);
    assert!(least(&square) < 0.72 * square.reach() && least(&circle) > 0.99 * circle.reach());
    assert!((resting.reach() / circle.reach() - 0.3).abs() < 0.01);
}

fn triangle() -> impl Iterator<Item = Message> {
    let corners = [(0.7, -0.5), (-0.5, 0.6), (-0.5, -0.5)];
    let lines = corners.map(|(x, y)| Message::Line(Point::new(x, y)));
    [Message::Clear, Message::Move(Point::new(-0.5, -0.5))]
        .into_iter()
        .chain(lines)
        .chain([Message::Show])
}

#[test]
fn text_a_drawing_and_clicks_travel_in_a_link() {
    let mut steps = [send(100, Message::for_text("T")), send(300, triangle())].concat();
    steps.extend([step(50, "click = [0.25, -1]"), expect(200, 0, "mode", "'drawing'")]);
    let sent = scenario(400, "", &steps);
    let url = Link { scenario: sent.clone(), outcome: Vec::new() }.to_url("").unwrap();
    assert_eq!(Link::from_url(&url).unwrap().scenario, sent);
    assert!(solderless(&["link", "--decode", &url]).stdout.contains("click = [0.25, -1.0]"));

    let (_, tape) = check(sent);
    let (letter, drawing) = (Picture::at(&tape, 250), Picture::at(&tape, 400));
    assert!(letter.has(0.0, -0.4) && letter.has(0.3, 0.54) && !letter.has(0.3, -0.54));
    assert!(drawing.has(0.6, -0.5) && drawing.has(-0.5, 0.5) && !drawing.has(0.0, -0.4));
}

/// More than the app keeps, and as hard to plan as can be: loose lines all over the screen.
fn scribble(seed: u64) -> impl Iterator<Item = Message> {
    let mut random = fastrand::Rng::with_seed(seed);
    let strokes = (0..260).flat_map(move |_| {
        let from = Point::new(random.f32() - 0.5, random.f32() - 0.5) * 1.6;
        [Message::Move(from), Message::Line(from + Point::heading(7.0 * random.f32()) * 0.1)]
    });
    [Message::Clear].into_iter().chain(strokes).chain([Message::Show])
}

#[test]
fn too_much_is_reported_and_nonsense_is_logged() {
    let mut steps = [send(50, scribble(1)), send(400, Message::for_text(LONG_TEXT))].concat();
    steps.extend(send(800, triangle()));
    for (at_ms, is_too_much) in [(390, true), (790, true), (1000, false)] {
        steps.extend(["clipped", "slowed"].map(|name| expect(at_ms, 0, name, is_too_much)));
    }
    steps.extend(send(
        900,
        [(3, 0), (8, 1), (77, 0)].map(|(param, value)| Message::Set { param, value }),
    ));
    steps.push(step(910, "data = [9, 9, 9, 9]"));
    let lines: Vec<_> = scope(1000, "", &steps).1.log.into_iter().map(|(_, line)| line).collect();
    assert_eq!(lines.len(), 4, "{lines:?}");
    assert_eq!(lines[0], "warning: parameter 3 cannot be set to 0");
    assert_eq!(lines[3], "warning: there is no message of kind 9");
}

#[test]
fn a_message_sets_each_parameter_as_a_scenario_does() {
    let manifest = SCOPE.insert().unwrap().manifest().clone();
    let base = "params.mode = 'calibration'";
    let original = "params.mode = 'calibration'\nparams.method = 'original'";
    let changes = [
        ("mode", "'drawing'", 4, ""),
        ("method", "'original'", 1, base),
        ("coupling", "50", 50, base),
        ("refresh", "30", 30, base),
        ("cool_down", "7", 7, original),
        ("step", "20", 20, original),
        ("opponent", "'human'", 1, ""),
        ("inverted", "true", 1, base),
        ("pattern", "'grid'", 1, base),
    ];
    for (name, text, value, settings) in changes {
        let message = Message::Set { param: manifest.param(name).unwrap().0 as u8, value };
        let signal = |settings: &str, steps: Steps| {
            let steps = [steps, tap(100, "key.C")].concat();
            points(&check(scenario_for("scope", 700, settings, &steps)).1)
        };
        let sounding = |points: Vec<Point>| -> Vec<_> {
            points.into_iter().skip_while(|&point| point == Point::CENTRE).take(26_000).collect()
        };
        let by_message = sounding(signal(settings, send(0, [message])));
        let by_param = sounding(signal(&format!("{settings}\nparams.{name} = {text}"), vec![]));
        assert!(
            by_message == by_param && by_message != sounding(signal(settings, vec![])),
            "{name}"
        );
    }
}

#[test]
fn with_the_jacks_preset_the_picture_holds_still_behind_its_amplifier() {
    let settings = "params.mode = 'calibration'\nparams.pattern = 'lopsided'";
    let steps =
        [tap(30, "knob2"), vec![expect(100, 0, "inverted", true), expect(100, 0, "size", 563)]];
    let mut signal = points(&scope(1400, settings, &steps.concat()).1);

    // An inverting amplifier behind a capacitor, whose charge follows the trapezoid rule.
    let (corner, mut charge) = (std::f32::consts::TAU * 18.5 / 48_000.0, Point::CENTRE);
    for point in &mut signal {
        let passed = (*point - charge) * (1.0 / (1.0 + corner / 2.0));
        (*point, charge) = (passed * (-1.0 / 0.5625), charge + passed * corner);
    }
    for at_ms in (200..1400).step_by(25) {
        let picture = Picture(signal[48 * (at_ms - 25)..48 * at_ms].into());
        assert!(
            picture.has(0.9, -0.5) && picture.has(-0.5, -0.9) && picture.has(0.0, 0.2),
            "{at_ms}"
        );
        assert!(
            (690..770).contains(&at_ms) || picture.has(-0.45, 0.81) == (at_ms < 700),
            "{at_ms}"
        );
    }
}

#[test]
fn each_rate_is_traced_at_that_rate_and_saved_at_it() {
    for (rate, hz) in [("48kHz", 48_000), ("96kHz", 96_000), ("192kHz", 192_000)] {
        let text = format!(
            "app = 'scope'\nduration_ms = 200\nparams.rate = '{rate}'\n\
             [[input]]\nat_ms = 0\npress = 'knob3'"
        );
        let (file, wav) = (scratch("scope-rate.toml", text), scratch("scope-rate.wav", ""));
        let cartridge = cartridge_path("scope");
        let run =
            solderless(&["run", &file, "--wav", &wav, "--cartridge", cartridge.to_str().unwrap()]);
        assert_eq!(run.code, 0, "{}", run.stderr);

        let mut reader = hound::WavReader::open(&wav).unwrap();
        let samples: Vec<i16> = reader.samples().map(Result::unwrap).collect();
        assert_eq!((reader.spec().sample_rate, reader.spec().channels), (hz, 2));
        assert!((reader.duration() as f32 / (0.2 * hz as f32) - 1.0).abs() < 0.001);
        let traces: Vec<_> = samples.rchunks(2 * hz as usize / 60).collect();
        assert!(traces[0] == traces[1] && traces[0].iter().any(|&sample| sample > 20_000));
        // Repeating samples to reach the rate would leave most of them equal to the last.
        let (frames, _) = traces[0].as_chunks::<2>();
        assert!(frames.windows(2).all(|pair| pair[0] != pair[1]));
    }
}

#[test]
fn only_an_xy_app_takes_clicks() {
    let text = "app = 'synth'\nduration_ms = 9\n[[input]]\nat_ms = 0\nclick = [0, 0]";
    solderless(&["run", &scratch("click.toml", text)])
        .assert_refused("synth has no scope to click on");
    assert!(SCOPE.insert().unwrap().manifest().is_xy());
}

/// Every scene, with the largest drawings one on the heels of another.
fn tour(settings: &str) -> Scenario {
    let mut steps = cells(100, &[0, 4, 2, 1, 7, 3, 5, 8, 6]);
    steps.extend([1200, 2000, 2500].map(|at_ms| step(at_ms, "turn = 'knob0'; by = 1")));
    steps.extend((0..7).flat_map(|shot| tap(1300 + 100 * shot, "key.C")));
    steps.extend([step(1300, "stick = [0.5, 1]"), step(2100, "turn = 'knob1'; by = -1")]);
    steps.extend([tap(2600, "stick"), tap(2650, "stick"), tap(2700, "stick")].concat());
    steps.extend([midi_note(2702, 3000, 96), midi_note(3020, 3100, 40)].concat());
    steps.extend(send(2820, Message::for_text(LONG_TEXT)));
    steps.push(step(3100, "turn = 'knob0'; by = 1"));
    steps.extend([send(3200, scribble(1)), send(3266, scribble(2))].concat());
    steps.extend([send(3500, Message::for_text(LONG_TEXT)), tap(3700, "knob0")].concat());
    scenario(4000, &format!("params.opponent = 'human'\n{settings}"), &steps)
}

#[test]
fn the_outcome_is_the_same_on_a_faster_and_a_slower_processor() {
    let rocks = shipped_scenario("scope-rocks");
    for scenario in [tour(""), tour("params.coupling = 185"), rocks] {
        let (expected, expected_tape) = check(scenario.clone());
        assert_eq!(expected_tape.lines(), [""; 0]);
        for percent in [50, 125, 200] {
            let (cartridge, mut tape) = (SCOPE.insert().unwrap(), Tape::default());
            let mut bench =
                Bench::with_cpu_cost(cartridge, scenario.clone(), percent, &mut tape).unwrap();
            bench.run_to_end(&mut tape);
            assert_eq!((bench.watches(), tape.lines()), (expected.watches(), vec![]));
            // At double the cost a large frame misses its allowance, and is shown a trace later.
            if percent == 200 {
                continue;
            }
            let pairs = points(&tape).into_iter().zip(points(&expected_tape));
            let differs_at = pairs.into_iter().position(|(a, b)| a != b).map(|sample| sample / 48);
            assert_eq!(differs_at, None, "at {percent}%");
        }
    }
}

#[test]
fn nothing_is_late_at_the_highest_rate() {
    let (bench, tape) = check(tour("params.rate = '192kHz'\nparams.coupling = 185"));
    assert_eq!(tape.lines(), [""; 0]);
    assert!(bench.tasks().iter().all(|task| task.missed_deadlines == 0), "{:?}", bench.tasks());
}
