//! An app that works the mock StackSynth's bare pins and buses, as coursework does. For tests.
#![no_std]

use embedded_hal::digital::InputPin;
use solderless_board::{
    App, Param, Start, log,
    stacksynth::{
        BLOCK_FRAMES, Can, CanSettings, CanStatus, Dac, Filter, Frame, KnobDecoder, Matrix,
        MatrixPins, Stacksynth,
    },
};
use solderless_rtos::{
    Ceiling, Duration, Instant, Periodic, Shared, TimerInterrupt, Word, sleep, sleep_until, spawn,
    task, timeout, work,
};

/// The app.
pub static APP: App = App {
    name: "trials-stacksynth",
    title: "StackSynth trials",
    summary: "Small programs that tests run.",
    help: "Choose a trial.",
    params: &[&TRIAL],
    watches: &[&COUNT],
    start: Start::stacksynth(start),
};

static TRIAL: Param<Trial> = Param::choice("trial", "The program to run", Trial::Settling);
static COUNT: Shared<i32> = Shared::new("count", 0);

#[derive(Clone, Copy, PartialEq, Word)]
enum Trial {
    Settling,
    SlowKnob,
    Sawtooth,
    SlowMixer,
    Loopback,
    Lonely,
    Arbitration,
    Collision,
    Panic,
    SingleShots,
    Rise,
    Wrap,
}

fn start(Stacksynth { matrix, dac, can, .. }: Stacksynth) {
    match TRIAL.get() {
        Trial::Settling => spawn(settling(matrix.into_pins())),
        Trial::SlowKnob => spawn(slow_knob(matrix)),
        Trial::Sawtooth => return sawtooth(dac),
        Trial::SlowMixer => spawn(slow_mixer(dac)),
        Trial::Loopback => spawn(loopback(can)),
        Trial::Lonely => spawn(lonely(can)),
        Trial::Arbitration | Trial::Collision => spawn(rival(can, matrix)),
        Trial::Panic => spawn(clumsy(dac)),
        Trial::SingleShots => spawn(single_shots(can)),
        Trial::Rise => spawn(rise(matrix.into_pins())),
        Trial::Wrap => spawn(wrap()),
    }
    .unwrap();
}

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Reads key C too early and then in time, and then forgets the display's latch.
#[task(priority = 1)]
async fn settling(mut pins: MatrixPins) {
    sleep(ms(10)).await;
    pins.address.iter_mut().for_each(|pin| pin.set(false));
    pins.enable.set(true);
    let early = pins.columns[0].is_low();
    work(Duration::from_micros(3));
    log!("early {early:?}, settled {:?}", pins.columns[0].is_low());
    pins.enable.set(false);

    pins.address.iter_mut().take(2).for_each(|pin| pin.set(true));
    pins.out.set(false);
    pins.enable.set(true);
    sleep(ms(40)).await;
    pins.enable.set(false);
}

/// Counts the reads for which key C's column stays low after its row is let go.
#[task(priority = 1)]
async fn rise(mut pins: MatrixPins) {
    sleep(ms(10)).await;
    pins.address.iter_mut().for_each(|pin| pin.set(false));
    pins.enable.set(true);
    work(Duration::from_micros(3));
    pins.enable.set(false);
    COUNT.store((0..100).take_while(|_| pins.columns[0].is_low() == Ok(true)).count() as i32);
}

#[task(priority = 1)]
async fn slow_knob(mut matrix: Matrix) {
    let (mut ticks, mut knob) = (Periodic::every(ms(20)), KnobDecoder::default());
    loop {
        let turn = knob.follow(matrix.knob_contacts()[0]);
        COUNT.update(|count| count + i32::from(turn));
        ticks.next().await;
    }
}

/// The chip's count of cycles wraps at 52,987.1 ms, since it starts 700 ms before time zero. The
/// fourth job works through that moment, with a timer's ticks on both sides of it.
#[task(priority = 1)]
async fn wrap() {
    static TICKS: Shared<u32> = Shared::new("ticks", 0);
    sleep_until(Instant::from_millis(52_975)).await;
    TimerInterrupt::every("ticker", Duration::from_micros(750), || {
        _ = TICKS.update(|ticks| ticks + 1)
    });
    let mut jobs = Periodic::starting_at(Instant::from_millis(52_977), ms(3), ms(3));
    for _ in 0..7 {
        jobs.next().await;
        work(Duration::from_micros(1400));
        log!("{} ticks", TICKS.load());
    }
}

