//! Writes the memory layout that all boards share, around the figures in each board's `chip.x`.

use std::{env, fs, io, path::PathBuf};

use solderless_wire::image::{PROGRAM_OFFSET, SETTINGS_OFFSET};

fn main() -> io::Result<()> {
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let offsets =
        format!("SETTINGS_OFFSET = {SETTINGS_OFFSET};\nPROGRAM_OFFSET = {PROGRAM_OFFSET};\n");
    fs::write(folder.join("memory.x"), offsets + include_str!("layout.x"))?;
    println!("cargo::rustc-link-search={}", folder.display());
    Ok(())
}
