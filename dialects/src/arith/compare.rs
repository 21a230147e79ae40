//! Comparisons.

use transform_ir::prelude::*;

use super::evaluate::{Binary, fill, input_of, uniform};
use super::int::Int;
use super::integer_patterns::narrow_operands;
use super::types::{BoolLike, FloatLike, IntegerLike, bool_like, element_width};
use super::{CmpFPredicate, CmpIPredicate, ExtSI, ExtUI, FastMath};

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
        let (predicate, op) = (self.predicate(rw), Binary::new(rw, **self, constants));
        if op.lhs == op.rhs {
            return fill(op.result_type, predicate.accepts(std::cmp::Ordering::Equal)).into();
        }
        if let Some(condition) = restated_bool(&op, predicate) {
            return condition.into();
        }
        if let [Some(_), None] = constants {
            let swapped = [op.rhs, op.lhs];
            rw.set_operands(**self, &swapped);
            self.set_predicate(rw, predicate.swapped());
            return FoldResult::InPlace;
        }
        op.evaluate(|lhs, rhs| Some(predicate.holds(lhs, rhs))).into()
    }
}

impl Canonicalize for CmpI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        matches!(self.predicate(rw), CmpIPredicate::Eq | CmpIPredicate::Ne)
            && narrow_operands::<ExtSI>(rw, **self)
                .or_else(|| narrow_operands::<ExtUI>(rw, **self))
                .map(|narrow| rw.set_operands(**self, &narrow))
                .is_some()
    }
}

impl Fold for CmpF {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (predicate, op) = (self.predicate(rw), Binary::new(rw, **self, constants));
        if constants.iter().any(|&constant| uniform(constant).is_some_and(f64::is_nan)) {
            return fill(op.result_type, predicate.accepts(None)).into();
        }
        op.evaluate(|lhs: &f64, rhs| Some(predicate.accepts(lhs.partial_cmp(rhs)))).into()
    }
}
