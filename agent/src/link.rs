//! `solderless link`

use std::{
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, Error, Result};
use solderless_bench::Bench;
use solderless_scenario::{
    file,
    link::{Link, MAX_CARRIED, Named, carried},
};

use crate::{
    apps::{Apps, Own},
    serve, site, source,
};

#[derive(clap::Args)]
pub struct Options {
    /// The scenario file to make a link of
    #[arg(required_unless_present = "decode")]
    scenario: Option<String>,
    #[command(flatten)]
    base: Base,
    /// Print this link's scenario file
    #[arg(long, value_name = "LINK", conflicts_with = "scenario")]
    decode: Option<String>,
    /// Use this build of the app instead of the one that is built in
    #[arg(long, value_name = "FILE", conflicts_with = "decode")]
    cartridge: Option<PathBuf>,
    /// Put your own cartridge inside the link, which otherwise only names it
    #[arg(long, conflicts_with = "decode")]
    carry: bool,
}

/// The page that links open.
#[derive(clap::Args)]
pub struct Base {
    /// The address of the page that links open [default: the site's public address]
    #[arg(long, value_name = "URL", env = "SOLDERLESS_PUBLIC_URL", value_parser = site::parse_address)]
    base: Option<String>,
}

impl Base {
    /// Its address, if others can reach it.
    pub fn public(&self) -> Option<String> {
        self.base.clone().filter(|base| !base.is_empty()).or_else(|| site::index().ok()?.public_url)
    }

    /// A link to that page, or else to the one of `solderless serve`.
    pub fn url(&self, link: &Link, own: Option<&Arc<Own>>) -> Result<String> {
        let base = self.public().unwrap_or_else(|| serve::address(serve::DEFAULT_PORT));
        Ok(link.to_url_naming(&base, own.map(|own| own.fingerprint))?)
    }
}

pub fn link(options: &Options) -> Result<()> {
    let text = match (&options.decode, &options.scenario) {
        (Some(link), _) => {
            let (link, named) = Link::open(link)?;
            let note = |named: Named| {
                format!(
                    "# Played on the cartridge whose SHA-256 begins with {}\n",
                    named.fingerprint
                )
            };
            named.map_or_default(note) + &file::write(&link.scenario)
        }
        (None, scenario) => make(scenario.as_deref().unwrap_or_default(), options)? + "\n",
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn make(argument: &str, options: &Options) -> Result<String> {
    let source = source::open(argument, &Apps::new(options.cartridge.as_deref())?)?;
    // A link says how its run ends, so the run has to be played.
    let mut bench =
        Bench::new(source.cartridge, source.scenario.clone(), &mut ()).map_err(Error::msg)?;
    bench.run_to_end(&mut ());
    let link = Link { scenario: source.scenario, outcome: bench.watches() };
    let mut url = options.base.url(&link, source.own.as_ref()).context(source.name)?;
    if let Some(own) = source.own.filter(|_| options.carry) {
        url += &carried(&own.wasm).with_context(|| format!("this cartridge would add over {MAX_CARRIED} characters to a link: leave out --carry, and send it as a file"))?;
    }
    if options.base.public().is_none() {
        eprintln!(
            "This link works only on this computer, with `solderless serve`. Give --base for one to share."
        );
    }
    Ok(url)
}
