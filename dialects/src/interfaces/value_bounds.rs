//! What an op says about the integers that it defines.

use transform_ir::prelude::*;

use super::{Formula, Quantity, owner_of};

/// How an integer, read as signed, relates to others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Definition {
    /// It is the formula's one result. Overflow is undefined, as in the affine dialect.
    Exact(Formula),
    /// It is the formula's one result, cut to the width of its type.
    Wrapping(Formula),
    /// It is the formula's one result, if no input is negative.
    IfNotNegative(Formula),
    /// It is the formula's one result, a signed quotient by its last input, which may be negative.
    Quotient(Formula),
    /// It is the size of a tensor or memref along a dimension, which may not be known.
    Size(Value, Option<usize>),
    /// It is the least of the results.
    Least(Formula),
    /// It is the greatest of the results.
    Greatest(Formula),
    /// It is one of the results.
    OneOf(Formula),
    /// It lies in a closed range.
    Between {
        /// It is at least each of these.
        lower: Formula,
        /// It is at most each of these.
        upper: Formula,
    },
    /// It counts the iterations of a loop.
    Counter {
        /// It starts at the greatest of these.
        lower: Formula,
        /// It stays below each of these.
        upper: Formula,
        /// What each iteration adds.
        step: Quantity,
    },
}

impl Definition {
    /// The counter of a loop with one lower and one upper bound.
    pub fn counter<Q: Into<Quantity>>(lower: Q, upper: Q, step: Q) -> Self {
        Self::Counter { lower: Formula::of(lower), upper: Formula::of(upper), step: step.into() }
    }

    /// An integer from `lower` to `upper`, both included.
    pub fn between(lower: i64, upper: i64) -> Self {
        Self::Between { lower: Formula::of(lower), upper: Formula::of(upper) }
    }
}

/// An op that can say how its integer results and block arguments relate to other values.
/// [`analysis::bounds`](crate::analysis::bounds) builds its proofs from the answers.
#[op_interface]
pub trait ValueBounds {
    /// What is known of `value`, a scalar result of the op or an argument of one of its blocks.
    /// The answer may name only values that are defined before `value`.
    fn define(&self, ir: &Ir, value: Value) -> Option<Definition>;
}

/// What the op that defines `value` says about it.
pub fn definition(ir: &Ir, value: Value) -> Option<Definition> {
    owner_of(ir, value)?.interface::<dyn ValueBounds>(ir)?.define(ir, value)
}
