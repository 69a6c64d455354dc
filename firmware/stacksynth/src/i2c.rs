//! I2C1 to the display, fed by DMA so that tasks run while pixels are sent.

use core::{
    cell::UnsafeCell,
    sync::atomic::{
        AtomicBool,
        Ordering::{Relaxed, SeqCst},
        compiler_fence,
    },
    task::{Context, Poll},
};

use embassy_stm32::pac::{DMA1, I2C1, Interrupt, bdma::vals::Dir, i2c::vals::Autoend, interrupt};
use solderless_board::stacksynth::{NoAcknowledge, port::I2C_BURST};
use solderless_firmware::{DRIVER_PRIORITY, enable_interrupt};

use crate::{
    pins::{I2C_CLOCK, I2C_DATA},
    waiter::Waiter,
};

/// Channel 6, counted from 0, and its request from I2C1's transmitter.
const CHANNEL: usize = 5;
const REQUEST: u8 = 3;

struct Buffer(UnsafeCell<[u8; I2C_BURST]>);

// SAFETY: only `send` touches it, for the one owner of the bus, while the channel is off.
unsafe impl Sync for Buffer {}

static BUFFER: Buffer = Buffer(UnsafeCell::new([0; I2C_BURST]));
/// Once it has, the flags tell how the last transfer stands.
static HAS_SENT: AtomicBool = AtomicBool::new(false);
static WAITER: Waiter = Waiter::new();

/// This also abandons a transfer.
pub fn start() {
    I2C1.cr1().write(|control| control.set_pe(false));
    HAS_SENT.store(false, Relaxed);
    for pin in [I2C_CLOCK, I2C_DATA] {
        pin.make_open_drain();
        pin.route(4);
    }
    // Cycles, less one. The rest of the 200 in a bit go to the edges and their filter.
    I2C1.timingr().write(|timing| {
        timing.set_scll(145);
        timing.set_sclh(41);
        timing.set_scldel(7);
    });
    critical_section::with(|_| DMA1.cselr().modify(|requests| requests.set_cs(CHANNEL, REQUEST)));
    enable(false);
    enable_interrupt(Interrupt::I2C1_EV, DRIVER_PRIORITY);
    enable_interrupt(Interrupt::I2C1_ER, DRIVER_PRIORITY);
}

fn enable(interrupts_at_end: bool) {
    I2C1.cr1().write(|control| {
        control.set_pe(true);
        control.set_txdmaen(true);
        control.set_stopie(interrupts_at_end);
        control.set_errie(interrupts_at_end);
    });
}

pub fn send(address: u8, bytes: &[u8]) {
    let channel = DMA1.ch(CHANNEL);
    channel.cr().write(|control| control.set_en(false));
    // SAFETY: the channel is off.
    unsafe { (&mut *BUFFER.0.get())[..bytes.len()].copy_from_slice(bytes) };
    compiler_fence(SeqCst);
    // A refused transfer can leave a byte behind.
    I2C1.isr().write(|flags| flags.set_txe(true));
    I2C1.icr().write(|clear| {
        clear.set_stopcf(true);
        clear.set_nackcf(true);
        clear.set_arlocf(true);
        clear.set_berrcf(true);
    });
    channel.par().write_value(I2C1.txdr().as_ptr() as u32);
    channel.mar().write_value(BUFFER.0.get() as u32);
    channel.ndtr().write(|count| count.set_ndt(bytes.len() as u16));
    channel.cr().write(|control| {
        control.set_dir(Dir::FROM_MEMORY);
        control.set_minc(true);
        control.set_en(true);
    });
    I2C1.cr2().write(|control| {
        control.set_sadd(u16::from(address) << 1);
        control.set_nbytes(bytes.len() as u8);
        control.set_autoend(Autoend::AUTOMATIC);
        control.set_start(true);
    });
    HAS_SENT.store(true, Relaxed);
}

/// It reads the flags itself, so it also works after a fault, with interrupts off.
pub fn poll_idle(context: &Context) -> Poll<Result<(), NoAcknowledge>> {
    critical_section::with(|cs| {
        let flags = I2C1.isr().read();
        // Noise that looks like another master ends a transfer without a stop.
        if flags.arlo() || flags.stopf() && flags.nackf() {
            return Poll::Ready(Err(NoAcknowledge));
        }
        if flags.stopf() || !HAS_SENT.load(Relaxed) {
            return Poll::Ready(Ok(()));
        }
        // A master carries on after a bus error, so that flag must not keep interrupting.
        I2C1.icr().write(|clear| clear.set_berrcf(true));
        WAITER.wait(cs, context);
        enable(true);
        Poll::Pending
    })
}

fn on_end() {
    enable(false);
    critical_section::with(|cs| WAITER.wake(cs));
}

#[interrupt]
fn I2C1_EV() {
    on_end();
}

#[interrupt]
fn I2C1_ER() {
    on_end();
}
