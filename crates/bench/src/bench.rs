//! Feeds a scenario's inputs to a cartridge on time, and checks its expectations.

use solderless_analysis::{Analysis, TaskSummary};
use solderless_scenario::{Check, Input, Manifest, Scenario, Value};
use solderless_wire::{CYCLES_PER_MILLI, Command};

use crate::{Cartridge, Engine, Failure, Fault, Observer, Screen, Trap, outputs::Outputs};

/// The most virtual time in one command, which bounds the work between two chances to give up.
const SLICE: u64 = 100 * CYCLES_PER_MILLI;

/// A board, running a scenario. How its time is sliced into calls makes no difference to it.
pub struct Bench<E> {
    cartridge: Cartridge<E>,
    scenario: Scenario,
    outputs: Outputs,
    /// Cycles since time zero.
    now: u64,
    /// How far the cartridge was last asked to run. Only a fault leaves `now` short of it.
    asked: u64,
    inputs_done: usize,
    expectations_done: usize,
    failures: Vec<Failure>,
    fault: Option<Fault>,
}

impl<E: Engine> Bench<E> {
    /// Boots the board to time zero. The error says why the app cannot play this scenario.
    pub fn new(
        cartridge: Cartridge<E>,
        scenario: Scenario,
        observer: &mut impl Observer,
    ) -> Result<Self, String> {
        Self::with_cpu_cost(cartridge, scenario, 100, observer)
    }

    /// As [`new`](Self::new), with code that costs `percent` of what the meter estimates.
    pub fn with_cpu_cost(
        cartridge: Cartridge<E>,
        scenario: Scenario,
        percent: u16,
        observer: &mut impl Observer,
    ) -> Result<Self, String> {
        let manifest = cartridge.manifest();
        scenario.check(manifest)?;
        let params = manifest.param_numbers(&scenario.params)?;
        let boot = Command::Boot { seed: scenario.seed, params, cpu_cost_percent: percent };
        let mut bench = Self {
            outputs: Outputs::new(manifest),
            cartridge,
            scenario,
            now: 0,
            asked: 0,
            inputs_done: 0,
            expectations_done: 0,
            failures: Vec::new(),
            fault: None,
        };
        if let Err(trap) = bench.send(boot, observer) {
            bench.halt(&trap, observer);
        }
        Ok(bench)
    }

    /// Runs the rest of the scenario.
    pub fn run_to_end(&mut self, observer: &mut impl Observer) {
        self.run_until(u64::MAX, observer);
    }

    /// Runs until this many cycles after time zero, the scenario's end, or a fault.
    pub fn run_until(&mut self, cycles: u64, observer: &mut impl Observer) {
        if self.fault.is_none()
            && let Err(trap) =
                self.advance(cycles.min(in_cycles(self.scenario.duration_ms)), observer)
        {
            self.halt(&trap, observer);
        }
    }

    fn advance(&mut self, target: u64, observer: &mut impl Observer) -> Result<(), Trap> {
        loop {
            let next_check = self.check_expectations();
            if self.now >= target {
                return Ok(());
            }
            let next_input = self.apply_inputs(observer)?;
            let stop = target.min(next_check).min(next_input).min(self.now + SLICE);
            self.asked = stop;
            self.send(Command::RunUntil(stop), observer)?;
            self.now = stop;
            self.outputs.sound_until(stop, observer);
        }
    }

    /// Returns when the next one is due.
    fn apply_inputs(&mut self, observer: &mut impl Observer) -> Result<u64, Trap> {
        while let Some(&Input { at_ms, action, .. }) = self.scenario.inputs.get(self.inputs_done) {
            if in_cycles(at_ms) > self.now {
                return Ok(in_cycles(at_ms));
            }
            self.send(Command::Act(action), observer)?;
            self.inputs_done += 1;
        }
        Ok(u64::MAX)
    }

    /// Returns when the next one is due.
    fn check_expectations(&mut self) -> u64 {
        while let Some(expectation) = self.scenario.expectations.get(self.expectations_done) {
            let at_ms = expectation.at_ms;
            if in_cycles(at_ms) > self.now {
                return in_cycles(at_ms);
            }
            let Check::Equals { watch, value } = &expectation.check;
            let (index, spec) =
                self.cartridge.manifest.watch(watch).expect("the scenario was checked");
            let actual = self.outputs.watches[index];
            if spec.number(value) != Ok(actual) {
                let (watch, expected) = (watch.clone(), value.clone());
                self.failures.push(Failure { at_ms, watch, expected, actual: spec.value(actual) });
            }
            self.expectations_done += 1;
        }
        u64::MAX
    }

