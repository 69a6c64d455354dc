//! `solderless new`

use std::{
    collections::BTreeSet,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Error, Result, bail, ensure};
use solderless_flash::{Chip, agent};
use solderless_forge::LIBRARY;
use solderless_scenario::find_by_name;
use solderless_site::Files;

use super::{OUTPUT, sources};
use crate::{apps::Apps, flash::parse_board, report::printable, site};

/// It is sent over the serial link, and is part of files' names.
const LONGEST_NAME: usize = 40;

#[derive(clap::Args)]
pub struct Options {
    /// The app's folder, which is made if need be. It gives the app its name
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// stacksynth or launchpad
    #[arg(long, value_parser = parse_board, required_unless_present = "from")]
    board: Option<Chip>,
    /// Start from a shipped app: cubes, synth or scope
    #[arg(long, value_name = "APP")]
    from: Option<String>,
}

pub fn new(options: &Options) -> Result<()> {
    let (folder, model) = (&options.folder, model(options)?);
    let shown = printable(&folder.to_string_lossy());
    let whole = folder.canonicalize().or_else(|_| path::absolute(folder))?;
    let title: String = whole
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .chars()
        .take(LONGEST_NAME)
        .collect();
    let name = name_for(&title);
    let files = files(&model, &name, &title)?;

    let in_the_way: BTreeSet<_> = files.keys().filter_map(|path| obstacle(folder, path)).collect();
    let in_the_way = Vec::from_iter(in_the_way);
    ensure!(
        in_the_way.is_empty(),
        "{shown} has {} already, so nothing was written",
        in_the_way.join(", ")
    );
    solderless_site::write(folder, &files)?;

    let is_plain = shown.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter));
    let argument = if is_plain { shown } else { format!("'{}'", shown.replace('\'', r"'\''")) };
    println!(
        "Made the app {name}. Its code is in src/lib.rs. To see it run:\n\n  cd {argument}\n  solderless dev"
    );
    Ok(())
}

/// What is in a folder already, where a new file has to go.
fn obstacle<'a>(folder: &Path, file: &'a str) -> Option<&'a str> {
    // A link that leads nowhere counts too.
    let exists = |path: &&str| folder.join(path).symlink_metadata().is_ok();
    let parents = file.match_indices('/').map(|(end, _)| &file[..end]);
    let mut unusable = parents.filter(|&parent| parent == LIBRARY || !folder.join(parent).is_dir());
    unusable.find(exists).or(Some(file).filter(exists))
}

/// The app to copy.
fn model(options: &Options) -> Result<String> {
    let (from, board) = match (&options.from, options.board) {
        (Some(from), board) => (from, board),
        (None, Some(chip)) => return Ok(format!("starter-{}", agent::name(chip))),
        (None, None) => bail!("give --board or --from"),
    };
    let mut apps = site::index()?.apps;
    apps.retain(|app| app.card);
    let (_, app) = find_by_name("app", from, &apps, |app| &app.name).map_err(Error::msg)?;
    let own_board = Apps::Shipped.manifest(&app.name)?.board;
    ensure!(
        board.is_none_or(|chip| chip.board() == own_board),
        "{} runs only on a {}: leave out --board",
        app.name,
        own_board.title()
    );
    Ok(app.name.clone())
}

/// A name that suits Cargo, an address and a file.
fn name_for(title: &str) -> String {
    let plain = deunicode::deunicode(title).to_ascii_lowercase();
    let words: Vec<_> = plain
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let name: String = words.join("-").chars().take(LONGEST_NAME).collect();
    // The page and `run` give these names a meaning, and our own crates have the prefix.
    let is_taken =
        ["launchpad", "stacksynth", "tasks"].contains(&&*name) || name.starts_with("solderless");
    match name.chars().next() {
        None => "my-app".into(),
        Some(first) if first.is_ascii_digit() || is_taken => format!("my-{name}"),
        Some(_) => name,
    }
}

fn files(model: &str, name: &str, title: &str) -> Result<Files> {
    let mut files = sources(&format!("apps/{model}"))?;
    for (path, bytes) in &mut files {
        let Ok(text) = str::from_utf8(bytes) else { continue };
        let key = match path.as_str() {
            "Cargo.toml" => "name =",
            "src/lib.rs" => "name:",
            _ if path.starts_with("scenarios/") => "app =",
            _ => continue,
        };
        let mut text = text.replacen(&format!("{key} {model:?}"), &format!("{key} {name:?}"), 1);
        if let Some((before, after)) =
            text.split_once("\n    title: \"").filter(|_| !title.is_empty())
        {
            let (_, after) = after.split_once('\n').context("the app has no title")?;
            text = format!("{before}\n    title: {title:?},\n{after}");
        }
        *bytes = text.into();
    }
    let library = sources(LIBRARY)?;
    files.insert("Cargo.lock".into(), library["Cargo.lock"].clone());
    files.insert(".gitignore".into(), format!("/{OUTPUT}\n/solderless-failures\n/target\n").into());
    files.insert("README.md".into(), format!("# {name}\n\n{}", include_str!("readme.md")).into());
    files.extend(library.into_iter().map(|(path, bytes)| (format!("{LIBRARY}/{path}"), bytes)));
    Ok(files)
}