/// 440 Hz, one sample for each interrupt.
fn sawtooth(dac: Dac) {
    static OUTPUT: Ceiling<Option<(Dac, u32)>> = Ceiling::new("output", 7, None);
    OUTPUT.lock(|output| *output = Some((dac, 0)));
    TimerInterrupt::at_rate("sampler", 22_000, || {
        OUTPUT.lock(|output| {
            let Some((dac, phase)) = output else { return };
            *phase = phase.wrapping_add(85_899_346);
            dac.write([(*phase >> 20) as u16; 2]);
        });
    });
}

/// Each block is one level higher than the last. From 100 ms on, making one takes too long.
#[task(priority = 1)]
async fn slow_mixer(dac: Dac) {
    let mut stream = dac.into_stream();
    for level in Dac::MIDDLE..=u16::MAX {
        let now = stream.next().await;
        work(Duration::from_micros(if now.as_millis() < 100 { 1800 } else { 2600 }));
        if !stream.fill(&[[level; 2]; BLOCK_FRAMES]) {
            COUNT.update(|count| count + 1);
        }
    }
}

#[task(priority = 1)]
async fn clumsy(mut dac: Dac) {
    dac.write([3000; 2]);
    sleep(ms(100)).await;
    panic!("dropped the plates");
}

fn settings(loopback: bool, filter: Filter) -> CanSettings {
    CanSettings { loopback, retransmit: true, filters: [Some(filter), None, None, None] }
}

fn frame(id: u16, byte: u8) -> Frame {
    Frame::new(id, &[byte; 8]).unwrap()
}

#[task(priority = 1)]
async fn loopback(can: Can) {
    let (mut sender, mut receiver) = can.start(settings(true, Filter { id: 0x120, mask: 0x7F0 }));
    for id in [0x123, 0x223, 0x124, 0x125, 0x126] {
        sender.send(frame(id, 0)).await.unwrap();
    }
    while let Some(frame) = receiver.try_receive() {
        log!("got {:#x}", frame.id());
    }
    log!("overruns {}", sender.status().overruns);
}

#[task(priority = 1)]
async fn lonely(can: Can) {
    let (mut sender, _) = can.start(settings(false, Filter::only(0)));
    log!("{:?}", [1, 2, 3, 4].map(|byte| sender.try_submit(frame(0x123, byte))));
    let outcome = timeout(ms(100), sender.outcome(0)).await;
    log!("{outcome:?} with {} errors", sender.status().transmit_errors);
    log!("{:?}", sender.outcome(2).await);
}

/// Gives a frame one try every 10 ms.
#[task(priority = 1)]
async fn single_shots(can: Can) {
    let (mut sender, _) =
        can.start(CanSettings { retransmit: false, ..settings(false, Filter::only(0)) });
    for round in 1..=u64::MAX {
        sleep_until(Instant::from_millis(10 * round)).await;
        let outcome = sender.send(frame(0x123, 1)).await;
        let CanStatus { transmit_errors, is_bus_off, .. } = sender.status();
        log!("{outcome:?} {transmit_errors}{}", if is_bus_off { " off" } else { "" });
    }
}

/// Each of two boards sends at the same moment.
#[task(priority = 1)]
async fn rival(can: Can, mut matrix: Matrix) {
    let (mut sender, mut receiver) = can.start(settings(false, Filter { id: 0, mask: 0 }));
    sleep(ms(1)).await;
    let is_east = matrix.switches().west;
    let id = if TRIAL.get() == Trial::Arbitration && is_east { 0x100 } else { 0x123 };
    sleep_until(Instant::from_millis(10)).await;
    sender.send(frame(id, is_east.into())).await.unwrap();
    log!("sent with {} errors", sender.status().transmit_errors);
    COUNT.store(1 + i32::from(receiver.receive().await.data()[0]));
}
