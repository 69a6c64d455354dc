//! What modules say to each other.

use solderless_board::stacksynth::Frame;

use super::OCTAVES;

/// The course's note frames.
pub const NOTE_ID: u16 = 0x123;
/// The handshake's own, which win the bus from notes.
pub const STACK_ID: u16 = 0x100;

/// Far more than fit on a desk.
const MOST_MODULES: u8 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packet {
    Note {
        pitch: u8,
        is_held: bool,
    },
    /// A module was plugged in or out, so everyone starts the handshake again.
    Restart,
    /// The sender has its place. Its eastern neighbour's turn comes next.
    Placed {
        position: u8,
        octave: u8,
    },
    /// The east end has its place.
    Done {
        modules: u8,
    },
    /// The westmost module's octave has changed.
    Octave(u8),
}

impl Packet {
    pub fn to_frame(self) -> Frame {
        match self {
            Self::Note { pitch, is_held } => Frame::new(
                NOTE_ID,
                &[if is_held { b'P' } else { b'R' }, pitch / 12 - 1, pitch % 12, 0, 0, 0, 0, 0],
            ),
            Self::Restart => Frame::new(STACK_ID, b"S"),
            Self::Placed { position, octave } => Frame::new(STACK_ID, &[b'H', position, octave]),
            Self::Done { modules } => Frame::new(STACK_ID, &[b'D', modules]),
            Self::Octave(octave) => Frame::new(STACK_ID, &[b'O', octave]),
        }
        .expect("a packet fits a frame")
    }

    /// `None` for a malformed frame. Other synthesisers put extras in a note's last five bytes.
    pub fn from_frame(frame: &Frame) -> Option<Self> {
        Some(match (frame.id(), frame.data()) {
            (NOTE_ID, &[kind @ (b'P' | b'R'), octave @ 0..=8, semitone @ 0..12, _, _, _, _, _]) => {
                Self::Note { pitch: 12 * (octave + 1) + semitone, is_held: kind == b'P' }
            }
            (STACK_ID, b"S") => Self::Restart,
            (STACK_ID, &[b'H', position @ 0..MOST_MODULES, octave])
                if OCTAVES.contains(&octave) =>
            {
                Self::Placed { position, octave }
            }
            (STACK_ID, &[b'D', modules @ 1..=MOST_MODULES]) => Self::Done { modules },
            (STACK_ID, &[b'O', octave]) if OCTAVES.contains(&octave) => Self::Octave(octave),
            _ => return None,
        })
    }
}
