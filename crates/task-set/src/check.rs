//! Whether a set can run, and if not, why.

use heapless::Vec;
use solderless_wire::HIGHEST_PRIORITY;

use crate::{
    Lock, MAX_INTERRUPTS, MAX_LOCKS, MAX_QUEUE_LENGTH, MAX_TIME_US, MAX_WORK_US, MIN_PERIOD_US,
    Name, Step, Task, TaskSet, Trigger,
};

/// Why there is no set to run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Problem {
    #[error("this scenario holds no task set, or only a part of one")]
    Missing,
    #[error("the task set's data is damaged")]
    Damaged,
    #[error("the task set has format {0}, which needs a newer release of Solderless")]
    NewerFormat(u8),
    #[error("add a task: there is nothing to run yet")]
    NoTasks,
    #[error("the board has {MAX_INTERRUPTS} timers, so it can have no more interrupts than that")]
    TooManyInterrupts,
    #[error("every task, lock and queue needs a name that can be read")]
    Nameless,
    #[error("the name {0} is used twice")]
    SameName(Name),
    #[error("queue {0} must have room for 1 to {MAX_QUEUE_LENGTH} messages")]
    QueueLength(Name),
    #[error("{name} {mistake}")]
    InTask { place: usize, name: Name, mistake: Mistake },
}

/// What is wrong with one task, worded to follow its name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Mistake {
    #[error("needs a priority from 1 to {HIGHEST_PRIORITY}")]
    Priority,
    #[error("needs a period from 0.{} to {} ms", MIN_PERIOD_US / 100, MAX_TIME_US / 1000)]
    Period,
    #[error("needs an offset from 0 to {} ms", MAX_TIME_US / 1000)]
    Offset,
    #[error("needs a deadline above 0 and of at most {} ms", MAX_TIME_US / 1000)]
    Deadline,
    #[error("can sleep for 0 to {} ms in one step", MAX_TIME_US / 1000)]
    Sleep,
    #[error("can do from 0 to {} ms of work in one job", MAX_WORK_US / 1000)]
    Work,
    #[error("uses a lock or a queue that the set does not have")]
    Unknown,
    #[error("takes {0} while it already holds it")]
    TakenTwice(Name),
    #[error("releases {0} without holding it")]
    NotHeld(Name),
    #[error("never releases {0}")]
    NeverReleased(Name),
    #[error(
        "holds {0}, which has a ceiling, so until it releases that it can only work and use other ceilings"
    )]
    UnderCeiling(Name),
    #[error(
        "must release {0} first: locks with ceilings are released in the reverse of the order in which they were taken"
    )]
    NotNested(Name),
    #[error("is an interrupt, which cannot wait: it can work, send, and use locks with ceilings")]
    InterruptWaits,
    #[error("would wait for ever, because no task sends to {0}")]
    NoSender(Name),
}

impl TaskSet {
    /// Finds the first thing that keeps the set from running. A set that deadlocks or misses its
    /// deadlines can run.
    pub fn check(&self) -> Result<(), Problem> {
        if self.tasks.is_empty() {
            return Err(Problem::NoTasks);
        }
        if self.tasks.iter().filter(|task| task.is_interrupt()).count() > MAX_INTERRUPTS {
            return Err(Problem::TooManyInterrupts);
        }
        check_names(self.tasks.iter().map(|task| &task.name))?;
        let locks = self.locks.iter().map(|lock| &lock.name);
        check_names(locks.chain(self.queues.iter().map(|queue| &queue.name)))?;
        let lengths = 1..=MAX_QUEUE_LENGTH as u8;
        if let Some(queue) = self.queues.iter().find(|queue| !lengths.contains(&queue.length)) {
            return Err(Problem::QueueLength(queue.name.clone()));
        }
        self.tasks.iter().enumerate().try_for_each(|(place, task)| {
            let checked = self.check_timing(task).and_then(|()| self.check_steps(task));
            checked.map_err(|mistake| Problem::InTask { place, name: task.name.clone(), mistake })
        })
    }

