//! Installs what the build needs. Pinned tools go in a per-user cache, which all clones share.

use std::{
    env, io,
    path::{Path, PathBuf},
    process,
};

use anyhow::{Context, Result, bail, ensure};
use solderless_forge::add_wasm_target;
use xshell::{Cmd, Shell, cmd};

use crate::root;

const TRUNK: &str = "0.21.14";
const ACTIONLINT: &str = "1.7.12";
/// As in `crates/renode`, which looks for it where it is installed here.
const RENODE: &str = "1.16.1";
/// As in `Trunk.toml`.
const BINARYEN: &str = "121";
/// As in `Cargo.toml`.
const WASM_BINDGEN: &str = "0.2.132";
/// What the Arm compiler recommends is hundreds of megabytes of libraries that are not used.
const ONLY_ITSELF: &[&str] = &["--no-install-recommends"];

/// Runs a program with all of its output on stderr, which leaves stdout to our own results.
pub fn run_aside(command: Cmd) -> Result<()> {
    eprintln!("$ {command}");
    let description = command.to_string();
    let status = process::Command::from(command).stdout(io::stderr()).status()?;
    ensure!(status.success(), "`{description}` failed");
    Ok(())
}

/// Puts Trunk, and the programs that it runs, on the shell's path.
pub fn add_web_tools(shell: &Shell) -> Result<()> {
    add_wasm_target(root())?;
    if which::which("micromamba").is_ok() {
        from_conda_forge(shell, "trunk", TRUNK)?;
        from_conda_forge(shell, "binaryen", BINARYEN)?;
    } else {
        // Trunk then downloads binaryen by itself.
        from_crates_io(shell, "trunk", TRUNK, &[])?;
    }
    from_crates_io(
        shell,
        "wasm-bindgen-cli",
        WASM_BINDGEN,
        &["--no-default-features", "--bin", "wasm-bindgen"],
    )
}

/// Installs Renode, unless the user has named one in the variable `RENODE`.
pub fn add_renode(shell: &Shell) -> Result<()> {
    if shell.var_os("RENODE").is_some() {
        return Ok(());
    }
    let advice =
        "install micromamba, or install Renode 1.16 yourself and set RENODE to its program";
    from_conda_forge(shell, "renode-cli", RENODE).map(drop).context(advice)
}

/// Installs the linter of the GitHub workflows, unless the user has one.
pub fn add_actionlint(shell: &Shell) -> Result<PathBuf> {
    find(shell, "actionlint").or_else(|_| {
        from_conda_forge(shell, "actionlint", ACTIONLINT)
            .context("install micromamba, or actionlint itself")?;
        find(shell, "actionlint")
    })
}

fn from_conda_forge(shell: &Shell, package: &str, version: &str) -> Result<PathBuf> {
    install_once(shell, package, version, |folder| {
        let channel = ["--override-channels", "--channel", "conda-forge"];
        run_aside(cmd!(
            shell,
            "micromamba create --quiet --yes --prefix {folder} {channel...} {package}={version}"
        ))
    })
}

fn from_crates_io(shell: &Shell, package: &str, version: &str, options: &[&str]) -> Result<()> {
    install_once(shell, package, version, |folder| {
        let install =
            cmd!(shell, "cargo install --locked --root {folder} {package}@{version} {options...}");
        // Optimising fully would take longer than it ever saves.
        let install = install.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1");
        run_aside(install.env_remove("CARGO_TARGET_DIR"))
    })
    .map(drop)
}

/// Installs a tool unless an earlier run has, puts it on the shell's path, and returns its folder.
fn install_once(
    shell: &Shell,
    package: &str,
    version: &str,
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("this user has no cache folder")?;
    let folder = cache.join("solderless").join(format!("{package}-{version}"));
    // An install that was interrupted has not left this.
    let receipt = folder.join("installed");
    if !receipt.exists() {
        eprintln!("Installing {package} {version} into {}", folder.display());
        shell.remove_path(&folder)?;
        install(&folder)?;
        shell.write_file(receipt, "")?;
    }
    // On Windows, conda packages keep their programs in Library\bin.
    let programs = [folder.join("bin"), folder.join("Library").join("bin")];
    let path = shell.var_os("PATH").unwrap_or_default();
    shell.set_var("PATH", env::join_paths(programs.into_iter().chain(env::split_paths(&path)))?);
    Ok(folder)
}

/// The full path of a program, on the shell's path. On Windows this also finds `npm.cmd`.
pub fn find(shell: &Shell, program: &str) -> Result<PathBuf> {
    which::which_in(program, shell.var_os("PATH"), root())
        .with_context(|| format!("cannot find {program}"))
}

/// Installs the linters and the browser driver into `web/node_modules`, and returns npm.
pub fn add_node_packages(shell: &Shell) -> Result<PathBuf> {
    let npm = find(shell, "npm").context("install Node.js 26 from https://nodejs.org")?;
    let (lock, receipt) = (shell.read_file("web/package-lock.json")?, "web/node_modules/installed");
    if shell.read_file(receipt).ok().as_ref() != Some(&lock) {
        eprintln!("Installing the packages of web/package.json");
        let _inside = shell.push_dir("web");
        run_aside(cmd!(shell, "{npm} ci --engine-strict --no-audit --no-fund"))?;
        shell.write_file("node_modules/installed", lock)?;
    }
    Ok(npm)
}

