//! Keeps an app's pinned Rust new enough for the libraries.

use std::{fs, path::Path};

use anyhow::{Context, Result};

const FILE: &str = "rust-toolchain.toml";
const OURS: &str = include_str!("../../../rust-toolchain.toml");

/// If the app in this folder pins an older Rust than ours, pins ours and says so.
pub fn raise_toolchain(folder: &Path, tell: &dyn Fn(&str)) -> Result<()> {
    let path = folder.join(FILE);
    let text = fs::read_to_string(&path).unwrap_or_default();
    if let (Some(old), Some(new)) = (channel(&text), channel(OURS))
        && numbers(&old).is_some_and(|old| Some(old) < numbers(&new))
    {
        tell(&format!("They need Rust {new}, so {FILE} now has that in place of {old}"));
        fs::write(&path, text.replace(&old, &new))
            .with_context(|| format!("cannot write {FILE}"))?;
    }
    Ok(())
}

fn channel(file: &str) -> Option<String> {
    let file: toml::Table = file.parse().ok()?;
    Some(file.get("toolchain")?.get("channel")?.as_str()?.into())
}

/// A channel such as `stable` has none, and is left to the user.
fn numbers(channel: &str) -> Option<Vec<u32>> {
    channel.split('.').map(|number| number.parse().ok()).collect()
}
