//! Structured ops, which take buffers as they are.

use transform_dialects::linalg::{IteratorType, Softmax, Structured, StructuredOp};
use transform_ir::prelude::*;

use crate::bufferize::{Bufferizable, Bufferizer, Context, Usage};

#[attach(through = StructuredOp)]
impl Bufferizable for Structured {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let position = operand.operand_index(cx);
        let is_used = self.reads_operand(cx, position);
        let Some(number) = position.checked_sub(self.num_inputs()) else {
            return Usage::read().reading(is_used);
        };
        let earlier_tensors =
            self.inits(cx)[..number].iter().filter(|init| init.ty(cx).is_tensor());
        // An element that no iteration writes keeps its contents, and an empty loop skips them all.
        let map = self.indexing_maps()[position];
        let extents = self.static_extents(cx);
        let writes_all = map.is_projected_permutation()
            && map.results().iter().all(|subscript| subscript.as_dim().is_some())
            && (0..self.num_loops()).all(|dim| map.uses_dim(dim) || extents[dim] > 0);
        Usage::update(self.result(cx, earlier_tensors.count())).reading(is_used || !writes_all)
    }

    fn is_elementwise(&self, ir: &Ir, read: Use, written: Use) -> bool {
        let is_identity =
            |operand: Use| self.indexing_maps()[operand.operand_index(ir)].is_identity();
        !self.iterator_types().contains(&IteratorType::Reduction)
            && is_identity(read)
            && is_identity(written)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        require!(self.is_on_tensors(b), "op does not have pure tensor semantics");
        b.rebuild_on_buffers()
    }
}

#[attach]
impl Bufferizable for Softmax {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        match self.results(cx).next().filter(|_| operand == self.output_use(cx)) {
            Some(result) => Usage::update(result).reading(false),
            None => Usage::read(),
        }
    }
}
