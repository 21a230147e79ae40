//! Loop-invariant code motion.
//!
//! ```text
//! for i in 0..n { x = a * b; use(i, x) }
//!   becomes
//! x = a * b; for i in 0..n { use(i, x) }
//! ```
//!
//! The op now runs even if the loop does not. So one that can divide by zero or read out of bounds
//! moves only if it is proved not to, or if the loop's first iteration is certain to reach it.

use std::collections::VecDeque;

use crate::{InsertPoint, Ir, LoopLike, Op, Rewriter, Trait, Value};

/// Moves before `loop_op` the pure ops of its regions that use nothing it defines. Returns how many moved.
pub fn licm(rw: &mut Rewriter, loop_op: impl Into<Op>) -> usize {
    let loop_op = loop_op.into();
    if loop_op.block(rw).is_none() || loop_op.has_trait(rw, Trait::IsolatedFromAbove) {
        return 0;
    }
    let mut first_iteration = FirstIteration::of(loop_op);
    let mut moved = 0;
    for region in loop_op.regions(rw) {
        let mut pending: VecDeque<Op> = region.ops(rw).collect();
        while let Some(op) = pending.pop_front() {
            let can_hoist = op.parent_region(rw) == Some(region)
                && is_invariant(rw, op, loop_op)
                && first_iteration.may_run_before(rw, op);
            if can_hoist {
                rw.move_op(op, InsertPoint::Before(loop_op));
                moved += 1;
                pending.extend(op.users(rw).filter(|user| user.parent_region(rw) == Some(region)));
            }
        }
    }
    moved
}

fn is_invariant(ir: &Ir, op: Op, loop_op: Op) -> bool {
    // A value that `op` can see and does not hold is defined directly in the loop, or outside it.
    let varies =
        |value: &Value| value.block(ir).and_then(|block| block.parent_op(ir)) == Some(loop_op);
    !op.has_trait(ir, Trait::Terminator)
        && !op.is_frozen(ir)
        && !op.walk(ir).flat_map(|nested| nested.operands(ir)).any(varies)
}

/// Says which ops of a loop's body are certain to run, once the loop is reached.
#[derive(Debug)]
pub struct FirstIteration {
    loop_op: Op,
    /// Found on the first question. The inner `None` means that the loop may not run at all.
    first_uncertain: Option<Option<Op>>,
}

impl FirstIteration {
    /// The first iteration of `loop_op`, a [`LoopLike`] op.
    pub fn of(loop_op: Op) -> Self {
        Self { loop_op, first_uncertain: None }
    }

    /// Whether `op`, which stands directly in the loop, is certain to run.
    pub fn reaches(&mut self, ir: &Ir, op: Op) -> bool {
        let loop_op = self.loop_op;
        let limit = *self.first_uncertain.get_or_insert_with(|| {
            loop_op.interface::<dyn LoopLike>(ir).filter(|it| it.always_runs(ir))?;
            let body = loop_op.regions(ir).next()?.entry(ir)?;
            body.ops(ir).find(|op| !op.always_continues(ir)).or(body.last_op(ir))
        });
        limit.is_some_and(|limit| limit.block(ir) == op.block(ir) && op.is_before(ir, limit))
    }

    /// Whether `op`, which stands directly in the loop, may run just before the loop.
    pub fn may_run_before(&mut self, ir: &Ir, op: Op) -> bool {
        // Asking about the loop once is cheaper than proving each slice to be in bounds.
        let is_partial =
            op.has_trait(ir, Trait::SpeculatableIfReached) || !op.regions(ir).is_empty();
        is_partial && op.is_pure_if_reached(ir) && self.reaches(ir, op) || op.is_pure(ir)
    }
}
