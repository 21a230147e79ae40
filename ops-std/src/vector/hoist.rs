//! Moving vector ops out of loops.

use transform_dialects::func;
use transform_lowering::hoist::{self, MaybeIdle};
use transform_runtime::prelude::*;

use crate::transform::rewriting::ensure_outside_script;

/// Where an `scf.for` in a target carries a vector only to extract one part, and yields a broadcast of
/// such a part, makes it carry the part. A loop that may not run goes into an `scf.if`.
///
/// Loop-invariant ops are hoisted first. It succeeds whether or not it finds anything.
#[transform_op(
    name = "structured.hoist_redundant_vector_broadcasts",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct HoistRedundantVectorBroadcasts {
    /// The ops that hold the loops.
    #[consumes]
    target: OpHandle,
    /// The same ops.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for HoistRedundantVectorBroadcasts {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        ensure_outside_script(rw, self.op(), target)?;
        hoist::hoist_broadcasts(rw, target);
        Ok(target)
    }
}

/// Where each iteration of an `scf.for` or `affine.for` reads a vector from a fixed part of a buffer and
/// writes it back, does both once, around the loop, and carries the vector. A read of a part that the
/// loop does not write moves by itself.
///
/// Loop-invariant ops are hoisted first. A transfer stays if another op in the loop may touch its part,
/// as one on a function's other arguments may unless they are declared distinct.
#[transform_op(
    name = "structured.hoist_redundant_vector_transfers",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct HoistRedundantVectorTransfers {
    /// The functions.
    #[consumes]
    target: OpHandle<func::Func>,
    /// Leaves a loop alone that is not proved to run. Otherwise it goes into an `scf.if`.
    #[attr]
    verify_non_zero_trip: bool,
    /// The same functions.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for HoistRedundantVectorTransfers {
    fn apply_to_one(&self, target: func::Func, rw: &mut Rewriter) -> Outcome<Op> {
        ensure_outside_script(rw, self.op(), *target)?;
        let idle = if self.verify_non_zero_trip { MaybeIdle::Skip } else { MaybeIdle::Guard };
        hoist::hoist_transfers(rw, *target, idle);
        Ok(*target)
    }
}
