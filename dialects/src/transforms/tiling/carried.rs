//! The slices that loops take of tensors, and the tensors that they carry from tile to tile.

use transform_ir::prelude::*;

use super::coverage::{Coverage, coverage};
use super::index;
use crate::analysis::bounds;
use crate::interfaces::{Slice, SubsetExtraction, SubsetInsertion};
use crate::{scf, tensor};

/// An op of any dialect that takes a slice of a tensor.
#[derive(Clone, Copy)]
pub(super) struct Extraction(pub(super) Op);

impl Extraction {
    pub(super) fn of(ir: &Ir, op: Op) -> Option<Self> {
        let container = op.interface::<dyn SubsetExtraction>(ir)?.container(ir);
        container.value(ir).ty(ir).is_tensor().then_some(Self(op))
    }

    /// The ops that take a slice of `tensor`.
    pub(super) fn all_from(ir: &Ir, tensor: Value) -> impl Iterator<Item = Self> {
        let slices = tensor.users(ir).filter_map(|user| Self::of(ir, user));
        slices.filter(move |it| it.source(ir) == tensor)
    }

    fn interface(self, ir: &Ir) -> Box<dyn SubsetExtraction> {
        self.0.interface(ir).expect("checked when it was made")
    }

    pub(super) fn source(self, ir: &Ir) -> Value {
        self.interface(ir).container(ir).value(ir)
    }

    pub(super) fn slice(self, ir: &Ir) -> Slice {
        self.interface(ir).subset(ir)
    }
}

/// The operand of an `scf.for` or `scf.forall` that the block argument `carried` starts from.
fn loop_init(ir: &Ir, carried: Value) -> Option<Use> {
    let ValueOwner::Argument(block, position) = carried.owner(ir) else { return None };
    let op = block.parent_op(ir)?;
    let num_counters = index::counters(ir, op).len();
    let from_end = block.arguments(ir).len() - position;
    (num_counters > 0 && position >= num_counters)
        .then(|| op.operand_use(ir, op.operands(ir).len() - from_end))
}

/// Whether all that happens to `updated` is that an `scf.for` yields it in the place of `carried`.
fn is_next_value_of(ir: &Ir, updated: Value, carried: Value) -> bool {
    let owner = carried.block(ir).and_then(|body| body.parent_op(ir)?.cast::<scf::For>(ir));
    let is_yielded = |it: scf::For| {
        it.iter_args(ir).iter().zip(it.yielded(ir)).any(|pair| pair == (&carried, &updated))
    };
    updated.has_one_use(ir) && owner.is_some_and(is_yielded)
}

/// A tensor that nested loops carry, followed from the inside out.
pub(super) struct Carried {
    /// The loops, outermost first.
    pub(super) loops: Vec<Op>,
    /// The block argument of the innermost loop.
    pub(super) innermost: Value,
    /// The operand of the outermost loop.
    pub(super) init: Use,
}

impl Carried {
    /// Follows `innermost` through directly nested loops, up to an operand that satisfies `is_last`
    /// or is not carried itself.
    pub(super) fn trace(ir: &Ir, innermost: Value, is_last: impl Fn(Use) -> bool) -> Option<Self> {
        let mut init = loop_init(ir, innermost)?;
        let mut loops = vec![init.owner(ir)];
        while let Some(outer) = loop_init(ir, init.value(ir)).filter(|_| !is_last(init)) {
            let only_passes_on =
                init.value(ir).users(ir).all(|user| user == loops[0] || user.is::<tensor::Dim>(ir));
            let from_end = loops[0].operands(ir).len() - init.operand_index(ir);
            let updated = loops[0].result(ir, loops[0].results(ir).len() - from_end);
            if !only_passes_on || !is_next_value_of(ir, updated, init.value(ir)) {
                break;
            }
            init = outer;
            loops.insert(0, outer.owner(ir));
        }
        Some(Self { loops, innermost, init })
    }

    /// Whether each iteration writes the `slice` of the tensor, and touches no other part of it.
    pub(super) fn only_updates(&self, ir: &Ir, slice: &Slice) -> bool {
        let mut is_written = false;
        let all_match = self.innermost.uses(ir).all(|use_| {
            let user = use_.owner(ir);
            if let Some(extract) = Extraction::of(ir, user) {
                return bounds::are_same_slice(ir, &extract.slice(ir), slice);
            }
            let Some(insertion) = user.interface::<dyn SubsetInsertion>(ir) else {
                return user.is::<tensor::Dim>(ir);
            };
            is_written |= user.results(ir).all(|it| is_next_value_of(ir, it, self.innermost));
            insertion.container(ir) == use_
                && bounds::are_same_slice(ir, &insertion.subset(ir), slice)
        });
        all_match && is_written
    }

    /// Whether each element is read and written by exactly one iteration, through `slice`. That
    /// iteration sees the initial contents, and none of them survive the loops.
    pub(super) fn is_partitioned_by(&self, ir: &Ir, slice: &Slice) -> bool {
        self.only_updates(ir, slice)
            && coverage(ir, &self.loops, self.init.value(ir), slice) == Coverage::Exact
    }
}
