//! What the clean-ups need to know about loops, branches and calls.

use std::ops::Range;

use crate::{Attr, Ir, Rewriter, Value, op_interface};

/// An op that may run its regions many times. [`licm`](super::licm) hoists out of all of them.
#[op_interface]
pub trait LoopLike {
    /// The block arguments that count the iterations; none for a loop that only tests a condition.
    fn induction_variables(&self, ir: &Ir) -> Vec<Value>;

    /// Whether the body is known to run at least once.
    fn always_runs(&self, ir: &Ir) -> bool {
        let _ = ir;
        false
    }

    /// Whether the number of iterations is finite. By default, that of a loop with a counter is.
    fn always_ends(&self, ir: &Ir) -> bool {
        !self.induction_variables(ir).is_empty()
    }
}

/// A terminator that passes some of its operands to the arguments of its successors.
#[op_interface]
pub trait BranchLike {
    /// For each successor, the positions of the operands that go to it.
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>>;

    /// The one successor that is taken, if the operands that are `constants` decide that.
    fn taken_successor(&self, ir: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        let _ = (ir, constants);
        None
    }

    /// Makes each list of `values`, of any length, the operands that go to one successor.
    fn set_successor_operands(&self, rw: &mut Rewriter, values: &[Vec<Value>]);
}

/// An op that calls a function.
#[op_interface]
pub trait CallLike {
    /// The reference to the called symbol; `None` for an indirect call.
    fn callee_symbol(&self, ir: &Ir) -> Option<Attr>;

    /// The values that are passed.
    fn call_arguments(&self, ir: &Ir) -> Vec<Value>;
}

/// An op that only repackages values, so that the search for a replacement goes past it.
#[op_interface]
pub trait ForwardsValues {
    /// The operands whose definition may be the replacement; none if the search should end here.
    fn forwarded(&self, ir: &Ir) -> Vec<Value>;
}
