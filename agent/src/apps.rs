//! Finds the cartridge for an app's name.

use std::path::Path;

use anyhow::{Context, Error, Result};
use include_dir::{Dir, include_dir};
use solderless_agent::{MAX_CARTRIDGE_BYTES, Native, Program};
use solderless_bench::Cartridge;
use solderless_scenario::find_by_name;

use crate::{site, source::read_at_most};

/// The site's cartridges as machine code, under the same file names. Compiling one takes longer
/// than most runs do.
static PRECOMPILED: Dir = include_dir!("$PRECOMPILED_DIR");

/// The apps that a scenario can name.
pub enum Apps {
    Shipped,
    /// Only the app of a cartridge that the user gave.
    Given(Program),
}

impl Apps {
    pub fn new(cartridge: Option<&Path>) -> Result<Self> {
        let Some(path) = cartridge else { return Ok(Self::Shipped) };
        let load = || {
            let program = Program::compile(&read_at_most(path, MAX_CARTRIDGE_BYTES)?)?;
            program.insert().map(|_| Self::Given(program))
        };
        load().with_context(|| path.display().to_string())
    }

    pub fn insert(&self, app: &str) -> Result<Cartridge<Native>> {
        match self {
            Self::Shipped => shipped(app)?.insert(),
            Self::Given(program) => {
                let cartridge = program.insert()?;
                find_by_name("app", app, &[cartridge.manifest()], |app| &app.name)
                    .map_err(Error::msg)?;
                Ok(cartridge)
            }
        }
    }
}

fn shipped(app: &str) -> Result<Program> {
    let apps = site::index()?.apps;
    let (_, entry) = find_by_name("app", app, &apps, |entry| &entry.name).map_err(Error::msg)?;
    let file_name = Path::new(&entry.cartridge).file_name().unwrap_or_default();
    match PRECOMPILED.get_file(file_name) {
        #[allow(unsafe_code)]
        // SAFETY: the build wrote this file with `solderless precompile`.
        Some(code) => unsafe { Program::from_precompiled(code.contents()) },
        None => {
            Program::compile(site::file(&entry.cartridge).context("the site lacks a cartridge")?)
        }
    }
}
