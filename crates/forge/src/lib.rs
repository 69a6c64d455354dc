//! Links an app into a cartridge, and into firmware.
//!
//! An app is a plain library. The crate that joins it to a back end is the same for every app, so
//! it is generated here: for the shipped apps, and for a user's own.

mod app;
mod cargo;
mod cartridge;
mod firmware;
mod fit;
mod link;
mod locks;
mod sysroot;
mod toolchain;

use std::path::PathBuf;

pub use app::App;
pub use cargo::{THUMB, WASM, add_wasm_target, anonymous_paths};
pub use firmware::{Firmware, stored_in};
pub use fit::{Fit, TooBig};
pub use toolchain::raise_toolchain;

/// The folder of the libraries, within a user's app.
pub const LIBRARY: &str = "solderless";

/// Where apps are linked, and with what.
pub struct Forge<'a> {
    /// The folder that has the back ends, in `crates` and `firmware`.
    pub library: PathBuf,
    /// The folder that panic messages name files from. Its lock file covers the apps.
    pub root: PathBuf,
    /// Where the generated crates go.
    pub work: PathBuf,
    /// Cargo's target folder. What is built there serves every app.
    pub target: PathBuf,
    /// Hears each line that Cargo prints.
    pub tell: &'a dyn Fn(&str),
}
