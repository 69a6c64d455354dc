//! The virtual back end, linked into every cartridge: a simulated processor and mock devices.
//!
//! A cartridge is one program that never returns. It pauses, anywhere, when virtual time reaches
//! the moment that the host asked for, and goes on from there when the host calls again.
#![cfg(target_arch = "wasm32")]
#![no_std]
#![allow(unsafe_code)]

mod clock;
mod cpu;
mod fault;
mod host;
mod intrinsics;
mod launchpad;
mod rtos_port;
mod watches;

use core::ops::Deref;

use solderless_board::App;
use solderless_wire::{Command, Record};

/// Makes a cartridge of an app. The crate that calls this must be a `cdylib`.
#[macro_export]
macro_rules! cartridge {
    ($app:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn solderless_run() {
            $crate::main(&$app)
        }
    };
}

/// The cartridge's whole life.
pub fn main(app: &'static App) -> ! {
    app.declare(|declaration| host::report(Record::Declare(declaration)));
    let Command::Boot { seed, params, cpu_cost_percent } = host::next_command() else {
        panic!("the host did not boot the board first")
    };
    cpu::power_on(cpu_cost_percent);
    watches::follow(app.watches);
    app.boot(seed, &params);
    cpu::idle()
}

/// A static of the simulator.
struct Global<T>(T);

// SAFETY: a cartridge has one thread.
unsafe impl<T> Sync for Global<T> {}

impl<T> Deref for Global<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
