//! Plays a scenario on a cartridge. The page and the command line share this code, and differ only
//! in the wasm [`Engine`] that they bring.

mod bench;
mod buzzer;
mod cartridge;
mod live;
mod outputs;
mod report;
mod screen;

pub use bench::Bench;
pub use buzzer::{CYCLES_PER_SAMPLE, SAMPLE_RATE};
pub use cartridge::{Cartridge, Engine, Trap};
pub use live::{Gesture, Player};
pub use outputs::Observer;
pub use report::{Failure, Fault, outcome_differences};
pub use screen::Screen;
