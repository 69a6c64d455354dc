//! The stored format, and the checks.

use std::assert_matches;

use proptest::prelude::*;
use solderless_scenario::link::Link;
use solderless_task_set::{
    MAX_LOCKS, MAX_QUEUES, MAX_STEPS, MAX_TASKS, Problem, Step, Step::*, Task, TaskSet, Trigger,
    format, name, presets,
};

/// Links out in the world hold this. It must open for ever.
#[rustfmt::skip]
const FORMAT_1: &[format::Piece] = &[
    [b'T', 1, 53, 0],
    [3, 2, b'h', b'i'], [5, 0, 144, 78], [232, 7, 1, 192], [62, 5, 1, 0], [0, 172, 2, 2], [0, 4, 0, 5],
    [100, 1, b'i', 6], [1, 208, 15, 7], [1, 3, 0, 2], [0xC2, 0xB5, 2, 2], [0, 0, 2, 1], [b'm', 0, 1, b'c'],
    [1, 1, 1, b'q'], [9, 0, 0, 0],
];

#[test]
fn a_set_of_format_1_still_opens() {
    let mut set = TaskSet::default();
    let (lock, _, queue) =
        (set.add_lock("m", false), set.add_lock("c", true), set.add_queue("q", 9));
    let steps = [Take(lock), Work(300), Release(lock), Receive(queue), Sleep(100)];
    set.add(Task::periodic("hi", 5, 10_000).after(1_000).within(8_000).doing(steps));
    set.add(Task::interrupt("i", 2_000).after(7).doing([Send(queue)]));
    set.add(Task::new("µ", 2, Trigger::Message(queue)));
    assert_eq!(format::assemble(FORMAT_1.iter().copied()), Ok(set));
}

#[test]
fn each_preset_travels_in_a_short_link() {
    for preset in presets::ALL {
        let set = (preset.make)();
        let link = Link { scenario: set.to_scenario(2000).unwrap(), outcome: Vec::new() };
        let url = link.to_url("").unwrap();
        assert!(url.len() < 260, "{} takes {} characters", preset.title, url.len());
        assert_eq!(TaskSet::from_scenario(&Link::from_url(&url).unwrap().scenario), Ok(set));
    }
}

#[test]
fn data_that_is_not_a_whole_set_is_refused_with_the_reason() {
    let opened = |pieces: &[format::Piece]| format::assemble(pieces.iter().copied());
    assert_eq!(opened(&[]), Err(Problem::Missing));
    assert_eq!(opened(&FORMAT_1[..9]), Err(Problem::Missing));
    assert_eq!(opened(&FORMAT_1[1..]), Err(Problem::Damaged));
    assert_eq!(opened(&[[b'T', 2, 0, 0]]), Err(Problem::NewerFormat(2)));
    assert_eq!(opened(&[[b'T', 1, 255, 255]; 400]), Err(Problem::Damaged));
}