    fn send(&mut self, command: Command, observer: &mut impl Observer) -> Result<(), Trap> {
        self.cartridge.line.command(command, |cycles, record, bytes| {
            if !(self.outputs.latest..=self.asked).contains(&cycles) {
                return Err(Trap::Garbled);
            }
            self.outputs.take(cycles, record, bytes, observer)
        })
    }

    /// Time stops at a fault, and so does the sound.
    fn halt(&mut self, trap: &Trap, observer: &mut impl Observer) {
        self.now = self.now.max(self.outputs.latest);
        self.outputs.sound_until(self.now, observer);
        let task = self.outputs.analysis.running_task();
        self.fault =
            Some(Fault { at_ms: self.now / CYCLES_PER_MILLI, task, reason: trap.to_string() });
    }
}

impl<E> Bench<E> {
    /// Lets a player go on from here: drops the inputs and expectations to come, and sets a new end.
    pub fn take_over(&mut self, duration_ms: u32) {
        self.scenario.inputs.truncate(self.inputs_done);
        self.scenario.expectations.truncate(self.expectations_done);
        self.scenario.duration_ms = duration_ms;
    }

    /// All inputs, of which a live player may change those from the returned millisecond on.
    pub(crate) fn open_inputs(&mut self) -> (&mut Vec<Input>, u32) {
        (&mut self.scenario.inputs, self.now.div_ceil(CYCLES_PER_MILLI) as u32)
    }

    /// The scenario that leads exactly here, or to the next whole millisecond. It includes a fault.
    pub fn scenario_so_far(&self) -> Scenario {
        let mut scenario = self.scenario.clone();
        scenario.duration_ms = self.asked.div_ceil(CYCLES_PER_MILLI) as u32;
        scenario.inputs.truncate(self.inputs_done);
        scenario.expectations.truncate(self.expectations_done);
        scenario
    }

    /// The scenario that is being played.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The inputs that have reached the board.
    pub fn inputs_so_far(&self) -> &[Input] {
        &self.scenario.inputs[..self.inputs_done]
    }

    /// The app's description of itself.
    pub fn manifest(&self) -> &Manifest {
        &self.cartridge.manifest
    }

    /// Cycles since time zero.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Whether the run has reached its end or a fault.
    pub fn is_over(&self) -> bool {
        self.fault.is_some() || self.now >= in_cycles(self.scenario.duration_ms)
    }

    /// A hash of every frame, sample, trace event, watch and log line so far, in hexadecimal.
    pub fn digest(&self) -> String {
        format!("{:016x}", self.outputs.digest())
    }

    /// What the display shows.
    pub fn screen(&self) -> &Screen {
        &self.outputs.screen
    }

    /// How many refreshes of the display have shown something newly drawn.
    pub fn frames(&self) -> u64 {
        self.outputs.frames
    }

    /// The lights: a bit each for red, green and blue.
    pub fn leds(&self) -> u8 {
        self.outputs.leds
    }

    /// Each watch's name and value.
    pub fn watches(&self) -> Vec<(String, Value)> {
        let watches = self.manifest().watches.iter().zip(&self.outputs.watches);
        watches.map(|(spec, &number)| (spec.name.clone(), spec.value(number))).collect()
    }

    /// What the trace says so far.
    pub fn analysis(&self) -> &Analysis {
        &self.outputs.analysis
    }

    /// Each kind of task's figures so far.
    pub fn tasks(&self) -> Vec<TaskSummary> {
        self.analysis().tasks(self.now)
    }

    /// The expectations that were not met.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// How many expectations were met.
    pub fn expectations_met(&self) -> usize {
        self.expectations_done - self.failures.len()
    }

    /// Why the app stopped, if it did.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref()
    }
}

fn in_cycles(milliseconds: u32) -> u64 {
    u64::from(milliseconds) * CYCLES_PER_MILLI
}
