//! Generates the crates that join apps to a back end, and builds them.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{
    App, Forge, anonymous_paths,
    cargo::{self, registries},
    locks::join_locks,
};

/// The same for cartridges and firmware, so that the meter sees much the same code as a chip does.
const PROFILE: &str = r#"
[profile.release]
opt-level = "z"
lto = true
codegen-units = 1
panic = "abort"
"#;

/// The libraries that are built for speed, with their levels.
const HOT: [(&str, u8); 5] = [
    // Here every instruction counts 1.7 million times a second.
    ("solderless-tone", 3),
    // And here up to 192,000 times a second.
    ("solderless-beam", 3),
    // And here 77 times, in loops over pixels and chunks.
    ("solderless-shooter", 2),
    ("solderless-sprite", 2),
    // And here for each pixel and each pin, in a cartridge.
    ("solderless-devices", 2),
];

/// What an app is linked to, and how.
pub struct BackEnd {
    /// Within the library.
    pub folder: String,
    pub package: String,
    /// The lock file that covers it.
    pub lock: &'static str,
    pub target: &'static str,
    /// The heading of the generated crate's one target, and the code in it.
    pub kind: &'static str,
    pub code: String,
    /// For the compiler.
    pub flags: Vec<String>,
}

/// The generated crates for some apps of one board.
pub struct Workspace<'a> {
    forge: &'a Forge<'a>,
    back_end: BackEnd,
    folder: PathBuf,
}

impl<'a> Workspace<'a> {
    pub fn generate(forge: &'a Forge, back_end: BackEnd, apps: &[&App]) -> Result<Self> {
        let BackEnd { package, lock, target, kind, code, .. } = &back_end;
        let folder = forge.work.join(format!("{}-{target}", apps[0].board()));

        let members =
            toml::Value::from(apps.iter().map(|app| linked_name(app)).collect::<Vec<_>>());
        let hot = HOT.map(|(name, level)| format!("package.{name}.opt-level = {level}\n")).concat();
        let manifest = format!("[workspace]\nresolver = '3'\nmembers = {members}\n{PROFILE}{hot}");
        write(&folder.join("Cargo.toml"), &manifest)?;
        let locks = [forge.root.join("Cargo.lock"), forge.library.join(lock)];
        write(&folder.join("Cargo.lock"), &join_locks(&locks)?)?;
        write(&folder.join("main.rs"), code)?;
        for app in apps {
            let name = linked_name(app);
            let manifest = format!(
                "[package]\nname = '{name}'\nedition = '2024'\n\n\
                 {kind}\nname = '{name}'\npath = '../main.rs'\n\n\
                 [dependencies]\n\
                 app = {{ package = '{}', path = {} }}\n\
                 back-end = {{ package = '{package}', path = {} }}\n",
                app.package,
                quoted(&app.folder)?,
                quoted(&forge.library.join(&back_end.folder))?,
            );
            write(&folder.join(name).join("Cargo.toml"), &manifest)?;
        }
        Ok(Self { forge, back_end, folder })
    }

    /// Runs Cargo with a subcommand that builds. Returns whether it succeeded.
    pub fn cargo(
        &self,
        subcommand: &str,
        more: &[&str],
        mut tell: impl FnMut(&str),
    ) -> Result<bool> {
        // A registry's folder is only there once something has been downloaded.
        if registries()?.is_empty() {
            let mut fetch = Command::new("cargo");
            fetch.args(["fetch", "--target", self.back_end.target]).current_dir(&self.folder);
            cargo::run(fetch, &mut tell)?;
        }
        let (paths, mut cargo) = (self.write_anonymous_paths()?, Command::new("cargo"));
        let flags = [self.back_end.flags.clone(), vec![format!("@{}", paths.display())]].concat();
        cargo.args([subcommand, "--release", "--target", self.back_end.target, "--target-dir"]);
        cargo.arg(&self.forge.target).args(more).current_dir(&self.folder);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        // Few apps use all of the libraries that have a level of their own.
        let mut is_noise = false;
        cargo::run(cargo, |line| {
            let was_noise =
                std::mem::replace(&mut is_noise, line.starts_with("warning: profile package spec"));
            is_noise |= was_noise
                && (line.is_empty() || line.starts_with("help: a package with a similar"));
            if !is_noise {
                tell(line);
            }
        })
    }

    /// In a file, these are not part of the flags, so apps in any folder share what is built.
    fn write_anonymous_paths(&self) -> Result<PathBuf> {
        let file = self.forge.target.join("anonymous-paths");
        // Another app's stay, because it may be building now.
        let others = fs::read_to_string(&file).unwrap_or_default();
        let mut flags = anonymous_paths(&self.forge.root)?;
        flags.extend(others.lines().map(String::from));
        // The last that matches counts, which is then the innermost folder.
        flags.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
        flags.dedup();
        write(&file, &flags.join("\n")).map(|()| file)
    }

    /// What has been built for an app.
    pub fn output(&self, app: &App, extension: &str) -> Result<Vec<u8>> {
        let folder = self.forge.target.join(self.back_end.target).join("release");
        let path = folder.join(linked_name(app)).with_extension(extension);
        fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    }
}

pub fn linked_name(app: &App) -> String {
    format!("linked_{}", app.name().replace('-', "_"))
}

fn quoted(path: &Path) -> Result<toml::Value> {
    let text = path
        .to_str()
        .with_context(|| format!("{} is not Unicode, which Cargo needs", path.display()));
    Ok(text?.into())
}

/// Leaves a file alone when it is unchanged, so that Cargo sees nothing to rebuild.
fn write(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}
