//! Flashing when something is wrong.

use std::{assert_matches, thread};

use solderless_flash::{
    Chip, Image, Problem, System, flash,
    usb::{Board, Pipe},
};
use solderless_probes::{Probes, block_on};
use solderless_simulated_probes::{Desk, Fault, SimulatedBoard, SimulatedPipe};

use crate::support::{Route, assert_runs, every_route, noise};

fn small(chip: Chip, seed: u64) -> Image {
    noise(chip, 2 * chip.page_bytes(), seed)
}

fn board_with(chip: Chip, fault: Fault) -> SimulatedBoard {
    let board = SimulatedBoard::holding(chip, small(chip, 1).bytes());
    board.inject(fault);
    board
}

/// Lets a fault strike at each transfer in turn, and then does what the advice says.
///
/// probe-rs makes thousands of transfers, so it gets as many strikes as a driver, evenly spread.
fn strike_throughout(
    fault: fn(u64) -> Fault,
    routes: &[Route],
    is_expected: fn(&Problem) -> bool,
) -> [usize; 2] {
    let mut ends = [0, 0];
    for (chip, route) in every_route().filter(|(_, route)| routes.contains(route)) {
        let (old, image) = (small(chip, 1), small(chip, 2));
        let untroubled = SimulatedBoard::holding(chip, old.bytes());
        route.flash(&untroubled, &image).unwrap();
        let transfers = untroubled.transfers();
        let stride = if route == Route::Driver { 1 } else { (transfers as usize / 40) | 1 };
        for at in (0..transfers).step_by(stride) {
            let board = board_with(chip, fault(at));
            let case = format!("{:?} of {transfers}, {chip:?} by {route:?}", fault(at));
            let first = route.flash(&board, &image);
            ends[usize::from(first.is_err())] += 1;
            if let Err(problem) = first {
                assert!(is_expected(&problem), "{case}: {problem:?}");
                assert!(problem.advice(System::Linux).contains("again"), "{case}: {problem:?}");
                board.replug();
                route
                    .flash(&board, &image)
                    .unwrap_or_else(|error| panic!("{case}, again: {error}"));
            }
            assert!(board.flash().starts_with(image.bytes()), "{case}");
            assert_eq!(board.violations(), [""; 0], "{case}");
            // A cut after the chip has been let go cannot be noticed.
            if let Fault::PowerCut { .. } | Fault::Unplug { .. } = fault(at) {
                board.replug();
            }
            assert!(board.is_running_program(), "{case}");
        }
    }
    println!("{} strikes did no harm, and {} ended in a problem", ends[0], ends[1]);
    ends
}

#[test]
fn unplugging_at_any_step_is_reported_and_a_retry_succeeds() {
    let is_expected = |problem: &_| *problem == Problem::Unplugged;
    let [unnoticed, _] =
        strike_throughout(|at| Fault::Unplug { at }, &[Route::Driver], is_expected);
    assert_eq!(unnoticed, 0);
}

#[test]
fn unplugging_under_probe_rs_is_reported_and_a_retry_succeeds() {
    let is_expected = |problem: &_| matches!(problem, Problem::Unplugged | Problem::Silent);
    let [unnoticed, noticed] =
        strike_throughout(|at| Fault::Unplug { at }, &[Route::ProbeRs], is_expected);
    assert!(noticed > 5 * unnoticed);
}

#[test]
fn a_power_cut_at_any_step_is_reported_and_a_retry_succeeds() {
    let is_expected =
        |problem: &_| matches!(problem, Problem::NoChip | Problem::Refused(_) | Problem::Silent);
    let routes = [Route::Driver, Route::ProbeRs];
    let [unnoticed, noticed] = strike_throughout(|at| Fault::PowerCut { at }, &routes, is_expected);
    assert!(noticed > 10 * unnoticed);
}

#[test]
fn the_reset_button_at_any_step_does_no_lasting_harm() {
    let is_expected = |problem: &_| {
        matches!(problem, Problem::Silent | Problem::Refused(_) | Problem::Mismatch(_))
    };
    let [_, noticed] =
        strike_throughout(|at| Fault::ResetButton { at }, &[Route::Driver], is_expected);
    assert!(noticed > 0);
}

#[test]
fn an_error_at_any_step_is_not_taken_for_success() {
    let is_expected = |problem: &_| matches!(problem, Problem::Refused(_) | Problem::NoChip);
    let [unnoticed, noticed] =
        strike_throughout(|at| Fault::ErrorReply { at }, &[Route::Driver], is_expected);
    assert!(noticed > unnoticed);
}

