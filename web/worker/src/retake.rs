//! Makes a stretch of a run again on a second bench, for its trace or for its sound.
//!
//! Neither has to be kept that way, and looking cannot change the run itself.

use std::mem;

use solderless_bench::{Attempt, Bench, Observer};
use solderless_engine::{Browser, now};
use solderless_protocol::{Notice, TracePiece, TraceWish};
use solderless_wire::{CPU_HZ, CYCLES_PER_MILLI, Record};

use crate::{notify, run::Deck, speakers::Speakers};

const RECORDED: u64 = 5 * 60 * CPU_HZ;
/// Short, so that a retake gives way to the speaker in time.
const SLICE: u64 = 5 * CYCLES_PER_MILLI;

/// Runs towards a moment until the wall clock reaches `deadline`. Returns whether it got there.
fn advance(
    bench: &mut Bench<Browser>,
    to: u64,
    deadline: f64,
    mut observer: &mut dyn Observer,
) -> bool {
    while bench.now() < to && !bench.is_over() {
        bench.run_until(to.min(bench.now() + SLICE), &mut observer);
        if now() > deadline {
            return false;
        }
    }
    true
}

/// Follows the present moment, and sends the page one board's trace.
pub struct Tap {
    bench: Bench<Browser>,
    branch: u32,
    /// Where the page's trace starts.
    start: u64,
    gathered: Gathered,
}

struct Gathered {
    wish: TraceWish,
    piece: TracePiece,
}

impl Observer for Gathered {
    fn record(&mut self, cycles: u64, board: u8, record: &Record, bytes: &[u8]) {
        use Record::{Buzzer, Can, Handshake, Leds, Signal, Trace};
        if board == self.wish.board
            && let Trace(_) | Signal(_) | Leds(_) | Buzzer { .. } | Handshake { .. } | Can(_) =
                record
            && let Ok((_, record)) = postcard::take_from_bytes::<u64>(bytes)
        {
            // A board that was added later has a clock of its own.
            self.piece.records.extend(
                postcard::to_slice(&cycles, &mut [0; 10]).iter().flat_map(|time| time.iter()),
            );
            self.piece.records.extend(record);
        }
    }

    fn attempt(&mut self, attempt: &Attempt) {
        self.piece.attempts.push(*attempt);
    }
}

impl Tap {
    pub fn new(deck: &Deck, wish: TraceWish) -> Option<Self> {
        let mut bench = deck.fork(deck.bench().now().saturating_sub(wish.span))?;
        let start = bench.now();
        let mut piece = TracePiece { starts_over: true, from: start, ..TracePiece::default() };
        if let Some(board) = bench.board(wish.board) {
            board.analysis.recap(&mut |event| {
                piece
                    .records
                    .extend(postcard::to_vec(&(start, Record::Trace(event))).unwrap_or_default());
            });
        }
        let mut gathered = Gathered { wish, piece };
        if wish.signals {
            bench.probe(true, &mut (&mut gathered as &mut dyn Observer));
        }
        Some(Self { bench, branch: deck.branch(), start, gathered })
    }

    pub fn follow(&mut self, deck: &Deck, deadline: f64) -> Option<()> {
        let (present, wish) = (deck.bench().now(), self.gathered.wish);
        let reach = self.bench.now().saturating_add(wish.span).saturating_add(60 * CPU_HZ);
        if self.branch != deck.branch() || !(self.start..=reach).contains(&present) {
            *self = Self::new(deck, wish)?;
        }
        // What led up to a fault is in the cycle in which time stopped.
        let to = present + u64::from(deck.bench().fault().is_some());
        self.bench.follow(deck.bench(), to);
        advance(&mut self.bench, to, deadline, &mut self.gathered);

        let (piece, until) = (&mut self.gathered.piece, self.bench.now());
        if piece.starts_over || piece.from != until {
            let piece = mem::replace(piece, TracePiece { from: until, ..TracePiece::default() });
            let born = self.bench.board(wish.board).map_or(0, |board| board.born);
            notify(&Notice::Trace(TracePiece { born, until, ..piece }));
        }
        Some(())
    }
}

/// Makes the sound of the minutes up to a moment.
pub struct Recording {
    bench: Bench<Browser>,
    until: u64,
    speakers: Speakers,
    samples: Vec<u8>,
}

impl Recording {
    pub fn new(deck: &Deck) -> Option<Self> {
        let until = deck.bench().now();
        let bench = deck.fork(until.saturating_sub(RECORDED))?;
        Some(Self { bench, until, speakers: Speakers::default(), samples: Vec::new() })
    }

    /// Returns whether it is done, and has been sent.
    pub fn work(&mut self, deadline: f64) -> bool {
        let is_done = advance(&mut self.bench, self.until, deadline, &mut self.speakers);
        while self.speakers.waiting() > 0 {
            self.samples.extend(self.speakers.next()[1].to_le_bytes());
        }
        if is_done {
            notify(&Notice::Recording(mem::take(&mut self.samples)));
        }
        is_done
    }
}
