//! How much of its chip a program takes, and what takes the most.

use std::{cmp::Reverse, fmt};

use anyhow::{Context, Result};
use solderless_flash::{Chip, Elf, FLASH_BYTES, kib};
use solderless_wire::image::PROGRAM_OFFSET;

const LARGEST_NAMED: usize = 5;

/// The flash and the RAM that a program takes.
pub struct Fit([Memory; 2]);

/// An app does not fit its chip. This says, in several lines, what is too big and by how much.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TooBig(pub(crate) String);

struct Memory {
    name: &'static str,
    used: u64,
    size: u64,
    /// What every app has in it, and how large that is.
    fixed: (&'static str, u64),
    /// Functions and variables, with their sizes.
    symbols: Vec<(u64, String)>,
}

impl Fit {
    /// Measures an ELF file.
    pub fn of(elf: &[u8]) -> Result<Self> {
        let (elf, ram_start) = (Elf::parse(elf)?, u64::from(Chip::RAM_START));
        let sizes = elf.sizes().context("the program lacks the symbols of its memory's layout")?;
        let symbols = |is_in_ram: bool| {
            let within =
                elf.symbols().filter(|&(_, address, _)| (address >= ram_start) == is_in_ram);
            let mut symbols: Vec<_> =
                within.map(|(name, _, size)| (size, describe(name))).collect();
            symbols.sort_by_key(|&(size, _)| Reverse(size));
            symbols
        };
        let flash = Memory {
            name: "Flash",
            used: sizes.flash,
            size: FLASH_BYTES as u64,
            fixed: ("the loader and the settings", PROGRAM_OFFSET as u64),
            symbols: symbols(false),
        };
        let ram = Memory {
            name: "RAM",
            used: sizes.ram,
            size: sizes.all_ram,
            fixed: ("the stack", sizes.stack),
            symbols: symbols(true),
        };
        Ok(Self([flash, ram]))
    }

    /// For each memory that is too small: by how much, and what takes the most of it.
    pub(crate) fn excess(&self) -> Option<String> {
        let mut lines = Vec::new();
        for memory in self.0.iter().filter(|memory| memory.used > memory.size) {
            let (Memory { name, used, size, fixed: (fixed, fixed_bytes), symbols }, over) =
                (memory, memory.used - memory.size);
            lines.push(format!(
                "{name} is over by {over} bytes: it takes {} of {}. The most goes to:",
                kib(*used),
                kib(*size)
            ));
            let mut largest: Vec<_> = symbols
                .iter()
                .take(LARGEST_NAMED)
                .map(|(size, name)| (*size, name.as_str()))
                .collect();
            largest.push((*fixed_bytes, fixed));
            largest.sort_by_key(|&(size, _)| Reverse(size));
            lines.extend(largest.iter().map(|&(size, name)| format!("{:>13}  {name}", kib(size))));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [flash, ram] =
            self.0.each_ref().map(|it| format!("{} of {}", kib(it.used), kib(it.size)));
        write!(formatter, "flash {flash}, RAM {ram}")
    }
}

/// A symbol, in the words of whoever wrote its source.
fn describe(symbol: &str) -> String {
    let name = format!("{:#}", rustc_demangle::demangle(symbol));
    match name.split_once("::__pooled") {
        Some((task, _)) if name.ends_with("POOL") => {
            format!("the task {task}: what it keeps across an .await, in all its copies")
        }
        _ if name.contains("TaskStorage") => "the code of a task".into(),
        _ if name.contains("anon.") => "a constant, such as a table or a text".into(),
        _ => name,
    }
}
