//! Runs the Rust toolchain.

use std::{
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use crate::Forge;

/// The target of cartridges.
pub const WASM: &str = "wasm32-unknown-unknown";
/// The target of both boards.
pub const THUMB: &str = "thumbv7em-none-eabihf";

const NO_RUST: &str = "building an app needs Rust: install it from https://rustup.rs";

/// What the compiler that is used in this folder prints.
pub fn ask_rustc(folder: &Path, question: &[&str]) -> Result<String> {
    let mut rustc = Command::new("rustc");
    rustc.args(question).current_dir(folder).stderr(Stdio::inherit());
    Ok(String::from_utf8_lossy(&rustc.output().context(NO_RUST)?.stdout).trim().into())
}

/// Has rustup add a target or a component, unless the folder that it makes is there.
pub fn add_to_toolchain(root: &Path, folder: &Path, kind: &str, name: &str) -> Result<()> {
    if !folder.exists() {
        eprintln!("Installing the Rust {kind} {name}");
        let added = Command::new("rustup").args([kind, "add", name]).current_dir(root).status();
        ensure!(added.context(NO_RUST)?.success(), "rustup could not add the {kind} {name}");
    }
    Ok(())
}

/// Installs the target of cartridges, unless the toolchain that is used in this folder has it.
pub fn add_wasm_target(root: &Path) -> Result<()> {
    let libraries = ask_rustc(root, &["--print", "target-libdir", "--target", WASM])?;
    add_to_toolchain(root, Path::new(&libraries), "target", WASM)
}

/// Where the sources of Rust's own libraries are, once they are installed.
pub fn rust_sources(root: &Path) -> Result<PathBuf> {
    let sysroot = PathBuf::from(ask_rustc(root, &["--print", "sysroot"])?);
    Ok(sysroot.join("lib").join("rustlib").join("src").join("rust"))
}

/// Compiler flags that keep this computer's folders out of panic messages, and so out of a site.
pub fn anonymous_paths(root: &Path) -> Result<Vec<String>> {
    let folders = registries()?.into_iter().chain([rust_sources(root)?, root.to_owned()]);
    Ok(folders.map(|folder| format!("--remap-path-prefix={}=", folder.display())).collect())
}

/// The folders of the sources that Cargo has downloaded.
pub fn registries() -> Result<Vec<PathBuf>> {
    let listing = home::cargo_home()?.join("registry").join("src").read_dir();
    Ok(listing.into_iter().flatten().flatten().map(|registry| registry.path()).collect())
}

impl Forge<'_> {
    /// Brings the apps' lock file up to date with their manifests, and changes no version in it.
    pub fn lock(&self) -> Result<()> {
        let mut cargo = Command::new("cargo");
        cargo.args(["update", "--workspace", "--quiet"]).current_dir(&self.root);
        ensure!(run(cargo, self.tell)?, "Cargo cannot work out the app's dependencies");
        Ok(())
    }
}

/// Returns whether it succeeded.
pub fn run(mut cargo: Command, mut tell: impl FnMut(&str)) -> Result<bool> {
    cargo.env("CARGO_TERM_COLOR", "never").env("CARGO_TERM_PROGRESS_WHEN", "never");
    let mut cargo = cargo.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().context(NO_RUST)?;
    for line in BufReader::new(cargo.stderr.take().expect("it is piped")).split(b'\n') {
        tell(String::from_utf8_lossy(&line?).trim_end());
    }
    Ok(cargo.wait()?.success())
}
