//! What each wasm instruction stands for on a Cortex-M4F, in quarters of a Thumb instruction.

use solderless_wire::abi::METER_UNITS_PER_INSTRUCTION;
use walrus::ir::{Binop, Instr, Unop};

const ONE: i32 = METER_UNITS_PER_INSTRUCTION as i32;

/// `memory.copy` and `memory.fill` cost this much for each byte, on top of their weight.
pub const PER_BYTE: i32 = 1;

pub fn weight(instruction: &Instr) -> i32 {
    match instruction {
        // Locals are registers, and constants are mostly part of the instruction that uses them.
        Instr::LocalGet(_) | Instr::LocalSet(_) | Instr::LocalTee(_) | Instr::Const(_) => 0,
        Instr::Block(_) | Instr::Loop(_) | Instr::Drop(_) => 0,
        // A call also moves arguments, and saves and restores registers.
        Instr::Call(_) | Instr::CallIndirect(_) => 6 * ONE,
        Instr::MemoryCopy(_) | Instr::MemoryFill(_) => 20 * ONE,
        Instr::Select(_) | Instr::BrTable(_) => 2 * ONE,
        Instr::Binop(Binop { op }) => arithmetic(&format!("{op:?}")),
        Instr::Unop(Unop { op }) => arithmetic(&format!("{op:?}")),
        _ => ONE,
    }
}

/// The chip has no double-precision unit and no 64-bit divider, so those are library calls.
fn arithmetic(name: &str) -> i32 {
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        "F64Div" | "F64Sqrt" => 200 * ONE,
        "F64Abs" | "F64Neg" | "F64Copysign" | "F64ReinterpretI64" | "I64ReinterpretF64" => ONE,
        _ if name.contains("F64") => 80 * ONE,
        _ if is(&["I64Div", "I64Rem"]) => 60 * ONE,
        _ if is(&["I64"]) => 2 * ONE,
        _ => ONE,
    }
}
