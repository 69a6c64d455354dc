//! The mailbox, through which the cartridge talks with its host.

use core::cell::{Cell, UnsafeCell};

use solderless_wire::{
    Command, Record,
    abi::{self, INBOX_SIZE, Mailbox, OUTBOX_SIZE},
};

use crate::{
    Global, cpu,
    intrinsics::{pause, read_meter},
};

/// Room for the largest record, a whole frame, and for a fault after it.
const RESERVE: usize = 34 * 1024;

static MAILBOX: Global<UnsafeCell<Mailbox>> = Global(UnsafeCell::new(Mailbox {
    version: 0,
    arrived: 0,
    outbox_len: 0,
    inbox: [0; INBOX_SIZE],
    outbox: [0; OUTBOX_SIZE],
}));

static HAS_STOPPED: Global<Cell<bool>> = Global(Cell::new(false));

fn with_mailbox<R>(action: impl FnOnce(&mut Mailbox) -> R) -> R {
    // SAFETY: no action calls this again or pauses, and the host looks only during a pause.
    action(unsafe { &mut *MAILBOX.get() })
}

#[unsafe(no_mangle)]
extern "C" fn solderless_mailbox() -> *mut Mailbox {
    // Set here, the mailbox starts as zeros and takes no room in the file.
    with_mailbox(|mailbox| mailbox.version = abi::VERSION);
    MAILBOX.get()
}

/// Tells the host something, and lets it empty the outbox if that is getting full.
pub fn report(record: Record) {
    if !HAS_STOPPED.get() && post(record) > OUTBOX_SIZE - RESERVE {
        pause();
    }
}

/// From now on, [`report`] does nothing.
pub fn stop_reporting() {
    HAS_STOPPED.set(true);
}

/// Tells the host something without pausing. Returns how full the outbox is.
#[inline(never)]
pub fn post(record: Record) -> usize {
    // Unmetered, the encoding is faster.
    read_meter();
    with_mailbox(|mailbox| {
        let free = &mut mailbox.outbox[mailbox.outbox_len as usize..];
        let Ok(used) = postcard::to_slice(&(cpu::since_time_zero(), record), free) else {
            core::arch::wasm32::unreachable()
        };
        mailbox.outbox_len += used.len() as u32;
        mailbox.outbox_len as usize
    })
}

/// Pauses until the host sends a command.
pub fn next_command() -> Command {
    with_mailbox(|mailbox| mailbox.arrived = 1);
    pause();
    with_mailbox(|mailbox| {
        mailbox.arrived = 0;
        postcard::from_bytes(&mailbox.inbox).expect("the host sent an unknown command")
    })
}
