//! A user's own app, in a folder that `solderless new` has made.

pub mod build;
pub mod dev;
pub mod new;
mod teaching;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use solderless_forge::{App, Firmware, Forge, LIBRARY, raise_toolchain};
use solderless_scenario::Manifest;
use solderless_site::Files;

use crate::site;

/// The libraries, and the apps to start from.
static SOURCES: Dir = include_dir!("$SOURCES_DIR");

/// The folder of what `solderless build` makes.
const OUTPUT: &str = "dist";

pub struct Project {
    pub app: App,
}

impl Project {
    /// The app whose folder this is, or is within. The checkout's own apps are not such.
    pub fn here() -> Result<Option<Self>> {
        // A folder that has been deleted holds no app.
        let Ok(here) = env::current_dir() else { return Ok(None) };
        let is_root = |folder: &&Path| {
            let manifest = folder.join("Cargo.toml");
            fs::read_to_string(&manifest)
                .is_ok_and(|text| text.contains(&format!("{LIBRARY}/crates/")))
                && has_one_owner(&manifest, &here)
        };
        here.ancestors().find(is_root).map(Self::at).transpose()
    }

    fn at(folder: &Path) -> Result<Self> {
        let app = App::at(folder)?
            .context("Cargo.toml lacks `board` in [package.metadata.solderless]")?;
        Ok(Self { app })
    }

    pub fn cartridge(&self, tell: &dyn Fn(&str)) -> Result<Vec<u8>> {
        Ok(self.forge(tell)?.cartridges(&[&self.app])?.remove(0))
    }

    pub fn firmware(&self, tell: &dyn Fn(&str)) -> Result<Firmware> {
        Ok(self.forge(tell)?.firmware(&[&self.app], &site::loader(self.app.chip)?)?.remove(0))
    }

    /// What a built app calls itself, once it is sure that this can be part of a path and an address.
    fn check_name<'a>(&self, manifest: &'a Manifest) -> Result<&'a str> {
        let Manifest { name, board, .. } = manifest;
        ensure!(
            !name.is_empty()
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)),
            "the name in APP is {name:.60?}, but can have only letters without accents, digits and hyphens. The title can have anything"
        );
        ensure!(
            *board == self.app.chip.board(),
            "APP starts on a {}, but Cargo.toml has board = {:?}",
            board.title(),
            self.app.board()
        );
        Ok(name)
    }

    fn forge<'a>(&self, tell: &'a dyn Fn(&str)) -> Result<Forge<'a>> {
        let root = self.app.folder.clone();
        let library = root.join(LIBRARY);
        let is_new = !library.exists();
        if is_new {
            tell(&format!("Unpacking this release's libraries into {LIBRARY}/"));
            solderless_site::write(&library, &sources(LIBRARY)?)?;
            raise_toolchain(&root, tell)?;
        }
        let target = env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), PathBuf::from);
        let target = std::path::absolute(target)?.join("solderless");
        let forge = Forge { library, work: root.join("target/linked"), target, root, tell };
        let changed = |file| forge.root.join(file).metadata().and_then(|it| it.modified()).ok();
        if is_new || changed("Cargo.toml") >= changed("Cargo.lock") {
            forge.lock()?;
        }
        Ok(forge)
    }
}

/// Building runs the app's build scripts, so what another user has left in `/tmp` must not count.
#[cfg(unix)]
fn has_one_owner(one: &Path, other: &Path) -> bool {
    let owner =
        |path: &Path| path.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::uid(&it));
    owner(one) == owner(other)
}

#[cfg(not(unix))]
fn has_one_owner(_: &Path, _: &Path) -> bool {
    true
}

/// Passes on what Cargo says, but for the line that it prints when it has done nothing too.
pub fn print(line: &str) {
    if !line.trim_start().starts_with("Finished `") {
        eprintln!("{line}");
    }
}

fn sources(folder: &str) -> Result<Files> {
    Ok(site::unpack(SOURCES.get_dir(folder).context(site::INCOMPLETE)?))
}
