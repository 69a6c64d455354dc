//! What the page looks like.

mod bench;
mod display;
mod frame;
mod home;
mod instruments;
mod launchpad;
mod notices;
mod parts;
mod settings;
mod share;
mod sound;
mod stack;
mod stacksynth;
mod transport;

pub use bench::{BenchPage, Opening};
pub use frame::Problem;
pub use home::Home;

/// Minutes, seconds and tenths.
fn clock(milliseconds: u32) -> String {
    format!("{}:{:02}.{}", milliseconds / 60_000, milliseconds / 1000 % 60, milliseconds / 100 % 10)
}

/// Makes a sentence of an error's message.
fn sentence(message: &str) -> String {
    let mut sentence = message.to_owned();
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '?', ')']) {
        sentence.push('.');
    }
    sentence
}
