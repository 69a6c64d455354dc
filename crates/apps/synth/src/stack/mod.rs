//! Several modules as one keyboard: their frames on the CAN bus, and the handshake that orders them.

mod handshake;
mod packet;

use core::ops::RangeInclusive;

pub use handshake::{Handshake, Role};
pub use packet::Packet;
use solderless_board::stacksynth::{CanSender, CanSettings, Filter, SendError};
use solderless_rtos::{Duration, Queue, Shared, sleep, task};

pub const OCTAVES: RangeInclusive<u8> = 1..=8;

pub static OCTAVE: Shared<u8> = Shared::new("octave", 4);
/// Counted from 0 at the west end.
pub static POSITION: Shared<u8> = Shared::new("position", 0);
pub static MODULES: Shared<u8> = Shared::new("modules", 1);
pub static BAD_FRAMES: Shared<u32> = Shared::new("bad_frames", 0);
/// What the scan should put on the handshake line to the east.
pub static EAST_SIGNAL: Shared<bool> = Shared::new("east signal", true);

/// Left to itself, the controller would repeat a frame for ever if nobody answered, and two
/// colliding modules would repeat theirs in step. So each frame gets one try, and `transmit` decides.
pub const CAN_SETTINGS: CanSettings = CanSettings {
    loopback: false,
    retransmit: false,
    filters: [
        Some(Filter::only(packet::NOTE_ID)),
        Some(Filter::only(packet::STACK_ID)),
        None,
        None,
    ],
};

static OUTBOX: Queue<Packet, 96> = Queue::new("outbox");
/// The packets in the outbox, and the one on its way.
static UNSENT: Shared<u8> = Shared::new("unsent", 0);
/// Set when a packet had to be given up. A new handshake then puts every note right.
static HAS_LOST: Shared<bool> = Shared::new("has lost", false);

/// Queues a packet. It never waits.
pub fn send(packet: Packet) {
    if OUTBOX.try_send(packet).is_ok() {
        UNSENT.update(|count| count + 1);
    } else {
        HAS_LOST.store(true);
    }
}

/// Drops what is queued, which is about a stack that no longer exists.
fn forget_unsent() {
    while OUTBOX.try_receive().is_some() {
        UNSENT.update(|count| count - 1);
    }
    HAS_LOST.store(false);
}

#[task(priority = 3)]
pub async fn transmit(mut can: CanSender) {
    /// A little longer than the longest frame.
    const SLOT: Duration = Duration::from_micros(1200);
    loop {
        let packet = OUTBOX.receive().await;
        let (mut unanswered, mut collisions) = (0, 0);
        while let Err(error) = can.send(packet.to_frame()).await {
            match error {
                SendError::LostArbitration => continue,
                SendError::Collision => collisions += 1,
                _ => unanswered += 1,
            }
            if unanswered == 3 || collisions == 30 {
                // Modules that ask for a restart in the same instant leave nobody to acknowledge.
                HAS_LOST.update(|has_lost| has_lost || packet != Packet::Restart);
                break;
            }
            // All notes share one identifier, so arbitration cannot part two modules. This does.
            sleep(SLOT * u32::from(POSITION.load())).await;
        }
        UNSENT.update(|count| count - 1);
    }
}
