//! Paints transfers and the levels of wires.

use solderless_analysis::Track;
use solderless_signals::{Bus, Trace, Transfer};

use super::{paint::Strip, pen::Ink, row};

impl Strip<'_> {
    /// Paints each transfer that is wide enough with `paint`, and marks where the others are.
    pub fn transfers(
        &mut self,
        transfers: &Track<Transfer>,
        mut paint: impl FnMut(&mut Self, u64, &Transfer),
    ) {
        let mut now = self.range.0;
        while let Some((began, transfer)) =
            transfers.covering(now).find(|(began, transfer)| began + transfer.cycles > now)
            && *began < self.range.1
        {
            let ended = began + transfer.cycles;
            if transfer.cycles >= self.grain {
                paint(self, *began, transfer);
                now = ended;
            } else {
                self.pen.fill(
                    Ink::Bus,
                    self.across(*began, ended.max(began + self.grain / 2)),
                    self.down(0.8),
                );
                now = ended.next_multiple_of(self.grain);
            }
        }
    }

    pub fn transfer(&mut self, began: u64, transfer: &Transfer) {
        let (left, right) = self.across(began, began + transfer.cycles);
        self.pen.fill(Ink::Bus, (left, right - 1.0), self.down(0.8));
        if transfer.has_failed() {
            self.pen.alarm(right, self.middle);
        }
        if self.pen.room((left, right)) > 3 {
            let text = transfer.describe();
            let starts = [" (", ",", " of "].map(|end| text.split(end).next().unwrap_or_default());
            let gist = starts[0].rsplit(": ").next().unwrap_or_default();
            self.pen.label(
                (left, right),
                0.5,
                self.middle,
                &[&text, starts[0], starts[1], starts[2], gist],
            );
        }
    }

    pub fn fields(&mut self, began: u64, transfer: &Transfer) {
        if 8 * transfer.bit_cycles < 2 * self.grain {
            return self.pen.fill(
                Ink::Bus,
                self.across(began, began + transfer.cycles),
                self.down(0.8),
            );
        }
        transfer.fields(|from, until, text| {
            if from < until && began + until > self.range.0 && began + from < self.range.1 {
                let across = self.across(began + from, began + until);
                self.pen.outline(Ink::Bus, across, self.down(1.0));
                self.label(across, 0.5, text);
            }
        });
    }

    pub fn wire(&mut self, transfers: &Track<Transfer>, bus: Bus, wanted: usize) {
        let (mut since, mut level) = (self.range.0, bus.idle_level());
        self.transfers(transfers, |strip, began, transfer| {
            if transfer.bit_cycles < strip.grain {
                strip.level(since, began, Some(level));
                strip.level(began, began + transfer.cycles, None);
                since = began + transfer.cycles;
                return;
            }
            transfer.levels(|at, wire, new| {
                if wire == wanted && new != level {
                    strip.level(since, began + at, Some(level));
                    (since, level) = (began + at, new);
                }
            });
        });
        self.level(since, self.range.1, Some(level));
    }

    /// A wire's level, which begins with an edge. `None` is a blur of edges.
    pub fn level(&mut self, from: u64, until: u64, is_high: Option<bool>) {
        if until <= self.range.0 || from >= self.range.1.min(until) {
            return;
        }
        let (across @ (left, _), down @ (top, bottom)) =
            (self.across(from, until.min(self.range.1)), self.down(0.8));
        let Some(is_high) = is_high else { return self.pen.fill(Ink::Bus, across, down) };
        if is_high {
            self.pen.fill(Ink::Tint, across, down);
        }
        self.pen.fill(
            Ink::Running,
            across,
            if is_high { (top, top + 2.0) } else { (bottom - 2.0, bottom) },
        );
        if from > self.range.0 {
            self.pen.fill(Ink::Running, (left - 0.5, left + 1.0), down);
        }
    }

    pub fn buzzer(&mut self, Trace { capture, .. }: &Trace) {
        capture.buzzer.stretches(self.range, self.grain, |from, until, period| {
            match period.copied() {
                Some(0) => return self.level(from, until, Some(false)),
                Some(period) if u64::from(period) > 2 * self.grain => {
                    let (mut since, mut level) = (from, false);
                    capture.buzzer_levels((from, until), |at, new| {
                        self.level(since, at, Some(level));
                        (since, level) = (at, new);
                    });
                    self.level(since, until, Some(level));
                }
                _ => self.level(from, until, None),
            }
            self.label(self.across(from, until), 0.5, || {
                period.map_or_default(|&period| row::tone(period))
            });
        });
    }
}
