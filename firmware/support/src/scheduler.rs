//! The RTOS on a Cortex-M: each priority is an interrupt, and the NVIC does the preempting.

use cortex_m::{
    interrupt::InterruptNumber,
    register::{basepri, basepri_max},
};
use embassy_executor::{InterruptExecutor, SendSpawner};
use solderless_rtos::port::Port;
use solderless_wire::{Event, HIGHEST_PRIORITY, abi::TASK_STOPS};

use crate::{CHIP, DRIVER_PRIORITY, enable_interrupt, link};

const LEVELS: usize = HIGHEST_PRIORITY as usize;

static EXECUTORS: [InterruptExecutor; LEVELS] = [const { InterruptExecutor::new() }; LEVELS];

#[derive(Clone, Copy)]
struct Irq(u16);

// SAFETY: the numbers come from the chip, which has those interrupts.
unsafe impl InterruptNumber for Irq {
    fn number(self) -> u16 {
        self.0
    }
}

/// The NVIC counts the other way, in the top three bits of a byte.
pub(crate) fn nvic_priority(priority: u8) -> u8 {
    (DRIVER_PRIORITY - priority) << 5
}

pub(crate) fn start() {
    for ((priority, executor), number) in (1..).zip(&EXECUTORS).zip(CHIP.executor_interrupts()) {
        executor.start(Irq(number));
        enable_interrupt(Irq(number), priority);
    }
}

/// Runs the tasks of one priority.
///
/// # Safety
/// Only the handler of that priority's interrupt may call this.
pub unsafe fn run(priority: u8) {
    // SAFETY: as the caller promises. The interrupt is masked until its executor has started.
    unsafe { EXECUTORS[usize::from(priority) - 1].on_interrupt() }
}

/// Does nothing. A debugger or an emulator can break here to follow the scheduler without a trace.
///
/// With a name, `task` was spawned. Without one it starts to run, or it is [`TASK_STOPS`].
#[unsafe(no_mangle)]
#[unsafe(naked)]
extern "C" fn solderless_task_switch(task: u32, name: *const u8, name_length: usize) {
    core::arch::naked_asm!("bx lr")
}

struct CortexM;
solderless_rtos::set_port!(CortexM);

impl Port for CortexM {
    fn spawner(&self, priority: u8) -> SendSpawner {
        EXECUTORS[usize::from(priority) - 1].spawner()
    }

    fn raise_ceiling(&self, priority: u8) -> u8 {
        let previous = basepri::read();
        basepri_max::write(nvic_priority(priority));
        previous
    }

    fn restore_ceiling(&self, previous: u8) {
        // SAFETY: this undoes the innermost `raise_ceiling`, whose lock has been released.
        unsafe { basepri::write(previous) }
    }

    fn burn(&self, mut cycles: u64) {
        // A look at the clock takes far less than this, so a longer gap was a preemption.
        const LONGEST_OWN_GAP: u64 = 160;
        let mut last = CHIP.uptime();
        while cycles > 0 {
            let now = CHIP.uptime();
            cycles = cycles.saturating_sub((now - last).min(LONGEST_OWN_GAP));
            last = now;
        }
    }

    fn start_timer(&self, timer: usize, period: u32) {
        CHIP.set_timer(timer, Some(period));
    }

    fn stop_timer(&self, timer: usize) {
        CHIP.set_timer(timer, None);
    }

    #[inline]
    fn trace(&self, event: Event<'static>) {
        let unnamed = |task| solderless_task_switch(task, core::ptr::null(), 0);
        match event {
            Event::Spawned { task, name, .. } => {
                solderless_task_switch(task.0.into(), name.as_ptr(), name.len())
            }
            Event::Running(task) => unnamed(task.0.into()),
            Event::Yielded | Event::Ended | Event::Killed => unnamed(TASK_STOPS),
            Event::Stored(..) => link::note_watches(),
            _ => {}
        }
        link::trace(event);
    }
}

/// Gives six unused interrupts to the executors, from priority 1 up, and lists their numbers in
/// `EXECUTOR_INTERRUPTS`. The chip's `interrupt` attribute and `Interrupt` enum must be in scope.
#[macro_export]
macro_rules! executor_interrupts {
    ($($name:ident),*) => {
        const EXECUTOR_INTERRUPTS: [u16; 6] = [$(Interrupt::$name as u16),*];
        $(
            #[interrupt]
            fn $name() {
                const PRIORITY: u8 = $crate::scheduler::priority_of(EXECUTOR_INTERRUPTS, Interrupt::$name as u16);
                // SAFETY: this is the handler of that priority's interrupt.
                unsafe { $crate::scheduler::run(PRIORITY) }
            }
        )*
    };
}

#[doc(hidden)]
pub const fn priority_of(interrupts: [u16; LEVELS], interrupt: u16) -> u8 {
    let mut level = 0;
    while interrupts[level] != interrupt {
        level += 1;
    }
    level as u8 + 1
}
