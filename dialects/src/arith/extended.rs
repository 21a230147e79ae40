//! Integer ops that also return the bits that do not fit.

use transform_ir::prelude::*;

use super::evaluate::{elementwise, fill_int, is_int};
use super::int::{Int, Sign};
use super::types::{BoolLike, IntegerLike, bool_like};
use super::{AddI, CmpI, CmpIPredicate, ExtSI, MulI, constant};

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

impl Fold for AddUIExtended {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (sum_type, carry_type) = (self.sum(rw).ty(rw), self.overflow(rw).ty(rw));
        if is_int(constants[1], Int::is_zero) {
            return pair(Some(OpFoldResult::Value(self.lhs(rw))), fill_int(carry_type, 0));
        }
        let add = |[a, b]: &[Int; 2]| a.value(Sign::Unsigned) + b.value(Sign::Unsigned);
        let sum =
            elementwise(constants, sum_type, |terms: [Int; 2]| Some(terms[0].with(add(&terms))));
        let carry = elementwise(constants, carry_type, |terms| {
            Some(add(&terms).bit(terms[0].width().into()))
        });
        pair(sum.map(OpFoldResult::Attr), carry)
    }
}

/// A sum whose carry nothing uses is a plain one.
#[pattern(canonicalizes)]
fn drop_unused_carry(add: AddUIExtended, rw: &mut Rewriter) -> Matched {
    require!(add.overflow(rw).is_unused(rw), "the carry is used");
    let sum = AddI::create(rw, add.lhs(rw), add.rhs(rw)).result(rw);
    rw.replace_all_uses(add.sum(rw), sum);
    rw.erase_op(add);
    Ok(())
}

/// A multiplication that returns both halves of the product.
#[op(
    format = "$lhs `,` $rhs attr-dict `:` type($lhs)",
    traits(Pure, Commutative, Elementwise),
    same_type(lhs, rhs, low, high)
)]
#[members(
    /// Signed multiplication that returns both halves of the product.
    MulSIExtended(name = "arith.mulsi_extended", sign = Sign::Signed),
    /// Unsigned multiplication that returns both halves of the product.
    MulUIExtended(name = "arith.mului_extended", sign = Sign::Unsigned),
)]
pub struct WideProduct {
    #[operand]
    lhs: IntegerLike,
    #[operand]
    rhs: IntegerLike,
    #[result]
    low: IntegerLike,
    #[result]
    high: IntegerLike,
    #[constant]
    sign: Sign,
}

impl Fold for WideProduct {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let sign = *self.sign();
        let ty = self.low(rw).ty(rw);
        if is_int(constants[1], Int::is_zero) {
            return pair(constants[1].map(OpFoldResult::Attr), constants[1]);
        }
        if sign == Sign::Unsigned && is_int(constants[1], Int::is_one) {
            return pair(Some(self.lhs(rw).into()), fill_int(ty, 0));
        }
        let half = |index: u32| {
            elementwise(constants, ty, |[a, b]: [Int; 2]| {
                Some(a.with((a.value(sign) * b.value(sign)) >> (index * a.width())))
            })
        };
        pair(half(0).map(OpFoldResult::Attr), half(1))
    }
}

/// A product whose high half nothing uses is a plain one.
#[pattern(canonicalizes)]
fn drop_unused_high_half(mul: WideProduct, rw: &mut Rewriter) -> Matched {
    require!(mul.high(rw).is_unused(rw), "the high half is used");
    let product = MulI::create(rw, mul.lhs(rw), mul.rhs(rw)).result(rw);
    rw.replace_all_uses(mul.low(rw), product);
    rw.erase_op(mul);
    Ok(())
}

/// The halves of `x * 1` are `x` and copies of its sign bit.
#[pattern(canonicalizes)]
fn signed_product_with_one(mul: MulSIExtended, rw: &mut Rewriter) -> Matched {
    // An `i1` that is set is -1.
    let is_one = is_int(mul.rhs(rw).constant(rw), |factor| factor.is_one() && factor.width() > 1);
    require!(is_one, "the second factor is not 1");
    let low = mul.lhs(rw);
    let ty = low.ty(rw);
    require!(!ty.element_type().is_index(), "a bit cannot be extended to an `index`");
    let zero = constant(rw, fill_int(ty, 0).ok_or("a tensor of dynamic shape has no constant")?);
    let is_negative = CmpI::create(rw, CmpIPredicate::Slt, low, zero).result(rw);
    let high = ExtSI::create(rw, is_negative, ty).result(rw);
    rw.replace_op(mul, &[low, high]);
    Ok(())
}
