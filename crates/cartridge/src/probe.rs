//! Reports pins and buses while the host probes them. It only looks, so the run stays the same.

use core::cell::Cell;

use solderless_wire::{
    Record,
    signal::{LONGEST, Signal},
};

use crate::{Global, host};

static IS_ON: Global<Cell<bool>> = Global(Cell::new(false));
static PINS: Global<Cell<u16>> = Global(Cell::new(0));

/// Starts or stops the reports. They start with the levels of all pins.
pub fn switch(is_on: bool) {
    IS_ON.set(is_on);
    report(Signal::Pins(PINS.get()));
}

/// `count` pins from the `first` on now have these levels.
#[inline(always)]
pub fn set_pins(first: u8, count: u8, levels: u8) {
    let mask = ((1 << count) - 1) << first;
    let pins = PINS.get() & !mask | u16::from(levels) << first & mask;
    if PINS.replace(pins) != pins {
        report(Signal::Pins(pins));
    }
}

#[inline(always)]
pub fn report(signal: Signal) {
    #[cold]
    #[inline(never)]
    fn send(signal: Signal) {
        if let Some(bytes) = signal.write(&mut [0; LONGEST]) {
            host::report(Record::Signal(bytes));
        }
    }
    if IS_ON.get() {
        send(signal);
    }
}
