//! Plays a scenario on a firmware image in Renode.
//!
//! The image boots from reset, unchanged. Inputs reach it through its pins and its converter, and
//! all that is known of the run comes from its pins and buses.

mod launchpad;
mod monitor;
mod observations;
mod recording;

use std::{fmt::Write, fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use monitor::Monitor;
use observations::Observation;
pub use recording::{Recording, TaskCount};
use solderless_flash::Image;
use solderless_scenario::Input;
use solderless_wire::{
    CPU_HZ,
    abi::CYCLES_PER_100_INSTRUCTIONS,
    serial::{self, BAUD, MAX_REQUEST, Request},
};

/// Nanoseconds in a millisecond. Times are in nanoseconds.
pub const MS: i64 = 1_000_000;
/// Renode gives every instruction the same time. This is the rate that the simulator assumes.
pub const MIPS: u64 = CPU_HZ / 10_000 / CYCLES_PER_100_INSTRUCTIONS as u64;

/// A board has introduced itself by now.
const HELLO_WITHIN: i64 = 20 * MS;
/// Inputs come this much early, so that one which shares its millisecond with a tick is seen by
/// that tick, as in the simulator, though the two clocks differ by some microseconds.
const INPUT_LEAD: i64 = MS / 2;

/// What to do with a board. Times are after the app's time zero.
#[derive(Default)]
pub struct Session<'a> {
    /// How long to run.
    pub duration_ms: u32,
    /// What is done to the real controls.
    pub inputs: &'a [Input],
    /// Bytes for the serial link, and the millisecond at which they start.
    pub serial: Vec<(u32, Vec<u8>)>,
    /// Makes the converter's last bit flicker, in a way that this number decides.
    pub noise: Option<u32>,
    /// The address of the firmware's task-switch function, to count each task's instructions.
    pub task_switch: Option<u64>,
    /// Memory to read at the end: an address and a length.
    pub dumps: Vec<(u64, usize)>,
}

impl Session<'_> {
    /// Sends a request over the serial link.
    pub fn request(&mut self, at_ms: u32, request: Request) {
        let mut buffer = [0; MAX_REQUEST];
        let frame = serial::encode(&request, &mut buffer).expect("every request fits a frame");
        self.serial.push((at_ms, frame.into()));
    }

    /// Runs `image` on a LaunchPad, with working files in `folder`.
    ///
    /// It is an error if the firmware does anything that the chip or the display would not take.
    pub fn run(&self, image: &Image, folder: &Path) -> Result<Recording> {
        fs::create_dir_all(folder)?;
        let file = |name: &str, contents: &[u8]| -> Result<String> {
            fs::write(folder.join(name), contents)?;
            Ok(format!("\"{}\"", std::path::absolute(folder.join(name))?.display())
                .replace('\\', "/"))
        };
        let mut renode = Monitor::start(folder)?;
        renode.ask(&format!(
            "include {}",
            file("models.cs", launchpad::MODELS.concat().as_bytes())?
        ))?;
        renode.ask("mach create")?;
        renode.ask(&format!(
            "machine LoadPlatformDescription {}",
            file("platform.repl", launchpad::PLATFORM.as_bytes())?
        ))?;
        renode.ask(&format!("sysbus LoadBinary {} 0", file("image.bin", image.bytes())?))?;
        renode.ask(&format!("cpu PerformanceInMips {MIPS}"))?;
        renode.ask(&format!("chip Record {}", file("observations.txt", b"")?))?;
        renode.ask(&format!("chip Play {}", file("at-rest.txt", self.at_rest().as_bytes())?))?;
        if let Some(address) = self.task_switch {
            renode.ask(&format!("chip FollowTasks {:#x}", address & !1))?;
        }
        let observe = |renode: &mut Monitor| -> Result<Vec<(i64, Observation)>> {
            renode.ask("chip Flush")?;
            let observations =
                observations::parse(&fs::read_to_string(folder.join("observations.txt"))?)?;
            match observations.iter().find(|(_, seen)| matches!(seen, Observation::Violation(_))) {
                Some((at, Observation::Violation(what))) => {
                    bail!("{} ms after reset: {what}", at / MS)
                }
                _ => Ok(observations),
            }
        };

        renode.run_for(HELLO_WITHIN)?;
        let zero = recording::time_zero(&observe(&mut renode)?)
            .context("the firmware does not introduce itself")?;
        ensure!(zero - INPUT_LEAD > HELLO_WITHIN, "the firmware's time zero is too early");
        renode
            .ask(&format!("chip Play {}", file("stimuli.txt", self.stimuli(zero)?.as_bytes())?))?;
        renode.run_for(zero - HELLO_WITHIN)?;
        renode.ask("chip CountInstructions")?;
        observe(&mut renode)?;
        renode.run_for(i64::from(self.duration_ms) * MS)?;
        renode.ask("chip CountInstructions")?;
        for (address, length) in &self.dumps {
            renode.ask(&format!("chip Dump {address:#x} {length}"))?;
        }
        Recording::of(observe(&mut renode)?, zero)
    }

    fn at_rest(&self) -> String {
        let noise = self.noise.map(|seed| format!("noise {seed}"));
        launchpad::at_rest()
            .into_iter()
            .chain(noise)
            .map(|stimulus| format!("0 {stimulus}\n"))
            .collect()
    }

    fn stimuli(&self, zero: i64) -> Result<String> {
        let mut text = String::new();
        for input in self.inputs {
            for stimulus in launchpad::stimuli(input.action) {
                writeln!(text, "{} {stimulus}", zero + i64::from(input.at_ms) * MS - INPUT_LEAD)?;
            }
        }
        let mut line_free = 0;
        for (at_ms, bytes) in &self.serial {
            line_free = line_free.max(zero + i64::from(*at_ms) * MS);
            for byte in bytes {
                line_free += 10_000 * MS / i64::from(BAUD);
                writeln!(text, "{line_free} uart {byte}")?;
            }
        }
        Ok(text)
    }
}
