//! Builds each app into a cartridge.
//!
//! An app is a plain library. The crate that joins it to the virtual back end is the same for every
//! app, so it is generated here, and adding an app takes nothing but its folder in `crates/apps`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use xshell::{Shell, cmd};

use crate::{root, tools};

const STACK_BYTES: usize = 64 * 1024;

/// Sized as firmware is, so that the meter sees much the same code.
const WORKSPACE: &str = r#"
[workspace]
resolver = "3"
members = ["apps/*"]

[profile.release]
opt-level = "s"
lto = true
codegen-units = 1
panic = "abort"
"#;

/// The names of the apps that the site has.
pub fn shipped_apps(shell: &Shell) -> Result<Vec<String>> {
    let folders =
        shell.read_dir("crates/apps")?.into_iter().filter(|path| path.join("Cargo.toml").exists());
    Ok(folders.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned())).collect())
}

/// Where [`build`] puts an app's cartridge.
pub fn path(app: &str) -> PathBuf {
    root().join(format!("target/cartridges/{app}.wasm"))
}

pub fn build(shell: &Shell) -> Result<()> {
    tools::add_target(shell, tools::WASM)?;
    let mut apps: Vec<_> =
        shipped_apps(shell)?.into_iter().map(|app| (format!("crates/apps/{app}"), app)).collect();
    apps.push(("crates/trials".into(), "trials".into()));

    let workspace = root().join("target/cartridges/workspace");
    shell.remove_path(workspace.join("apps"))?;
    shell.write_file(workspace.join("Cargo.toml"), WORKSPACE)?;
    shell.copy_file("Cargo.lock", &workspace)?;
    for (folder, app) in &apps {
        write_wrapper(shell, &workspace.join("apps").join(app), app, &root().join(folder))?;
    }

    let (target, build) = (tools::WASM, workspace.join("target"));
    let _inside = shell.push_dir(&workspace);
    cmd!(shell, "cargo build --quiet --release --target {target} --target-dir {build}")
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags()?.join("\x1f"))
        .run()?;
    for (_, app) in &apps {
        let linked = build.join(format!("{target}/release/{}.wasm", app.replace('-', "_")));
        let finished = solderless_meter::finish_cartridge(&shell.read_binary_file(linked)?);
        shell.write_file(path(app), finished.with_context(|| format!("cannot meter {app}"))?)?;
    }
    Ok(())
}

fn write_wrapper(shell: &Shell, folder: &Path, app: &str, source: &Path) -> Result<()> {
    // A JSON string is also a TOML string, whatever is in the path.
    let (source, back_end) = (json!(source), json!(root().join("crates/cartridge")));
    let manifest = format!(
        r#"
[package]
name = "{app}"
edition = "2024"

[lib]
crate-type = ["cdylib"]
path = "../../cartridge.rs"

[dependencies]
app = {{ package = "solderless-{app}", path = {source} }}
solderless-cartridge = {{ path = {back_end} }}
"#
    );
    shell.write_file(folder.join("Cargo.toml"), manifest)?;
    // Written only once, so that Cargo sees nothing to rebuild.
    let (code, file) = (
        "#![no_std]\nsolderless_cartridge::cartridge!(app::APP);\n",
        folder.join("../../cartridge.rs"),
    );
    if shell.read_file(&file).ok().as_deref() != Some(code) {
        shell.write_file(file, code)?;
    }
    Ok(())
}

fn rustflags() -> Result<Vec<String>> {
    let mut flags = tools::anonymous_paths()?;
    // With the stack first, overflowing it leaves the memory and traps.
    flags.extend([
        "-Clink-arg=--stack-first".into(),
        format!("-Clink-arg=-zstack-size={STACK_BYTES}"),
    ]);
    Ok(flags)
}
