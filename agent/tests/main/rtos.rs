//! The RTOS, as apps meet it. The programs are in `crates/trials`.

use solderless_agent::Native;
use solderless_analysis::{Analysis, TaskSummary};
use solderless_bench::{Bench, Observer};
use solderless_wire::Event;

use crate::support::{TRIALS, trial, trial_scenario, watch};

fn task(bench: &Bench<Native>, name: &str) -> TaskSummary {
    bench.tasks().into_iter().find(|task| task.name == name).expect(name)
}

#[test]
fn an_urgent_task_preempts_and_an_equal_one_waits() {
    let expected = [
        "10 low starts",
        "12 high starts",
        "15 high ends",
        "18 low ends",
        "18 peer starts",
        "19 peer ends",
    ];
    let (bench, tape) = trial("preemption", 30);
    assert_eq!(tape.lines(), expected);
    assert!(
        (5000..5100).contains(&task(&bench, "low").longest_turn_us),
        "preemption is not its own time"
    );
}

#[test]
fn late_jobs_are_counted_and_the_period_does_not_drift() {
    let uneven = task(&trial("deadlines", 1009).0, "uneven");
    assert_eq!((uneven.period_us, uneven.missed_deadlines), (Some(10_000), 25));
    assert!((6000..6050).contains(&uneven.worst_response_us.unwrap()));
    assert!((0.22..0.23).contains(&uneven.load));
}

#[test]
fn an_overloaded_task_starves_those_below_it_and_the_simulator_runs_on() {
    let (early, _) = trial("overload", 30);
    let (late, tape) = trial("overload", 1050);
    assert_eq!(watch(&early, "count"), "19");
    assert_eq!(watch(&late, "count"), "19", "the starved task is stuck in the middle of a job");
    assert!(task(&late, "starved").missed_deadlines > 1000);
    assert!(task(&late, "hog").load > 0.95);
    assert_eq!(tape.lines(), (1..=10).map(|beat| format!("{beat}00 beat")).collect::<Vec<_>>());

    let (recovered, _) = trial("overload", 1500);
    assert!(watch(&recovered, "count").parse::<u32>().unwrap() > 300);
    assert_eq!(recovered.fault(), None);
}

#[test]
fn an_overloaded_interrupt_starves_every_task() {
    let (bench, tape) = trial("interrupt_overload", 5000);
    assert_eq!(tape.lines(), ["100 beat"]);
    assert_eq!((watch(&bench, "count").as_str(), bench.fault()), ("30", None));
}

#[test]
fn a_full_pool_refuses_until_a_task_has_ended() {
    let lines = trial("pool", 10).1.lines();
    assert_eq!(
        lines[..3],
        [
            "0 first: Ok(())",
            "0 second: Ok(())",
            "0 third: Err(every copy in the pool of task low is running)"
        ]
    );
    assert!(lines.contains(&"5 fourth: Ok(())".into()) && lines.contains(&"6 fourth ends".into()));
}

/// Counts the times that a task's store follows its load with an interrupt's store in between.
#[derive(Default)]
struct Overwrites {
    task_has_loaded: bool,
    interrupt_has_stored: bool,
    lost: u32,
    awaits: u32,
    increments: u32,
}

impl Observer for Overwrites {
    fn event(&mut self, _: u64, event: Event, analysis: &Analysis) {
        let is_count = |object| analysis.object_name(object) == "count";
        match (event, analysis.running_task().as_deref()) {
            (Event::Running(_), Some("counter")) => self.awaits += 1,
            (Event::Loaded(word, _), Some("counter")) if is_count(word) => {
                self.task_has_loaded = true
            }
            (Event::Stored(word, _), Some("ticker")) if is_count(word) => {
                self.interrupt_has_stored = self.task_has_loaded;
            }
            (Event::Stored(word, _), Some("counter")) if is_count(word) => {
                self.lost += u32::from(self.interrupt_has_stored);
                (self.task_has_loaded, self.interrupt_has_stored) = (false, false);
            }
            _ => {}
        }
    }

    fn log(&mut self, _: u64, _: u8, line: &str) {
        self.increments = line.split(' ').next().unwrap().parse().unwrap();
    }
}

