//! Integer ops that also return the bits that do not fit.

use transform_ir::prelude::*;

use super::evaluate::{elementwise, fill_int, is_int};
use super::int::{Int, Sign};
use super::types::{BoolLike, IntegerLike, bool_like};
use super::{AddI, MulI};

/// Unsigned addition that also returns the carry.
#[op(
    name = "arith.addui_extended",
    format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
    traits(Pure, Commutative, Elementwise),
    same_type(lhs, rhs, sum),
    derived_type(overflow = sum => bool_like)
)]
pub struct AddUIExtended {
    #[operand]
    lhs: IntegerLike,
    #[operand]
    rhs: IntegerLike,
    #[result]
    sum: IntegerLike,
    #[result]
    overflow: BoolLike,
}

fn pair(first: Option<OpFoldResult>, second: Option<Attr>) -> FoldResult {
    match first.zip(second) {
        Some((first, second)) => {
            FoldResult::Replaced([first, OpFoldResult::Attr(second)].into_iter().collect())
        }
        None => FoldResult::Unchanged,
    }
}

/// Replaces `op` with the one-result op that `build` creates, if nothing uses its second result.
fn drop_second_result(
    rw: &mut Rewriter,
    op: Op,
    build: fn(&mut Rewriter, Value, Value) -> Value,
) -> bool {
    if !op.result(rw, 1).is_unused(rw) {
        return false;
    }
    let (lhs, rhs, first) = (op.operand(rw, 0), op.operand(rw, 1), op.result(rw, 0));
    let replacement = build(rw, lhs, rhs);
    rw.replace_all_uses(first, replacement);
    rw.erase_op(op);
    true
}

impl Fold for AddUIExtended {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (sum_type, carry_type) = (self.sum(rw).ty(rw), self.overflow(rw).ty(rw));
        if is_int(constants[1], Int::is_zero) {
            return pair(Some(OpFoldResult::Value(self.lhs(rw))), fill_int(carry_type, 0));
        }
        let add = |[a, b]: &[Int; 2]| a.value(Sign::Unsigned) + b.value(Sign::Unsigned);
        let sum = elementwise(constants, sum_type, |terms| {
            Some(add(&terms)).map(|sum| terms[0].with(sum))
        });
        let carry = elementwise(constants, carry_type, |terms| {
            Some(add(&terms).bit(terms[0].width().into()))
        });
        pair(sum.map(OpFoldResult::Attr), carry)
    }
}

impl Canonicalize for AddUIExtended {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        drop_second_result(rw, **self, |rw, lhs, rhs| AddI::create(rw, lhs, rhs).result(rw))
    }
}

impl AsmNames for AddUIExtended {
    fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
        name(self.sum(ir), "sum");
        name(self.overflow(ir), "overflow");
    }
}

fn fold_wide_product(ir: &Ir, op: Op, constants: &[Option<Attr>], sign: Sign) -> FoldResult {
    let (lhs, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
    if is_int(constants[1], Int::is_zero) {
        return pair(constants[1].map(OpFoldResult::Attr), constants[1]);
    }
    if sign == Sign::Unsigned && is_int(constants[1], Int::is_one) {
        return pair(Some(OpFoldResult::Value(lhs)), fill_int(ty, 0));
    }
    let half = |index: u32| {
        elementwise(constants, ty, |[a, b]: [Int; 2]| {
            Some(a.with((a.value(sign) * b.value(sign)) >> (index * a.width())))
        })
    };
    pair(half(0).map(OpFoldResult::Attr), half(1))
}

macro_rules! wide_products {
    ($($(#[$doc:meta])* $op:ident = $name:tt, $sign:ident;)*) => {$(
        $(#[$doc])*
        #[op(
            name = $name,
            format = "$lhs `,` $rhs attr-dict `:` type($lhs)",
            traits(Pure, Commutative, Elementwise),
            same_type(lhs, rhs, low, high)
        )]
        pub struct $op {
            #[operand] lhs: IntegerLike,
            #[operand] rhs: IntegerLike,
            #[result] low: IntegerLike,
            #[result] high: IntegerLike,
        }

        impl Fold for $op {
            fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
                fold_wide_product(rw, **self, constants, Sign::$sign)
            }
        }

        impl Canonicalize for $op {
            fn canonicalize(&self, rw: &mut Rewriter) -> bool {
                drop_second_result(rw, **self, |rw, lhs, rhs| MulI::create(rw, lhs, rhs).result(rw))
            }
        }

        impl AsmNames for $op {
            fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
                name(self.low(ir), "low");
                name(self.high(ir), "high");
            }
        }
    )*};
}

wide_products! {
    /// Signed multiplication that returns both halves of the product.
    MulSIExtended = "arith.mulsi_extended", Signed;
    /// Unsigned multiplication that returns both halves of the product.
    MulUIExtended = "arith.mului_extended", Unsigned;
}
