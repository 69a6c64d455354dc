//! Computes the wave tables and the tuning, so that the chip never has to.

use std::{env, f64::consts::TAU, fs, io, path::Path};

use solderless_wire::{CPU_HZ, CYCLES_PER_SAMPLE};

const POINTS: usize = 256;
/// The highest harmonic in each of a wave's tables.
const HARMONICS: [u32; 7] = [80, 40, 20, 11, 5, 2, 1];
/// A little under 2^13, so that no sum of voices reaches the DAC's ends.
const PEAK: f64 = 8170.0;
/// The highest frequency in a note, two semitones of bend included, stays under half the rate.
const HIGHEST_HZ: f64 = 23_500.0 / 1.123;

fn main() -> io::Result<()> {
    let saw = |k: u32| if k % 2 == 1 { 1.0 } else { -1.0 } / f64::from(k);
    let square = |k: u32| f64::from(k % 2) / f64::from(k);
    let triangle = |k: u32| [0.0, 1.0, 0.0, -1.0][k as usize % 4] / f64::from(k * k);
    let sine = tables(|k| f64::from(k == 1))[0].clone();

    let hertz = |pitch: i32| 440.0 * (f64::from(pitch - 69) / 12.0).exp2();
    let rate = CPU_HZ as f64 / CYCLES_PER_SAMPLE as f64;
    let steps: Vec<_> =
        (0..128).map(|pitch| (hertz(pitch) / rate * 32_f64.exp2()).round() as u32).collect();
    let fits = |pitch| {
        HARMONICS.iter().position(|&k| f64::from(k) * hertz(pitch) <= HIGHEST_HZ).unwrap_or(6)
    };
    let levels: Vec<_> = (0..128).map(fits).collect();

    let code = format!(
        "static SINE: Table = {sine:?};\n\
         static SAW: [Table; 7] = {:?};\nstatic SQUARE: [Table; 7] = {:?};\nstatic TRIANGLE: [Table; 7] = {:?};\n\
         static STEPS: [u32; 128] = {steps:?};\nstatic LEVELS: [u8; 128] = {levels:?};\n",
        tables(saw),
        tables(square),
        tables(triangle),
    );
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("tables.rs"), code)
}

/// One table for each of [`HARMONICS`], all at one scale so that the fundamental keeps its loudness.
fn tables(amplitude: impl Fn(u32) -> f64) -> Vec<Vec<i32>> {
    let waves = HARMONICS.map(|highest| -> Vec<f64> {
        let at = |turn: f64| {
            (1..=highest).map(|k| amplitude(k) * (TAU * f64::from(k) * turn).sin()).sum()
        };
        (0..=POINTS).map(|point| at(point as f64 / POINTS as f64)).collect()
    });
    let scale = PEAK / waves.iter().flatten().fold(0.0, |peak: f64, value| peak.max(value.abs()));
    let pack = |pair: &[f64]| {
        let [value, next] = [pair[0], pair[1]].map(|value| (value * scale).round() as i32);
        value << 16 | i32::from(i16::try_from(2 * (next - value)).expect("a slope fits") as u16)
    };
    waves.iter().map(|wave| wave.windows(2).map(pack).collect()).collect()
}
