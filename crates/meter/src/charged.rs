//! Works out which functions are the app's, and so cost time. The simulator's own work is free.

use std::collections::{HashMap, HashSet};

use walrus::{
    ExportItem, FunctionId, Module,
    ir::{Call, Instr},
};

use crate::{for_each_instruction, functions_in_table};

/// A function that calls `read_meter` is the simulator's, and so is one that only those call.
///
/// The exception is a function that leads back into the simulator. That is an interrupt's handler.
/// What follows one of the `endings` costs nothing either.
pub fn charged_functions(
    module: &Module,
    read_meter: FunctionId,
    endings: &HashSet<FunctionId>,
) -> HashSet<FunctionId> {
    let (mut callees, mut callers) = (Calls::new(), Calls::new());
    for (caller, function) in module.funcs.iter_local() {
        for_each_instruction(function, |instruction| {
            if let Instr::Call(Call { func }) = *instruction {
                callees.entry(caller).or_default().push(func);
                callers.entry(func).or_default().push(caller);
            }
        });
    }
    let simulator: HashSet<_> = callers.get(&read_meter).into_iter().flatten().copied().collect();
    let exported = module.exports.iter().filter_map(|export| match export.item {
        ExportItem::Function(function) => Some(function),
        _ => None,
    });
    let leading_in = follow(&callers, simulator.iter().copied(), endings);
    let starts = exported.chain(functions_in_table(module)).chain(leading_in);
    follow(&callees, starts, &(&simulator | endings))
}

type Calls = HashMap<FunctionId, Vec<FunctionId>>;

/// These functions and all that `calls` leads to from them, without entering any of `walls`.
fn follow(
    calls: &Calls,
    starts: impl Iterator<Item = FunctionId>,
    walls: &HashSet<FunctionId>,
) -> HashSet<FunctionId> {
    let (mut reached, mut open) = (HashSet::new(), Vec::from_iter(starts));
    while let Some(function) = open.pop() {
        if !walls.contains(&function) && reached.insert(function) {
            open.extend(calls.get(&function).into_iter().flatten());
        }
    }
    reached
}