/// Names a browser in the variable `CHROMIUM`, unless the user has.
pub fn add_chromium(shell: &Shell) -> Result<()> {
    if shell.var_os("CHROMIUM").is_none() {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let browser = from_system(shell, &names, "chromium")
            .context("set CHROMIUM to use a browser of your own")?;
        shell.set_var("CHROMIUM", browser);
    }
    Ok(())
}

/// Names Firefox in the variable `FIREFOX`, unless the user has.
pub fn add_firefox(shell: &Shell) -> Result<()> {
    if shell.var_os("FIREFOX").is_none() {
        let browser = from_system(shell, &["firefox-esr", "firefox"], "firefox-esr")
            .context("set FIREFOX to use a Firefox of your own")?;
        shell.set_var("FIREFOX", browser);
    }
    Ok(())
}

/// Installs WebKit, its driver, and a screen for it.
pub fn add_webkit(shell: &Shell) -> Result<()> {
    const PACKAGES: [&str; 2] = ["webkit2gtk-driver", "xvfb"];
    let is_there =
        || ["WebKitWebDriver", "Xvfb"].iter().all(|program| find(shell, program).is_ok());
    if !is_there() {
        from_debian(shell, &PACKAGES, ONLY_ITSELF)?;
    }
    ensure!(
        is_there(),
        "WebKit is missing. On Debian: sudo apt-get install --no-install-recommends {}",
        PACKAGES.join(" ")
    );
    Ok(())
}

/// Installs the compiler of the examples in C and C++.
pub fn add_arm_compiler(shell: &Shell) -> Result<()> {
    let (program, package) = ("arm-none-eabi-gcc", "gcc-arm-none-eabi");
    if find(shell, program).is_err() {
        from_debian(shell, &[package], ONLY_ITSELF)?;
    }
    let advice = || format!("on Debian: sudo apt-get install --no-install-recommends {package}");
    find(shell, program).map(drop).with_context(advice)
}

/// Installs the outside reader of the VCD files.
pub fn add_sigrok(shell: &Shell) -> Result<()> {
    from_system(shell, &["sigrok-cli"], "sigrok-cli").map(drop)
}

/// Installs the tools that flashing is checked against, and the emulator of the simulated chips.
pub fn add_flashing_tools(shell: &Shell) -> Result<()> {
    const PROGRAMS: [(&str, &str); 4] = [
        ("lm4flash", "lm4flash"),
        ("openocd", "openocd"),
        ("st-flash", "stlink-tools"),
        ("stm32flash", "stm32flash"),
    ];
    const LIBRARIES: [(&str, &str); 2] =
        [("libunicorn.so.2", "libunicorn2"), ("libusb-1.0.so", "libusb-1.0-0-dev")];
    ensure!(cfg!(target_os = "linux"), "the tests of flashing run only on Linux");
    add_arm_compiler(shell)?;
    let missing = || {
        // Rust needs this compiler anyway. It answers with the bare name of what it cannot find.
        let lacks = |file| {
            cmd!(shell, "cc -print-file-name={file}").quiet().read().is_ok_and(|path| path == file)
        };
        let programs = PROGRAMS.into_iter().filter(|(program, _)| find(shell, program).is_err());
        let libraries = LIBRARIES.into_iter().filter(|&(file, _)| lacks(file));
        programs.chain(libraries).map(|(_, package)| package).collect::<Vec<_>>()
    };
    if !missing().is_empty() {
        from_debian(shell, &missing(), ONLY_ITSELF)?;
    }
    let missing = missing().join(" ");
    ensure!(missing.is_empty(), "tools are missing. On Debian: sudo apt-get install {missing}");
    Ok(())
}

/// Finds a program under any of its names, installing its Debian package where that is possible.
fn from_system(shell: &Shell, names: &[&str], package: &str) -> Result<PathBuf> {
    let look = || names.iter().find_map(|name| find(shell, name).ok());
    if let Some(program) = look() {
        return Ok(program);
    }
    from_debian(shell, &[package], &[])?;
    match look() {
        Some(program) => Ok(program),
        None => bail!("{} is missing. On Debian: sudo apt-get install {package}", names[0]),
    }
}

/// Does nothing unless this is root on a system with apt.
fn from_debian(shell: &Shell, packages: &[&str], options: &[&str]) -> Result<()> {
    if find(shell, "apt-get").is_ok() && cmd!(shell, "id -u").quiet().read()? == "0" {
        eprintln!("Installing from Debian: {}", packages.join(" "));
        run_aside(cmd!(shell, "apt-get update --quiet"))?;
        run_aside(
            cmd!(shell, "apt-get install --quiet --yes {options...} {packages...}")
                .env("DEBIAN_FRONTEND", "noninteractive"),
        )?;
    }
    Ok(())
}
