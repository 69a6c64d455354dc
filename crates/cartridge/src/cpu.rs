//! Virtual time, and an interrupt controller that nests as a Cortex-M's does.
//!
//! App code runs ahead of time while the meter counts it. Whenever it calls the RTOS or a device,
//! [`enter`] first lets that much time pass, with more urgent work preempting on the same stack.

use core::cell::Cell;

use solderless_rtos::port::TIMERS;
use solderless_wire::{
    CPU_HZ, Command, HIGHEST_PRIORITY, INTERRUPT_PRIORITY,
    abi::{CYCLES_PER_100_INSTRUCTIONS, ENDLESS_LOOP_SECONDS, METER_UNITS_PER_INSTRUCTION},
};

use crate::{DEVICES, Global, clock, fault, host, intrinsics::read_meter, rtos_port};

/// A Cortex-M4 takes 12 cycles to enter a handler, and about as many to leave it.
const EXCEPTION_CYCLES: u64 = 12;

/// A moment that never comes.
pub const NEVER: u64 = u64::MAX;

/// A source of interrupts. One with a higher number goes first.
#[derive(Clone, Copy)]
pub struct Line(u8);

impl Line {
    const FIRST_TIMER: u8 = INTERRUPT_PRIORITY;
    pub const DEVICES: Self = Self(Self::FIRST_TIMER + TIMERS as u8);
    pub const ALARM: Self = Self(Self::DEVICES.0 + 1);

    pub fn executor(priority: u8) -> Self {
        Self(priority)
    }

    /// As with interrupt numbers on the chip, the first timer wins a tie.
    pub fn timer(timer: usize) -> Self {
        Self(Self::DEVICES.0 - 1 - timer as u8)
    }

    fn priority(self) -> u8 {
        if self.0 >= Self::DEVICES.0 {
            INTERRUPT_PRIORITY + 1
        } else {
            self.0.min(INTERRUPT_PRIORITY)
        }
    }

    /// Not inlined, so that handlers are metered although their caller is not.
    #[inline(never)]
    fn handle(self) {
        match self.0 {
            ..=HIGHEST_PRIORITY => rtos_port::poll_executor(self.0),
            line if line == Self::ALARM.0 => clock::on_alarm(),
            line if line == Self::DEVICES.0 => DEVICES.on_interrupt(),
            line => solderless_rtos::port::on_timer(usize::from(Self::DEVICES.0 - 1 - line)),
        }
    }
}

struct Cpu {
    /// Cycles since power-on.
    now: Cell<u64>,
    time_zero: Cell<Option<u64>>,
    /// When the host wants control back.
    host_due: Cell<u64>,
    /// No later than the next thing that the host or a device does.
    next_stop: Cell<u64>,
    /// A bit for each [`Line`].
    pending: Cell<u32>,
    /// Only lines above this priority can preempt.
    priority: Cell<u8>,
    masked: Cell<bool>,
    /// Cycles for a unit of the meter, times 2^16.
    unit_cost: Cell<u64>,
    /// What the running task has used since it last waited.
    turn_cycles: Cell<u64>,
}

static CPU: Global<Cpu> = Global(Cpu {
    now: Cell::new(0),
    time_zero: Cell::new(None),
    host_due: Cell::new(NEVER),
    next_stop: Cell::new(0),
    pending: Cell::new(0),
    priority: Cell::new(0),
    masked: Cell::new(false),
    unit_cost: Cell::new(0),
    turn_cycles: Cell::new(0),
});

pub fn power_on(cost_percent: u16) {
    let per_10_000_instructions = u64::from(CYCLES_PER_100_INSTRUCTIONS) * u64::from(cost_percent);
    let units = 10_000 * u64::from(METER_UNITS_PER_INSTRUCTION);
    CPU.unit_cost.set((per_10_000_instructions << 16) / units);
}

/// Cycles since power-on.
pub fn now() -> u64 {
    CPU.now.get()
}

/// The moment from which the app and the host count time. Until it has come, that is power-on.
pub fn origin() -> u64 {
    CPU.time_zero.get().unwrap_or(0)
}

/// The time as the host sees it: it stands at zero while the board starts up.
pub fn since_time_zero() -> u64 {
    CPU.time_zero.get().map_or(0, |zero| now() - zero)
}

/// Whether time zero has come.
pub fn has_started() -> bool {
    CPU.time_zero.get().is_some()
}

/// Makes this moment time zero, and gives the host its first turn.
pub fn start_clock() {
    CPU.time_zero.set(Some(now()));
    CPU.host_due.set(now());
    stop();
}

/// The door from app code into the simulator. Pays for the code so far, then does `action` free.
#[inline(always)]
pub fn enter<R>(action: impl FnOnce() -> R) -> R {
    enter_after(0, action)
}

