//! The scheduler's trace.

use serde::{Deserialize, Serialize};

/// A task or timer interrupt. An id is used again after its task has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TaskId(pub u8);

/// A lock, queue or shared word, numbered in order of first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId(pub u16);

/// What an [`ObjectId`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ObjectKind {
    /// A lock around data.
    Mutex,
    /// A binary or counting semaphore.
    Semaphore,
    /// A queue of messages.
    Queue,
    /// Data under a priority ceiling.
    Ceiling,
    /// A shared word.
    Word,
}

/// One step of the scheduler. Unless it names a task, an event is about the one that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event<'a> {
    /// A task or timer interrupt now exists.
    Spawned {
        /// Its id.
        task: TaskId,
        /// The name of its function.
        name: &'a str,
        /// Higher is more urgent.
        priority: u8,
    },
    /// A task gets the processor. The task that had it, if any, is preempted until this one stops.
    Running(TaskId),
    /// The running task stops at an `.await`, or the running handler returns.
    Yielded,
    /// The running task returns from its function.
    Ended,
    /// The running task stops for good, because it was killed.
    Killed,
    /// The running task is going to sleep.
    Sleeping {
        /// Microseconds after time zero.
        until_us: u64,
    },
    /// The running task becomes periodic.
    Periodic {
        /// When its first job is released, in microseconds after time zero.
        first_us: u64,
        /// The time between releases.
        period_us: u64,
        /// How long after its release each job must be done.
        deadline_us: u64,
    },
    /// The running periodic task has finished a job.
    JobDone,
    /// An object is used for the first time.
    Named {
        /// Its id.
        object: ObjectId,
        /// What it is.
        kind: ObjectKind,
        /// Its name.
        name: &'a str,
        /// Its place in an array of objects that share the name.
        index: Option<u8>,
    },
    /// The running task has to wait for an object.
    Blocked(ObjectId),
    /// A task gets a lock or a unit of a semaphore, perhaps handed over by the running one.
    Took(TaskId, ObjectId),
    /// A lock, or a unit of a semaphore, is given back.
    Released(ObjectId),
    /// A semaphore gains a unit that nobody held.
    Gave(ObjectId),
    /// A unit that was taken is used up, and will not be given back.
    Consumed(ObjectId),
    /// A call that never waits finds the object taken, full or empty.
    Refused(ObjectId),
    /// A message enters a queue.
    Sent(ObjectId),
    /// A message leaves a queue.
    Received(ObjectId),
    /// A shared word is read.
    Loaded(ObjectId, i32),
    /// A shared word is written.
    Stored(ObjectId, i32),
    /// A critical section begins.
    CriticalEntered,
    /// A critical section ends.
    CriticalLeft,
    /// One link of a cycle of waits that has just closed. The cycle's links come together.
    Deadlocked {
        /// The task that can never go on.
        task: TaskId,
        /// What it waits for.
        wants: ObjectId,
        /// Who holds that.
        held_by: TaskId,
    },
}
