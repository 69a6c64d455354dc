//! Opens what the user names on the command line: a scenario file or a link.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use solderless_agent::Native;
use solderless_bench::Cartridge;
use solderless_scenario::{
    Scenario, Value, file,
    link::{Link, MARKER},
};

use crate::apps::Apps;

/// A run that is ready to start.
pub struct Source {
    /// What to call it in messages.
    pub name: String,
    pub scenario: Scenario,
    pub cartridge: Cartridge<Native>,
    /// How a link's run ended when the link was made. Empty for a file.
    pub outcome: Vec<(String, Value)>,
}

pub fn open(argument: &str, apps: &Apps) -> Result<Source> {
    if argument.contains(MARKER) || argument.contains("://") {
        let Link { scenario, outcome } = Link::from_url(argument)?;
        let cartridge = apps.insert(&scenario.app)?;
        return Ok(Source { name: "link".into(), scenario, cartridge, outcome });
    }
    let bytes = read_at_most(argument.as_ref(), file::MAX_BYTES)
        .with_context(|| format!("cannot read {argument}"))?;
    let mut cartridge = None;
    let scenario = file::read(&bytes, |app| {
        let found = apps.insert(app).map_err(|error| format!("{error:#}"))?;
        Ok(cartridge.insert(found).manifest().clone())
    });
    let scenario = scenario.map_err(|error| anyhow!("{argument}:{error}"))?;
    let cartridge = cartridge.expect("a scenario that was read has named its app");
    Ok(Source { name: argument.into(), scenario, cartridge, outcome: Vec::new() })
}

/// Reads a file, but only one byte past `limit`: enough to see that it is too large.
pub fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
