//! `arith.select`.

use transform_ir::Scalar;
use transform_ir::prelude::*;

use super::evaluate::{elementwise, is_int, uniform};
use super::int::Int;
use super::integer_folds::complemented;
use super::types::{BoolLike, bool_like};
use super::{CmpI, CmpIPredicate, ExtUI, XOrI, constant};
use crate::ub;

/// Chooses between two values, as a whole or element by element.
#[op(
    name = "arith.select",
    custom_syntax,
    traits(Pure, Elementwise),
    same_type(true_value, false_value, result)
)]
pub struct Select {
    /// An `i1`, or a mask of the result's shape.
    #[operand]
    condition: BoolLike,
    #[operand]
    true_value: AnyType,
    #[operand]
    false_value: AnyType,
    #[result]
    result: AnyType,
}

impl Syntax for Select {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let operands = p.parse_operands()?;
        if operands.len() != 3 {
            return Err(p.op_error("expected 3 operands"));
        }
        p.parse_attr_dict(state)?;
        let first = p.parse_colon_type()?;
        let (condition, ty) =
            if p.eat(",") { (first, p.parse_type()?) } else { (Type::i1(), first) };
        state.operands.extend(p.resolve_all(&operands, &[condition, ty, ty])?);
        state.result_types.push(ty);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_values(self.operands(ir));
        p.print_attr_dict(**self, &[]);
        p.write(" : ");
        let types = [self.condition(ir).ty(ir), self.result(ir).ty(ir)];
        p.print_types(&types[usize::from(!types[0].is_shaped())..]);
    }
}

impl Verify for Select {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (condition, ty) = (self.condition(ir).ty(ir), self.result(ir).ty(ir));
        ensure!(
            condition == Type::i1() || Some(condition) == bool_like(ty),
            self,
            ir,
            "expected the condition to be i1 or to have the shape of '{ty}', but got '{condition}'"
        );
        Ok(())
    }
}

impl Select {
    /// `select(a == b, a, b)` is `b` either way, and `select(a != b, a, b)` is `a`.
    fn choice_between_compared(self, ir: &Ir) -> Option<Value> {
        let (on_true, on_false) = (self.true_value(ir), self.false_value(ir));
        let compare = self.condition(ir).defined_by::<CmpI>(ir)?;
        let compared = compare.operands(ir);
        match compare.predicate(ir) {
            _ if compared != [on_true, on_false] && compared != [on_false, on_true] => None,
            CmpIPredicate::Eq => Some(on_false),
            CmpIPredicate::Ne => Some(on_true),
            _ => None,
        }
    }
}

impl Fold for Select {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (condition, ty) = (self.condition(rw), self.result(rw).ty(rw));
        let (on_true, on_false) = (self.true_value(rw), self.false_value(rw));
        let is_poison = |index: usize| constants[index].is_some_and(ub::is_poison);
        if on_true == on_false || is_int(constants[0], Int::is_one) {
            on_true.into()
        } else if is_int(constants[0], Int::is_zero) || is_poison(1) {
            on_false.into()
        } else if is_poison(2) {
            on_true.into()
        } else if condition.ty(rw) == ty
            && is_int(constants[1], Int::is_one)
            && is_int(constants[2], Int::is_zero)
        {
            condition.into()
        } else if let Some(chosen) = self.choice_between_compared(rw) {
            chosen.into()
        } else {
            elementwise(constants, ty, |[mask, on_true, on_false]: [Scalar; 3]| {
                Some(if mask != Scalar::Integer(0) { on_true } else { on_false })
            })
            .into()
        }
    }
}

/// An arm that selects on the same condition always takes the same side.
#[pattern(canonicalizes)]
fn skip_nested_select(select: Select, rw: &mut Rewriter) -> Matched {
    let nested = |arm: Value| {
        // In a graph region, a select can be its own arm.
        let inner = arm.defined_by::<Select>(rw).filter(|&inner| inner != select)?;
        (inner.condition(rw) == select.condition(rw)).then_some(inner)
    };
    if let Some(inner) = nested(select.true_value(rw)) {
        select.set_true_value(rw, inner.true_value(rw));
        return Ok(());
    }
    let inner =
        nested(select.false_value(rw)).ok_or("neither arm selects on the same condition")?;
    select.set_false_value(rw, inner.false_value(rw));
    Ok(())
}

/// `select(!c, a, b)` is `select(c, b, a)`.
#[pattern(canonicalizes)]
fn swap_arms_of_complement(select: Select, rw: &mut Rewriter) -> Matched {
    let condition =
        complemented(rw, select.condition(rw)).ok_or("the condition is no complement")?;
    let (on_true, on_false) = (select.true_value(rw), select.false_value(rw));
    select.set_condition(rw, condition);
    select.set_true_value(rw, on_false);
    select.set_false_value(rw, on_true);
    Ok(())
}

/// A choice between the integers 0 and 1 is the condition or its complement, extended.
#[pattern(canonicalizes)]
fn extend_condition(select: Select, rw: &mut Rewriter) -> Matched {
    let ty = select.result(rw).ty(rw);
    require!(ty.is_signless_integer(), "the result is no scalar integer");
    let on_true: Int =
        uniform(select.true_value(rw).constant(rw)).ok_or("an arm is no constant")?;
    let on_false: Int =
        uniform(select.false_value(rw).constant(rw)).ok_or("an arm is no constant")?;
    let is_inverted = on_true.is_zero() && on_false.is_one();
    require!(is_inverted || (on_true.is_one() && on_false.is_zero()), "the arms are not 0 and 1");
    let mut bit = select.condition(rw);
    if is_inverted {
        let one = constant(rw, Attr::bool(true));
        bit = XOrI::create(rw, bit, one).result(rw);
    }
    let extended = if ty == Type::i1() { bit } else { ExtUI::create(rw, bit, ty).result(rw) };
    rw.replace_op(select, &[extended]);
    Ok(())
}
