//! Joins an app's lock file with a back end's, so that both keep their versions where they can.

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Context, Result};
use semver::Version;
use toml::Value;

/// Cargo allows only one of two compatible versions, so of those the later is kept.
pub fn join_locks(paths: &[PathBuf]) -> Result<String> {
    let mut packages = Vec::new();
    for path in paths {
        let cannot = || format!("cannot read {}", path.display());
        let lock: toml::Table =
            fs::read_to_string(path).with_context(cannot)?.parse().with_context(cannot)?;
        for package in lock.get("package").and_then(Value::as_array).into_iter().flatten() {
            let field = |key| package.get(key).and_then(Value::as_str).unwrap_or_default();
            let version = Version::parse(field("version")).with_context(cannot)?;
            let line = (field("name").to_owned(), field("source").to_owned(), series(&version));
            packages.push((version, line, package.clone()));
        }
    }
    packages.sort_by(|(one, ..), (other, ..)| one.cmp(other));
    let mut latest = BTreeMap::new();
    latest.extend(packages.into_iter().map(|(_, line, package)| (line, package)));
    let packages: Vec<_> = latest.into_values().collect();
    Ok(toml::toml! { version = 4 package = packages }.to_string())
}

/// What compatible versions have in common.
fn series(version: &Version) -> [u64; 3] {
    match *version {
        Version { major: 0, minor: 0, patch, .. } => [0, 0, patch],
        Version { major: 0, minor, .. } => [0, minor, 0],
        Version { major, .. } => [major, 0, 0],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_compatible_versions_only_the_later_stays() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, versions: &[&str]| {
            let package = |version| format!("[[package]]\nname = 'a'\nversion = '{version}'\n");
            let path = folder.path().join(name);
            fs::write(&path, versions.iter().map(package).collect::<String>()).unwrap();
            path
        };
        let locks = [
            write("app", &["0.3.0", "1.0.99", "2.1.0"]),
            write("ours", &["0.5.1", "1.0.115", "2.0.7"]),
        ];
        let joined: toml::Table = join_locks(&locks).unwrap().parse().unwrap();
        let packages = joined["package"].as_array().unwrap().iter();
        let versions: Vec<_> = packages.map(|it| it["version"].as_str().unwrap()).collect();
        assert_eq!(versions, ["0.3.0", "0.5.1", "1.0.115", "2.1.0"]);
    }
}
