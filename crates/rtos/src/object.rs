//! How locks, queues and shared words are known in the trace.

use core::cell::Cell;

use critical_section::Mutex;
use solderless_wire::{Event, ObjectId, ObjectKind};

use crate::kernel::Locked;

pub(crate) struct Label {
    pub name: &'static str,
    pub index: Option<u8>,
    kind: ObjectKind,
    /// With the last listener that was told its name.
    id: Mutex<Cell<Option<(ObjectId, u8)>>>,
}

impl Label {
    pub const fn new(kind: ObjectKind, name: &'static str) -> Self {
        Self { name, index: None, kind, id: Mutex::new(Cell::new(None)) }
    }

    /// The object's id. The first use announces its name, so later events can be short.
    fn id(&self, kernel: Locked) -> ObjectId {
        let (known, state) = (self.id.borrow(kernel.0), kernel.state());
        let object = match known.get() {
            Some((object, listener)) if listener == state.listener.get() => return object,
            Some((object, _)) => object,
            None => ObjectId(state.objects.replace(state.objects.get() + 1)),
        };
        known.set(Some((object, state.listener.get())));
        let Self { name, index, kind, .. } = *self;
        kernel.trace(Event::Named { object, kind, name, index });
        object
    }

    pub fn trace(&self, kernel: Locked, event: impl FnOnce(ObjectId) -> Event<'static>) {
        kernel.trace(event(self.id(kernel)));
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
