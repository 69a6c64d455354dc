//! Builds apps into cartridges.

use anyhow::{Context, Result, ensure};

use crate::{
    App, Forge, WASM, add_wasm_target,
    link::{BackEnd, Workspace},
};

const STACK_BYTES: usize = 64 * 1024;

impl Forge<'_> {
    /// The cartridge of each of these apps, which are all for one board.
    pub fn cartridges(&self, apps: &[&App]) -> Result<Vec<Vec<u8>>> {
        add_wasm_target(&self.root)?;
        let back_end = BackEnd {
            folder: "crates/cartridge".into(),
            package: "solderless-cartridge".into(),
            lock: "Cargo.lock",
            target: WASM,
            kind: "[lib]\ncrate-type = ['cdylib']",
            code: format!("#![no_std]\nback_end::cartridge!(app::APP, {});\n", apps[0].board()),
            // With the stack first, overflowing it leaves the memory and traps.
            flags: vec![
                "-Clink-arg=--stack-first".into(),
                format!("-Clink-arg=-zstack-size={STACK_BYTES}"),
            ],
        };
        let workspace = Workspace::generate(self, back_end, apps)?;
        ensure!(workspace.cargo("build", &[], self.tell)?, "the app does not compile");
        let finish = |app: &&App| {
            solderless_meter::finish_cartridge(&workspace.output(app, "wasm")?)
                .with_context(|| format!("cannot meter {}", app.name()))
        };
        apps.iter().map(finish).collect()
    }
}
