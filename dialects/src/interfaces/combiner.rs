//! Ops whose operands a reduction may take in any order.

use transform_ir::prelude::*;

/// An op on two values that is associative and commutative. Float sums and products count as such.
#[op_interface]
pub trait Combiner {
    /// Whether this instance allows its operands to be regrouped. One that promises not to overflow
    /// does not: another grouping might.
    fn may_regroup(&self, ir: &Ir) -> bool {
        let _ = ir;
        true
    }

    /// Drops the promises that keep this instance from being [regrouped](Self::may_regroup).
    fn allow_regrouping(&self, rw: &mut Rewriter) {
        let _ = rw;
    }

    /// The constant that leaves the other operand as it is. An op that has one can accumulate the
    /// partial results of a reduction, and its operands can be padded.
    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        let _ = ir;
        None
    }
}
