//! What the firmware of every board shares: executors, time, the serial link, settings and faults.
//!
//! A board's crate sets its chip up, names a [`Chip`] with [`set_chip!`], and calls [`run`].
#![no_std]

pub mod clock;
mod fault;
pub mod link;
mod memmove;
pub mod scheduler;

use cortex_m::peripheral::{NVIC, SCB};
// It has the reset handler, which only the vector table refers to.
use cortex_m_rt as _;
use solderless_board::{App, log, port::System};
use solderless_wire::{
    Action, HIGHEST_PRIORITY,
    image::{SETTINGS_SIZE, Settings},
    loader::{STAY, STAY_ADDRESS},
};

/// The little that differs between chips.
pub trait Chip: Sync {
    /// Unused interrupts, one for each priority from 1 up. Their handlers call [`scheduler::run`].
    fn executor_interrupts(&self) -> [u16; HIGHEST_PRIORITY as usize];

    /// Processor cycles since the clock was started.
    fn uptime(&self) -> u64;

    /// Calls [`clock::on_alarm`] after this many cycles, in place of any earlier alarm.
    fn set_alarm(&self, cycles: u32);

    /// Calls `solderless_rtos::port::on_timer` every `period` cycles, or no longer.
    fn set_timer(&self, timer: usize, period: Option<u32>);

    /// Sends a byte if there is room. If not, an interrupt will come when there is.
    fn try_send(&self, byte: u8) -> bool;

    /// A byte from the host, if one is waiting.
    fn try_receive(&self) -> Option<u8>;

    /// Takes a turn of a knob or a message from the host. Returns `false` if it had to be dropped.
    fn accept(&self, _: Action) -> bool {
        true
    }

    /// The oldest message that was accepted. A board whose apps take none keeps no queue.
    fn take_message(&self) -> Option<Action> {
        None
    }

    /// Silences the board. Interrupts are off for good.
    fn make_safe(&self);

    /// Writes why the app has stopped on the display. Interrupts are off for good.
    fn show_fault(&self, text: &str);
}

/// Names the program's one [`Chip`].
#[macro_export]
macro_rules! set_chip {
    ($chip:expr) => {
        #[unsafe(no_mangle)]
        static SOLDERLESS_CHIP: &'static dyn $crate::Chip = &$chip;
    };
}

// SAFETY: only `set_chip!` defines the first. The linker script places the second in flash.
unsafe extern "Rust" {
    #[link_name = "SOLDERLESS_CHIP"]
    safe static CHIP: &'static dyn Chip;
    #[link_name = "SOLDERLESS_SETTINGS"]
    safe static SETTINGS: [u8; SETTINGS_SIZE];
}

/// The firmware's side of `solderless-board`, for every board.
pub struct Firmware;

impl System for Firmware {
    fn log(&self, line: &str) {
        link::log(line);
    }

    fn start_clock(&self) {
        clock::start();
    }

    fn take_message(&self) -> Option<Action> {
        CHIP.take_message()
    }

    /// The line is too slow for this.
    fn save(&self, _: u8, _: &[u8]) {}

    /// And for this.
    fn show_map(&self, _: &[u8]) {}
}

/// The priority of drivers' interrupts, above the app's timers.
pub const DRIVER_PRIORITY: u8 = solderless_wire::INTERRUPT_PRIORITY + 1;

/// Lets an interrupt through, at one of our priorities: from 1 to [`DRIVER_PRIORITY`].
pub fn enable_interrupt(interrupt: impl cortex_m::interrupt::InterruptNumber, priority: u8) {
    // SAFETY: this runs during start-up, before any code relies on an interrupt being masked.
    unsafe {
        cortex_m::Peripherals::steal()
            .NVIC
            .set_priority(interrupt, scheduler::nvic_priority(priority));
        NVIC::unmask(interrupt);
    }
}

/// Makes a seed of 96 readings of a converter, so that any bit of any of them changes it.
pub fn stir(readings: impl Iterator<Item = u16>) -> u32 {
    readings.take(96).fold(0, |seed, reading| {
        (seed.rotate_left(13) ^ u32::from(reading)).wrapping_mul(0x9E37_79B1)
    })
}

/// Starts the app, and then serves the serial link in whatever time the app leaves.
///
/// `noise` makes a seed when the settings have none.
pub fn run(app: &'static App, noise: impl FnOnce() -> u32) -> ! {
    fault::guard_stack();
    scheduler::start();
    let Settings { seed, params } = Settings::from_page(&SETTINGS).unwrap_or_else(|| {
        log!("warning: the settings in flash are damaged, so the defaults are used");
        Settings::default()
    });
    let seed = seed.unwrap_or_else(|| noise().into());
    link::open(app, seed);
    app.boot(seed, params.as_ref().map_or(&[], |params| params));
    link::serve()
}

/// Interrupts must be off.
fn enter_loader() -> ! {
    CHIP.make_safe();
    // SAFETY: that is the far end of the stack, and nothing will run again.
    unsafe { (STAY_ADDRESS as *mut u32).write_volatile(STAY) };
    SCB::sys_reset()
}

/// Stops in place of [`run`], and tells the host why this board cannot run `app`.
pub fn refuse(app: &'static App, reason: &str) -> ! {
    link::open(app, 0);
    cortex_m::interrupt::disable();
    fault::refuse(reason)
}
