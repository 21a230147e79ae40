//! What the `arith` ops tell the analyses.

use transform_ir::prelude::*;

use super::{
    AddI, CeilDivSI, CeilDivUI, DivSI, DivUI, ExtSI, ExtUI, FloorDivSI, IndexCast, IndexCastUI,
    MaxSI, MaxUI, MinSI, MinUI, MulI, RemSI, RemUI, Select, SubI, TruncI,
};
use crate::interfaces::{Definition, Formula, ValueBounds, ViewLike, Viewed};

/// What `result` makes of the two operands of `op`.
pub(crate) fn binary_formula(
    ir: &Ir,
    op: Op,
    result: impl FnOnce(AffineExpr, AffineExpr) -> AffineExpr,
) -> Option<Formula> {
    let operands: [Value; 2] = op.operands(ir).try_into().ok()?;
    Some(Formula::compute(operands, |[lhs, rhs]| result(lhs, rhs)))
}

#[attach]
impl ValueBounds for AddI {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, |lhs, rhs| lhs + rhs).map(Definition::Wrapping)
    }
}

#[attach]
impl ValueBounds for SubI {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, |lhs, rhs| lhs - rhs).map(Definition::Wrapping)
    }
}

#[attach]
impl ValueBounds for MulI {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, |lhs, rhs| lhs * rhs).map(Definition::Wrapping)
    }
}

#[attach]
impl ValueBounds for FloorDivSI {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, AffineExpr::floor_div).map(Definition::Quotient)
    }
}

#[attach]
impl ValueBounds for CeilDivSI {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, AffineExpr::ceil_div).map(Definition::Quotient)
    }
}

#[for_ops(DivSI, DivUI)]
#[attach]
impl ValueBounds for Self {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, AffineExpr::floor_div).map(Definition::IfNotNegative)
    }
}

#[attach]
impl ValueBounds for CeilDivUI {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, AffineExpr::ceil_div).map(Definition::IfNotNegative)
    }
}

#[for_ops(RemSI, RemUI)]
#[attach]
impl ValueBounds for Self {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, AffineExpr::modulo).map(Definition::IfNotNegative)
    }
}

#[attach]
impl ValueBounds for MinSI {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Least(Formula::list([self.lhs(ir), self.rhs(ir)])))
    }
}

#[attach]
impl ValueBounds for MaxSI {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Greatest(Formula::list([self.lhs(ir), self.rhs(ir)])))
    }
}

#[for_ops(MinUI, MaxUI)]
#[attach]
impl ValueBounds for Self {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::OneOf(Formula::list([self.lhs(ir), self.rhs(ir)])))
    }
}

#[for_ops(IndexCast, ExtSI, TruncI)]
#[attach]
impl ValueBounds for Self {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Wrapping(Formula::of(self.input(ir))))
    }
}

#[for_ops(IndexCastUI, ExtUI)]
#[attach]
impl ValueBounds for Self {
    fn define(&self, ir: &Ir, result: Value) -> Option<Definition> {
        let input = self.input(ir);
        let width = input.ty(ir).bit_width().filter(|_| !input.ty(ir).is_index())?;
        let widens = result.ty(ir).is_index() || result.ty(ir).bit_width() > Some(width);
        let as_unsigned = |[signed]: [AffineExpr; 1]| signed.modulo(1i64 << width);
        (widens && width < 63).then(|| Definition::Exact(Formula::compute([input], as_unsigned)))
    }
}

#[attach]
impl ValueBounds for Select {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::OneOf(Formula::list([self.true_value(ir), self.false_value(ir)])))
    }
}

#[attach]
impl ViewLike for Select {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::OneOf(vec![self.true_value(ir), self.false_value(ir)])
    }
}
