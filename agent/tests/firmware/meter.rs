//! The meter's estimates, against Renode's count of the instructions that really run.

use solderless_agent::Program;
use solderless_renode::Session;
use solderless_scenario::Scenario;
use solderless_wire::{CYCLES_PER_MILLI, abi::CYCLES_PER_100_INSTRUCTIONS};

use crate::{
    board::{image_for, run, session, task_switch},
    support::{CUBES, TRIALS, play, shipped_scenario, trial_scenario},
};

/// Checks every task that takes more than a thousandth of the processor, and returns their number.
fn check_tasks(firmware: &str, program: &Program, scenario: Scenario) -> usize {
    let session = Session { task_switch: task_switch(firmware), ..session(&scenario) };
    let counts = run(&session, &image_for(firmware, program, &scenario)).task_counts();
    let cycles = (u64::from(scenario.duration_ms) * CYCLES_PER_MILLI) as f64;
    let busy = play(program, scenario).0.tasks().into_iter().filter(|task| task.load > 0.001);
    let ratios: Vec<_> = busy
        .map(|task| {
            let counted =
                counts.iter().find(|count| count.name == task.name).expect(&task.name).instructions;
            let ratio = task.load * cycles * 100.0
                / f64::from(CYCLES_PER_100_INSTRUCTIONS)
                / counted as f64;
            println!("figure: meter {firmware}/{} {ratio:.3} ({counted} instructions)", task.name);
            (task.name, ratio)
        })
        .collect();
    assert!(ratios.iter().all(|(_, ratio)| (0.7..=1.3).contains(ratio)), "{ratios:?}");
    ratios.len()
}

#[test]
fn the_meter_is_within_30_percent_on_its_kernels() {
    assert_eq!(check_tasks("trials", &TRIALS, trial_scenario("kernels", 300)), 13);
}

#[test]
fn the_meter_is_within_30_percent_on_cube_game() {
    let scenario =
        Scenario { duration_ms: 4000, expectations: Vec::new(), ..shipped_scenario("cubes-win") };
    assert_eq!(check_tasks("cubes", &CUBES, scenario), 3);
}
