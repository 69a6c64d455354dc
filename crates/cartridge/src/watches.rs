//! Tells the host when a watched word changes.

use core::cell::Cell;

use critical_section::CriticalSection;
use solderless_rtos::Watch;
use solderless_wire::{MAX_WATCHES, Record};

use crate::{Global, host};

static WATCHES: Global<Cell<&[&dyn Watch]>> = Global(Cell::new(&[]));
static REPORTED: Global<[Cell<Option<i32>>; MAX_WATCHES]> =
    Global([const { Cell::new(None) }; MAX_WATCHES]);

/// Reports the first value of each watch, and its changes from now on.
pub fn follow(watches: &'static [&'static dyn Watch]) {
    WATCHES.set(watches);
    report_changes();
}

pub fn report_changes() {
    // SAFETY: no app code runs while the simulator does.
    let interrupts_off = unsafe { CriticalSection::new() };
    for ((index, watch), reported) in (0..).zip(WATCHES.get()).zip(REPORTED.iter()) {
        let value = watch.peek(interrupts_off);
        if reported.replace(Some(value)) != Some(value) {
            host::report(Record::Watch { index, value });
        }
    }
}
