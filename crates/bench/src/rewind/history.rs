//! Snapshots at even steps through a run, in bounded memory.

use std::rc::Rc;

use solderless_wire::CYCLES_PER_MILLI;

use super::{Notes, snapshot::Snapshot};
use crate::{Bench, Engine, Trap};

/// A seek replays at most this much, until the snapshots outgrow their room.
const FIRST_SPACING: u64 = 450 * CYCLES_PER_MILLI;

#[derive(Clone)]
pub(crate) struct History<N> {
    /// The first is of time zero.
    moments: Vec<Rc<(Snapshot, N)>>,
    spacing: u64,
    pub bytes: usize,
    room: usize,
}

impl<N: Notes> History<N> {
    pub fn new(room: usize) -> Self {
        Self { moments: Vec::new(), spacing: FIRST_SPACING, bytes: 0, room }
    }

    /// When the next snapshot should be taken.
    pub fn due(&self) -> u64 {
        self.moments.len() as u64 * self.spacing
    }

    pub fn add<E: Engine>(&mut self, bench: &mut Bench<E>, notes: &N) -> Result<(), Trap> {
        let snapshot = Snapshot::of(bench, self.moments.last().map(|moment| &moment.0))?;
        self.push(Rc::new((snapshot, notes.clone())));
        if self.bytes > self.room {
            self.spacing *= 2;
            self.keep(usize::MAX, 2);
        }
        Ok(())
    }

    /// The latest snapshot that is not after this moment, and its time.
    pub fn before(&self, cycles: u64) -> (u64, &(Snapshot, N)) {
        let place = (cycles / self.spacing).min(self.moments.len() as u64 - 1);
        (place * self.spacing, &self.moments[place as usize])
    }

    pub fn forget_after(&mut self, cycles: u64) {
        self.keep((cycles / self.spacing) as usize + 1, 1);
    }

    fn keep(&mut self, first: usize, every: usize) {
        self.bytes = 0;
        for (place, moment) in std::mem::take(&mut self.moments).into_iter().enumerate() {
            if place < first && place % every == 0 {
                self.push(moment);
            }
        }
    }

    fn push(&mut self, moment: Rc<(Snapshot, N)>) {
        if let Some(last) = self.moments.last() {
            self.bytes += moment.0.bytes_beyond(&last.0) + moment.1.bytes_beyond(&last.1);
        }
        self.moments.push(moment);
    }
}
