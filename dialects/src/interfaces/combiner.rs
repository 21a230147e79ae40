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
}
