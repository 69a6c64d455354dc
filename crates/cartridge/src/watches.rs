//! Tells the host when a watched word changes.

use core::cell::Cell;

use critical_section::CriticalSection;
use solderless_board::port::WatchTracker;
use solderless_rtos::Watch;
use solderless_wire::Record;

use crate::{Global, host};

static WATCHES: Global<Cell<&[&dyn Watch]>> = Global(Cell::new(&[]));
static TRACKER: WatchTracker = WatchTracker::new();

/// Reports the first value of each watch, and its changes from now on.
pub fn follow(watches: &'static [&'static dyn Watch]) {
    WATCHES.set(watches);
    report_changes();
}

pub fn report_changes() {
    // SAFETY: no app code runs while the simulator does.
    let interrupts_off = unsafe { CriticalSection::new() };
    TRACKER.report_changes(interrupts_off, WATCHES.get(), |index, value| {
        host::report(Record::Watch { index, value });
        true
    });
}
