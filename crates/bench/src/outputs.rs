//! Everything that comes out of a board, and the digest over it.

use solderless_analysis::Analysis;
use solderless_scenario::Manifest;
use solderless_wire::{Event, Record};
use xxhash_rust::xxh64::Xxh64;

use crate::{CYCLES_PER_SAMPLE, Screen, Trap, buzzer::Buzzer};

/// Hears of what a run produces, as it happens. Times are cycles after time zero.
#[allow(unused_variables)]
pub trait Observer {
    /// The next stretch of sound.
    fn samples(&mut self, samples: &[i16]) {}

    /// The display shows a new picture.
    fn frame(&mut self, cycles: u64, screen: &Screen) {}

    /// The buzzer's period is now this many cycles, or 0 for silence.
    fn tone(&mut self, cycles: u64, period: u32) {}

    /// The app logs a line.
    fn log(&mut self, cycles: u64, line: &str) {}

    /// The scheduler does something. `analysis` has seen the event already.
    fn event(&mut self, cycles: u64, event: Event, analysis: &Analysis) {}
}

/// Nobody is listening.
impl Observer for () {}

pub(crate) struct Outputs {
    pub screen: Screen,
    pub frames: u64,
    pub watches: Vec<i32>,
    pub leds: u8,
    pub analysis: Analysis,
    /// The time of the latest record.
    pub latest: u64,
    buzzer: Buzzer,
    samples_done: u64,
    /// Two hashes, because how records and samples interleave depends on the host's slices.
    record_hash: Xxh64,
    sample_hash: Xxh64,
}

impl Outputs {
    pub fn new(manifest: &Manifest) -> Self {
        Self {
            screen: Screen::of(manifest.board),
            frames: 0,
            watches: vec![0; manifest.watches.len()],
            leds: 0,
            analysis: Analysis::default(),
            latest: 0,
            buzzer: Buzzer::default(),
            samples_done: 0,
            record_hash: Xxh64::new(0),
            sample_hash: Xxh64::new(0),
        }
    }

    #[inline]
    pub fn take(
        &mut self,
        cycles: u64,
        record: Record,
        bytes: &[u8],
        observer: &mut impl Observer,
    ) -> Result<(), Trap> {
        self.latest = cycles;
        self.record_hash.update(bytes);
        match record {
            Record::Trace(event) => {
                self.analysis.follow(cycles, event);
                observer.event(cycles, event, &self.analysis);
            }
            Record::Frame(rows) => {
                self.screen.update(rows).ok_or(Trap::Garbled)?;
                self.frames += 1;
                observer.frame(cycles, &self.screen);
            }
            Record::Buzzer { period } => {
                self.sound_until(cycles, observer);
                self.buzzer.drive(period);
                observer.tone(cycles, period);
            }
            Record::Watch { index, value } => {
                *self.watches.get_mut(usize::from(index)).ok_or(Trap::Garbled)? = value;
            }
            Record::Log(line) => observer.log(cycles, line),
            Record::Leds(leds) => self.leds = leds,
            Record::Fault(_) => {}
            Record::Declare(_) => return Err(Trap::Garbled),
        }
        Ok(())
    }

    /// Makes every sample that falls before this moment.
    pub fn sound_until(&mut self, cycles: u64, observer: &mut impl Observer) {
        const BLOCK: usize = 256;
        let due = cycles.div_ceil(CYCLES_PER_SAMPLE);
        while self.samples_done < due {
            let count = (due - self.samples_done).min(BLOCK as u64) as usize;
            let mut block = [0; BLOCK];
            self.buzzer.render(&mut block[..count]);
            self.sample_hash.update(block.map(i16::to_le_bytes)[..count].as_flattened());
            observer.samples(&block[..count]);
            self.samples_done += count as u64;
        }
    }

    pub fn digest(&self) -> u64 {
        let mut both = self.record_hash.clone();
        both.update(&self.sample_hash.digest().to_le_bytes());
        both.digest()
    }
}
