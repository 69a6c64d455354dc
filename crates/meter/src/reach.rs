//! Works out which calls can lead to a pause. Only those need rewriting.

use std::collections::HashSet;

use walrus::{
    FunctionId, Module, TypeId,
    ir::{Call, CallIndirect, Instr},
};

use crate::{for_each_instruction, functions_in_table};

#[derive(Default)]
pub struct Pausing {
    functions: HashSet<FunctionId>,
    /// The signatures of those that can be called through a pointer.
    signatures: HashSet<TypeId>,
}

impl Pausing {
    /// `pause` is the function that pauses. The `endings` never do, whatever they seem to call.
    pub fn find(module: &Module, pause: FunctionId, endings: &HashSet<FunctionId>) -> Self {
        let in_table: HashSet<_> = functions_in_table(module).collect();
        let mut pausing = Self::default();
        pausing.functions.insert(pause);
        loop {
            let known = pausing.functions.len();
            for (id, function) in module.funcs.iter_local().filter(|(id, _)| !endings.contains(id))
            {
                let mut pauses = false;
                for_each_instruction(function, |instruction| {
                    pauses |= pausing.is_call(instruction)
                });
                if pauses && pausing.functions.insert(id) && in_table.contains(&id) {
                    pausing.signatures.insert(function.ty());
                }
            }
            if pausing.functions.len() == known {
                return pausing;
            }
        }
    }

    pub fn is_function(&self, function: FunctionId) -> bool {
        self.functions.contains(&function)
    }

    pub fn is_call(&self, instruction: &Instr) -> bool {
        match instruction {
            Instr::Call(Call { func }) => self.functions.contains(func),
            Instr::CallIndirect(CallIndirect { ty, .. }) => self.signatures.contains(ty),
            _ => false,
        }
    }
}
