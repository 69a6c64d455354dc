//! `solderless new` and `build`, as far as they need no compiler. `web/tests/own` has the rest.

use std::{fs, path::Path};

use crate::support::{Finished, command, finish, in_checkout};

fn within(folder: &Path, arguments: &[&str]) -> Finished {
    finish(command().current_dir(folder).args(arguments))
}

#[test]
fn new_overwrites_nothing_and_then_writes_nothing() {
    for taken in ["src/lib.rs", "README.md", "scenarios", "solderless/notes.txt"] {
        let folder = tempfile::tempdir().unwrap();
        let mine = [(taken.to_owned(), b"mine".to_vec())].into();
        solderless_site::write(folder.path(), &mine).unwrap();
        let named = taken.trim_end_matches("/notes.txt");
        within(folder.path(), &["new", ".", "--board", "launchpad"])
            .assert_refused(&format!("has {named} already"));
        assert_eq!(solderless_site::read(folder.path()).unwrap(), mine);
    }
}

#[test]
fn new_names_the_app_after_any_folder_and_keeps_what_is_there() {
    let names = [
        ("Café \"crème\"", "cafe-creme"),
        ("2048", "my-2048"),
        ("Tasks", "my-tasks"),
        ("…", "my-app"),
    ];
    for ((given, name), from) in names.into_iter().zip(["cubes", "Synth", "scope", "cubes"]) {
        let parent = tempfile::tempdir().unwrap();
        solderless_site::write(
            &parent.path().join(given),
            &[("src/notes.txt".into(), vec![1])].into(),
        )
        .unwrap();
        assert_eq!(within(parent.path(), &["new", given, "--from", from]).code, 0);
        let files = solderless_site::read(&parent.path().join(given)).unwrap();
        let text = |path: &str| String::from_utf8_lossy(&files[path]);
        assert_eq!(files["src/notes.txt"], [1]);
        assert!(text("Cargo.toml").contains(&format!("name = \"{name}\"")));
        assert!(text("src/lib.rs").contains(&format!("name: \"{name}\",\n    title: {given:?},")));
        let scenarios: Vec<_> =
            files.keys().filter(|path| path.starts_with("scenarios/")).collect();
        assert!(
            !scenarios.is_empty()
                && scenarios.iter().all(|path| text(path).contains(&format!("app = \"{name}\"")))
        );
    }
}

#[test]
fn what_cannot_be_made_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (words, cause) in [
        (&["new", "a", "--from", "cubs"][..], "cubes"),
        (&["new", "a", "--from", "cubes", "--board", "stacksynth"], "runs only on"),
        (&["dev"], "not an app's folder"),
        (&["build"], "has no app"),
        (&["flash"], "name an app or a file"),
    ] {
        within(folder.path(), words).assert_refused(cause);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn an_older_app_that_takes_these_libraries_gets_the_rust_that_they_need() {
    let folder = tempfile::tempdir().unwrap();
    within(folder.path(), &["new", ".", "--board", "launchpad"]);
    let pin = folder.path().join("rust-toolchain.toml");
    let ours = fs::read_to_string(&pin).unwrap();
    let version = ours.split('"').nth(1).unwrap();
    for (before, after) in [("1.95.0", version), ("1.999.0", "1.999.0"), ("stable", "stable")] {
        let file = |channel| format!("\u{feff}# Mine\r\n{}", ours.replace(version, channel));
        fs::write(&pin, file(before)).unwrap();
        fs::remove_dir_all(folder.path().join("solderless")).unwrap();
        // With no compiler to find, the build ends there.
        let built = finish(command().current_dir(folder.path()).env("PATH", "").arg("build"));
        built.assert_refused("needs Rust");
        assert_eq!(fs::read_to_string(&pin).unwrap(), file(after));
    }
}

#[test]
fn a_lecturer_s_mistake_stops_the_build_and_spares_the_site() {
    let folder = tempfile::tempdir().unwrap();
    let (lesson, site) = (folder.path().join("lessons/mine"), folder.path().join("dist/site"));
    solderless_site::write(
        &lesson,
        &solderless_site::read(&in_checkout("static/lessons/04-deadlock")).unwrap(),
    )
    .unwrap();
    assert!(within(folder.path(), &["build"]).stdout.contains("1 lesson and 0 scenarios"));
    let built = solderless_site::read(&site).unwrap();

    fs::write(lesson.join("fixed.toml"), "app = 'cubes'\nduration_ms = 100\nparams.live = 3")
        .unwrap();
    within(folder.path(), &["build"]).assert_refused("in the lesson mine: fixed.toml:3");
    assert!(solderless_site::read(&site).unwrap() == built);

    fs::write(site.join("index.html"), "My own page").unwrap();
    within(folder.path(), &["build"]).assert_refused("move it away");
}
