//! Loop-invariant code motion.

use std::collections::VecDeque;

use crate::{InsertPoint, Ir, Op, Rewriter, Trait, Value};

/// Moves before `loop_op` the pure ops of its regions that use nothing it defines. Returns how many moved.
pub fn licm(rw: &mut Rewriter, loop_op: impl Into<Op>) -> usize {
    let loop_op = loop_op.into();
    if loop_op.block(rw).is_none() || loop_op.has_trait(rw, Trait::IsolatedFromAbove) {
        return 0;
    }
    let mut moved = 0;
    for region in loop_op.regions(rw) {
        let mut pending: VecDeque<Op> = region.ops(rw).collect();
        while let Some(op) = pending.pop_front() {
            if op.parent_region(rw) == Some(region) && can_hoist(rw, op, loop_op) {
                rw.move_op(op, InsertPoint::Before(loop_op));
                moved += 1;
                pending.extend(op.users(rw).filter(|user| user.parent_region(rw) == Some(region)));
            }
        }
    }
    moved
}

fn can_hoist(ir: &Ir, op: Op, loop_op: Op) -> bool {
    // A value that `op` can see and does not hold is defined directly in the loop, or outside it.
    let varies =
        |value: &Value| value.block(ir).and_then(|block| block.parent_op(ir)) == Some(loop_op);
    !op.has_trait(ir, Trait::Terminator)
        && !op.is_frozen(ir)
        && !op.walk(ir).flat_map(|nested| nested.operands(ir)).any(varies)
        && op.is_pure(ir)
}
