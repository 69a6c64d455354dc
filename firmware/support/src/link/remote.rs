//! The controls as the host holds them. A board combines these with its real ones.

use core::sync::atomic::{AtomicI16, AtomicU32, Ordering::Relaxed};

use solderless_wire::{Action, Button, STICK_FULL};

/// What the host holds.
pub static REMOTE: Remote =
    Remote { pressed: AtomicU32::new(0), stick: [const { AtomicI16::new(0) }; 2] };

/// A host's hold on the controls.
pub struct Remote {
    /// A bit for each `Button`.
    pressed: AtomicU32,
    stick: [AtomicI16; 2],
}

impl Remote {
    /// Whether the host holds a button down.
    pub fn is_pressed(&self, button: Button) -> bool {
        self.pressed.load(Relaxed) & button.bit() != 0
    }

    /// Whether the host holds any.
    #[inline]
    pub fn holds_a_button(&self) -> bool {
        self.pressed.load(Relaxed) != 0
    }

    /// How far the host pushes the stick, to the right and up.
    pub fn stick(&self) -> [i16; 2] {
        self.stick.each_ref().map(|axis| axis.load(Relaxed))
    }

    /// Returns `false` if the action had to be dropped.
    pub(super) fn act(&self, action: Action) -> bool {
        match action {
            Action::Press(button) => _ = self.pressed.fetch_or(button.bit(), Relaxed),
            Action::Release(button) => _ = self.pressed.fetch_and(!button.bit(), Relaxed),
            Action::Stick { x, y } => {
                for (axis, value) in self.stick.iter().zip([x, y]) {
                    axis.store(value.clamp(-STICK_FULL, STICK_FULL), Relaxed);
                }
            }
            _ => return crate::CHIP.accept(action),
        }
        true
    }
}
