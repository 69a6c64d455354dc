//! Typical pieces of embedded code, one task each, on which the meter's weights are fitted.

use core::hint::black_box;

use embedded_graphics::{
    framebuffer::{Framebuffer, buffer_size},
    mono_font::{MonoTextStyle, ascii::FONT_6X10},
    pixelcolor::{
        BinaryColor,
        raw::{BigEndian, RawU1},
    },
    prelude::*,
    primitives::{Circle, PrimitiveStyle},
    text::Text,
};
use solderless_board::port::clipped;
use solderless_rtos::{Mutex, Queue, task};

use crate::{COUNT, at, launch};

type Oled =
    Framebuffer<BinaryColor, RawU1, BigEndian, 128, 32, { buffer_size::<BinaryColor>(128, 32) }>;

/// Makes each function a task of that name, which repeats it. They run one after another.
macro_rules! kernels {
    ($($name:ident * $repeats:literal),* $(,)?) => {
        pub fn start() {$(
            #[task(priority = 1)]
            async fn $name() {
                at(1).await;
                (0..$repeats).for_each(|round| self::$name(black_box(round)));
            }
            launch($name());
        )*}
    };
}

kernels! {
    mixer * 20, sprites * 10, projection * 100, doubles * 4, registers * 40, text * 10, circle * 20,
    sort * 20, copies * 200, formatting * 100, long_division * 50, messages * 500, filter * 40,
}

fn noise<const N: usize>(mut state: u32) -> [u32; N] {
    core::array::from_fn(|_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state
    })
}

fn mixer(round: u32) {
    let (table, steps) = (noise::<128>(round).map(|value| value as i16), noise::<20>(round));
    let mut block = [0_i32; 128];
    for step in black_box(steps) {
        let mut phase = step;
        for sample in &mut block {
            phase = phase.wrapping_add(step);
            *sample += i32::from(table[(phase >> 25) as usize]) * (step >> 24) as i32;
        }
    }
    black_box(block);
}

fn sprites(round: u32) {
    let (rows, mut screen) = (noise::<16>(round), [0_u8; 512]);
    for size in black_box([12_usize, 20, 31]) {
        for (x, y) in (0..size).flat_map(|y| (0..size).map(move |x| (x, y))) {
            if rows[y * 16 / size] >> (x * 16 / size) & 1 == 1 {
                screen[y / 8 * 128 + x + size] |= 1 << (y % 8);
            }
        }
    }
    black_box(screen);
}

macro_rules! projection_in {
    ($name:ident, $float:ty) => {
        fn $name(round: u32) {
            let (sine, cosine): ($float, $float) = black_box((0.6, 0.8));
            for point in noise::<64>(round) {
                let (x, z) = ((point & 255) as $float - 128.0, (point >> 24) as $float);
                let (across, ahead) = (x * cosine - z * sine, x * sine + z * cosine);
                if ahead > 1.0 {
                    black_box(((64.0 + 50.0 * across / ahead) as i32, 50.0 / ahead));
                }
            }
        }
    };
}
projection_in!(projection, f32);
projection_in!(doubles, f64);

fn registers(round: u32) {
    let (mut long, mut short) = (round + 1, round + 2);
    for _ in 0..500 {
        long = if long & 1 == 1 { long >> 1 ^ 0xB4BC_D35C } else { long >> 1 };
        short = if short & 1 == 1 { short >> 1 ^ 0x7A5B_C2E3 } else { short >> 1 };
    }
    black_box(long ^ short);
}

fn text(round: u32) {
    let (mut screen, style) = (Oled::new(), MonoTextStyle::new(&FONT_6X10, BinaryColor::On));
    let Ok(_) =
        Text::new("Octave 4, volume 6", Point::new(round as i32, 12), style).draw(&mut screen);
    black_box(&screen);
}

fn circle(round: u32) {
    let (mut screen, style) = (Oled::new(), PrimitiveStyle::with_fill(BinaryColor::On));
    let Ok(()) = Circle::new(Point::new(round as i32, 2), 28).into_styled(style).draw(&mut screen);
    black_box(&screen);
}

fn sort(round: u32) {
    let mut words = noise::<98>(round);
    for sorted in 1..words.len() {
        let mut place = sorted;
        while place > 0 && words[place - 1] > words[place] {
            words.swap(place - 1, place);
            place -= 1;
        }
    }
    black_box(words);
}

fn copies(round: u32) {
    let (mut from, mut to) = ([0_u8; 512], [0_u8; 512]);
    let length = 100 + 2 * round as usize;
    black_box(&mut from)[..length].fill(round as u8);
    black_box(&mut to)[..length].copy_from_slice(&from[..length]);
    black_box(&to);
}

fn formatting(round: u32) {
    black_box(clipped::<64>(format_args!(
        "round {round} of {}: {:#06x}",
        black_box("many"),
        round * 977
    )));
}

fn long_division(round: u32) {
    for [high, low] in noise::<32>(round).as_chunks().0 {
        let wide = u64::from(*high) * u64::from(*low) + 7;
        black_box((wide / u64::from(low >> 8 | 1), wide >> (low & 31)));
    }
}

fn messages(round: u32) {
    static QUEUE: Queue<u32, 4> = Queue::new("kernel queue");
    static LOCK: Mutex<u32> = Mutex::new("kernel lock", 0);
    let _ = QUEUE.try_send(round);
    if let Some((mut total, message)) = LOCK.try_lock().zip(QUEUE.try_receive()) {
        *total += message;
        COUNT.store(COUNT.load() + 1);
    }
}

fn filter(round: u32) {
    let ([b0, b1, a1], mut before, mut output) = (black_box([0.2_f32, 0.2, -0.6]), 0.0, 0.0);
    black_box(noise::<200>(round).map(|value| {
        let input = f32::from(value as i16);
        output = b0 * input + b1 * core::mem::replace(&mut before, input) - a1 * output;
        (output.clamp(-2048.0, 2047.0) + 2048.0) as u16
    }));
}
