//! Builds the app, and keeps what the page needs of the builds so far.

use std::{
    cell::RefCell,
    collections::VecDeque,
    path::Path,
    sync::{Arc, Mutex, MutexGuard},
    time::{Instant, SystemTime},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use solderless_forge::Firmware;
use solderless_scenario::link::Fingerprint;
use solderless_site::{Entry, Files, INDEX_PATH};
use tokio::sync::watch;

use crate::{
    apps::{Apps, Own},
    project::{Project, print, teaching},
    site,
};

/// A page that is some builds behind can still fetch its own.
const BUILDS_KEPT: usize = 8;
/// Of what the compiler says, the page gets this many lines. The first errors matter most.
const MOST_LINES: usize = 1000;

/// How the build stands. The page's side is in `web/workshop`.
#[derive(Default, Serialize)]
pub struct News {
    /// It changes with the news.
    pub number: u32,
    /// What Cargo is doing, while it builds.
    doing: Option<String>,
    /// The address of the last good build.
    cartridge: Option<String>,
    /// Whether the latest one failed.
    failed: bool,
    /// Its errors and warnings.
    messages: String,
}

pub struct Builder {
    project: Project,
    public_url: Option<String>,
    pub news: watch::Sender<News>,
    site: Mutex<Arc<Files>>,
    /// The latest is last.
    builds: Mutex<VecDeque<Build>>,
    /// Cargo's generated files serve one build at a time.
    forge: Mutex<()>,
}

struct Build {
    fingerprint: String,
    wasm: Vec<u8>,
    firmware: Option<Firmware>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("building does not panic")
}

impl Builder {
    pub fn new(project: Project, public_url: Option<String>) -> Result<Self> {
        // A page that outlives this program must not take the next one's news for what it has.
        let number = SystemTime::UNIX_EPOCH.elapsed()?.as_millis() as u32 | 1;
        let news =
            watch::Sender::new(News { number, doing: Some(String::new()), ..News::default() });
        let (site, builds, forge) = Default::default();
        let builder = Self { project, public_url, news, site, builds, forge };
        builder.show(site::files(), None)?;
        Ok(builder)
    }

    pub fn folder(&self) -> &Path {
        &self.project.app.folder
    }

    pub fn site(&self) -> Arc<Files> {
        lock(&self.site).clone()
    }

    fn tell(&self, change: impl FnOnce(&mut News)) {
        self.news.send_modify(|news| {
            news.number = news.number.wrapping_add(2);
            change(news);
        });
    }

    pub fn build(&self) {
        let (start, messages) = (Instant::now(), RefCell::new(Vec::new()));
        self.tell(|news| news.doing = Some(String::new()));
        let hear = |line: &str| {
            print(line);
            if is_progress(line) {
                let words: Vec<_> = line.split_whitespace().take(2).collect();
                self.tell(|news| news.doing = Some(words.join(" ")));
            } else {
                messages.borrow_mut().push(line.to_owned());
            }
        };
        let built = self.make_cartridge(&hear);
        let failed = built.is_err();
        // The page has its new build by now, and does not wait for this.
        let checked = built.and_then(|(project, wasm)| self.make_site(&project, wasm));
        match &checked {
            Ok(()) => eprintln!("Built in {:.1} s", start.elapsed().as_secs_f32()),
            Err(error) => hear(&format!("error: {error:#}")),
        }
        let mut messages = messages.take();
        messages.truncate(MOST_LINES);
        self.tell(|news| {
            (news.doing, news.failed, news.messages) =
                (None, failed, messages.join("\n").trim().into())
        });
    }

    fn make_cartridge(&self, hear: &dyn Fn(&str)) -> Result<(Project, Vec<u8>)> {
        let _forge = lock(&self.forge);
        // Its manifest may have been edited too.
        let project = Project::at(self.folder())?;
        let wasm = project.cartridge(hear)?;
        let (fingerprint, mut builds) = (Fingerprint::of(&wasm).to_string(), lock(&self.builds));
        let address = format!("dev/{fingerprint}.wasm");
        builds.retain(|build| build.fingerprint != fingerprint);
        if builds.len() == BUILDS_KEPT {
            builds.pop_front();
        }
        builds.push_back(Build { fingerprint, wasm: wasm.clone(), firmware: None });
        self.tell(|news| {
            (news.cartridge, news.failed, news.messages) = (Some(address), false, String::new())
        });
        Ok((project, wasm))
    }

    /// Puts the build on the front page, with the folder's lessons and scenarios.
    fn make_site(&self, project: &Project, wasm: Vec<u8>) -> Result<()> {
        let (own, mut files) = (Own::compile(wasm)?, site::files());
        project.check_name(&own.manifest)?;
        let added = teaching::add(&mut files, self.folder(), &Apps::Project(own.clone()));
        self.show(files, Some(&own)).and(added.map(drop))
    }

    fn show(&self, mut files: Files, own: Option<&Own>) -> Result<()> {
        let mut index = site::index()?;
        index.public_url = self.public_url.clone().or(index.public_url);
        let cartridge =
            format!("dev/{}.wasm", own.map_or_default(|own| own.fingerprint.to_string()));
        // The address that was printed has the package's name, which the app need not share.
        for (name, card) in [(self.project.app.name(), false)]
            .into_iter()
            .chain(own.map(|own| (&*own.manifest.name, true)))
        {
            index.put_first(Entry {
                name: name.into(),
                cartridge: cartridge.clone(),
                demo: None,
                card,
            });
        }
        files.insert(INDEX_PATH.into(), index.to_bytes());
        *lock(&self.site) = Arc::new(files);
        Ok(())
    }

    /// The file `FINGERPRINT.wasm`, `.bin` or `.elf`.
    pub fn product(&self, file: &str) -> Result<Vec<u8>> {
        let (fingerprint, ending) = file.split_once('.').unwrap_or_default();
        match ending {
            "wasm" => self.with_build(fingerprint, |build| build.wasm.clone()),
            "bin" => Ok(self.firmware(fingerprint)?.bin),
            "elf" => Ok(self.firmware(fingerprint)?.elf),
            _ => bail!("there is no such file"),
        }
    }

    fn with_build<R>(&self, fingerprint: &str, action: impl FnOnce(&mut Build) -> R) -> Result<R> {
        let mut builds = lock(&self.builds);
        let build = builds.iter_mut().find(|build| build.fingerprint == fingerprint);
        build.map(action).context("that build is gone: reload the page")
    }

    fn firmware(&self, fingerprint: &str) -> Result<Firmware> {
        if let Some(firmware) = self.with_build(fingerprint, |build| build.firmware.clone())? {
            return Ok(firmware);
        }
        let (_forge, project) = (lock(&self.forge), Project::at(self.folder())?);
        // The board must get what the page is running.
        let present = project.cartridge(&|_| {}).map(|wasm| Fingerprint::of(&wasm).to_string());
        ensure!(
            present.is_ok_and(|it| it == fingerprint),
            "the code has changed since the build that is running: let it build, and try again"
        );
        let firmware = project.firmware(&print)?;
        self.with_build(fingerprint, |build| build.firmware.insert(firmware).clone())
    }
}

/// Cargo lines up the verbs of its progress, such as "Compiling", to end in one column.
fn is_progress(line: &str) -> bool {
    let verb =
        line.get(..12).and_then(|start| start.strip_prefix(' ')).unwrap_or_default().trim_start();
    verb.starts_with(char::is_uppercase) && verb.chars().all(char::is_alphabetic)
}
