//! Builds each app into a cartridge.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::Shell;

use crate::{
    apps::{self, BackEnd},
    root, tools,
};

const STACK_BYTES: usize = 64 * 1024;

/// Where [`build`] puts an app's cartridge.
pub fn path(app: &str) -> PathBuf {
    root().join(format!("target/cartridges/{app}.wasm"))
}

pub fn build(shell: &Shell) -> Result<()> {
    for (board, apps) in apps::by_board(&apps::all(shell)?) {
        let back_end = BackEnd {
            folder: "crates/cartridge".into(),
            package: "solderless-cartridge".into(),
            lock: "Cargo.lock",
            target: tools::WASM,
            kind: "[lib]\ncrate-type = ['cdylib']",
            code: format!("#![no_std]\nback_end::cartridge!(app::APP, {board});\n"),
            // With the stack first, overflowing it leaves the memory and traps.
            link_arguments: vec!["--stack-first".into(), format!("-zstack-size={STACK_BYTES}")],
        };
        let linked =
            back_end.link(shell, root(), &root().join("target/cartridges").join(board), &apps)?;
        for app in apps.iter().map(|app| &app.name) {
            let wasm =
                shell.read_binary_file(linked.join(format!("{}.wasm", app.replace('-', "_"))))?;
            let finished = solderless_meter::finish_cartridge(&wasm)
                .with_context(|| format!("cannot meter {app}"))?;
            shell.write_file(path(app), finished)?;
        }
    }
    Ok(())
}
