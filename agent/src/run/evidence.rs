//! What shows a failure: a link to its moment, and a picture of a screen.

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use solderless_judge::{Finding, Image, Pictures};
use solderless_scenario::Scenario;

use super::{Options, cannot_write};
use crate::{apps::Own, complain, emulated, recording::save_picture, report::Proof, source::Run};

/// How many times as wide and high a pixel is drawn.
const SCALE: usize = 3;
/// A file's name keeps this many characters from the end of a submission's, and of a scenario's.
const NAME_LENGTH: usize = 60;

pub struct Evidence<'a> {
    pub options: &'a Options,
    pub run: &'a Run,
    /// The cartridge that failed, unless it is one that is built in.
    pub own: Option<&'a Arc<Own>>,
    pub submission: Option<&'a str>,
    /// The submission's place, and the scenario's.
    pub place: (usize, usize),
}

impl Evidence<'_> {
    /// For a failure at a moment, of the expectation with this place or else of the whole run.
    pub fn gather(&self, at_ms: u32, failed: Option<(usize, &Finding)>) -> Proof {
        let picture = failed.and_then(|(place, finding)| {
            // The marks matter more than a picture, so the run stands without it.
            self.save(place, finding.pictures.as_ref()?).inspect_err(|it| _ = complain(it)).ok()
        });
        let link = self.link(at_ms, failed.map(|(place, _)| place));
        Proof { link, picture: picture.map(|path| path.display().to_string()) }
    }

    /// It holds no other expectation, so it is short and gives away no more of a test than it must.
    fn link(&self, at_ms: u32, place: Option<usize>) -> Option<String> {
        let whole = &self.run.scenario;
        // The page has no app for a bare board.
        if emulated::board_manifest(&whole.app).is_some() {
            return None;
        }
        let scenario = Scenario {
            expectations: place.iter().map(|&place| whole.expectations[place].clone()).collect(),
            open_at_ms: at_ms.min(whole.duration_ms),
            ..whole.clone()
        };
        self.options.base.url(&scenario.into(), self.own).ok()
    }

    fn save(&self, expectation: usize, pictures: &Pictures) -> Result<PathBuf> {
        let folder = &self.options.pictures;
        fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
        // The numbers tell apart what has the same name once it is made plain.
        let (row, column) = (self.place.0 + 1, self.place.1 + 1);
        let who = self.submission.map_or_default(|name| format!("{row}-{}-", plain(name)));
        let what = format!("{column}-{}-{}", plain(&self.run.name), expectation + 1);
        let path = folder.join(format!("{who}{what}.png"));
        let Image { width, height, rgba } = pictures.side_by_side(SCALE);
        save_picture(&path, width, height, &rgba).map(|()| path)
    }
}

fn plain(name: &str) -> String {
    let words: Vec<_> = name.split(|it: char| !it.is_alphanumeric()).collect();
    let text = words.join("_");
    text[text.ceil_char_boundary(text.len().saturating_sub(NAME_LENGTH))..].trim_matches('_').into()
}
