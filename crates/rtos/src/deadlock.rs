//! Finds a deadlock at the moment when its last task starts to wait.

use solderless_wire::{Event, TaskId};

use crate::{
    Semaphore,
    kernel::{Locked, TaskSet},
};

/// Traces the cycle that `newcomer` has closed by waiting, if it has.
pub(crate) fn report_if_closed_by(kernel: Locked, newcomer: TaskId) {
    // Any holder of a counting semaphore can free a unit, so a cycle alone is not enough:
    // every task that the newcomer depends on, however indirectly, must be stuck.
    let (mut stuck, mut unvisited) = (TaskSet::EMPTY, TaskSet::EMPTY.with(newcomer));
    let mut is_cycle = false;
    while let Some(task) = unvisited.iter().next() {
        let Some((_, holders)) = obstacle(kernel, task) else { return };
        is_cycle |= holders.contains(newcomer);
        stuck = stuck.with(task);
        let unseen = holders.iter().filter(|&holder| !stuck.contains(holder));
        unvisited = unseen.fold(unvisited.without(task), TaskSet::with);
    }
    if !is_cycle {
        return;
    }
    for task in [newcomer].into_iter().chain(stuck.without(newcomer).iter()) {
        let Some((semaphore, holders)) = obstacle(kernel, task) else { continue };
        for held_by in holders.iter() {
            semaphore.trace(kernel, |wants| Event::Deadlocked { task, wants, held_by });
        }
    }
}

/// What `task` waits for and who holds it, if nothing but those holders can end the wait.
fn obstacle(kernel: Locked, task: TaskId) -> Option<(&'static Semaphore, TaskSet)> {
    let slot = kernel.slot(task);
    if slot.timeouts.get() > 0 || slot.doomed.get() {
        return None;
    }
    let semaphore = slot.waits_for.get()?;
    Some((semaphore, semaphore.sole_holders(kernel)?))
}
