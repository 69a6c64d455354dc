//! How modules find their order.
//!
//! Each module has a signal to each neighbour, and all are on at first. The one with nobody to its
//! west takes position 0, says so on the bus, and turns its eastward signal off. That tells its
//! neighbour to take the next position and do the same. The east end says that all are done, and
//! the signals go on again, so that any change from then on means a plug has moved.

use super::{
    EAST_SIGNAL, HAS_LOST, MODULES, OCTAVE, OCTAVES, POSITION, Packet, UNSENT, forget_unsent, send,
};

/// Long enough for every module to hear of a restart, and for a plug to stop bouncing.
const SETTLING_MS: u32 = 20;
/// Long enough for a frame to be read, or a signal to be scanned.
const REACTION_MS: u32 = 5;
const PATIENCE_MS: u32 = 200;

/// What a module does with its notes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Sounding,
    Sending,
    /// It has a western neighbour, but no place yet.
    Undecided,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Settling,
    /// For the western signal to go off.
    Waiting,
    /// Until its own position is on the bus.
    Announcing,
    /// Until the east end has its place.
    Placed,
    Ready,
}

pub struct Handshake {
    state: State,
    /// Milliseconds in this state.
    age: u32,
    /// The neighbours that this handshake has found.
    west: bool,
    east: bool,
    /// The position and octave that were last announced.
    heard: Option<(u8, u8)>,
    /// Whether the stack has changed since `take_change` was last called.
    has_changed: bool,
}

impl Handshake {
    pub fn new() -> Self {
        Self {
            state: State::Settling,
            age: 0,
            west: false,
            east: false,
            heard: None,
            has_changed: false,
        }
    }

    pub fn role(&self) -> Role {
        match (self.west, self.state) {
            (false, _) => Role::Sounding,
            // By then the module that sounds has heard that all are done, too.
            (true, State::Ready) => Role::Sending,
            (true, _) => Role::Undecided,
        }
    }

    /// Whether notes from other modules must be forgotten.
    pub fn take_change(&mut self) -> bool {
        core::mem::take(&mut self.has_changed)
    }

    /// Call this every millisecond, with the neighbours' signals.
    pub fn tick(&mut self, west: bool, east: bool) {
        self.age = self.age.saturating_add(1);
        match self.state {
            State::Settling => {
                // A neighbour that heard of the restart earlier may be passing the turn already.
                (self.west, self.east) = (self.west && self.age > 1 || west, east);
                match self.west {
                    _ if self.age < SETTLING_MS => {}
                    true => self.enter(State::Waiting),
                    false => self.take_place(0, OCTAVE.load()),
                }
            }
            State::Waiting if !west => match self.heard {
                Some((position, octave)) => self.take_place(position + 1, octave + 1),
                None => self.restart(west || east),
            },
            State::Announcing if UNSENT.load() == 0 && self.age >= REACTION_MS => {
                EAST_SIGNAL.store(false);
                self.enter(State::Placed);
            }
            State::Waiting | State::Announcing | State::Placed if self.age > PATIENCE_MS => {
                self.restart(west || east)
            }
            State::Ready
                if self.age > 2 * REACTION_MS
                    && ((west, east) != (self.west, self.east) || HAS_LOST.load()) =>
            {
                self.restart(west || east);
            }
            _ => {}
        }
    }

    pub fn hear(&mut self, packet: Packet) {
        match packet {
            Packet::Restart => self.restart(false),
            Packet::Placed { position, octave } => self.heard = Some((position, octave)),
            Packet::Done { modules } if self.state == State::Placed => self.finish(modules),
            Packet::Octave(westmost) => set_octave(westmost + POSITION.load()),
            _ => {}
        }
    }

    /// Moves the whole stack up or down by octaves.
    pub fn transpose(&self, by: i8) {
        let westmost = OCTAVE.load().saturating_sub(POSITION.load()).saturating_add_signed(by);
        let highest = OCTAVES.end().saturating_sub(MODULES.load() - 1);
        let westmost = westmost.min(highest).max(*OCTAVES.start());
        set_octave(westmost + POSITION.load());
        if self.west || self.east {
            send(Packet::Octave(westmost));
        }
    }

    fn take_place(&mut self, position: u8, octave: u8) {
        POSITION.store(position);
        set_octave(octave);
        if self.east {
            send(Packet::Placed { position, octave: OCTAVE.load() });
            return self.enter(State::Announcing);
        }
        // A lone module sends nothing: nobody would acknowledge it.
        if self.west {
            send(Packet::Done { modules: position + 1 });
        }
        self.finish(position + 1);
    }

    fn finish(&mut self, modules: u8) {
        MODULES.store(modules);
        EAST_SIGNAL.store(true);
        self.enter(State::Ready);
    }

    fn restart(&mut self, tell_others: bool) {
        forget_unsent();
        if tell_others {
            send(Packet::Restart);
        }
        EAST_SIGNAL.store(true);
        (self.heard, self.has_changed) = (None, true);
        self.enter(State::Settling);
    }

    fn enter(&mut self, state: State) {
        (self.state, self.age) = (state, 0);
    }
}

fn set_octave(octave: u8) {
    OCTAVE.store(octave.min(*OCTAVES.end()));
}
