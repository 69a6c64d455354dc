//! A bxCAN controller: three mailboxes, a receive FIFO, filters and error counters.

use heapless::Deque;

use solderless_wire::can::{BusEvent, CanSettings, CanStatus, Frame, Node, SendError, Standing};

const PASSIVE_FROM: u16 = 128;
const OFF_FROM: u16 = 256;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mailbox {
    #[default]
    Empty,
    Waiting(Frame),
    Done(Result<(), SendError>),
}

/// The controller, without a bus and without time.
#[derive(Default)]
pub struct CanController {
    settings: Option<CanSettings>,
    mailboxes: [Mailbox; 3],
    received: Deque<Frame, 3>,
    transmit_errors: u16,
    receive_errors: u16,
    overruns: u32,
}

impl CanController {
    /// Bits of quiet after which a controller that was thrown off the bus may return.
    pub const RECOVERY_BITS: u64 = 128 * 11;

    /// Starts it, or changes its settings.
    pub fn configure(&mut self, settings: CanSettings) {
        self.settings = Some(settings);
    }

    /// Puts a frame in a free mailbox, and returns which.
    pub fn submit(&mut self, frame: Frame) -> Option<u8> {
        let free =
            self.mailboxes.iter().position(|mailbox| !matches!(mailbox, Mailbox::Waiting(_)))?;
        self.mailboxes[free] = Mailbox::Waiting(frame);
        Some(free as u8)
    }

    /// How a mailbox's frame has fared, once it no longer waits.
    pub fn outcome(&self, mailbox: u8) -> Option<Result<(), SendError>> {
        match self.mailboxes[usize::from(mailbox)] {
            Mailbox::Waiting(_) => None,
            Mailbox::Done(outcome) => Some(outcome),
            Mailbox::Empty => Some(Err(SendError::Aborted)),
        }
    }

    /// Withdraws a mailbox's frame, if it still waits.
    pub fn abort(&mut self, mailbox: u8) {
        if self.outcome(mailbox).is_none() {
            self.mailboxes[usize::from(mailbox)] = Mailbox::Empty;
        }
    }

    /// The oldest frame that has arrived.
    pub fn receive(&mut self) -> Option<Frame> {
        self.received.pop_front()
    }

    /// The counters.
    pub fn status(&self) -> CanStatus {
        CanStatus {
            transmit_errors: self.transmit_errors.min(255) as u8,
            receive_errors: self.receive_errors.min(255) as u8,
            is_bus_off: self.transmit_errors >= OFF_FROM,
            overruns: self.overruns,
        }
    }

    /// The frame that goes next: the smallest identifier, and among equals the lowest mailbox.
    pub fn next_frame(&self) -> Option<Frame> {
        let waiting = self.mailboxes.iter().filter_map(|mailbox| match mailbox {
            Mailbox::Waiting(frame) => Some(*frame),
            _ => None,
        });
        waiting.min_by_key(Frame::id)
    }

    /// Whether it talks only to itself.
    pub fn is_in_loopback(&self) -> bool {
        self.settings.is_some_and(|settings| settings.loopback)
    }

    /// How the bus sees it.
    pub fn node(&self) -> Node {
        if self.settings.is_none() || self.is_in_loopback() || self.status().is_bus_off {
            return Node::default();
        }
        let is_passive = self.transmit_errors.max(self.receive_errors) >= PASSIVE_FROM;
        Node {
            standing: if is_passive { Standing::Passive } else { Standing::Active },
            wants: self.next_frame(),
        }
    }

    /// It has waited out its time off the bus.
    pub fn recover(&mut self) {
        (self.transmit_errors, self.receive_errors) = (0, 0);
    }

    /// Something has happened on the bus.
    pub fn hear(&mut self, event: BusEvent) {
        let Some(settings) = self.settings else { return };
        match event {
            BusEvent::Attempted(frame, outcome) => {
                self.transmit_errors = match outcome {
                    Ok(()) => self.transmit_errors.saturating_sub(1),
                    // This exception is why a lone node stays on the bus, and tries for ever.
                    Err(SendError::NoAcknowledge) if self.node().standing == Standing::Passive => {
                        self.transmit_errors
                    }
                    Err(SendError::NoAcknowledge | SendError::Collision) => {
                        self.transmit_errors + 8
                    }
                    Err(_) => self.transmit_errors,
                };
                let mailbox =
                    self.mailboxes.iter_mut().find(|mailbox| **mailbox == Mailbox::Waiting(frame));
                if let Some(mailbox) = mailbox.filter(|_| outcome.is_ok() || !settings.retransmit) {
                    *mailbox = Mailbox::Done(outcome);
                }
            }
            BusEvent::Received(frame) => {
                self.receive_errors = self.receive_errors.min(PASSIVE_FROM).saturating_sub(1);
                if !settings.filters.iter().flatten().any(|filter| filter.passes(frame.id())) {
                    return;
                }
                // The newest frame replaces the one before it.
                if self.received.is_full() {
                    self.received.pop_back();
                    self.overruns += 1;
                }
                let _ = self.received.push_back(frame);
            }
            BusEvent::Corrupted => self.receive_errors = (self.receive_errors + 1).min(255),
        }
    }
}
