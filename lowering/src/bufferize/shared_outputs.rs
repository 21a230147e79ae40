//! Keeping the threads of an `scf.forall` from seeing each other's writes.
//!
//! Each thread sees a shared output as it was before the loop. On a buffer that holds only for the slice which the
//! thread itself replaces. So every other use is pointed at the loop's init, which has the same contents, and the
//! analysis then finds that the loop has to work on a copy.

use transform_dialects::analysis::bounds;
use transform_dialects::interfaces::{Quantity, Slice, SubsetExtraction, SubsetInsertion};
use transform_dialects::vector::Transfer;
use transform_dialects::{scf, tensor};
use transform_ir::prelude::*;

use super::{Bufferizable, Repetition};

/// Whether `slice` is proved to be all of `tensor`.
pub(super) fn is_all_of(ir: &Ir, slice: &Slice, tensor: Value) -> bool {
    (0..slice.rank()).all(|dim| {
        slice.offsets[dim].constant_int(ir) == Some(0)
            && slice.strides[dim].constant_int(ir) == Some(1)
            && bounds::are_equal(ir, slice.sizes[dim], Quantity::Size(tensor, dim))
    })
}

/// What `op` may read, if it is a `vector.transfer_read`. Folding a slice into its reader leaves those.
fn part_read_as_vector(ir: &Ir, op: Op) -> Option<Slice> {
    Transfer::of(ir, op).filter(|transfer| transfer.stored.is_none())?.reach(ir)
}

/// The uses of `shared` that may read what another thread writes.
fn foreign_reads(ir: &Ir, forall: scf::Forall, shared: Value) -> Vec<Use> {
    let writes = forall
        .terminator(ir)
        .body(ir)
        .ops(ir)
        .filter_map(|op| op.interface::<dyn SubsetInsertion>(ir));
    let own_writes: Vec<_> =
        writes.filter(|write| write.container(ir).value(ir) == shared).collect();
    let is_own = |slice: &Slice| {
        own_writes.iter().any(|it| bounds::are_same_slice(ir, &it.subset(ir), slice))
    };
    let is_harmless = |operand: &Use| {
        let user = operand.owner(ir);
        user.is::<tensor::Dim>(ir)
            || own_writes.iter().any(|write| write.container(ir) == *operand)
            || user.interface::<dyn SubsetExtraction>(ir).is_some_and(|it| is_own(&it.subset(ir)))
            || part_read_as_vector(ir, user).is_some_and(|part| is_own(&part))
    };
    // If each thread replaces all of it, they race whatever they read.
    if own_writes.iter().any(|write| is_all_of(ir, &write.subset(ir), shared)) {
        return Vec::new();
    }
    shared.uses(ir).filter(|operand| !is_harmless(operand)).collect()
}

/// Points each use of a shared output inside `root` that is not its thread's own at the loop's init.
pub(super) fn redirect_foreign_reads(rw: &mut Rewriter, root: Op) {
    let is_payload = |op: Op| !op.is_frozen(rw);
    let loops = root.walk_pruned(rw, is_payload).filter_map(|op| op.cast::<scf::Forall>(rw));
    let mut loops: Vec<scf::Forall> =
        loops.filter(|it| it.repetition(rw) == Repetition::Parallel).collect();
    // The init of an inner loop may be a shared output of an outer one.
    loops.reverse();
    for forall in loops {
        for (number, shared) in forall.iter_args(rw).to_vec().into_iter().enumerate() {
            let init = forall.outputs(rw)[number];
            foreign_reads(rw, forall, shared)
                .into_iter()
                .for_each(|operand| rw.set_use(operand, init));
        }
    }
}
