//! The mock StackSynth: the matrix, the converter, I2C to the display, the DAC and CAN.

use core::{
    cell::{Cell, LazyCell, RefCell, RefMut},
    task::{Context, Poll, Waker},
};

use heapless::Vec;
use solderless_board::stacksynth::{
    Axis, BLOCK_FRAMES, CanSettings, CanStatus, Frame, NoAcknowledge, OutputLine, SendError,
    StereoFrame,
    port::{I2C_BURST, I2C_CYCLES_PER_BIT, StacksynthPort},
};
use solderless_devices::{
    CanController, Latch, Matrix, OledMisuse, Ssd1305, stacksynth_stick_code,
};
use solderless_wire::{
    Action, CPU_HZ, CYCLES_PER_MICRO, Command, Dac, Record, SampleRate,
    can::{BusEvent, CYCLES_PER_BIT, Node},
    signal::{FIRST_COLUMN, FIRST_HANDSHAKE, Signal},
};

use crate::{
    Devices, Global,
    cpu::{self, Line, NEVER, access},
    host, probe, system,
};

/// Eight bits and the acknowledgement.
const I2C_BYTE_CYCLES: u64 = 9 * I2C_CYCLES_PER_BIT as u64;
const ADC_CYCLES: u64 = 2 * CYCLES_PER_MICRO;
const REFRESH_CYCLES: u64 = CPU_HZ / 100;

/// What a task can wait for.
#[derive(Clone, Copy)]
enum Wait {
    I2c,
    Block,
    Sent,
    Received,
}

#[derive(Default)]
struct Board {
    /// A bit for each `OutputLine`.
    pins: u8,
    matrix: Matrix,
    handshake: [bool; 2],
    stick: [i16; 2],
    oled: Ssd1305,
    last_misuse: Option<OledMisuse>,
    refresh_due: Option<u64>,
    transfer: Vec<u8, I2C_BURST>,
    /// When the address had been sent, and how many bytes have followed it since.
    transfer_began: u64,
    delivered: usize,
    was_refused: bool,
    transfer_ends: Option<u64>,
    block_cycles: u64,
    blocks_played: u64,
    block_ends: Option<u64>,
    can: CanController,
    node: Node,
    loopback_ends: Option<(u64, Frame)>,
    recovery_due: Option<u64>,
}

static BOARD: Global<LazyCell<RefCell<Board>>> = Global(LazyCell::new(new_board));
static WAKERS: Global<[Cell<Option<Waker>>; 4]> = Global([const { Cell::new(None) }; 4]);
/// A bit for each [`Wait`] that is over.
static FIRED: Global<Cell<u8>> = Global(Cell::new(0));

/// Inlined, this would slow every use of the board.
#[inline(never)]
fn new_board() -> RefCell<Board> {
    RefCell::default()
}

fn board() -> RefMut<'static, Board> {
    BOARD.borrow_mut()
}

fn nanoseconds() -> u64 {
    cpu::now() * 25 / 2
}

fn wait_for(wait: Wait, context: Option<&Context>) {
    if let Some(context) = context {
        WAKERS[wait as usize].set(Some(context.waker().clone()));
    }
}

fn fire(wait: Wait) {
    FIRED.update(|fired| fired | 1 << wait as u8);
    cpu::raise(Line::DEVICES);
}

/// Notes that something is due after this many cycles.
fn due_in(cycles: u64) -> Option<u64> {
    cpu::stop_at(cpu::now() + cycles);
    Some(cpu::now() + cycles)
}

fn probe_handshake(first_pin: u8, west: bool, east: bool) {
    probe::set_pins(first_pin, 2, u8::from(west) | u8::from(east) << 1);
}

impl Board {
    /// Gives the display every byte that has crossed the bus by now.
    fn deliver(&mut self) {
        let arrived = cpu::now().saturating_sub(self.transfer_began) / I2C_BYTE_CYCLES;
        while self.delivered < self.transfer.len().min(arrived as usize) {
            if let Err(misuse) = self.oled.receive(self.transfer[self.delivered])
                && self.last_misuse.replace(misuse) != Some(misuse)
            {
                system::warn(&misuse);
            }
            self.delivered += 1;
        }
    }

