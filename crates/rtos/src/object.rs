//! How locks, queues and shared words are known in the trace.

use core::cell::Cell;

use critical_section::Mutex;
use solderless_wire::{Event, ObjectId, ObjectKind};

use crate::kernel::Locked;

const NO_INDEX: u8 = u8::MAX;
const NO_ID: u16 = u16::MAX;

/// Apps have these by the dozen, so it does without `Option`s, and its owner keeps its kind.
pub(crate) struct Label {
    pub name: &'static str,
    pub index: u8,
    id: Mutex<Cell<u16>>,
    /// The last listener that was told its name.
    told: Mutex<Cell<u8>>,
}

impl Label {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            index: NO_INDEX,
            id: Mutex::new(Cell::new(NO_ID)),
            told: Mutex::new(Cell::new(0)),
        }
    }

    /// The object's id. The first use announces its name, so later events can be short.
    pub fn id(&self, kernel: Locked, kind: ObjectKind) -> ObjectId {
        let (id, state) = (self.id.borrow(kernel.0), kernel.state());
        let is_new = id.get() == NO_ID;
        if is_new {
            id.set(state.objects.replace(state.objects.get() + 1));
        }
        let (object, listener) = (ObjectId(id.get()), state.listener.get());
        if self.told.borrow(kernel.0).replace(listener) != listener || is_new {
            let index = Some(self.index).filter(|&index| index != NO_INDEX);
            kernel.trace(Event::Named { object, kind, name: self.name, index });
        }
        object
    }
}

/// Makes an array of semaphores, queues or shared words that the trace tells apart by number.
///
/// ```
/// use solderless_rtos::{Semaphore, numbered};
///
/// // "fork 0" to "fork 4"
/// static FORKS: [Semaphore; 5] = numbered![Semaphore::binary("fork", true); 5];
/// ```
#[macro_export]
macro_rules! numbered {
    [$object:expr; $count:expr] => {{
        let mut objects = [const { $object }; $count];
        let mut index = 0;
        while index < $count {
            objects[index].__number(index as u8);
            index += 1;
        }
        objects
    }};
}
