//! Builds apps into firmware.

use anyhow::{Result, bail, ensure};
use solderless_flash::Elf;
use solderless_wire::image::{self, PROGRAM_OFFSET};

use crate::{
    App, Fit, Forge, THUMB, TooBig,
    link::{BackEnd, Workspace, linked_name},
};

/// How the linker says that a memory is too small.
const OVERFLOW: &str = "will not fit in region";
/// With this it links anyway, and can be measured. `firmware/support/layout.x` reads it.
const ROOM_TO_SPARE: &str = "-Clink-arg=--defsym=SOLDERLESS_SPARE=0x10000000";

/// An app with the loader before it, sealed.
#[derive(Clone)]
pub struct Firmware {
    /// With its symbols, for a debugger.
    pub elf: Vec<u8>,
    /// The bytes of flash, from its start.
    pub bin: Vec<u8>,
}

impl Forge<'_> {
    /// The firmware of each of these apps, which are all for the board of this loader.
    pub fn firmware(&self, apps: &[&App], loader: &[u8]) -> Result<Vec<Firmware>> {
        let board = apps[0].board();
        let back_end = BackEnd {
            folder: format!("firmware/{board}"),
            package: format!("solderless-{board}"),
            lock: "firmware/Cargo.lock",
            target: THUMB,
            kind: "[[bin]]",
            code: "#![no_std]\n#![no_main]\n\
                   #[unsafe(no_mangle)]\nextern \"C\" fn main() -> ! { back_end::run(&app::APP) }\n"
                .into(),
            // Without --nmagic the linker would put the ELF file's own header in flash.
            flags: vec![
                "-Clink-arg=-Tlink.x".into(),
                "-Clink-arg=--nmagic".into(),
                self.thumb_sysroot()?,
            ],
        };
        let workspace = Workspace::generate(self, back_end, apps)?;
        // What the linker says is held back, because there may be a clearer way to say it.
        let mut complaint = Vec::new();
        let is_built = workspace.cargo("build", &[], |line| {
            if line.starts_with("error: linking with") || !complaint.is_empty() {
                complaint.push(line.to_owned());
            } else {
                (self.tell)(line);
            }
        })?;
        if let [app] = apps
            && complaint.iter().any(|line| line.contains(OVERFLOW))
            && workspace.cargo(
                "rustc",
                &["--package", &linked_name(app), "--", ROOM_TO_SPARE],
                |_| {},
            )?
            && let Some(excess) = Fit::of(&workspace.output(app, "")?)?.excess()
        {
            bail!(TooBig(format!(
                "{} is too big for the {}.\n{excess}",
                app.name(),
                app.chip.name()
            )));
        }
        complaint.iter().for_each(|line| (self.tell)(line));
        ensure!(is_built, "the app does not compile for the board");
        apps.iter().map(|app| seal(workspace.output(app, "")?, loader)).collect()
    }
}

fn seal(mut elf: Vec<u8>, loader: &[u8]) -> Result<Firmware> {
    let (mut bin, places) = stored_in(&elf)?;
    bin[..loader.len()].copy_from_slice(loader);
    image::mark_as_app(&mut bin[PROGRAM_OFFSET..]);
    image::seal(&mut bin[PROGRAM_OFFSET..]);
    places.into_iter().zip(&bin).for_each(|(place, &byte)| elf[place] = byte);
    Ok(Firmware { elf, bin })
}

/// What an ELF file stores in flash, and where in the file each of those bytes is.
pub fn stored_in(elf: &[u8]) -> Result<(Vec<u8>, Vec<usize>)> {
    let (mut places, mut end) = (Vec::new(), None);
    for (address, bytes) in Elf::parse(elf)?.pieces()? {
        let Some(start) = bytes.first().and_then(|first| elf.element_offset(first)) else {
            continue;
        };
        // Tools differ in what they fill a gap with, and the seal would cover that.
        ensure!(end.is_none_or(|end| end == address), "the linker left a gap before {address:#x}");
        end = Some(address + bytes.len() as u64);
        places.extend(start..start + bytes.len());
    }
    Ok((places.iter().map(|&place| elf[place]).collect(), places))
}
