//! Finishes a cartridge: rewrites its wasm to count its own instructions and to pause anywhere.
//!
//! The input imports `solderless.read_meter` and `solderless.pause`. The output imports nothing.

mod charged;
mod count;
mod globals;
mod operands;
mod pause;
mod reach;
mod weights;

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use solderless_wire::abi::{MAILBOX_EXPORT, MEMORY_EXPORT, RUN_EXPORT};
use walrus::{
    ConstExpr, ElementItems, FunctionId, GlobalId, LocalFunction, Module, ModuleConfig, ValType,
    ir::{Instr, Value, Visitor, dfs_in_order},
};

const INTRINSICS: &str = "solderless";
const ENDLESS_LOOP_EXPORT: &str = "solderless_endless_loop";
const FAULT_EXPORT: &str = "solderless_fault";
const NO_BACK_END: &str = "this wasm lacks the cartridge back end";

/// Rewrites the wasm that the compiler made of a cartridge.
pub fn finish_cartridge(wasm: &[u8]) -> Result<Vec<u8>> {
    let operands = operands::Operands::of(wasm).context("this is not wasm that can be metered")?;
    let mut module = ModuleConfig::new()
        .generate_producers_section(false)
        // A profiler needs the functions' names.
        .generate_name_section(std::env::var_os("SOLDERLESS_KEEP_NAMES").is_some())
        .parse(wasm)?;
    let give_up = module.exports.get_func(ENDLESS_LOOP_EXPORT).context(NO_BACK_END)?;
    // These never return. An app's own copy of the libraries may have only the first.
    let endings =
        HashSet::from_iter(module.exports.get_func(FAULT_EXPORT).into_iter().chain([give_up]));
    keep_only_interface(&mut module);
    count::add_meter(&mut module, give_up, &endings)?;
    let page = add_page(&mut module)?;
    pause::make_pausable(&mut module, &operands, &endings, page + globals::ROOM)?;
    globals::keep_in_memory(&mut module, page)?;
    if let Some(import) = module.imports.iter().next() {
        bail!("a cartridge can import nothing, but this one needs {}", import.name);
    }
    walrus::passes::gc::run(&mut module);
    Ok(module.emit_wasm())
}

/// The linker exports whatever has a fixed name, such as the hooks that Embassy calls.
fn keep_only_interface(module: &mut Module) {
    let others = module
        .exports
        .iter()
        .filter(|export| ![MEMORY_EXPORT, MAILBOX_EXPORT, RUN_EXPORT].contains(&&*export.name));
    for export in others.map(|export| export.id()).collect::<Vec<_>>() {
        module.exports.delete(export);
    }
}

/// Adds a page for saved globals and locals, and returns its address. It is the last, so that
/// too many locals trap.
fn add_page(module: &mut Module) -> Result<i32> {
    const PAGE: u64 = 64 * 1024;
    let pages = module.memories.get_mut(module.get_memory_id()?);
    pages.initial += 1;
    pages.maximum = Some(pages.initial);
    Ok(((pages.initial - 1) * PAGE) as i32)
}

fn add_i32_global(module: &mut Module, initial: i32) -> GlobalId {
    module.globals.add_local(ValType::I32, true, false, ConstExpr::Value(Value::I32(initial)))
}

fn intrinsic(module: &Module, name: &str) -> Result<FunctionId> {
    module.imports.get_func(INTRINSICS, name).context(NO_BACK_END)
}

/// The functions that can be called through a pointer.
fn functions_in_table(module: &Module) -> impl Iterator<Item = FunctionId> {
    module.elements.iter().flat_map(|element| match &element.items {
        ElementItems::Functions(functions) => functions.iter().copied(),
        ElementItems::Expressions(..) => [].iter().copied(),
    })
}

/// Calls `inspect` on every instruction of a function.
fn for_each_instruction(function: &LocalFunction, inspect: impl FnMut(&Instr)) {
    struct Each<F>(F);

    impl<'a, F: FnMut(&Instr)> Visitor<'a> for Each<F> {
        fn visit_instr(&mut self, instruction: &'a Instr, _: &'a walrus::InstrLocId) {
            self.0(instruction);
        }
    }

    dfs_in_order(&mut Each(inspect), function, function.entry_block());
}
