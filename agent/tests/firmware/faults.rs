//! How the firmware dies.

use solderless_bench::Screen;
use solderless_flash::Elf;
use solderless_renode::{MS, Session};

use crate::{
    board::{Heard, built, image_for, run, session},
    support::{TRIALS, trial_scenario},
};

fn assert_is_white_on_red(screen: &Screen) {
    let pixels = screen.to_rgba();
    let count = |colour| pixels.as_chunks::<4>().0.iter().filter(|&&pixel| pixel == colour).count();
    let (red, white) = (count([0x84, 0, 0, 0xFF]), count([0xFF; 4]));
    assert!(white > 200 && red + white == 128 * 128, "{red} red and {white} white");
}

#[test]
fn a_panic_silences_the_board_and_reports_over_the_line_and_on_the_display() {
    let scenario = trial_scenario("panic", 1200);
    let recording = run(&session(&scenario), &image_for("trials", &TRIALS, &scenario));
    let heard = Heard::from(&recording);
    let fault = heard.faults[0].replace('\\', "/");
    assert!(fault.starts_with("task clumsy panicked at crates/trials/src/faults.rs:"), "{fault}");
    assert!(fault.ends_with("dropped 3 <b>plates</b>"));

    let [(_, 2_272_800), (silenced, 0)] = recording.tones()[..] else {
        panic!("{:?}", recording.tones())
    };
    assert!((299 * MS..301 * MS).contains(&silenced));
    assert_is_white_on_red(&recording.pictures([1200 * MS]).next().unwrap());
}

#[test]
fn a_stack_overflow_faults_and_corrupts_nothing() {
    let scenario = trial_scenario("recursion", 1200);
    let elf = built("trials", "elf");
    let elf = Elf::parse(&elf).unwrap();
    let [start, end] = ["__sdata", "__ebss"].map(|symbol| elf.address_of(symbol).unwrap());
    assert!(
        elf.address_of("_stack_start").unwrap() <= start,
        "the stack grows away from the variables"
    );

    let session = Session { dumps: vec![(start, (end - start) as usize)], ..session(&scenario) };
    let recording = run(&session, &image_for("trials", &TRIALS, &scenario));
    assert_eq!(Heard::from(&recording).faults, ["task diver overflowed its stack"]);
    assert_is_white_on_red(&recording.pictures([1200 * MS]).next().unwrap());

    // Each frame of the recursion is 64 copies of its depth, which is above 0 and small.
    let words = recording.dumps().next().unwrap().as_chunks::<4>().0;
    let is_ballast = |run: &[[u8; 4]]| {
        matches!(run[0], [1..=255, 0, 0, 0]) && run.iter().all(|word| *word == run[0])
    };
    assert!(!words.windows(8).any(is_ballast));
}
