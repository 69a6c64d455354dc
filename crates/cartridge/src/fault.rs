//! How a cartridge stops for good.

use core::{fmt, panic::PanicInfo};

use solderless_board::port::{Panicked, clipped};
use solderless_wire::{Record, abi::ENDLESS_LOOP_SECONDS};

use crate::host;

fn stop(reason: fmt::Arguments) -> ! {
    host::post(Record::Fault(&clipped::<400>(reason)));
    core::arch::wasm32::unreachable()
}

#[panic_handler]
fn on_panic(panic: &PanicInfo) -> ! {
    stop(format_args!("{}", Panicked(panic)))
}

/// The rewriter makes every loop call this once the meter has run on for too long.
#[unsafe(no_mangle)]
#[cold]
#[inline(never)]
pub extern "C" fn solderless_endless_loop() -> ! {
    stop(format_args!(
        "is in an endless loop: it ran for {ENDLESS_LOOP_SECONDS} s without an .await"
    ))
}