#[test]
fn being_told_to_wait_at_any_step_only_delays() {
    assert_eq!(strike_throughout(|at| Fault::Wait { at }, &[Route::Driver], |_| false)[1], 0);
}

/// This pipe really hangs, so that the drivers' own deadlines must end it.
#[test]
fn a_probe_that_hangs_is_given_up_on() {
    thread::scope(|scope| {
        for (chip, at) in
            Chip::ALL.into_iter().flat_map(|chip| [0, 1, 70, 101, 120].map(|at| (chip, at)))
        {
            scope.spawn(move || {
                let (board, image) = (board_with(chip, Fault::Hang { at }), small(chip, 2));
                let outcome = block_on(async {
                    flash(&mut Board::connect(chip, board.pipe()).await?, &image, &mut |_| {}).await
                });
                assert_eq!(outcome, Err(Problem::Silent), "{chip:?} at {at}");
                board.replug();
                Route::Driver.flash(&board, &image).unwrap();
                assert_runs(&board, &image);
            });
        }
    });
}

#[test]
fn probe_rs_gives_up_on_a_probe_that_hangs_too() {
    for chip in Chip::ALL {
        let (board, image) = (board_with(chip, Fault::Hang { at: 600 }), small(chip, 2));
        assert_eq!(Route::ProbeRs.flash(&board, &image), Err(Problem::Silent));
        board.replug();
        Route::ProbeRs.flash(&board, &image).unwrap();
        assert_runs(&board, &image);
    }
}

/// A tab that is closed leaves the probe powered, with a reply unread or a routine running.
#[test]
fn a_flash_that_was_abandoned_at_any_step_is_finished_by_the_next() {
    struct Closing(SimulatedPipe, u64);

    impl Closing {
        fn count(&mut self) -> Result<&mut SimulatedPipe, Problem> {
            self.1 = self.1.checked_sub(1).ok_or(Problem::Unplugged)?;
            Ok(&mut self.0)
        }
    }

    impl Pipe for Closing {
        async fn send(&mut self, bytes: &[u8]) -> Result<(), Problem> {
            self.count()?.send(bytes).await
        }

        async fn receive(&mut self, most: usize) -> Result<Vec<u8>, Problem> {
            self.count()?.receive(most).await
        }
    }

    for chip in Chip::ALL {
        let (image, mut replugs) = (small(chip, 2), 0);
        for at in 0.. {
            let board = SimulatedBoard::holding(chip, small(chip, 1).bytes());
            let first = block_on(async {
                let mut target = Board::connect(chip, Closing(board.pipe(), at)).await?;
                flash(&mut target, &image, &mut |_| {}).await
            });
            if first.is_ok() {
                break;
            }
            // An ST-Link that waits for a block's data takes the next command for that.
            if let Err(problem) = Route::Driver.flash(&board, &image) {
                assert_eq!((chip, problem), (Chip::Stm32l432, Problem::Silent), "at {at}");
                replugs += 1;
                board.replug();
                Route::Driver.flash(&board, &image).unwrap();
            }
            assert_runs(&board, &image);
        }
        assert!(replugs <= 4, "one for each block that is written, and not {replugs}");
    }
}

#[test]
fn stale_and_split_replies_are_understood() {
    for (chip, route) in every_route() {
        let (board, image) = (board_with(chip, Fault::SplitReplies), noise(chip, 9000, 2));
        board.inject(Fault::StaleReply);
        route.flash(&board, &image).unwrap();
        assert!(route.rescue(&board).unwrap().unwrap().starts_with(image.bytes()));
        assert_runs(&board, &image);
    }
}

#[track_caller]
fn refusal(chip: Chip, route: Route, fault: Fault) -> Problem {
    let board = board_with(chip, fault);
    let problem = route.flash(&board, &small(chip, 2)).unwrap_err();
    assert_eq!(board.erasures(), 0, "{chip:?} by {route:?}");
    assert_runs(&board, &small(chip, 1));
    problem
}

#[test]
fn a_wrong_or_protected_chip_is_refused_and_left_running() {
    for (chip, route) in every_route() {
        let found = match chip {
            Chip::Stm32l432 => "a chip with the ID 0x415",
            Chip::Tm4c123 => "a chip of class 0x05, part 0x01",
        };
        let wrong = |found: &str| Problem::WrongChip { wanted: chip, found: found.into() };
        assert_eq!(refusal(chip, route, Fault::WrongChip), wrong(found));
        assert_eq!(refusal(chip, route, Fault::Protected), Problem::Protected);
        assert_eq!(refusal(chip, route, Fault::WriteProtected), Problem::Protected);
        if chip == Chip::Stm32l432 {
            let smaller = wrong("an STM32L4 with 128 KiB of flash");
            assert_eq!(refusal(chip, route, Fault::HalfTheFlash), smaller);
        }
    }
}

