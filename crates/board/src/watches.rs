//! Notices when a watched word changes, for back ends.

use core::cell::Cell;

use critical_section::{CriticalSection, Mutex};
use solderless_rtos::Watch;
use solderless_wire::MAX_WATCHES;

/// The values that a host was last told.
pub struct WatchTracker(Mutex<[Cell<Option<i32>>; MAX_WATCHES]>);

impl WatchTracker {
    /// Nothing has been told yet.
    #[expect(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self(Mutex::new([const { Cell::new(None) }; MAX_WATCHES]))
    }

    /// Gives `report` the position and value of each watch that has changed. A change for which it
    /// returns `false` is offered again next time.
    pub fn report_changes(
        &self,
        interrupts_off: CriticalSection,
        watches: &[&dyn Watch],
        mut report: impl FnMut(u8, i32) -> bool,
    ) {
        for ((index, watch), told) in (0..).zip(watches).zip(self.0.borrow(interrupts_off)) {
            let value = watch.peek(interrupts_off);
            if told.get() != Some(value) && report(index, value) {
                told.set(Some(value));
            }
        }
    }

    /// Makes every watch count as changed.
    pub fn forget(&self, interrupts_off: CriticalSection) {
        self.0.borrow(interrupts_off).iter().for_each(|told| told.set(None));
    }
}
