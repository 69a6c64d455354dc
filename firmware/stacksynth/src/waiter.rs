//! Where a task waits for an interrupt.

use core::{
    cell::Cell,
    task::{Context, Waker},
};

use critical_section::{CriticalSection, Mutex};

pub struct Waiter(Mutex<Cell<Option<Waker>>>);

impl Waiter {
    pub const fn new() -> Self {
        Self(Mutex::new(Cell::new(None)))
    }

    /// Sharing the caller's critical section, no interrupt comes between its check and this.
    pub fn wait(&self, cs: CriticalSection, context: &Context) {
        self.0.borrow(cs).set(Some(context.waker().clone()));
    }

    pub fn wake(&self, cs: CriticalSection) {
        if let Some(waker) = self.0.borrow(cs).take() {
            waker.wake();
        }
    }
}