#[test]
fn an_image_for_the_other_board_is_refused() {
    for (chip, route) in every_route() {
        let other = Chip::ALL.into_iter().find(|&other| other != chip).unwrap();
        let board = SimulatedBoard::holding(chip, small(chip, 1).bytes());
        let problem = route.flash(&board, &small(other, 2)).unwrap_err();
        assert_matches!(problem, Problem::WrongChip { wanted, .. } if wanted == other);
        assert_eq!(board.erasures(), 0);
    }
}

#[test]
fn a_probe_with_no_chip_or_old_firmware_says_so() {
    for (chip, route) in every_route() {
        let board = board_with(chip, Fault::NoChip);
        assert_eq!(route.flash(&board, &small(chip, 2)), Err(Problem::NoChip));
    }
    assert_eq!(refusal(Chip::Stm32l432, Route::Driver, Fault::NoChip), Problem::NoChip);
    assert_eq!(refusal(Chip::Stm32l432, Route::Driver, Fault::OldProbe), Problem::OldProbe(22));
}

#[test]
fn a_program_that_takes_the_debug_pins_can_be_replaced() {
    for route in [Route::Driver, Route::ProbeRs] {
        let (board, image) =
            (board_with(Chip::Stm32l432, Fault::DebugPinsTaken), small(Chip::Stm32l432, 2));
        route.flash(&board, &image).unwrap();
        assert_runs(&board, &image);
    }
}

#[test]
fn an_empty_flag_that_will_not_clear_asks_for_a_replug() {
    for route in [Route::Driver, Route::ProbeRs] {
        let (board, image) = (SimulatedBoard::new(Chip::Stm32l432), small(Chip::Stm32l432, 2));
        board.inject(Fault::StuckEmptyFlag);
        assert_eq!(route.flash(&board, &image), Err(Problem::NeedsPowerCycle));
        assert!(!board.is_running_program());
        board.replug();
        assert_runs(&board, &image);
    }
}

#[test]
fn the_rom_of_a_blank_launchpad_is_not_taken_for_its_flash() {
    for route in [Route::Driver, Route::ProbeRs] {
        let (board, image) = (SimulatedBoard::new(Chip::Tm4c123), small(Chip::Tm4c123, 2));
        board.inject(Fault::RomOverFlash);
        assert_eq!(route.rescue(&board), Ok(None));
        route.flash(&board, &image).unwrap();
        assert_runs(&board, &image);
    }
}

#[test]
fn a_page_that_reads_well_but_fails_its_ecc_is_written_again() {
    let chip = Chip::Stm32l432;
    for route in [Route::Driver, Route::ProbeRs] {
        let image = noise(chip, 24 * 1024, 1);
        let board = SimulatedBoard::holding(chip, image.bytes());
        // The last is in the page that a rescue reads first, so its NMI is waiting for the routine.
        for offset in [8, 6000, 0x4810] {
            board.inject(Fault::Damaged { offset });
        }
        assert!(route.rescue(&board).unwrap().unwrap() == image.bytes());
        assert_eq!(route.flash(&board, &image).unwrap().pages_written, 3);
        assert_eq!(route.flash(&board, &image).unwrap().pages_written, 0);
        assert_runs(&board, &image);
    }
}

#[test]
fn a_cell_that_is_worn_out_fails_the_check() {
    for (chip, route) in every_route() {
        let board = board_with(chip, Fault::WornOut { offset: chip.page_bytes() + 5 });
        let page = chip.flash_start() + chip.page_bytes() as u32;
        assert_eq!(route.flash(&board, &small(chip, 2)), Err(Problem::Mismatch(page)));
    }
}

#[test]
fn one_of_several_boards_must_be_named() {
    let chip = Chip::Tm4c123;
    let desk = Desk(vec![SimulatedBoard::new(chip), SimulatedBoard::new(chip)]);
    assert_eq!(desk.connect(chip, None).err(), Some(Problem::Several(chip)));
    assert_eq!(desk.connect(chip, Some("other")).err(), Some(Problem::NotFound(chip)));
    assert_eq!(desk.connect(Chip::Stm32l432, None).err(), Some(Problem::NotFound(Chip::Stm32l432)));
    desk.connect(chip, Some(desk.0[1].descriptors().serial())).unwrap();
    assert!(desk.0[0].transfers() == 0 && desk.0[1].transfers() > 0);
}