#[test]
fn each_mistake_is_named() {
    let (mutex, ceiling, other_ceiling, queue) = (0, 1, 2, 0);
    let with = |task: Task| {
        let mut set = TaskSet::default();
        for (name, has_ceiling) in [("bus", false), ("lcd", true), ("dac", true)] {
            set.add_lock(name, has_ceiling);
        }
        set.add_queue("keys", 4);
        set.add(Task::periodic("b", 1, 1000));
        set.add(task);
        set.check().map_err(|problem| problem.to_string()).err().unwrap_or_default()
    };
    let task = |steps: &[Step]| Task::periodic("a", 2, 1000).doing(steps.iter().copied());
    let interrupt = |steps: &[Step]| Task::interrupt("a", 1000).doing(steps.iter().copied());
    let cases = [
        (Task::periodic("b", 2, 1000), "the name b is used twice"),
        (Task::periodic(" ", 2, 1000), "needs a name"),
        (Task::periodic("a\u{1b}", 2, 1000), "needs a name"),
        (Task::periodic("a", 7, 1000), "a needs a priority from 1 to 6"),
        (Task::periodic("a", 2, 99), "a needs a period from 0.1 to 10000 ms"),
        (task(&[]).after(10_000_001), "a needs an offset from 0 to 10000 ms"),
        (task(&[]).within(0), "a needs a deadline above 0"),
        (task(&[Work(u32::MAX), Work(u32::MAX)]), "from 0 to 1000 ms of work"),
        (task(&[Sleep(u32::MAX)]), "can sleep for 0 to"),
        (task(&[Take(3)]), "does not have"),
        (task(&[Send(1)]), "does not have"),
        (task(&[Take(mutex), Take(mutex)]), "a takes bus while it already holds it"),
        (task(&[Release(mutex)]), "a releases bus without holding it"),
        (task(&[Take(mutex)]), "a never releases bus"),
        (task(&[Take(ceiling), Sleep(1)]), "a holds lcd, which has a ceiling"),
        (task(&[Take(ceiling), Take(mutex)]), "a holds lcd, which has a ceiling"),
        (task(&[Take(mutex), Take(ceiling), Release(mutex)]), "a must release lcd first"),
        (task(&[Take(ceiling), Take(other_ceiling), Release(ceiling)]), "must release dac first"),
        (interrupt(&[Take(mutex)]), "a is an interrupt, which cannot wait"),
        (task(&[Receive(queue)]), "no task sends to keys"),
        (Task::new("a", 2, Trigger::Message(queue)), "no task sends to keys"),
    ];
    for (task, wanted) in cases {
        let said = with(task);
        assert!(said.contains(wanted), "wanted {wanted:?} in {said:?}");
    }
    assert_eq!(with(interrupt(&[Take(ceiling), Send(queue), Release(ceiling)])), "");
    assert_eq!(with(task(&[Take(mutex), Take(ceiling), Release(ceiling), Release(mutex)])), "");
    assert_eq!(TaskSet::default().check(), Err(Problem::NoTasks));
}

#[test]
fn the_largest_set_fits_its_format_and_a_long_name_is_cut_between_letters() {
    let (mut set, long) = (TaskSet::default(), "n".repeat(99));
    let task = Task::periodic(&long, 255, u32::MAX).after(u32::MAX).within(u32::MAX);
    (0..MAX_TASKS).for_each(|_| set.add(task.clone().doing([Work(u32::MAX); MAX_STEPS])));
    (0..MAX_LOCKS).for_each(|_| _ = set.add_lock(&long, true));
    (0..MAX_QUEUES).for_each(|_| _ = set.add_queue(&long, 255));
    assert_eq!(format::assemble(format::pieces(&set)), Ok(set));
    assert_eq!(name("aääääääää"), "aäääääää");
}

#[test]
fn removing_a_lock_or_a_queue_takes_its_steps_along_and_keeps_the_others_right() {
    let mut set = TaskSet::default();
    let locks = ["a", "b"].map(|name| set.add_lock(name, false));
    let queues = ["p", "q"].map(|name| set.add_queue(name, 1));
    let steps = [locks.map(Take), queues.map(Send), queues.map(Receive), locks.map(Release)];
    set.add(Task::periodic("all", 2, 1000).doing(steps.into_iter().flatten()));
    set.add(Task::new("fed by p", 2, Trigger::Message(0)));
    set.add(Task::new("fed by q", 2, Trigger::Message(1)));
    set.remove_lock(0);
    set.remove_queue(0);
    assert_eq!(set.tasks[0].steps, [Take(0), Send(0), Receive(0), Release(0)]);
    assert_eq!([&set.locks[0].name, &set.queues[0].name], ["b", "q"]);
    assert_matches!(set.tasks[1].trigger, Trigger::Periodic { .. });
    assert_eq!((set.tasks[2].trigger, set.check()), (Trigger::Message(0), Ok(())));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn an_altered_set_is_refused_or_survives_a_round_trip(changes: Vec<(prop::sample::Index, u8)>) {
        let mut pieces = FORMAT_1.to_vec();
        for (place, byte) in changes.into_iter().take(3) {
            *place.get_mut(pieces.as_flattened_mut()) = byte;
        }
        if let Ok(set) = format::assemble(pieces) && let Ok(scenario) = set.to_scenario(1) {
            prop_assert_eq!(TaskSet::from_scenario(&scenario), Ok(set));
        }
    }
}
