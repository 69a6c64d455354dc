//! The notes of one loop.

/// 512 notes, each with a start and an end.
const CAPACITY: usize = 1024;
/// A moment within a loop is 16 bits of milliseconds.
pub const LONGEST_MS: u32 = 65_000;

const IS_HELD: u8 = 0x80;

/// A note starts or ends.
#[derive(Clone, Copy)]
pub struct Event {
    pub at_ms: u16,
    pub pitch: u8,
    pub is_held: bool,
}

impl Event {
    pub fn from_bytes([low, high, note]: [u8; 3]) -> Self {
        Self {
            at_ms: u16::from_le_bytes([low, high]),
            pitch: note & !IS_HELD,
            is_held: note & IS_HELD != 0,
        }
    }

    fn to_bytes(self) -> [u8; 3] {
        let [low, high] = self.at_ms.to_le_bytes();
        [low, high, self.pitch | if self.is_held { IS_HELD } else { 0 }]
    }
}

/// Events in order of time, three bytes each. The first three bytes hold the loop's length instead.
pub struct Track {
    entries: [[u8; 3]; 1 + CAPACITY],
    count: usize,
}

impl Track {
    pub const EMPTY: Self = Self { entries: [[0; 3]; 1 + CAPACITY], count: 0 };

    pub fn clear(&mut self) {
        (self.entries[0], self.count) = ([0; 3], 0);
    }

    pub fn length_ms(&self) -> u32 {
        Event::from_bytes(self.entries[0]).at_ms.into()
    }

    pub fn set_length(&mut self, milliseconds: u32) {
        self.entries[0] = Event { at_ms: milliseconds as u16, pitch: 0, is_held: false }.to_bytes();
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn room(&self) -> usize {
        CAPACITY - self.count
    }

    pub fn get(&self, index: usize) -> Option<Event> {
        self.entries[1..=self.count].get(index).copied().map(Event::from_bytes)
    }

    pub fn last_ms(&self) -> u32 {
        self.get(self.count.wrapping_sub(1)).map_or(0, |event| event.at_ms.into())
    }

    /// How many events come before a moment.
    pub fn count_before(&self, at_ms: u32) -> usize {
        self.entries[1..=self.count]
            .partition_point(|&bytes| u32::from(Event::from_bytes(bytes).at_ms) < at_ms)
    }

    /// Adds an event at the end, unless the track is full or the event is out of order.
    pub fn push(&mut self, event: Event) {
        if self.room() > 0 && u32::from(event.at_ms) >= self.last_ms() {
            self.count += 1;
            self.entries[self.count] = event.to_bytes();
        }
    }

    /// The track as the page keeps it.
    pub fn as_bytes(&self) -> &[u8] {
        self.entries[..=self.count].as_flattened()
    }
}
