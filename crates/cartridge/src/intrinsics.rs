//! The two functions that `solderless-meter` supplies when it rewrites the cartridge.

#[link(wasm_import_module = "solderless")]
// SAFETY: the rewriter defines both with these types. They touch no memory that Rust knows of.
unsafe extern "C" {
    /// Returns the meter's count and sets it to zero. A function that calls this is not metered,
    /// so it must never be inlined into one that should be. Nor is what only such functions call.
    pub safe fn read_meter() -> u32;

    /// Returns to the host, and from here when the host calls `solderless_run` again.
    pub safe fn pause();
}
