//! `arith.select`.

use transform_ir::prelude::*;

use super::evaluate::{elementwise, fill_int, is_int, replace, uniform};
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

    /// Looks through an arm that selects on the same condition.
    fn skip_nested(self, rw: &mut Rewriter, arm: usize) -> bool {
        let nested = self.operand(rw, arm).defined_by::<Select>(rw);
        let same =
            nested.filter(|nested| *nested != self && nested.condition(rw) == self.condition(rw));
        let chosen = same.map(|nested| nested.operand(rw, arm));
        chosen.map(|chosen| rw.set_operand(*self, arm, chosen)).is_some()
    }

    fn drop_complement(self, rw: &mut Rewriter) -> bool {
        let Some(condition) = complemented(rw, self.condition(rw)) else { return false };
        let swapped = [condition, self.false_value(rw), self.true_value(rw)];
        rw.set_operands(*self, &swapped);
        true
    }

    /// A choice between the integers 0 and 1 is the condition or its complement, extended.
    fn extend_condition(self, rw: &mut Rewriter) -> Option<bool> {
        let ty = Some(self.result(rw).ty(rw)).filter(|ty| ty.is_signless_integer())?;
        let on_true: Int = uniform(self.true_value(rw).constant(rw))?;
        let on_false: Int = uniform(self.false_value(rw).constant(rw))?;
        let mut bit = self.condition(rw);
        if on_true.is_zero() && on_false.is_one() {
            let one = constant(rw, fill_int(Type::i1(), 1)?);
            bit = XOrI::create(rw, bit, one).result(rw);
        } else if !on_true.is_one() || !on_false.is_zero() {
            return None;
        }
        if ty == Type::i1() {
            rw.replace_op(*self, &[bit]);
            return Some(true);
        }
        Some(replace(rw, *self, |rw| ExtUI::create(rw, bit, ty)))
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
            elementwise(constants, ty, |[mask, on_true, on_false]: [Attr; 3]| {
                Some(if mask.as_bool()? { on_true } else { on_false })
            })
            .into()
        }
    }
}

impl Canonicalize for Select {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        self.skip_nested(rw, 1)
            || self.skip_nested(rw, 2)
            || self.drop_complement(rw)
            || self.extend_condition(rw).is_some()
    }
}
