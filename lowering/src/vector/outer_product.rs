//! Outer products as one multiply-add for each row, and the way back.
//!
//! ```text
//! outerproduct %a, %b, %c      becomes      fma (broadcast %a[0]), %b, %c[0]
//!                                           fma (broadcast %a[1]), %b, %c[1]
//! ```

use transform_dialects::arith;
use transform_dialects::vector::{Broadcast, OuterProduct, Transpose};
use transform_ir::prelude::*;

use super::arithmetic::Arithmetic;
use super::masking::Masked;
use super::parts::{assemble, broadcast, check_unrollable, dims_of, extract, zero};

/// Computes outer products row by row.
#[pattern_set]
pub struct LowerOuterProduct;

/// Recognizes a product of two broadcasts as an outer product.
#[pattern_set]
pub struct ElementwiseToOuterProduct;

/// Each row of an outer product is the second factor times one element of the first.
#[pattern(set = LowerOuterProduct)]
fn product_by_rows(product: OuterProduct, rw: &mut Rewriter) -> Matched {
    let lhs = product.lhs(rw);
    let rhs = product.rhs(rw);
    let acc = product.acc(rw);
    let ty = product.result(rw).ty(rw);
    let arithmetic = Arithmetic::of(product.kind(rw), ty)?;
    let masked = Masked::enter(rw, *product);

    let row_type = rhs.ty(rw);
    let result = if row_type.is_vector() {
        let rows = dims_of(rw, lhs);
        check_unrollable(rw, &rows, 8)?;
        let start = zero(rw, ty);
        assemble(rw, start, &rows, |rw, row| {
            let factor = extract(rw, lhs, row);
            let factor = broadcast(rw, factor, row_type);
            let acc = acc.map(|acc| extract(rw, acc, row));
            let mask = masked.mask.map(|mask| extract(rw, mask, row));
            arithmetic.multiply_accumulate(rw, [factor, rhs], acc, mask)
        })
    } else {
        let factor = broadcast(rw, rhs, ty);
        arithmetic.multiply_accumulate(rw, [lhs, factor], acc, masked.mask)
    };
    masked.replace(rw, &[result]);
    Ok(())
}

/// The vector that each row of `matrix` is, if it is a broadcast of one.
fn repeated_row(ir: &Ir, matrix: Value) -> Option<Value> {
    let row = matrix.defined_by::<Broadcast>(ir)?.source(ir);
    let shape = dims_of(ir, matrix);
    (shape.len() == 2 && dims_of(ir, row) == shape[1..]).then_some(row)
}

/// A matrix of equal columns times one of equal rows is the outer product of a column and a row.
#[pattern(set = ElementwiseToOuterProduct, on(arith::MulF, arith::MulI))]
fn product_of_broadcasts(multiplication: Op, rw: &mut Rewriter) -> Matched {
    let factors = |columns: Value, rows: Value| {
        let transpose = columns.defined_by::<Transpose>(rw)?;
        let column = repeated_row(rw, transpose.vector(rw))?;
        (transpose.permutation(rw) == [1, 0]).then_some((column, repeated_row(rw, rows)?))
    };
    let &[lhs, rhs] = multiplication.operands(rw) else { return Err("not two factors".into()) };
    let factors = factors(lhs, rhs).or_else(|| factors(rhs, lhs));
    let (column, row) =
        factors.ok_or("the factors are not a repeated column and a repeated row")?;
    let is_valid = !column.ty(rw).is_scalable() || row.ty(rw).is_scalable();
    require!(is_valid, "an outer product cannot be scalable in its first dimension alone");
    let product = OuterProduct::build(rw, column, row, None);
    rw.replace_op_with(multiplication, product);
    Ok(())
}
