//! Gathers the sources that `solderless new` unpacks: the libraries, and the apps to start from.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use solderless_forge::{App, LIBRARY};
use solderless_site::Files;
use toml::{Table, Value};

use crate::{apps, root};

/// What an app or its cartridge can be built on.
const CRATES: [&str; 11] = [
    "beam",
    "board",
    "cartridge",
    "devices",
    "rtos",
    "rtos-macros",
    "shooter",
    "sprite",
    "tone",
    "tracks",
    "wire",
];
/// The loader is not among them: firmware gets it ready-built.
const FIRMWARE: [&str; 3] = ["launchpad", "stacksynth", "support"];

/// `solderless/` has the libraries, and `apps/NAME/` the rest of a new app's folder.
pub fn gather() -> Result<Files> {
    let mut files = Files::new();
    for (workspace, members) in [
        ("", CRATES.map(|name| format!("crates/{name}")).to_vec()),
        ("firmware/", FIRMWARE.map(String::from).to_vec()),
    ] {
        for member in &members {
            let folder = format!("{workspace}{member}");
            add_folder(&mut files, &root().join(&folder), &format!("{LIBRARY}/{folder}"))?;
        }
        let manifest = trimmed_workspace(&root().join(workspace), members)?;
        files.insert(format!("{LIBRARY}/{workspace}Cargo.toml"), manifest.into());
    }
    for file in ["Cargo.lock", "firmware/Cargo.lock", "LICENSE"] {
        files.insert(format!("{LIBRARY}/{file}"), fs::read(root().join(file))?);
    }

    let scenarios = solderless_site::read(&root().join("static/scenarios"))?;
    for app in [apps::within(apps::STARTERS)?, apps::within(apps::FEATURED)?].concat() {
        let folder = format!("apps/{}", app.name());
        add_folder(&mut files, &app.folder, &folder)?;
        files.remove(&format!("{folder}/demo.link"));
        files.insert(format!("{folder}/Cargo.toml"), own_manifest(&app)?.into());
        for file in ["rust-toolchain.toml", "rustfmt.toml"] {
            files.insert(format!("{folder}/{file}"), fs::read(root().join(file))?);
        }
        for (name, text) in &scenarios {
            if let Some(name) = name.strip_prefix(&format!("{}-", app.name())) {
                files.insert(format!("{folder}/scenarios/{name}"), text.clone());
            }
        }
    }
    Ok(files)
}

fn add_folder(files: &mut Files, from: &Path, to: &str) -> Result<()> {
    let kept =
        solderless_site::read(from)?.into_iter().filter(|(path, _)| !path.starts_with("tests/"));
    files.extend(kept.map(|(path, bytes)| (format!("{to}/{path}"), bytes)));
    Ok(())
}

fn manifest_in(folder: &Path) -> Result<Table> {
    Ok(fs::read_to_string(folder.join("Cargo.toml"))?.parse()?)
}

/// A workspace's manifest with only these members, and without its profiles.
fn trimmed_workspace(folder: &Path, members: Vec<String>) -> Result<String> {
    let mut manifest = manifest_in(folder)?;
    manifest.retain(|key, _| key == "workspace");
    manifest["workspace"]["members"] = members.into();
    let dependencies =
        manifest["workspace"]["dependencies"].as_table_mut().context("no dependencies")?;
    let is_packed = |path: &str| {
        CRATES.iter().chain(&FIRMWARE).any(|name| path.rsplit('/').next() == Some(name))
    };
    dependencies.retain(|_, it| it.get("path").and_then(Value::as_str).is_none_or(is_packed));
    Ok(manifest.to_string())
}

/// The manifest of an app outside the checkout.
fn own_manifest(app: &App) -> Result<String> {
    let (workspace, manifest) = (manifest_in(root())?, manifest_in(&app.folder)?);
    let mut dependencies = String::new();
    for (name, own) in manifest["dependencies"].as_table().into_iter().flatten() {
        let is_inherited = own.get("workspace").is_some();
        let mut dependency =
            if is_inherited { &workspace["workspace"]["dependencies"][name] } else { own }.clone();
        if let Some(Value::String(path)) = dependency.get_mut("path") {
            path.insert_str(0, &format!("{LIBRARY}/"));
        }
        dependencies += &format!("{name} = {dependency}\n");
    }
    Ok(format!(
        "[package]\nname = \"{}\"\nedition = \"2024\"\nrust-version = {}\n\n\
         [package.metadata.solderless]\nboard = \"{}\"\n\n\
         [dependencies]\n{dependencies}\n\
         [lints.rust]\nunsafe_code = \"deny\"\n\n\
         # The libraries are a workspace of their own.\n[workspace]\nexclude = [\"{LIBRARY}\"]\n",
        app.name(),
        workspace["workspace"]["package"]["rust-version"],
        app.board(),
    ))
}
