//! The analysis that a report on a real-time system asks for, from what a history has measured.

mod findings;
mod tables;

use solderless_wire::{ObjectId, ObjectKind};
pub use tables::Table;

use crate::{
    History,
    history::State,
    measure::{Section, Usage, Worst},
    response::{self, Bound, Demand, Hold, Task, Unbounded, Waits},
};

/// A short burst says more of a task, but can overstate its load. Then longer ones are tried.
const LONGEST_BURSTS: [u64; 5] = [16, 64, 256, 1024, u64::MAX];
const COMFORTABLE_UTILISATION: f64 = 0.9;
/// With this load, jobs may be coming faster than they are counted.
const SATURATED: f64 = 0.98;

/// One task's figures. Times are in cycles.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Its name.
    pub name: String,
    /// Higher is more urgent.
    pub priority: u8,
    /// Its deadline, if it is periodic.
    pub deadline: Option<u64>,
    /// How many jobs it has finished.
    pub jobs: u64,
    /// Its share of the processor.
    pub load: f64,
    /// The most processor time that one job used.
    pub worst_execution: u64,
    /// The longest response that was seen, and when that job was released.
    pub worst_response: Option<(u64, u64)>,
    /// How many deadlines it missed.
    pub missed: u64,
    /// Its period, or how closely its jobs came.
    pub pace: Demand,
    /// The same, or a longer burst if that overstates its load. The cost includes switching to it.
    pub demand: Demand,
    /// The longest that one job slept, or waited for a device or a queue.
    pub suspension: u64,
    /// What its response cannot exceed, as long as the other figures hold.
    pub bound: Result<Bound, Unbounded>,
}

/// The figures of every task that has run, most urgent first, and what follows from them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    /// When the measuring began and ended.
    pub measured: (u64, u64),
    /// The tasks.
    pub rows: Vec<Row>,
    /// What follows, a sentence or two each.
    pub findings: Vec<String>,
}

impl Study {
    /// Studies all that a history has seen, including what it has since forgotten.
    pub fn of(history: &History) -> Self {
        let measured @ (from, until) = (history.measured_from, history.until());
        let worst = |place: usize| {
            let release = history.release(place).filter(|at| (from..until).contains(at));
            (place, history.lanes[place].meter.worst_by(until, release))
        };
        let mut lanes: Vec<_> = history.by_urgency().into_iter().map(worst).collect();
        let ran: u64 = lanes.iter().map(|(_, worst)| worst.ran).sum();
        let is_saturated = ran as f64 > SATURATED * (until - from) as f64;
        let limits = |(place, worst): &(usize, Worst)| match history.lanes[*place].meter.timing {
            // Such a deadline is there to let a rare long job pass.
            Some((period, deadline)) if deadline > period && worst.jobs > 1 => {
                worst.arrivals.limits(Some(period), None)
            }
            Some((period, _)) => vec![Demand { jobs: 1, cost: worst.job.cost, period }],
            None => worst
                .arrivals
                .limits(None, (!is_saturated || worst.jobs < 3).then_some(until - from)),
        };
        lanes.retain(|lane| !limits(lane).is_empty());
        let limits: Vec<_> = lanes.iter().map(limits).collect();
        let tasks = lanes.iter().zip(&limits).zip(demands(&limits)).map(
            |(((place, worst), limits), demand)| Task {
                other_limits: limits.clone(),
                ..model(history, *place, worst, demand, &lanes)
            },
        );
        let tasks: Vec<_> = tasks.collect();
        let row = |(((place, worst), task), bound): ((&(usize, Worst), &Task), _)| {
            let lane = &history.lanes[*place];
            Row {
                name: lane.name.clone(),
                priority: lane.priority,
                deadline: lane.meter.timing.map(|(_, deadline)| deadline),
                jobs: worst.jobs,
                load: worst.ran as f64 / (until - from).max(1) as f64,
                worst_execution: worst.job.ran,
                worst_response: worst.response,
                missed: lane.missed,
                pace: match lane.meter.timing {
                    Some((period, _)) => Demand { jobs: 1, cost: worst.job.cost, period },
                    None => pace(&task.other_limits),
                },
                demand: task.demand,
                suspension: task.waits.suspension,
                bound: match lane.state() {
                    State::Blocked { on, for_ever: true, .. } => {
                        Err(Unbounded::Deadlock(on.0.into()))
                    }
                    _ => bound,
                },
            }
        };
        let rows: Vec<_> =
            lanes.iter().zip(&tasks).zip(response::bounds(&tasks)).map(row).collect();
        Self { measured, findings: findings::all(history, &rows, &tasks), rows }
    }

