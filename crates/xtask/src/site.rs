//! Builds and serves the site.

use std::{
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::Path,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use solderless_forge::anonymous_paths;
use solderless_scenario::link::Link;
use solderless_site::{Entry, INDEX_PATH, Index};
use xshell::{Cmd, Shell};

use crate::{apps, cartridges, root, tools};

const DEFAULT_PORT: u16 = 8080;

fn trunk(shell: &Shell) -> Result<Cmd<'_>> {
    tools::add_web_tools(shell)?;
    // With the first, Leptos makes less code. The second repeats what .cargo/config.toml sets.
    let options = ["--cfg=erase_components", "--cfg=web_sys_unstable_apis"].map(String::from);
    let flags = [anonymous_paths(root())?, options.into()].concat().join("\x1f");
    Ok(shell
        .cmd(tools::find(shell, "trunk")?)
        // Trunk warns that it cannot minify modules, which `slim` then does.
        .args(["--skip-version-check", "--log=error,trunk=info,trunk::processing::minify=error"])
        .env("CARGO_ENCODED_RUSTFLAGS", flags))
}

pub fn serve(shell: &Shell, port: Option<u16>) -> Result<()> {
    let free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr();
    let address = match port {
        Some(port) => free(port).with_context(|| format!("cannot listen on port {port}"))?,
        None => free(DEFAULT_PORT).or_else(|_| free(0))?,
    };
    let trunk = trunk(shell)?.args([
        "serve",
        "--dist",
        "target/serve",
        "--port",
        &address.port().to_string(),
    ]);
    thread::spawn(move || {
        // Trunk starts to listen once its first build is done.
        while TcpStream::connect(address).is_err() {
            thread::sleep(Duration::from_millis(200));
        }
        println!("\nSolderless is at http://{address}/\n");
    });
    Ok(trunk.run()?)
}

/// Builds the site into the folder that `Trunk.toml` names.
pub fn build(shell: &Shell) -> Result<()> {
    tools::run_aside(trunk(shell)?.arg("build"))
}

/// Puts the shipped cartridges into a site, with the index that lists them and their lessons.
pub fn stage_cartridges(shell: &Shell, site: &Path) -> Result<()> {
    let mut apps = Vec::new();
    for app in apps::shipped()? {
        let wasm = shell.read_binary_file(cartridges::path(app.name()))?;
        // Unpacked here, it spares the front page the code that opens links.
        let demo = shell.read_file(app.folder.join("demo.link")).ok();
        let demo = demo.map(|url| Link::from_url(&url).map(|link| link.to_plain())).transpose()?;
        let card = app.folder.starts_with(root().join(apps::FEATURED));
        let entry = Entry { demo, card, ..Entry::new(app.name(), &wasm) };
        shell.write_file(site.join(&entry.cartridge), wasm)?;
        apps.push(entry);
    }
    solderless_site::write(
        site,
        &solderless_lesson::site_files(&root().join("static/lessons"), root())?,
    )?;
    let public_url = shell.var("SOLDERLESS_PUBLIC_URL").ok().filter(|url| !url.is_empty());
    let is_address = |url: &String| url.starts_with("https://") || url.starts_with("http://");
    ensure!(
        public_url.as_ref().is_none_or(is_address),
        "SOLDERLESS_PUBLIC_URL must start with https:// or http://"
    );
    Ok(shell.write_file(site.join(INDEX_PATH), Index { public_url, apps }.to_bytes())?)
}