fn count_overwrites(name: &str) -> (Overwrites, u32) {
    let mut seen = Overwrites::default();
    let mut bench =
        Bench::new(TRIALS.insert().unwrap(), trial_scenario(name, 300), &mut seen).unwrap();
    bench.run_to_end(&mut seen);
    assert_eq!(seen.awaits, 1, "the task runs once, with no await");
    assert!(seen.increments > 10_100);
    (seen, watch(&bench, "count").parse().unwrap())
}

#[test]
fn an_update_is_lost_when_an_interrupt_comes_between_a_load_and_a_store() {
    let (seen, count) = count_overwrites("lost_update");
    assert!(seen.lost > 10);
    assert_eq!(count, seen.increments - seen.lost);
}

#[test]
fn a_critical_section_loses_no_update() {
    let (seen, count) = count_overwrites("guarded_update");
    assert_eq!((seen.lost, count), (0, seen.increments));
}

#[test]
fn an_interrupt_gives_and_sends_without_waiting() {
    let expected = ["10 rung", "45 got 1", "45 got 2", "50 got 5", "60 got 6"];
    assert_eq!(trial("interrupt_signals", 65).1.lines(), expected);
}

#[test]
fn killing_a_task_releases_its_lock_and_its_place_in_line() {
    let (bench, tape) = trial("kill", 20);
    assert_eq!(tape.lines(), ["1 holder is user 1", "5 heir is user 2", "9 newcomer is user 3"]);
    assert_eq!((task(&bench, "user").spawned, task(&bench, "user").alive), (5, 0));
}

#[test]
fn a_lock_goes_to_the_most_urgent_waiter_and_then_in_order_of_arrival() {
    let expected =
        ["1 first is user 1", "11 urgent is user 2", "12 second is user 3", "13 third is user 4"];
    assert_eq!(trial("handover", 20).1.lines(), expected);
}

#[test]
fn a_counting_semaphore_admits_as_many_as_it_has_units() {
    let seated = "seated; give: false";
    let expected =
        format!("1 free: true|1 {seated}|2 free: true|2 {seated}|3 free: false|11 {seated}");
    assert_eq!(trial("counting", 30).1.lines().join("|"), expected);
}

#[test]
fn a_full_queue_holds_its_sender_back() {
    let expected =
        "0 sent 1|0 sent 2|10 sent 3|10 got 1|20 sent 4|20 got 2|30 got 3|40 got 4|45 then None";
    assert_eq!(trial("backpressure", 50).1.lines().join("|"), expected);
}

#[test]
fn a_ceiling_cures_priority_inversion_and_does_not_delay_tasks_above_it() {
    assert_eq!(trial("inversion", 50).1.lines(), ["13 above runs", "34 important is done"]);
    assert_eq!(trial("ceiling", 50).1.lines(), ["13 above runs", "14 important is done"]);
}

#[test]
fn a_deadlock_is_found_as_its_cycle_closes() {
    assert_eq!(trial("deadlock", 30).0.analysis().deadlock(), None);
    assert_eq!(
        trial("deadlock", 31).0.analysis().deadlock().unwrap().to_string(),
        "Deadlock at 30 ms: diner #3 waits for fork 0, which diner #1 holds; \
         diner #1 waits for fork 1, which diner #2 holds; diner #2 waits for fork 2, which diner #3 holds."
    );
}

#[test]
fn a_cycle_is_no_deadlock_while_another_holder_or_a_timeout_can_break_it() {
    assert_eq!(trial("counting_deadlock", 50).0.analysis().deadlock().unwrap().at_ms, 30);
    let (bench, tape) = trial("near_deadlock", 50);
    assert_eq!(
        (bench.analysis().deadlock(), tape.lines()),
        (None, vec!["30 gives up".into(), "30 eats".into()])
    );
}

#[test]
fn a_task_that_gives_back_one_of_two_units_still_holds_the_other() {
    assert_eq!(
        trial("greedy_deadlock", 50).0.analysis().deadlock().unwrap().to_string(),
        "Deadlock at 20 ms: sprawler waits for seats, which diner holds; sprawler waits for seats, \
         which sprawler holds; diner waits for fork 0, which sprawler holds."
    );
}
