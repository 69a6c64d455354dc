//! The types on the operand stack before each call and block, which walrus does not keep.

use std::collections::HashMap;

use anyhow::Result;
use walrus::{InstrLocId, ValType};
use wasmparser::{Operator, Parser, ValidPayload, Validator, WasmFeatures};

/// By the instruction's offset in the original file.
pub struct Operands(HashMap<u32, Vec<ValType>>);

impl Operands {
    pub fn of(wasm: &[u8]) -> Result<Self> {
        // Without these, blocks take no operands and every value is a plain number.
        let features = WasmFeatures::WASM2 - WasmFeatures::MULTI_VALUE - WasmFeatures::SIMD;
        let mut validator = Validator::new_with_features(features);
        let mut stacks = HashMap::new();
        for payload in Parser::new(0).parse_all(wasm) {
            let ValidPayload::Func(function, body) = validator.payload(&payload?)? else {
                continue;
            };
            let mut function = function.into_validator(Default::default());
            function.read_locals(&mut body.get_binary_reader())?;
            for located in body.get_operators_reader()?.into_iter_with_offsets() {
                let (operator, offset) = located?;
                use Operator::{Block, Call, CallIndirect, If, Loop};
                if let Block { .. } | Loop { .. } | If { .. } | Call { .. } | CallIndirect { .. } =
                    operator
                {
                    let below = function.get_control_frame(0).map_or(0, |frame| frame.height);
                    let depths = (0..function.operand_stack_height() as usize - below).rev();
                    let types =
                        depths.filter_map(|depth| function.get_operand_type(depth).flatten());
                    stacks.insert(offset as u32, types.filter_map(number_type).collect());
                }
                function.op(offset, &operator)?;
            }
        }
        Ok(Self(stacks))
    }

    /// What the enclosing block has pushed before this instruction runs, bottom first.
    pub fn before(&self, location: InstrLocId) -> Option<&[ValType]> {
        if location.is_default() { None } else { self.0.get(&location.data()).map(Vec::as_slice) }
    }
}

fn number_type(parsed: wasmparser::ValType) -> Option<ValType> {
    match parsed {
        wasmparser::ValType::I32 => Some(ValType::I32),
        wasmparser::ValType::I64 => Some(ValType::I64),
        wasmparser::ValType::F32 => Some(ValType::F32),
        wasmparser::ValType::F64 => Some(ValType::F64),
        _ => None,
    }
}
