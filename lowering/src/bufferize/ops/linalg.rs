//! Structured ops, which take buffers as they are.

use transform_dialects::linalg::{IteratorType, Softmax, Structured, StructuredOp};
use transform_ir::prelude::*;

use crate::bufferize::{Bufferizable, Bufferizer, Context, Usage};

/// A structured op whose view is made only for the questions that need it, which most do not.
struct AnyStructured(Op);

impl AnyStructured {
    fn view(&self, ir: &Ir) -> Structured {
        Structured::of(ir, self.0).expect("the op is structured")
    }
}

impl OpClass for AnyStructured {
    const DESCRIPTION: &'static str = Structured::DESCRIPTION;

    fn classify(ir: &Ir, op: Op) -> Option<Self> {
        op.name(ir).implements::<dyn StructuredOp>().then_some(Self(op))
    }

    fn unclassified(&self) -> Op {
        self.0
    }
}

#[attach(through = StructuredOp)]
impl Bufferizable for AnyStructured {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let op = self.view(cx);
        let position = operand.operand_index(cx);
        let is_used = op.reads_operand(cx, position);
        let Some(number) = position.checked_sub(op.num_inputs()) else {
            return Usage::read().reading(is_used);
        };
        let earlier_tensors = op.inits(cx)[..number].iter().filter(|init| init.ty(cx).is_tensor());
        // An element that no iteration writes keeps its contents, and an empty loop skips them all.
        let map = op.indexing_maps()[position];
        let extents = op.static_extents(cx);
        let writes_all = map.is_projected_permutation()
            && map.results().iter().all(|subscript| subscript.as_dim().is_some())
            && (0..op.num_loops()).all(|dim| map.uses_dim(dim) || extents[dim] > 0);
        Usage::update(op.result(cx, earlier_tensors.count())).reading(is_used || !writes_all)
    }

    fn is_elementwise(&self, ir: &Ir, read: Use, written: Use) -> bool {
        let op = self.view(ir);
        let is_identity =
            |operand: Use| op.indexing_maps()[operand.operand_index(ir)].is_identity();
        !op.iterator_types().contains(&IteratorType::Reduction)
            && is_identity(read)
            && is_identity(written)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        require!(self.view(b).is_on_tensors(b), "op does not have pure tensor semantics");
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
