//! The op by which the body of a structured op accumulates a result.

use transform_ir::prelude::*;

use crate::interfaces::Combiner;
use crate::linalg::{Family, IteratorType, Structured};
use crate::transforms::assemble;

/// How one result is accumulated.
#[derive(Clone, Copy)]
pub(super) struct Combining {
    op: Op,
    neutral: Attr,
}

impl Combining {
    /// Finds the combiner of result `number`, and checks that the contributions can be regrouped.
    pub(super) fn of(ir: &Ir, op: &Structured, number: usize) -> Result<Self, Refusal> {
        let map = op.indexing_maps()[op.num_inputs() + number];
        let mut reductions = reduction_loops(op.iterator_types()).into_iter();
        require!(!reductions.any(|dim| map.uses_dim(dim)), "a reduction indexes output #{number}");
        let has_effects =
            op.family() == Family::Other && op.body(ir).ops(ir).any(|it| it.may_write(ir));
        require!(!has_effects, "the body may write to memory, which has to keep its order");
        let combining = |combiner: Op| {
            let neutral = combiner.interface::<dyn Combiner>(ir)?.neutral_element(ir)?;
            Some(Self { op: combiner, neutral })
        };
        let last = op.combiners(ir, number).and_then(|chain| chain.last().copied());
        last.and_then(combining).ok_or_else(|| {
            refusal!(
                "Failed to get an identity value for the reduction operation. Output #{number} is not \
                 accumulated by one associative and commutative op"
            )
        })
    }

    /// Creates the value that partial results start from.
    pub(super) fn neutral(self, rw: &mut Rewriter) -> Value {
        let ty = self.op.result(rw, 0).ty(rw);
        assemble::element(rw, self.neutral, ty)
    }

    /// Creates a combiner of this kind on two other values.
    pub(super) fn combine(self, rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
        let ty = lhs.ty(rw);
        let combiner = rw.create_like(self.op, &[lhs, rhs], &[ty]);
        allow_regrouping(rw, combiner);
        combiner.result(rw, 0)
    }
}

/// The loops of the kind `reduction`.
pub(super) fn reduction_loops(kinds: &[IteratorType]) -> Vec<usize> {
    (0..kinds.len()).filter(|&dim| kinds[dim] == IteratorType::Reduction).collect()
}

fn allow_regrouping(rw: &mut Rewriter, op: Op) {
    if let Some(combiner) = op.interface::<dyn Combiner>(rw) {
        combiner.allow_regrouping(rw);
    }
}

/// Takes from the combiners of `partial` the promises that held only for the whole reduction: a
/// partial sum may overflow where the running sum did not.
pub(super) fn allow_partial_results(rw: &mut Rewriter, partial: &Structured) {
    for number in 0..partial.inits(rw).len() {
        for combiner in partial.combiners(rw, number).unwrap_or_default() {
            allow_regrouping(rw, combiner);
        }
    }
}