    /// The share of the processor that the tasks take if every job is a worst one.
    pub fn utilisation(&self) -> f64 {
        utilisation(&self.rows)
    }

    /// The share that they did take.
    pub fn load(&self) -> f64 {
        self.rows.iter().map(|row| row.load).sum()
    }
}

fn utilisation(rows: &[Row]) -> f64 {
    rows.iter().map(|row| row.demand.utilisation()).sum()
}

/// The smallest burst of up to `most_jobs` that describes a load nearly as well as any does.
fn fitting(limits: &[Demand], most_jobs: u64) -> Demand {
    let choices = || limits.iter().copied().filter(|limit| limit.jobs <= most_jobs);
    let best = choices().map(Demand::utilisation).fold(f64::INFINITY, f64::min);
    choices()
        .find(|limit| limit.utilisation() <= (1.25 * best).max(best + 0.02))
        .unwrap_or(limits[0])
}

/// Jobs that come steadily are no burst, however their costs vary.
fn pace(limits: &[Demand]) -> Demand {
    let is_steady = |limit: &Demand| limit.period / limit.jobs / 2 <= limits[0].period;
    if limits[0].jobs == 1 && limits.iter().all(is_steady) {
        limits[0]
    } else {
        fitting(limits, LONGEST_BURSTS[0])
    }
}

/// One limit for each task: the shortest bursts with which they do not seem to fill the processor.
fn demands(limits: &[Vec<Demand>]) -> Vec<Demand> {
    let fitted =
        |most_jobs| limits.iter().map(|limits| fitting(limits, most_jobs)).collect::<Vec<_>>();
    let utilisation =
        |demands: &[Demand]| demands.iter().map(|demand| demand.utilisation()).sum::<f64>();
    let longest = fitted(u64::MAX);
    let good_enough = COMFORTABLE_UTILISATION.max(utilisation(&longest) + 0.02);
    let mut choices = [limits.iter().map(|limits| pace(limits)).collect()]
        .into_iter()
        .chain(LONGEST_BURSTS.map(fitted));
    choices.find(|demands| utilisation(demands) <= good_enough).unwrap_or(longest)
}

fn model(
    history: &History,
    place: usize,
    worst: &Worst,
    demand: Demand,
    all: &[(usize, Worst)],
) -> Task {
    let (lane, priority) = (&history.lanes[place], history.lanes[place].priority);
    // A semaphore that is only ever used up is a signal.
    let is_lock = |id: ObjectId| {
        let used_as_one = history.objects.get(usize::from(id.0));
        used_as_one.is_some_and(|object| object.longest_hold + object.longest_wait > 0)
            || history.kind(id) == Some(ObjectKind::Mutex)
    };
    let waits = |usage: &Usage| {
        let takes = usage.takes.iter().filter(|take| is_lock(take.0));
        let takes = takes.map(|&(lock, count)| (lock.0.into(), count)).collect();
        Waits { suspension: usage.suspended, resumes: usage.resumes, takes }
    };
    let hold = |(section, usage): (&Section, &Usage)| match *section {
        Section::Lock(lock) if is_lock(lock) => {
            Some(Hold { lock: lock.0.into(), cost: usage.cost, waits: waits(usage) })
        }
        _ => None,
    };
    let less_urgent = all.iter().filter(|(other, _)| history.lanes[*other].priority < priority);
    let sections = less_urgent.flat_map(|(_, worst)| &worst.sections);
    let in_the_way = sections.filter(|(section, _)| history.can_hold_off(**section, priority));
    Task {
        priority,
        demand,
        other_limits: Vec::new(),
        ceiling_blocking: in_the_way.map(|(_, usage)| usage.cost).max().unwrap_or(0),
        waits: lane.meter.timing.map_or_default(|_| waits(&worst.job)),
        holds: worst.sections.iter().filter_map(hold).collect(),
    }
}
