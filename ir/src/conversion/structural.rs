//! Converting ops that only pass values along, and so work for any types.
//!
//! ```text
//! %r = loop (%x = %p) : pair { yield %x }
//!   becomes
//! %r:2 = loop (%x0 = %a, %x1 = %b) : i32, i32 { yield %x0, %x1 }
//! ```

use super::ConversionRewriter;
use crate::def::ValueDef;
use crate::{Attr, Matched, Op, OpState, Refusal, require};

const OPERAND_SIZES: &str = "operandSegmentSizes";
const RESULT_SIZES: &str = "resultSegmentSizes";

impl ConversionRewriter<'_, '_> {
    /// Gives `op` its converted operands in place. Only a variadic field can change its length.
    pub fn convert_operands(&mut self, op: impl Into<Op>) -> Matched {
        let op = op.into();
        let name = op.name(self);
        if !name.is_registered() {
            let values = op.operands(self).to_vec();
            let operands = self.converted_values(&values)?;
            self.set_operands(op, &operands);
            return Ok(());
        }
        let mut operands = Vec::new();
        let mut lengths = Vec::new();
        for (index, field) in name.def().operands.iter().enumerate() {
            let values = name.operand_group(self, op, index).to_vec();
            let converted = self.converted_values(&values)?;
            require_room(field, values.len(), converted.len())?;
            lengths.push(converted.len() as i32);
            operands.extend(converted);
        }
        self.set_operands(op, &operands);
        if name.is_inherent(OPERAND_SIZES) {
            self.set_attr(op, OPERAND_SIZES, Attr::i32_array(&lengths));
        }
        Ok(())
    }

    /// Replaces `op` by one of its kind with converted operands, results and arguments of entry blocks,
    /// and returns that. The ops in its regions wait for their turn.
    pub fn convert_op(&mut self, op: impl Into<Op>) -> Result<Op, Refusal> {
        let op = op.into();
        let name = op.name(self);
        let mut state = OpState::like(self, op);
        state.result_types = self.converted_types(&state.result_types)?.into();
        let mut lengths = Vec::new();
        for (index, field) in name.def().results.iter().enumerate() {
            let types: Vec<_> = name.result_group(self, op, index).map(|it| it.ty(self)).collect();
            let length = self.converted_types(&types)?.len();
            require_room(field, types.len(), length)?;
            lengths.push(length as i32);
        }
        if name.is_inherent(RESULT_SIZES) {
            state.set_attr(RESULT_SIZES, Attr::i32_array(&lengths));
        }
        state.regions = op.regions(self).map(|_| self.create_region()).collect();
        let new = self.create(state);
        self.convert_operands(new)?;
        for (from, to) in op.regions(self).zip(new.regions(self)) {
            self.move_blocks(from, to);
            if let Some(entry) = to.entry(self) {
                self.convert_block_signature(entry)?;
            }
        }
        self.replace_op_with_expanded(op, new)?;
        Ok(new)
    }
}

fn require_room(field: &ValueDef, old: usize, new: usize) -> Matched {
    let is_plain_list = field.arity.is_variadic() && field.segments.is_none();
    require!(old == new || is_plain_list, "'{}' cannot hold {new} values", field.name);
    Ok(())
}
