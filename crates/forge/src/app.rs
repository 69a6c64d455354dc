//! An app's crate.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Error, Result};
use solderless_flash::{Chip, agent};

/// The crate of an app.
#[derive(Clone)]
pub struct App {
    /// Its package's name.
    pub package: String,
    /// The folder of its `Cargo.toml`.
    pub folder: PathBuf,
    /// The chip of the board that it is written for.
    pub chip: Chip,
}

impl App {
    /// Reads the manifest in a folder. `None` if there is none, or it is not an app's.
    pub fn at(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join("Cargo.toml");
        if !path.is_file() {
            return Ok(None);
        }
        let read = || {
            let manifest: toml::Value = toml::from_str(&fs::read_to_string(&path)?)?;
            let field =
                |keys: &[&str]| keys.iter().try_fold(&manifest, |table, key| table.get(key));
            let Some(board) = field(&["package", "metadata", "solderless", "board"]) else {
                return Ok(None);
            };
            let is_it = |&chip: &Chip| {
                board.as_str().is_some_and(|name| name.eq_ignore_ascii_case(agent::name(chip)))
            };
            let chip = Chip::ALL.into_iter().find(is_it);
            let chip = chip.with_context(|| {
                format!("the board is \"stacksynth\" or \"launchpad\", not {board}")
            })?;
            let package = field(&["package", "name"]).and_then(toml::Value::as_str);
            let package = package.context("the package has no name")?.into();
            Ok::<_, Error>(Some(Self { package, folder: folder.into(), chip }))
        };
        read().with_context(|| path.display().to_string())
    }

    /// Its package's name, without the prefix that shipped apps have.
    pub fn name(&self) -> &str {
        self.package.trim_prefix("solderless-")
    }

    /// Its board, as a folder of `firmware` is called.
    pub fn board(&self) -> &'static str {
        agent::name(self.chip)
    }
}
