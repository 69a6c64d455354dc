//! Builds Rust's own `core` for the boards, from its sources.
//!
//! rustup cannot get a ready-built one from every mirror. This way, too, every computer links the
//! same code that the sizes and the instruction counts were measured with.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::{
    Forge, THUMB,
    cargo::{self, add_to_toolchain, ask_rustc, rust_sources},
};

/// Cargo builds Rust's libraries only for a crate that needs them.
const MANIFEST: &str = "[package]\nname = 'empty'\nedition = '2024'\n\n[lib]\npath = 'lib.rs'\n\n\
                        [profile.release]\npanic = 'abort'\ncodegen-units = 1\n\n[workspace]\n";
/// How the names of their files begin.
const LIBRARIES: [&str; 3] = ["liballoc-", "libcompiler_builtins-", "libcore-"];

impl Forge<'_> {
    /// The flag with which the compiler finds those libraries. They are built if need be.
    pub fn thumb_sysroot(&self) -> Result<String> {
        let version = ask_rustc(&self.root, &["--version"])?;
        let words = version.split([' ', '(']).filter(|word| !word.is_empty());
        let sysroot = self.target.join(words.take(3).collect::<Vec<_>>().join("-"));
        if !sysroot.exists() {
            (self.tell)("   Compiling core, for the boards. This is done once");
            self.build_sysroot(&sysroot).context("cannot build Rust's core for the boards")?;
        }
        Ok(format!("--sysroot={}", sysroot.display()))
    }

    fn build_sysroot(&self, sysroot: &Path) -> Result<()> {
        let sources = rust_sources(&self.root)?;
        add_to_toolchain(&self.root, &sources.join("library"), "component", "rust-src")?;
        fs::create_dir_all(&self.target)?;
        let work = tempfile::tempdir_in(&self.target)?;
        let [manifest, built, staged] =
            ["Cargo.toml", "built", "staged"].map(|name| work.path().join(name));
        fs::write(&manifest, MANIFEST)?;
        fs::write(work.path().join("lib.rs"), "#![no_std]\n")?;

        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--quiet", "--release", "--target", THUMB, "-Zbuild-std=core,alloc"]);
        cargo.arg("--manifest-path").arg(manifest).arg("--target-dir").arg(&built);
        // Only this build gets unstable features. Apps are compiled as stable Rust.
        cargo.current_dir(&self.root).env("RUSTC_BOOTSTRAP", "1");
        let flags = format!("-Cembed-bitcode=yes\x1f--remap-path-prefix={}=", sources.display());
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags);
        ensure!(cargo::run(cargo, self.tell)?, "it does not compile");

        let libraries = staged.join(format!("lib/rustlib/{THUMB}/lib"));
        fs::create_dir_all(&libraries)?;
        for entry in WalkDir::new(built.join(THUMB)) {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy();
            if LIBRARIES.iter().any(|start| name.starts_with(start)) {
                fs::copy(entry.path(), libraries.join(&*name))?;
            }
        }
        // It appears whole or not at all. Another build may have been faster.
        Ok(fs::rename(staged, sysroot).or_else(|error| sysroot.exists().ok_or(error))?)
    }
}
