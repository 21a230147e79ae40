//! Dead code elimination.

use crate::{Op, Rewriter};

/// Erases the trivially dead ops inside `root`, and those that die with them. Returns whether there were any.
pub fn dce(rw: &mut Rewriter, root: impl Into<Op>) -> bool {
    let root = root.into();
    let mut pending: Vec<Op> = root.walk(rw).skip(1).collect();
    let mut changed = false;
    while let Some(op) = pending.pop() {
        if op.is_erased(rw) || !op.is_trivially_dead(rw) {
            continue;
        }
        let producers = op
            .walk(rw)
            .flat_map(|op| op.operands(rw))
            .filter_map(|operand| operand.defining_op(rw));
        pending.extend(
            producers.filter(|&producer| producer != root && root.is_ancestor_of(rw, producer)),
        );
        rw.erase_op(op);
        changed = true;
    }
    changed
}
