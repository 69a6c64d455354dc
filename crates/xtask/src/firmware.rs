//! Builds each app into firmware for its boards.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use solderless_forge::{App, Firmware, Forge, THUMB, anonymous_paths, stored_in};
use solderless_wire::image::SETTINGS_OFFSET;
use xshell::{Shell, cmd};

use crate::{apps, root};

/// A mistake that the harness must notice: a name, a file, what is there, and what replaces it.
type Mutant = [&'static str; 4];

const LAUNCHPAD_MUTANTS: &[Mutant] = &[
    ["wrong-pin", "firmware/launchpad/src/pins.rs", "LcdData => Pin(F, 4)", "LcdData => Pin(F, 1)"],
    [
        "wrong-function",
        "firmware/launchpad/src/pins.rs",
        "7), Role::Peripheral(2)",
        "7), Role::Peripheral(4)",
    ],
    [
        "locked-pin",
        "firmware/launchpad/src/pins.rs",
        "set!(port.lock, UNLOCK_KEY)",
        "set!(port.lock, !UNLOCK_KEY)",
    ],
    ["closed-gate", "firmware/launchpad/src/clocks.rs", "prssi, 1 << 2", "prssi, 1 << 1"],
    ["wrong-offset", "crates/board/src/launchpad/lcd.rs", "Point::new(2, 3)", "Point::new(2, 1)"],
];

const STACKSYNTH_MUTANTS: &[Mutant] = &[
    ["crystal", "firmware/stacksynth/src/clocks.rs", "LsConfig::off()", "LsConfig::default_lse()"],
    [
        "knob-latch",
        "crates/board/src/stacksynth/matrix.rs",
        "(KNOBS_IN_MATRIX, true)",
        "(KNOBS_IN_MATRIX, false)",
    ],
    ["no-recovery", "firmware/stacksynth/src/can.rs", "set_abom(true)", "set_abom(false)"],
];

/// Builds every app into `target/firmware`, and copies the shipped ones into a site.
pub fn build(shell: &Shell, site: Option<&Path>) -> Result<()> {
    let output = root().join("target/firmware");
    for (board, apps) in apps::by_board(&apps::all()?) {
        for (app, firmware) in
            apps.iter().zip(apps::forge().firmware(&apps, &loader(shell, board)?)?)
        {
            save(shell, app.name(), firmware)?;
        }
    }
    let Some(site) = site else { return Ok(()) };
    let shipped = shell.create_dir(site.join("firmware"))?;
    for app in apps::shipped()? {
        for extension in ["elf", "bin"] {
            shell.copy_file(output.join(app.name()).with_extension(extension), &shipped)?;
        }
    }
    Ok(())
}

/// Builds an app once with each mistake, from a copy of the sources, into `target/firmware`.
pub fn build_mutants(shell: &Shell) -> Result<()> {
    let (source, work) = (root().join("target/mutants/source"), root().join("target/mutants"));
    for path in ["Cargo.toml", "crates", "firmware"] {
        mirror(&root().join(path), &source.join(path))?;
    }
    let forge = Forge { library: source.clone(), work, ..apps::forge() };
    for (folder, mutants) in
        [("crates/apps/cubes", LAUNCHPAD_MUTANTS), ("crates/trials-stacksynth", STACKSYNTH_MUTANTS)]
    {
        let app = App::at(&source.join(folder))?.context(folder)?;
        let loader = loader(shell, app.board())?;
        for &[name, file, right, wrong] in mutants {
            let original = shell.read_file(file)?;
            ensure!(original.matches(right).count() == 1, "{file} should have `{right}` once");
            shell.write_file(source.join(file), original.replace(right, wrong))?;
            save(shell, name, forge.firmware(&[&app], &loader)?.remove(0))?;
            shell.write_file(source.join(file), original)?;
        }
    }
    Ok(())
}

fn save(shell: &Shell, name: &str, Firmware { elf, bin }: Firmware) -> Result<()> {
    shell.write_file(format!("target/firmware/{name}.elf"), elf)?;
    Ok(shell.write_file(format!("target/firmware/{name}.bin"), bin)?)
}

/// Copies the files that differ, so that Cargo rebuilds no more than it must.
fn mirror(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        let mut entries = from.read_dir()?.flatten().filter(|entry| entry.file_name() != "target");
        return entries.try_for_each(|entry| mirror(&entry.path(), &to.join(entry.file_name())));
    }
    let contents = fs::read(from)?;
    if fs::read(to).ok().as_ref() != Some(&contents) {
        to.parent().map(fs::create_dir_all).transpose()?;
        fs::write(to, contents)?;
    }
    Ok(())
}

/// Builds a board's loader.
fn loader(shell: &Shell, board: &str) -> Result<Vec<u8>> {
    let (name, output) = (format!("loader-{board}"), root().join("target/firmware/loader"));
    let (target, manifest) = (THUMB, "firmware/loader/Cargo.toml");
    let flags = [anonymous_paths(root())?, vec![apps::forge().thumb_sysroot()?]].concat();
    cmd!(shell, "cargo build --quiet --release --manifest-path {manifest} --bin {name}")
        .args(["--target", target, "--target-dir"])
        .arg(&output)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .run()?;
    let elf = shell.read_binary_file(output.join(target).join("release").join(name))?;
    let (loader, _) = stored_in(&elf)?;
    ensure!(loader.len() <= SETTINGS_OFFSET, "the loader has outgrown its 16 KiB");
    Ok(loader)
}