    fn follow_pins(&mut self) {
        let is_high = |line: OutputLine| self.pins >> line as u8 & 1 == 1;
        let outputs = [Latch::DisplaySupply, Latch::DisplayReset, Latch::West, Latch::East];
        let before = outputs.map(|latch| self.matrix.latch(latch));
        self.matrix.set_pins(
            self.pins & 7,
            is_high(OutputLine::RowEnable),
            is_high(OutputLine::Out),
            nanoseconds(),
        );
        let after @ [supply, reset, west, east] = outputs.map(|latch| self.matrix.latch(latch));
        if after == before {
            return;
        }
        self.deliver();
        self.oled.set_latches(supply, reset, cpu::now() / CYCLES_PER_MICRO);
        if core::mem::replace(&mut self.handshake, [west, east]) != [west, east] {
            host::report(Record::Handshake { west, east });
            probe_handshake(FIRST_HANDSHAKE, west, east);
        }
    }

    fn hear(&mut self, event: BusEvent) {
        self.can.hear(event);
        match event {
            BusEvent::Attempted(..) => fire(Wait::Sent),
            BusEvent::Received(_) => fire(Wait::Received),
            BusEvent::Corrupted => {}
        }
        self.follow_can();
    }

    /// Tells the bus what has changed, and times what happens without it.
    fn follow_can(&mut self) {
        if self.can.status().is_bus_off && self.recovery_due.is_none() {
            self.recovery_due = due_in(CanController::RECOVERY_BITS * CYCLES_PER_BIT);
        }
        if let Some(frame) = self
            .can
            .next_frame()
            .filter(|_| self.can.is_in_loopback() && self.loopback_ends.is_none())
        {
            let bits = 47 + 8 * frame.data().len() as u64;
            self.loopback_ends = due_in(bits * CYCLES_PER_BIT).zip(Some(frame));
        }
        let node = self.can.node();
        if core::mem::replace(&mut self.node, node) != node {
            host::report(Record::Can(node));
        }
    }
}

/// The board.
pub struct Mock;

impl Devices for Mock {
    fn start(&self) {
        board().refresh_due = Some(cpu::now());
    }

    fn obey(&self, command: Command) {
        match command {
            Command::Act(Action::Stick { x, y }) => board().stick = [x, y],
            Command::Act(action) if action.is_message() => system::deliver(action),
            Command::Act(action) => board().matrix.act(action, nanoseconds()),
            Command::Neighbours { west, east } => {
                board().matrix.set_neighbours(west, east);
                probe_handshake(FIRST_HANDSHAKE + 2, west, east);
            }
            Command::Probe(is_on) => probe::switch(is_on),
            Command::Can(event) => board().hear(event),
            _ => {}
        }
    }

    fn advance(&self) -> u64 {
        let (board, now) = (&mut *board(), cpu::now());
        let is_due = |due: &mut u64| *due <= now;
        if board.transfer_ends.take_if(is_due).is_some() {
            board.deliver();
            fire(Wait::I2c);
        }
        if let Some(ended) = board.block_ends.take_if(is_due) {
            (board.blocks_played, board.block_ends) =
                (board.blocks_played + 1, Some(ended + board.block_cycles));
            fire(Wait::Block);
        }
        if let Some((_, frame)) = board.loopback_ends.take_if(|(due, _)| is_due(due)) {
            board.hear(BusEvent::Attempted(frame, Ok(())));
            board.hear(BusEvent::Received(frame));
        }
        if board.recovery_due.take_if(is_due).is_some() {
            board.can.recover();
            board.follow_can();
        }
        if let Some(due) = board.refresh_due.take_if(is_due) {
            board.refresh_due = Some(due + REFRESH_CYCLES);
            board.deliver();
            if let Some(rows) = board.oled.refresh() {
                host::report(Record::Frame(rows));
            }
        }
        let loopback_ends = board.loopback_ends.map(|(due, _)| due);
        let dues = [
            board.transfer_ends,
            board.block_ends,
            loopback_ends,
            board.recovery_due,
            board.refresh_due,
        ];
        dues.iter().fold(NEVER, |first, due| first.min(due.unwrap_or(NEVER)))
    }

    fn on_interrupt(&self) {
        let fired = FIRED.take();
        for (wait, waker) in WAKERS.iter().enumerate() {
            if let Some(waker) = (fired >> wait & 1 == 1).then(|| waker.take()).flatten() {
                waker.wake();
            }
        }
    }
}

impl StacksynthPort for Mock {
    fn write_pin(&self, line: OutputLine, high: bool) {
        access(|| {
            let board = &mut *board();
            let before = board.pins;
            board.pins = before & !(1 << line as u8) | u8::from(high) << line as u8;
            probe::set_pins(line as u8, 1, high.into());
            if line == OutputLine::RowEnable && !high {
                probe::set_pins(FIRST_COLUMN, 4, u8::MAX);
            }
            match line {
                _ if board.pins == before => {}
                OutputLine::Led => host::report(Record::Leds(high.into())),
                // With no row selected, before or after, nothing is listening.
                _ if (before | board.pins) >> OutputLine::RowEnable as u8 & 1 == 0 => {}
                _ => board.follow_pins(),
            }
        });
    }

