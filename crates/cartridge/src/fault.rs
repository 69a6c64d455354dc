//! How a cartridge stops for good.

use core::{fmt, panic::PanicInfo};

use solderless_board::port::{Panicked, clipped};
use solderless_wire::{Record, abi::ENDLESS_LOOP_SECONDS};

use crate::{cpu, host};

/// The rewriter knows this by name. Code that can get no further than here needs no means to pause.
#[unsafe(no_mangle)]
#[inline(never)]
fn solderless_fault(reason: fmt::Arguments) -> ! {
    // The app's own `Display` may call the RTOS, which must not pause from here on.
    host::stop_reporting();
    let reason = cpu::in_no_time(|| clipped::<400>(reason));
    host::post(Record::Fault(&reason));
    core::arch::wasm32::unreachable()
}

#[panic_handler]
fn on_panic(panic: &PanicInfo) -> ! {
    solderless_fault(format_args!("{}", Panicked(panic)))
}

/// The rewriter makes every loop call this once the meter has run on for too long.
#[unsafe(no_mangle)]
#[cold]
#[inline(never)]
pub extern "C" fn solderless_endless_loop() -> ! {
    solderless_fault(format_args!(
        "is in an endless loop: it ran for {ENDLESS_LOOP_SECONDS} s without an .await"
    ))
}
