//! Tells the compiler where the files are that the binary carries. `cargo xtask dist` makes them.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("..");
    for (variable, folder) in [("SITE_DIR", "dist"), ("PRECOMPILED_DIR", "target/precompiled")] {
        let folder = root.join(folder);
        fs::create_dir_all(&folder)?;
        println!("cargo::rerun-if-changed={}", folder.display());
        println!("cargo::rustc-env={variable}={}", folder.display());
    }
    println!("cargo::rustc-env=TARGET={}", env::var("TARGET").unwrap_or_default());
    Ok(())
}
