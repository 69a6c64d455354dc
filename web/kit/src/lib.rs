//! What the page shares with the parts that it loads on demand.

mod display;
pub mod files;
mod host;
mod paint;
mod qr;
pub mod site;
mod speaker;
mod task_table;

pub use display::Display;
pub use host::Host;
pub use paint::paint;
pub use qr::{MOST_QR_CHARACTERS, QrCode};
pub use speaker::{line_to, speaker};
pub use task_table::TaskTable;

/// Minutes, seconds and tenths.
pub fn clock(milliseconds: u32) -> String {
    format!("{}:{:02}.{}", milliseconds / 60_000, milliseconds / 1000 % 60, milliseconds / 100 % 10)
}

/// Makes a sentence of an error's message.
pub fn sentence(message: &str) -> String {
    let mut sentence = message.to_owned();
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '?', ')', '…']) {
        sentence.push('.');
    }
    sentence
}
