//! Lets a cartridge return to its host from any depth of calls, and carry on from there later.
//!
//! `pause` flips the global `in_transit`. While that is set, each function that is returned to
//! saves its locals and its *site*, the number of the call that it was in, and returns as well.
//! On the host's next call each function finds `in_transit` still set, restores its locals and
//! jumps to its site, until `pause` is reached again and clears it.
//!
//! Wasm has no `goto`, so the code before a site is wrapped in a block that can be branched out of.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result};
use walrus::{
    FunctionId, GlobalId, InstrSeqBuilder, LocalFunction, LocalId, MemoryId, Module, ModuleLocals,
    ValType,
    ir::{BinaryOp, Block, Instr, InstrSeqId, LoadKind, MemArg, StoreKind, UnaryOp},
};

use crate::{
    add_i32_global, count::inner_sequences, for_each_instruction, intrinsic, operands::Operands,
    reach::Pausing,
};

/// Bytes for each saved local.
const SLOT: u32 = 8;

/// The `endings` are functions that never pause and never return. Locals are saved from `first_free`.
pub fn make_pausable(
    module: &mut Module,
    operands: &Operands,
    endings: &HashSet<FunctionId>,
    first_free: i32,
) -> Result<()> {
    let memory = module.get_memory_id()?;
    let transit = Transit {
        memory,
        in_transit: add_i32_global(module, 0),
        top: add_i32_global(module, first_free),
    };

    let pause = module.replace_imported_func(intrinsic(module, "pause")?, |(code, _)| {
        code.global_get(transit.in_transit).unop(UnaryOp::I32Eqz).global_set(transit.in_transit);
    })?;
    let pausing = Pausing::find(module, pause, endings);
    for (id, function) in module.funcs.iter_local_mut() {
        if id != pause && pausing.is_function(id) {
            let results = module.types.results(function.ty());
            Rewriter::new(function, &mut module.locals, transit, operands, &pausing)
                .run(results)?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Transit {
    memory: MemoryId,
    in_transit: GlobalId,
    /// The address after the last saved local.
    top: GlobalId,
}

struct Rewriter<'a> {
    function: &'a mut LocalFunction,
    locals: &'a mut ModuleLocals,
    transit: Transit,
    operands: &'a Operands,
    pausing: &'a Pausing,
    /// The site to resume at, or 0 when running normally. Sites are numbered in the code's order.
    site: LocalId,
    sites: i32,
    /// The function's body. Branching out of it saves the locals and returns.
    body: InstrSeqId,
    /// Locals that hold the operand stack across a site, and are free at this point.
    spare: HashMap<ValType, Vec<LocalId>>,
}

impl<'a> Rewriter<'a> {
    fn new(
        function: &'a mut LocalFunction,
        locals: &'a mut ModuleLocals,
        transit: Transit,
        operands: &'a Operands,
        pausing: &'a Pausing,
    ) -> Self {
        let (site, body) =
            (locals.add(ValType::I32), function.builder_mut().dangling_instr_seq(None).id());
        Self {
            function,
            locals,
            transit,
            operands,
            pausing,
            site,
            sites: 0,
            body,
            spare: HashMap::new(),
        }
    }

    fn code(&mut self, sequence: InstrSeqId) -> InstrSeqBuilder<'_> {
        self.function.builder_mut().instr_seq(sequence)
    }

    fn run(mut self, results: &[ValType]) -> Result<()> {
        let (entry, body) = (self.function.entry_block(), self.body);
        self.function.block_mut(body).instrs =
            std::mem::take(&mut self.function.block_mut(entry).instrs);
        self.rewrite(body)?;
        self.code(body).return_();
        self.code(entry).instr(Block { seq: body });

        let mut read = BTreeSet::from([self.site]);
        for_each_instruction(self.function, |instruction| {
            if let Instr::LocalGet(get) = instruction {
                read.insert(get.local);
            }
        });
        let frame: Vec<_> =
            read.into_iter().map(|local| (local, self.locals.get(local).ty())).collect();
        let transit = self.transit;
        let mut code = self.code(entry);
        transit.save(&mut code, &frame);
        for result in results {
            // Nobody looks at what a pausing function returns.
            match result {
                ValType::I64 => code.i64_const(0),
                ValType::F32 => code.f32_const(0.0),
                ValType::F64 => code.f64_const(0.0),
                _ => code.i32_const(0),
            };
        }
        code.global_get_at(0, transit.in_transit);
        code.if_else_at(1, None, |resuming| transit.restore(resuming, &frame), |_| {});
        Ok(())
    }

    fn has_site(&self, instruction: &Instr) -> bool {
        self.pausing.is_call(instruction)
            || inner_sequences(instruction).into_iter().any(|inner| {
                self.function.block(inner).instrs.iter().any(|(nested, _)| self.has_site(nested))
            })
    }

    fn rewrite(&mut self, sequence: InstrSeqId) -> Result<()> {
        // Leaving one of these blocks lands at the instruction that holds the sites from `.0` on.
        let mut landings = Vec::new();
        for (instruction, location) in std::mem::take(&mut self.function.block_mut(sequence).instrs)
        {
            if !self.has_site(&instruction) {
                self.code(sequence).instrs_mut().push((instruction, location));
                continue;
            }
            let types = self.operands.before(location).context("a call has unknown operands")?;
            let stack: Vec<_> = types.iter().map(|&ty| self.borrow_local(ty)).collect();
            for &local in stack.iter().rev() {
                self.code(sequence).local_set(local);
            }
            let earlier = std::mem::take(&mut self.function.block_mut(sequence).instrs);
            if !earlier.is_empty() {
                let skippable = self.function.builder_mut().dangling_instr_seq(None).id();
                self.function.block_mut(skippable).instrs = earlier;
                self.code(sequence).instr(Block { seq: skippable });
                landings.push((self.sites + 1, skippable));
            }
            for &local in &stack {
                self.code(sequence).local_get(local);
            }

            if self.pausing.is_call(&instruction) {
                self.add_site(sequence, instruction);
            } else {
                inner_sequences(&instruction)
                    .into_iter()
                    .try_for_each(|inner| self.rewrite(inner))?;
                self.code(sequence).instr(instruction);
            }
            for (&ty, local) in types.iter().zip(stack) {
                self.spare.entry(ty).or_default().push(local);
            }
        }
        self.add_jumps(&landings);
        Ok(())
    }

    fn borrow_local(&mut self, ty: ValType) -> LocalId {
        self.spare.entry(ty).or_default().pop().unwrap_or_else(|| self.locals.add(ty))
    }

    fn add_site(&mut self, sequence: InstrSeqId, call: Instr) {
        self.sites += 1;
        let Self { site, sites: number, body, transit, .. } = *self;
        let mut code = self.code(sequence);
        code.instr(call).i32_const(number).local_set(site);
        code.global_get(transit.in_transit).br_if(body);
        code.i32_const(0).local_set(site);
    }

    /// Puts the branches to `landings` at the very start of their sequence.
    fn add_jumps(&mut self, landings: &[(i32, InstrSeqId)]) {
        let (Some(&(_, innermost)), site) = (landings.first(), self.site) else { return };
        let jumps = |resuming: &mut InstrSeqBuilder| {
            for &(first_site, skippable) in landings.iter().rev() {
                resuming
                    .local_get(site)
                    .i32_const(first_site)
                    .binop(BinaryOp::I32GeU)
                    .br_if(skippable);
            }
        };
        self.code(innermost).local_get_at(0, site).if_else_at(1, None, jumps, |_| {});
    }
}

impl Transit {
    fn save(self, code: &mut InstrSeqBuilder, frame: &[(LocalId, ValType)]) {
        for (index, &(local, ty)) in frame.iter().enumerate() {
            code.global_get(self.top).local_get(local).store(
                self.memory,
                access(ty).1,
                slot(index),
            );
        }
        self.move_top(code, frame.len(), BinaryOp::I32Add);
    }

    fn restore(self, code: &mut InstrSeqBuilder, frame: &[(LocalId, ValType)]) {
        self.move_top(code, frame.len(), BinaryOp::I32Sub);
        for (index, &(local, ty)) in frame.iter().enumerate() {
            code.global_get(self.top).load(self.memory, access(ty).0, slot(index)).local_set(local);
        }
    }

    fn move_top(self, code: &mut InstrSeqBuilder, slots: usize, direction: BinaryOp) {
        code.global_get(self.top)
            .i32_const(slots as i32 * SLOT as i32)
            .binop(direction)
            .global_set(self.top);
    }
}

fn slot(index: usize) -> MemArg {
    MemArg { align: 4, offset: index as u64 * u64::from(SLOT) }
}

fn access(ty: ValType) -> (LoadKind, StoreKind) {
    match ty {
        ValType::I64 => (LoadKind::I64 { atomic: false }, StoreKind::I64 { atomic: false }),
        ValType::F32 => (LoadKind::F32, StoreKind::F32),
        ValType::F64 => (LoadKind::F64, StoreKind::F64),
        _ => (LoadKind::I32 { atomic: false }, StoreKind::I32 { atomic: false }),
    }
}
