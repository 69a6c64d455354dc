//! What each wasm instruction stands for on a Cortex-M4F, in sixteenths of a Thumb instruction.
//!
//! The weights are a least-squares fit to Renode's counts for the kernels in `crates/trials`.

use solderless_wire::abi::METER_UNITS_PER_INSTRUCTION;
use walrus::ir::{Binop, Instr, Unop};

const _: () = assert!(METER_UNITS_PER_INSTRUCTION == 16);

/// `memory.copy` and `memory.fill` cost this much for each byte, on top of their weight.
pub const PER_BYTE: i32 = 9;

pub fn weight(instruction: &Instr) -> i32 {
    match instruction {
        Instr::Block(_) | Instr::Loop(_) | Instr::Drop(_) => 0,
        // Locals are mostly registers, and constants mostly part of the instruction that uses them.
        Instr::LocalGet(_) | Instr::LocalSet(_) | Instr::LocalTee(_) => 0,
        Instr::Const(_) => 0,
        // The only global is the stack pointer, whose upkeep is part of a call.
        Instr::GlobalGet(_) | Instr::GlobalSet(_) => 0,
        Instr::Load(_) | Instr::Store(_) => 8,
        Instr::Call(_) | Instr::CallIndirect(_) => 127,
        Instr::MemoryCopy(_) | Instr::MemoryFill(_) => 616,
        Instr::Select(_) | Instr::BrTable(_) => 51,
        Instr::Binop(Binop { op }) => arithmetic(&format!("{op:?}")),
        Instr::Unop(Unop { op }) => arithmetic(&format!("{op:?}")),
        _ => 32,
    }
}

/// The chip has no double-precision unit and no 64-bit divider, so those are library calls.
fn arithmetic(name: &str) -> i32 {
    match name {
        "F64Div" | "F64Sqrt" => 3088,
        "F64Abs" | "F64Neg" | "F64Copysign" | "F64ReinterpretI64" | "I64ReinterpretF64" => 16,
        _ if name.contains("F64") => 1166,
        _ if name.contains("F32") => 11,
        "I64DivS" | "I64DivU" | "I64RemS" | "I64RemU" => 3733,
        _ if name.starts_with("I64") => 50,
        _ => 8,
    }
}
