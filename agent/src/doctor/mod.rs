//! `solderless doctor`

#[cfg(test)]
mod tests;

use std::{fs, io::Write, path::PathBuf, process::Command};

use anyhow::Result;
use solderless_flash::{
    Chip, System,
    usb::{self, UsbId},
};
use solderless_probes::Probes;

use crate::boards::{self, NONE_FOUND, THIS_SYSTEM};

const RULE_FOLDERS: [&str; 4] =
    ["etc/udev/rules.d", "run/udev/rules.d", "usr/lib/udev/rules.d", "lib/udev/rules.d"];
/// `uaccess` counts only in a file that sorts before 73.
const RULE_FILE: &str = "/etc/udev/rules.d/60-solderless.rules";
/// Debian's and Fedora's, and Arch's.
const SERIAL_GROUPS: [&str; 2] = ["dialout", "uucp"];

/// What is looked at, besides the probes.
pub struct Computer {
    system: System,
    root: PathBuf,
    /// Those of this login, which a change reaches only at the next.
    groups: Vec<String>,
}

impl Computer {
    pub fn this() -> Self {
        let id = (THIS_SYSTEM == System::Linux).then(|| Command::new("id").arg("-nG").output());
        let groups = id.and_then(Result::ok).map_or_default(|id| id.stdout);
        let groups = String::from_utf8_lossy(&groups).split_whitespace().map(Into::into).collect();
        Self { system: THIS_SYSTEM, root: "/".into(), groups }
    }

    fn read(&self, path: impl Into<PathBuf>) -> String {
        String::from_utf8_lossy(&fs::read(self.root.join(path.into())).unwrap_or_default()).into()
    }
}

enum Finding {
    Well(String),
    Note(String),
    Fix(String),
}

/// Returns the exit code.
pub fn doctor(computer: &Computer, probes: &dyn Probes, output: &mut impl Write) -> Result<u8> {
    let mut findings = check_probes(computer.system, probes);
    match computer.system {
        System::Linux => {
            findings.extend([check_rules(computer), check_groups(computer)]);
            findings.extend(computer.root.join("snap/bin/chromium").exists().then(|| {
                Finding::Note(
                    "Chromium is a Snap. For USB it needs: snap connect chromium:raw-usb".into(),
                )
            }));
        }
        System::Windows if probes.list().is_empty() => {
            findings.push(Finding::Note(
                "A driver can be checked only with its board plugged in.".into(),
            ));
        }
        _ => {}
    }
    for finding in &findings {
        match finding {
            Finding::Well(text) => writeln!(output, "ok    {text}"),
            Finding::Note(text) => writeln!(output, "note  {text}"),
            Finding::Fix(text) => writeln!(output, "FIX   {text}"),
        }?;
    }
    Ok(findings.iter().any(|finding| matches!(finding, Finding::Fix(_))).into())
}

/// Only claiming a probe tells whether its driver and its permissions are right.
fn check_probes(system: System, probes: &dyn Probes) -> Vec<Finding> {
    let found = probes.list();
    if found.is_empty() {
        return vec![Finding::Note(format!("No board was found. {NONE_FOUND}"))];
    }
    let check = |listed| match (boards::describe(listed), probes.check(listed)) {
        (name, Ok(())) => Finding::Well(format!("{name}, can be opened.")),
        (name, Err(problem)) => {
            Finding::Fix(format!("{name}: {}", boards::explain(&problem, system)))
        }
    };
    found.iter().map(check).collect()
}

fn check_rules(computer: &Computer) -> Finding {
    let folders = RULE_FOLDERS.iter().flat_map(|folder| computer.root.join(folder).read_dir());
    let files = folders.flatten().flatten().map(|entry| entry.path());
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "rules"));
    let rules =
        files.map(|path| computer.read(path).replace("\\\n", " ")).collect::<Vec<_>>().join("\n");
    let has_rule = |UsbId { vendor, product }| {
        let mut lines = rules.lines().filter(|line| !line.trim_start().starts_with('#'));
        lines.any(|line| {
            [vendor, product].iter().all(|id| line.contains(&format!("{id:04x}")))
                && ["uaccess", "MODE", "GROUP"].iter().any(|grant| line.contains(grant))
        })
    };
    let ids = || Chip::ALL.into_iter().flat_map(usb::ids).copied();
    if ids().all(has_rule) {
        return Finding::Well("udev has rules for both kinds of probe.".into());
    }
    let rule = |UsbId { vendor, product }| {
        format!(
            "ATTRS{{idVendor}}==\"{vendor:04x}\", ATTRS{{idProduct}}==\"{product:04x}\", \
             TAG+=\"uaccess\", ENV{{ID_MM_DEVICE_IGNORE}}=\"1\"\n"
        )
    };
    Finding::Fix(format!(
        "udev lacks a rule for a probe. Run this, and plug the board in again:\n\n\
         sudo tee {RULE_FILE} <<'END'\n{}END\nsudo udevadm control --reload\n",
        ids().map(rule).collect::<String>()
    ))
}

fn check_groups(computer: &Computer) -> Finding {
    let is_enough = |group: &&String| *group == "root" || SERIAL_GROUPS.contains(&group.as_str());
    if let Some(group) = computer.groups.iter().find(is_enough) {
        return Finding::Well(format!("The group {group} lets you use serial ports."));
    }
    let known = computer.read("etc/group");
    let exists = |group: &&str| known.lines().any(|line| line.split(':').next() == Some(group));
    let group = SERIAL_GROUPS.into_iter().find(exists).unwrap_or(SERIAL_GROUPS[0]);
    Finding::Fix(format!(
        "Serial ports need the group {group}. Run this, and log in again:\n\n\
         sudo usermod --append --groups {group} \"$USER\"\n"
    ))
}
