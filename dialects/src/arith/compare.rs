//! Comparisons.

use std::cmp::Ordering::{Equal, Greater, Less};

use num_bigint::BigInt;
use num_traits::FromPrimitive;
use transform_ir::prelude::*;

use super::evaluate::{Binary, fill, input_of, uniform};
use super::int::Int;
use super::integer_patterns::before_extension;
use super::types::{BoolLike, FloatLike, IntegerLike, bool_like, element_width};
use super::{CmpFPredicate, CmpIPredicate, ExtSI, ExtUI, FastMath, IntegerToFloat, constant};

/// Compares integers.
#[op(
    name = "arith.cmpi",
    format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
    traits(Pure, Elementwise, SameTypeOperands),
    derived_type(result = lhs => bool_like)
)]
pub struct CmpI {
    /// The relation to test.
    #[attr]
    predicate: CmpIPredicate,
    #[operand]
    lhs: IntegerLike,
    #[operand]
    rhs: IntegerLike,
    #[result]
    result: BoolLike,
}

/// Compares floats.
#[op(
    name = "arith.cmpf",
    format = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
    traits(Pure, Elementwise, SameTypeOperands),
    derived_type(result = lhs => bool_like)
)]
pub struct CmpF {
    /// The relation to test.
    #[attr]
    predicate: CmpFPredicate,
    #[operand]
    lhs: FloatLike,
    #[operand]
    rhs: FloatLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: BoolLike,
}

/// The boolean that a comparison with a constant merely restates.
fn restated_bool(op: &Binary, predicate: CmpIPredicate) -> Option<Value> {
    let is_bool = |value: &Value| element_width(value.ty(op.ir)) == 1;
    match predicate {
        CmpIPredicate::Ne if op.rhs_is(Int::is_zero) => input_of::<ExtSI>(op.ir, op.lhs)
            .or_else(|| input_of::<ExtUI>(op.ir, op.lhs))
            .or(Some(op.lhs))
            .filter(is_bool),
        CmpIPredicate::Eq if op.rhs_is(Int::is_one) => Some(op.lhs).filter(is_bool),
        _ => None,
    }
}

impl Fold for CmpI {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let predicate = self.predicate(rw);
        let op = Binary::new(rw, self.lhs(rw), self.rhs(rw), self.result(rw), constants);
        if op.lhs == op.rhs {
            return fill(op.result_type, predicate.accepts(Equal)).into();
        }
        if let Some(condition) = restated_bool(&op, predicate) {
            return condition.into();
        }
        // The other rules, and those of its users, look for the constant on the right.
        if let [Some(_), None] = constants {
            let swapped = [op.rhs, op.lhs];
            rw.set_operands(**self, &swapped);
            self.set_predicate(rw, predicate.swapped());
            return FoldResult::InPlace;
        }
        op.evaluate(|lhs, rhs| Some(predicate.holds(lhs, rhs))).into()
    }
}

/// Two integers that are extended alike are equal if they were before.
#[pattern(canonicalizes)]
fn compare_before_extension(compare: CmpI, rw: &mut Rewriter) -> Matched {
    let tests_equality = matches!(compare.predicate(rw), CmpIPredicate::Eq | CmpIPredicate::Ne);
    require!(tests_equality, "it tests an order");
    let (_, [lhs, rhs]) = before_extension(rw, compare.lhs(rw), compare.rhs(rw))
        .ok_or("the operands are not extended alike from one type")?;
    compare.set_lhs(rw, lhs);
    compare.set_rhs(rw, rhs);
    Ok(())
}

impl Fold for CmpF {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let predicate = self.predicate(rw);
        let op = Binary::new(rw, self.lhs(rw), self.rhs(rw), self.result(rw), constants);
        if constants.iter().any(|&constant| uniform(constant).is_some_and(f64::is_nan)) {
            return fill(op.result_type, predicate.accepts(None)).into();
        }
        op.evaluate(|lhs: &f64, rhs| Some(predicate.accepts(lhs.partial_cmp(rhs)))).into()
    }
}

/// Compares an integer itself, in place of the float that it was converted to.
///
/// ```text
/// cmpf oge, uitofp(x), 3.2   becomes   cmpi ugt, x, 3
/// ```
#[pattern(canonicalizes)]
fn compare_as_integers(compare: CmpF, rw: &mut Rewriter) -> Matched {
    let conversion = compare.lhs(rw).defined_by::<IntegerToFloat>(rw);
    let conversion = conversion.ok_or("the left side is no converted integer")?;
    let bound = compare.rhs(rw).constant(rw).filter(|bound| bound.as_float_bits().is_some());
    let bound = uniform::<f64>(bound).filter(|bound| !bound.is_nan());
    let bound = bound.ok_or("the right side is no constant number")?;
    require!(
        is_order_kept(rw, conversion, bound),
        "rounding may take the integer to the other side"
    );

    let (integer, sign) = (conversion.input(rw), conversion.sign(rw));
    let ty = integer.ty(rw);
    let [below, at, above] =
        [Less, Equal, Greater].map(|it| compare.predicate(rw).accepts(Some(it)));
    let whole = BigInt::from_f64(bound).and_then(|it| Int::exact(it, element_width(ty), sign));
    let Some(whole) = whole else {
        // Every integer of the type lies between the bound and zero.
        return replace_with_truth(rw, compare, if bound > 0.0 { below } else { above });
    };
    // The integer next to a fraction, toward zero, is below a positive one and above a negative one.
    let at = match bound.fract().partial_cmp(&0.0) {
        Some(Greater) => below,
        Some(Less) => above,
        _ => at,
    };
    let is_outside =
        |end| bound.fract() * f64::from(end as i8) > 0.0 && whole.is_extreme(end, sign);
    let predicate = CmpIPredicate::accepting([below, at, above], sign);
    let Some(predicate) = predicate.filter(|_| !is_outside(Less) && !is_outside(Greater)) else {
        return replace_with_truth(rw, compare, at);
    };
    let whole = constant(rw, Attr::big_integer(ty, whole.signed().clone()));
    let direct = CmpI::create(rw, predicate, integer, whole);
    rw.replace_op_with(compare, direct);
    Ok(())
}

/// Whether each integer compares with `bound` after `conversion` as it did before.
fn is_order_kept(ir: &Ir, conversion: IntegerToFloat, bound: f64) -> bool {
    let ty = conversion.result(ir).ty(ir);
    // Smaller types may turn a large integer into a NaN.
    let Some(kind) = ty.float_kind().filter(|kind| kind.bit_width() >= 16) else { return false };
    let power = |exponent: u32| f64::from(exponent).exp2();
    let largest = power(conversion.magnitude_bits(ir));
    let is_exact_near_bound = bound.abs().min(largest / 2.0) < power(kind.precision());
    let is_out_of_reach =
        bound.abs() >= 2.0 * largest && kind.bits_to_f64(kind.bits_from_f64(largest)).is_finite();
    is_exact_near_bound || is_out_of_reach
}

fn replace_with_truth(rw: &mut Rewriter, compare: CmpF, truth: bool) -> Matched {
    let truth = constant(rw, Attr::bool(truth));
    rw.replace_op(compare, &[truth]);
    Ok(())
}