    fn check_timing(&self, task: &Task) -> Result<(), Mistake> {
        require(matches!(task.priority, 1..=HIGHEST_PRIORITY), Mistake::Priority)?;
        require(task.work_us() <= MAX_WORK_US.into(), Mistake::Work)?;
        match task.trigger {
            Trigger::Message(queue) => self.check_fed(queue),
            Trigger::Periodic { period_us, offset_us, .. }
            | Trigger::Interrupt { period_us, offset_us } => {
                require(matches!(period_us, MIN_PERIOD_US..=MAX_TIME_US), Mistake::Period)?;
                require(offset_us <= MAX_TIME_US, Mistake::Offset)?;
                require(
                    matches!(task.deadline_us(), None | Some(1..=MAX_TIME_US)),
                    Mistake::Deadline,
                )
            }
        }
    }

    fn check_steps(&self, task: &Task) -> Result<(), Mistake> {
        // In the order of taking. No mutex is ever taken on top of a ceiling.
        let mut held = Vec::<&Lock, MAX_LOCKS>::new();
        for &step in &task.steps {
            let ceiling = held.last().copied().filter(|lock| lock.has_ceiling);
            let may_wait = match step {
                Step::Work(_) => false,
                Step::Take(lock) => {
                    let lock = self.lock(lock)?;
                    let is_new = !held.contains(&lock) && held.push(lock).is_ok();
                    require(is_new, Mistake::TakenTwice(lock.name.clone()))?;
                    !lock.has_ceiling
                }
                Step::Release(lock) => {
                    let lock = self.lock(lock)?;
                    require(held.contains(&lock), Mistake::NotHeld(lock.name.clone()))?;
                    if let Some(innermost) = ceiling {
                        require(innermost == lock, Mistake::NotNested(innermost.name.clone()))?;
                    }
                    held.retain(|&other| other != lock);
                    false
                }
                Step::Send(queue) => self.queue_name(queue).map(|_| !task.is_interrupt())?,
                Step::Receive(queue) => self.check_fed(queue).map(|()| true)?,
                Step::Sleep(micros) => {
                    require(micros <= MAX_TIME_US, Mistake::Sleep).map(|()| true)?
                }
            };
            require(!(may_wait && task.is_interrupt()), Mistake::InterruptWaits)?;
            if let Some(lock) = ceiling.filter(|_| may_wait) {
                return Err(Mistake::UnderCeiling(lock.name.clone()));
            }
        }
        held.last().map_or(Ok(()), |lock| Err(Mistake::NeverReleased(lock.name.clone())))
    }

    fn check_fed(&self, queue: u8) -> Result<(), Mistake> {
        let has_sender = self.tasks.iter().any(|task| task.steps.contains(&Step::Send(queue)));
        require(has_sender, Mistake::NoSender(self.queue_name(queue)?.clone()))
    }

    fn lock(&self, place: u8) -> Result<&Lock, Mistake> {
        self.locks.get(usize::from(place)).ok_or(Mistake::Unknown)
    }

    fn queue_name(&self, place: u8) -> Result<&Name, Mistake> {
        self.queues.get(usize::from(place)).map(|queue| &queue.name).ok_or(Mistake::Unknown)
    }
}

fn check_names<'a>(names: impl Iterator<Item = &'a Name> + Clone) -> Result<(), Problem> {
    for (place, name) in names.clone().enumerate() {
        if name.trim_ascii().is_empty() || name.contains(char::is_control) {
            return Err(Problem::Nameless);
        }
        if names.clone().take(place).any(|earlier| earlier == name) {
            return Err(Problem::SameName(name.clone()));
        }
    }
    Ok(())
}

fn require(is_right: bool, mistake: Mistake) -> Result<(), Mistake> {
    is_right.ok_or(mistake)
}
