//! Multiplying and accumulating, lane by lane.

use transform_dialects::arith;
use transform_dialects::vector::{Combine, CombiningKind, Fma};
use transform_ir::prelude::*;

/// The ops that multiply and combine elements of one type.
#[derive(Clone, Copy)]
pub(super) struct Arithmetic {
    pub kind: CombiningKind,
    pub multiply: Combine,
    pub combine: Combine,
}

impl Arithmetic {
    pub fn of(kind: CombiningKind, ty: Type) -> Result<Self, Refusal> {
        let unsupported = || refusal!("arith cannot combine the elements of '{ty}'");
        let multiply = CombiningKind::Mul.combiner(ty).ok_or_else(unsupported)?;
        let combine = kind.combiner(ty).ok_or_else(unsupported)?;
        Ok(Self { kind, multiply, combine })
    }

    /// Combines `term` with `acc`, which stays as it is where `mask` is clear.
    pub fn accumulate(
        self,
        rw: &mut Rewriter,
        term: Value,
        acc: Value,
        mask: Option<Value>,
    ) -> Value {
        let combined = (self.combine)(rw, term, acc);
        where_set(rw, mask, combined, acc)
    }

    /// Accumulates `lhs * rhs`, or just computes it if there is no `acc`.
    pub fn multiply_accumulate(
        self,
        rw: &mut Rewriter,
        [lhs, rhs]: [Value; 2],
        acc: Option<Value>,
        mask: Option<Value>,
    ) -> Value {
        let Some(acc) = acc else { return (self.multiply)(rw, lhs, rhs) };
        let ty = acc.ty(rw);
        if self.kind == CombiningKind::Add && ty.is_vector() && ty.element_type().is_float() {
            let sum = Fma::create(rw, lhs, rhs, acc).result(rw);
            return where_set(rw, mask, sum, acc);
        }
        let product = (self.multiply)(rw, lhs, rhs);
        self.accumulate(rw, product, acc, mask)
    }
}

/// `new` where `mask` is set or if there is none, and else `old`.
pub(super) fn where_set(rw: &mut Rewriter, mask: Option<Value>, new: Value, old: Value) -> Value {
    mask.map_or(new, |mask| arith::Select::create(rw, mask, new, old).result(rw))
}

/// Whether both hold. `None` stands for true.
pub(super) fn both(
    rw: &mut Rewriter,
    first: Option<Value>,
    second: Option<Value>,
) -> Option<Value> {
    match (first, second) {
        (Some(first), Some(second)) => Some(arith::AndI::create(rw, first, second).result(rw)),
        _ => first.or(second),
    }
}