    fn read_column(&self, column: u8) -> bool {
        access(|| {
            // The columns are probed only when they are read, since looking moves the knobs' model on.
            let columns = board().matrix.columns(nanoseconds());
            probe::set_pins(FIRST_COLUMN, 4, columns);
            columns >> column & 1 == 1
        })
    }

    fn read_adc(&self, axis: Axis) -> u16 {
        access(|| {
            let code = stacksynth_stick_code(board().stick[axis as usize]);
            cpu::spend(ADC_CYCLES);
            code
        })
    }

    fn start_i2c(&self, address: u8, bytes: &[u8]) {
        access(|| {
            cpu::spend(bytes.len() as u64);
            let board = &mut *board();
            board.was_refused = !board.oled.start(address, cpu::now() / CYCLES_PER_MICRO);
            board.transfer =
                Vec::from_slice(if board.was_refused { &[] } else { bytes }).unwrap_or_default();
            (board.transfer_began, board.delivered) = (cpu::now() + I2C_BYTE_CYCLES, 0);
            probe::report(Signal::I2c {
                bit_cycles: I2C_CYCLES_PER_BIT as u16,
                address,
                is_acknowledged: !board.was_refused,
                bytes: &board.transfer,
            });
            // The start and the stop take about a bit each.
            board.transfer_ends = due_in(
                (1 + board.transfer.len() as u64) * I2C_BYTE_CYCLES
                    + 2 * u64::from(I2C_CYCLES_PER_BIT),
            );
        });
    }

    fn poll_i2c(&self, context: &Context) -> Poll<Result<(), NoAcknowledge>> {
        access(|| match &*board() {
            Board { transfer_ends: Some(_), .. } => {
                wait_for(Wait::I2c, Some(context));
                Poll::Pending
            }
            Board { was_refused, .. } => {
                Poll::Ready(if *was_refused { Err(NoAcknowledge) } else { Ok(()) })
            }
        })
    }

    fn write_dac(&self, frame: StereoFrame) {
        access(|| host::report(Record::Dac(Dac::Level(frame))));
    }

    fn start_dac(&self, rate: SampleRate) {
        access(|| {
            let cycles = BLOCK_FRAMES as u64 * rate.cycles();
            board().block_cycles = cycles;
            board().block_ends = due_in(cycles);
            host::report(Record::Dac(Dac::Start(BLOCK_FRAMES as u16)));
        });
    }

    fn dac_blocks_played(&self, context: Option<&Context>) -> u64 {
        access(|| {
            wait_for(Wait::Block, context);
            board().blocks_played
        })
    }

    fn fill_dac(&self, half: u8, frames: &[StereoFrame; BLOCK_FRAMES]) {
        access(|| {
            // SAFETY: these are plain numbers, and wasm is little-endian.
            let bytes =
                unsafe { core::slice::from_raw_parts(frames.as_ptr().cast(), size_of_val(frames)) };
            cpu::spend(bytes.len() as u64);
            host::report(Record::Dac(Dac::Fill(half, bytes)));
        });
    }

    fn start_can(&self, settings: CanSettings) {
        with_can(|can| can.configure(settings));
    }

    fn submit_frame(&self, frame: Frame) -> Option<u8> {
        with_can(|can| can.submit(frame))
    }

    fn poll_sent(&self, mailbox: u8, context: &Context) -> Poll<Result<(), SendError>> {
        access(|| {
            wait_for(Wait::Sent, Some(context));
            board().can.outcome(mailbox).map_or(Poll::Pending, Poll::Ready)
        })
    }

    fn abort_frame(&self, mailbox: u8) {
        with_can(|can| can.abort(mailbox));
    }

    fn receive_frame(&self, context: Option<&Context>) -> Option<Frame> {
        access(|| {
            wait_for(Wait::Received, context);
            board().can.receive()
        })
    }

    fn can_status(&self) -> CanStatus {
        access(|| board().can.status())
    }
}

fn with_can<R>(change: impl FnOnce(&mut CanController) -> R) -> R {
    access(|| {
        let board = &mut *board();
        let result = change(&mut board.can);
        board.follow_can();
        result
    })
}