/// Pays for reaching a peripheral's registers too, then has the effect.
pub fn access<R>(effect: impl FnOnce() -> R) -> R {
    const REGISTER_CYCLES: u32 = 12;
    enter_after(REGISTER_CYCLES, effect)
}

#[inline(never)]
fn enter_after<R>(cycles: u32, action: impl FnOnce() -> R) -> R {
    pay(cycles);
    let result = action();
    dispatch();
    read_meter();
    result
}

/// One copy of this serves every `enter`, which keeps cartridges small.
#[inline(never)]
fn pay(cycles: u32) {
    spend_inline(cost(read_meter()) + u64::from(cycles));
}

/// Sleeps between interrupts.
#[inline(never)]
pub fn idle() -> ! {
    loop {
        // The devices' work would otherwise add up, in a long sleep, to look like an endless loop.
        read_meter();
        CPU.now.set(CPU.next_stop.get());
        stop();
        dispatch();
    }
}

/// Keeps the running code busy for `cycles`, plus however long it is preempted.
#[inline(never)]
pub fn spend(cycles: u64) {
    read_meter();
    spend_inline(cycles);
}

/// This runs 100,000 times in a simulated second, and a call would cost more than it does.
#[inline(always)]
fn spend_inline(cycles: u64) {
    let (end, turn) = (now() + cycles, CPU.turn_cycles.get() + cycles);
    CPU.turn_cycles.set(turn);
    if end < CPU.next_stop.get() {
        CPU.now.set(end);
    } else {
        spend_across_stops(cycles);
    }
    if turn > u64::from(ENDLESS_LOOP_SECONDS) * CPU_HZ {
        fault::solderless_endless_loop();
    }
}

#[inline(never)]
fn spend_across_stops(mut cycles: u64) {
    read_meter();
    while let Some(left) = cycles.checked_sub(CPU.next_stop.get() - now()) {
        cycles = left;
        CPU.now.set(CPU.next_stop.get());
        stop();
        dispatch();
    }
    CPU.now.set(now() + cycles);
}

/// Does one last thing, which neither an interrupt nor the host can come between.
pub fn in_no_time<R>(action: impl FnOnce() -> R) -> R {
    let moment = now();
    mask(true);
    CPU.host_due.set(NEVER);
    let result = action();
    CPU.now.set(moment);
    result
}

/// A task is back from an `.await`, so it is not in an endless loop.
pub fn begin_turn() {
    CPU.turn_cycles.set(0);
}

fn cost(meter_units: u32) -> u64 {
    (u64::from(meter_units) * CPU.unit_cost.get()) >> 16
}

/// Lets the host and the devices do what is due now.
///
/// A stop at which nothing is due changes nothing. That is why a run does not depend on where the
/// host pauses it.
#[inline(never)]
fn stop() {
    read_meter();
    while CPU.host_due.get() <= now() {
        match host::next_command() {
            Command::RunUntil(cycles) => CPU.host_due.set(origin() + cycles),
            Command::Boot { .. } => panic!("the host booted the board twice"),
            command => DEVICES.obey(command),
        }
    }
    let devices_due = clock::advance().min(rtos_port::advance_timers()).min(DEVICES.advance());
    CPU.next_stop.set(devices_due.min(CPU.host_due.get()));
}

/// A device has something to do at this moment, which is now or later.
pub fn stop_at(moment: u64) {
    CPU.next_stop.update(|next| next.min(moment));
}

pub fn raise(line: Line) {
    CPU.pending.update(|pending| pending | 1 << line.0);
}

pub fn lower(line: Line) {
    CPU.pending.update(|pending| pending & !(1 << line.0));
}

/// Turns interrupts off or on, and returns whether they were off.
pub fn mask(masked: bool) -> bool {
    CPU.masked.replace(masked)
}

/// Changes the priority of the running code, and returns what it was.
pub fn change_priority(change: impl FnOnce(u8) -> u8) -> u8 {
    CPU.priority.replace(change(CPU.priority.get()))
}

#[inline(always)]
fn dispatch() {
    if CPU.pending.get() != 0 && !CPU.masked.get() {
        run_urgent_handlers();
    }
}

/// Under overload this never returns, which is what starving the code beneath it means.
#[inline(never)]
fn run_urgent_handlers() {
    while let Some(line) = CPU.pending.get().checked_ilog2().map(|bit| Line(bit as u8))
        && line.priority() > CPU.priority.get()
    {
        lower(line);
        let preempted = (CPU.priority.replace(line.priority()), CPU.turn_cycles.take());
        spend(EXCEPTION_CYCLES);
        read_meter();
        line.handle();
        spend(cost(read_meter()) + EXCEPTION_CYCLES);
        CPU.priority.set(preempted.0);
        CPU.turn_cycles.set(preempted.1);
    }
}
