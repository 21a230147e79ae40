//! Computing the sizes of a result from the operands of its op, so that they are known before it runs.
//!
//! ```text
//! %p = tensor.pad %t low[1] high[%h]      the size of %p is      dim(%t) + 1 + %h
//! ```

use transform_ir::prelude::*;

use crate::interfaces::{self, Formula, Quantity};
use crate::{affine, linalg};

/// Computes `quantity` at the insertion point.
pub fn reify_quantity(rw: &mut Rewriter, quantity: Quantity) -> OpFoldResult {
    match quantity {
        Quantity::Constant(constant) => OpFoldResult::index(constant),
        Quantity::Value(value) => OpFoldResult::Value(value),
        Quantity::Size(shaped, dim) => linalg::dim(rw, shaped, dim),
    }
}

/// Computes the one result of `formula` at the insertion point.
pub fn reify_formula(rw: &mut Rewriter, formula: &Formula) -> OpFoldResult {
    if let Some(plain) = formula.as_quantity() {
        return reify_quantity(rw, plain);
    }
    let inputs: Vec<_> = formula.inputs.iter().map(|&input| reify_quantity(rw, input)).collect();
    affine::apply_folded(rw, formula.map, &inputs)
}

/// Computes the size of `shaped` along `dim` without using `shaped`. `None`, with nothing created,
/// if its op does not [say](interfaces::ReifyShape) how.
pub fn reify_size(rw: &mut Rewriter, shaped: Value, dim: usize) -> Option<OpFoldResult> {
    let formula = formula_of(rw, shaped, dim)?;
    Some(reify_formula(rw, &formula))
}

/// As [`reify_size`], for each dimension.
pub fn reify_sizes(rw: &mut Rewriter, shaped: Value) -> Option<Vec<OpFoldResult>> {
    let dims = 0..shaped.ty(rw).rank()?;
    let formulas: Vec<Formula> =
        dims.map(|dim| formula_of(rw, shaped, dim)).collect::<Option<_>>()?;
    Some(formulas.iter().map(|formula| reify_formula(rw, formula)).collect())
}

fn formula_of(ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
    let stated = Quantity::Size(shaped, dim).constant_int(ir).map(Formula::of);
    stated.or_else(|| interfaces::size_formula(ir, shaped, dim))
}
