//! `cargo xtask test`

use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use solderless_forge::{THUMB, WASM, add_wasm_target};
use xshell::{Cmd, Shell, cmd};

use crate::{apps, background::HeadStart, dist, firmware, root, tools};

/// The crates in `web`, which only make sense in a browser.
fn web_crates() -> Vec<String> {
    let folders = root().join("web").read_dir().into_iter().flatten().flatten();
    let crates = folders.filter(|folder| folder.path().join("Cargo.toml").exists());
    crates.map(|folder| format!("solderless-{}", folder.file_name().display())).collect()
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// Formatting and lints, for every language and target
    Lint,
    /// The libraries, the simulator, the apps and the command
    Unit,
    /// The page, in Chromium, Firefox and WebKit
    Web,
    /// The firmware, in Renode
    Firmware,
    /// Every way of flashing, against simulated boards and other tools
    Flash,
    /// A user's own app, from `solderless new` to a board in Renode
    Own,
}

pub fn run(shell: &Shell, only: Option<Part>) -> Result<()> {
    // A public address would change what Share is expected to say.
    shell.set_var("SOLDERLESS_PUBLIC_URL", "");
    let wanted = |part| only.is_none_or(|only| only == part);
    let _agent = only.is_none().then(|| HeadStart::on_agent(shell));
    let mut took = Vec::new();
    let mut step = |name, is_wanted, work: fn(&Shell) -> Result<()>| {
        let start = Instant::now();
        if is_wanted {
            work(shell)?;
            took.push(format!("{name} {} s", start.elapsed().as_secs()));
        }
        anyhow::Ok(())
    };
    step("lint", wanted(Part::Lint), lint)?;
    step("build", only != Some(Part::Lint), dist::build)?;
    let _tests = only.is_none().then(|| {
        let command = test_command(shell).args(["--test", "*", "--bin", "solderless"]);
        [
            HeadStart::on(test_libraries(shell).arg("--no-run")),
            HeadStart::on(command.arg("--no-run")),
            HeadStart::on(rig(shell)),
        ]
    });
    step("web", wanted(Part::Web), web)?;
    step("unit", wanted(Part::Unit), unit)?;
    step("firmware", wanted(Part::Firmware), firmware)?;
    step("flash", wanted(Part::Flash), flash)?;
    step("own", wanted(Part::Own), own)?;
    println!("All passed: {}", took.join(", "));
    Ok(())
}

fn each(flag: &str, packages: &[impl AsRef<str>]) -> Vec<String> {
    packages.iter().flat_map(|package| [flag.into(), package.as_ref().into()]).collect()
}

fn lint(shell: &Shell) -> Result<()> {
    add_wasm_target(root())?;
    // Cargo has lints of its own, such as for a dependency that nothing uses.
    let _strict = shell.push_env("CARGO_BUILD_WARNINGS", "deny");
    cmd!(shell, "cargo fmt --all --check").run()?;

    let apps = [apps::all()?, apps::within(apps::STARTERS)?].concat();
    let apps: Vec<_> = apps.into_iter().map(|app| app.package).collect();
    let (apps, web, not_web) = (
        &each("--package", &apps),
        each("--package", &web_crates()),
        each("--exclude", &web_crates()),
    );
    let precompile = ["--features", "solderless-agent/precompile"];
    let deny = ["--", "--deny", "warnings"];
    cmd!(
        shell,
        "cargo clippy --locked --workspace {not_web...} --all-targets {precompile...} {deny...}"
    )
    .run()?;
    cmd!(shell, "cargo clippy --locked --target {WASM} {web...} {deny...}").run()?;
    // Apart from the page, whose dependencies would bring `std` into the cartridge.
    cmd!(
        shell,
        "cargo clippy --locked --target {WASM} --package solderless-cartridge {apps...} {deny...}"
    )
    .run()?;
    let sysroot = apps::forge().thumb_sysroot()?;
    let for_boards = |clippy: Cmd| clippy.env("CARGO_ENCODED_RUSTFLAGS", &sysroot).run();
    for_boards(cmd!(shell, "cargo clippy --locked --target {THUMB} {apps...} {deny...}"))?;
    cmd!(
        shell,
        "cargo doc --locked --no-deps --package solderless-rtos --package solderless-board"
    )
    .env("RUSTDOCFLAGS", "--deny warnings")
    .run()?;

    let firmware = ["--manifest-path", "firmware/Cargo.toml"];
    cmd!(shell, "cargo fmt {firmware...} --all --check").run()?;
    for_boards(cmd!(shell, "cargo clippy --locked {firmware...} --target {THUMB} {deny...}"))?;

    shell.cmd(tools::add_actionlint(shell)?).args(shell.read_dir(".github/workflows")?).run()?;

    let npm = tools::add_node_packages(shell)?;
    let _inside = shell.push_dir("web");
    Ok(cmd!(shell, "{npm} run lint").run()?)
}

/// Always of the same packages, so that Cargo picks the same features and builds nothing twice.
pub fn test_libraries(shell: &Shell) -> Cmd<'_> {
    let elsewhere = each("--exclude", &[web_crates(), vec!["solderless-agent".into()]].concat());
    cmd!(shell, "cargo test --locked --workspace {elsewhere...}")
}

/// These play hours of virtual time, and share their build with the command.
fn test_command(shell: &Shell) -> Cmd<'_> {
    cmd!(shell, "cargo test --locked --release --package solderless-agent")
}

fn unit(shell: &Shell) -> Result<()> {
    test_libraries(shell).run()?;
    tools::add_sigrok(shell)?;
    Ok(test_command(shell).run()?)
}

fn web(shell: &Shell) -> Result<()> {
    tools::add_firefox(shell)?;
    tools::add_webkit(shell)?;
    in_chromium(shell, "test")
}

fn in_chromium(shell: &Shell, script: &str) -> Result<()> {
    let npm = tools::add_node_packages(shell)?;
    tools::add_chromium(shell)?;
    let _inside = shell.push_dir("web");
    Ok(cmd!(shell, "{npm} run {script}").run()?)
}

fn firmware(shell: &Shell) -> Result<()> {
    tools::add_renode(shell)?;
    tools::add_arm_compiler(shell)?;
    firmware::build_mutants(shell)?;
    Ok(test_command(shell).args(["--test", "firmware"]).run()?)
}

fn flash(shell: &Shell) -> Result<()> {
    tools::add_flashing_tools(shell)?;
    test_libraries(shell).args(["--test", "probes"]).run()?;
    test_command(shell).args(["--bin", "solderless", "--", "--ignored", "flash::"]).run()?;
    tools::add_renode(shell)?;
    test_command(shell).args(["--test", "loader"]).run()?;
    rig(shell).run()?;
    in_chromium(shell, "test:flash")
}

fn own(shell: &Shell) -> Result<()> {
    tools::add_flashing_tools(shell)?;
    tools::add_renode(shell)?;
    rig(shell).run()?;
    in_chromium(shell, "test:own")
}

/// Builds the simulated boards that the browser tests flash.
fn rig(shell: &Shell) -> Cmd<'_> {
    cmd!(shell, "cargo build --locked --release --package solderless-agent --example rig")
}
