//! Makes each straight run of instructions add its weight to a global, the meter.

use std::collections::HashSet;

use anyhow::Result;
use solderless_wire::{
    CPU_HZ,
    abi::{CYCLES_PER_100_INSTRUCTIONS, ENDLESS_LOOP_SECONDS, METER_UNITS_PER_INSTRUCTION},
};
use walrus::{
    FunctionId, GlobalId, InstrSeqBuilder, LocalFunction, LocalId, Module, ValType,
    ir::{BinaryOp, Block, Call, IfElse, Instr, InstrSeqId, Loop},
};

use crate::{
    add_i32_global,
    charged::charged_functions,
    intrinsic,
    weights::{PER_BYTE, weight},
};

const ENDLESS_LOOP_UNITS: i32 = (ENDLESS_LOOP_SECONDS as u64 * CPU_HZ * 100
    / CYCLES_PER_100_INSTRUCTIONS as u64
    * METER_UNITS_PER_INSTRUCTION as u64) as i32;

/// Loops call `give_up` once the meter has gone unread for too long.
pub fn add_meter(
    module: &mut Module,
    give_up: FunctionId,
    endings: &HashSet<FunctionId>,
) -> Result<()> {
    let read_meter = intrinsic(module, "read_meter")?;
    let meter = Meter {
        count: add_i32_global(module, 0),
        read_meter,
        give_up,
        length: module.locals.add(ValType::I32),
    };

    let charged = charged_functions(module, read_meter, endings);
    for (id, function) in module.funcs.iter_local_mut() {
        let sequence = Sequence { charged: charged.contains(&id), is_loop: false };
        meter.rewrite(function, function.entry_block(), sequence);
    }
    module.imports.remove(crate::INTRINSICS, "read_meter")?;
    module.funcs.delete(read_meter);
    Ok(())
}

struct Meter {
    count: GlobalId,
    read_meter: FunctionId,
    give_up: FunctionId,
    /// Scratch space for the length of a copy or fill.
    length: LocalId,
}

#[derive(Clone, Copy)]
struct Sequence {
    charged: bool,
    is_loop: bool,
}

impl Meter {
    fn is_reading(&self, instruction: &Instr) -> bool {
        matches!(instruction, Instr::Call(Call { func }) if *func == self.read_meter)
    }

    fn rewrite(&self, function: &mut LocalFunction, id: InstrSeqId, sequence: Sequence) {
        let original = std::mem::take(&mut function.block_mut(id).instrs);
        for (instruction, _) in &original {
            let is_loop = matches!(instruction, Instr::Loop(_));
            for inner in inner_sequences(instruction) {
                self.rewrite(function, inner, Sequence { is_loop, ..sequence });
            }
        }

        let code = &mut function.builder_mut().instr_seq(id);
        if sequence.charged && sequence.is_loop {
            self.check_for_endless_loop(code);
        }
        for run in original.split_inclusive(|(instruction, _)| ends_run(instruction)) {
            let cost: i32 = run.iter().map(|(instruction, _)| weight(instruction)).sum();
            if sequence.charged && cost > 0 {
                self.charge(code.i32_const(cost));
            }
            for located @ (instruction, _) in run {
                if self.is_reading(instruction) {
                    code.global_get(self.count).i32_const(0).global_set(self.count);
                    continue;
                }
                if sequence.charged
                    && matches!(instruction, Instr::MemoryCopy(_) | Instr::MemoryFill(_))
                {
                    code.local_tee(self.length).local_get(self.length);
                    self.charge(code.i32_const(PER_BYTE).binop(BinaryOp::I32Mul));
                }
                code.instrs_mut().push(located.clone());
            }
        }
    }

    /// Adds the number on top of the stack to the meter.
    fn charge(&self, code: &mut InstrSeqBuilder) {
        code.global_get(self.count).binop(BinaryOp::I32Add).global_set(self.count);
    }

    fn check_for_endless_loop(&self, code: &mut InstrSeqBuilder) {
        code.global_get(self.count).i32_const(ENDLESS_LOOP_UNITS).binop(BinaryOp::I32GtU);
        code.if_else(
            None,
            |too_long| {
                // Reporting has loops of its own, which must not give up in turn.
                too_long.i32_const(0).global_set(self.count).call(self.give_up).unreachable();
            },
            |_| {},
        );
    }
}

/// Whether what follows `instruction` may run later than it, or not at all.
fn ends_run(instruction: &Instr) -> bool {
    matches!(
        instruction,
        Instr::Block(_)
            | Instr::Loop(_)
            | Instr::IfElse(_)
            | Instr::BrIf(_)
            | Instr::Call(_)
            | Instr::CallIndirect(_)
    )
}

/// The sequences that are nested directly in `instruction`.
pub fn inner_sequences(instruction: &Instr) -> Vec<InstrSeqId> {
    match *instruction {
        Instr::Block(Block { seq }) | Instr::Loop(Loop { seq }) => vec![seq],
        Instr::IfElse(IfElse { consequent, alternative }) => vec![consequent, alternative],
        _ => Vec::new(),
    }
}
