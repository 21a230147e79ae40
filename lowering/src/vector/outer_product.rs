//! Outer products as one multiply-add for each row, and the way back.
//!
//! ```text
//! outerproduct %a, %b, %c      becomes      fma (broadcast %a[0]), %b, %c[0]
//!                                           fma (broadcast %a[1]), %b, %c[1]
//! ```

use std::iter::successors;

use transform_dialects::arith;
use transform_dialects::vector::{Broadcast, Mask, OuterProduct, Transpose, outside_mask};
use transform_ir::prelude::*;

use super::arithmetic::Arithmetic;
use super::masking::Masked;
use super::parts::{broadcast, check_unrollable, dims_of, extract, insert, zero};

/// Computes outer products row by row.
#[pattern_set]
pub struct LowerOuterProduct;

/// Recognizes a product of two broadcasts as an outer product.
#[pattern_set]
pub struct ElementwiseToOuterProduct;

/// The outer product that gives `value`, perhaps under a mask.
fn product_giving(ir: &Ir, value: Value) -> Option<OuterProduct> {
    let op = value.defining_op(ir)?;
    op.cast::<Mask>(ir).map_or(Some(op), |wrapper| wrapper.masked_op(ir))?.cast(ir)
}

/// The products that accumulate into one another with `product`, first to last. Each but the last has no
/// other user.
fn chain_through(ir: &Ir, product: OuterProduct) -> Vec<OuterProduct> {
    let stands_beside = |other: &OuterProduct| {
        outside_mask(ir, **other).block(ir) == outside_mask(ir, *product).block(ir)
    };
    // In a graph region they can form a cycle.
    let is_link = |other: &OuterProduct| {
        *other != product && other.rhs(ir).ty(ir).is_vector() && stands_beside(other)
    };
    let earlier = |it: &OuterProduct| {
        product_giving(ir, it.acc(ir).filter(|acc| acc.has_one_use(ir))?).filter(is_link)
    };
    let later = |it: &OuterProduct| {
        let result = Some(outside_mask(ir, **it).result(ir, 0)).filter(|it| it.has_one_use(ir))?;
        result.users(ir).next()?.cast(ir).filter(is_link)
    };
    let mut chain: Vec<OuterProduct> = successors(Some(product), earlier).collect();
    chain.reverse();
    let first = chain[0];
    chain.extend(successors(later(&product), later).take_while(|&it| it != first));
    chain
}

/// Each row of an outer product is the second factor times one element of the first.
#[pattern(set = LowerOuterProduct)]
fn product_by_rows(product: OuterProduct, rw: &mut Rewriter) -> Matched {
    require!(product.rhs(rw).ty(rw).is_vector(), "the second factor is a scalar");
    let ty = product.result(rw).ty(rw);
    let height = dims_of(rw, product.lhs(rw));
    // The rows go straight from one product to the next. Packing them in between would take time
    // in the square of their number to undo.
    let chain = chain_through(rw, product);
    check_unrollable(rw, &height, 6 * chain.len() as i64)?;
    let arithmetic = chain.iter().map(|link| Arithmetic::of(link.kind(rw), ty));
    let arithmetic: Vec<Arithmetic> = arithmetic.collect::<Result<_, _>>()?;

    let mut result = None;
    let mut rows: Vec<Value> = Vec::new();
    for (number, (link, arithmetic)) in chain.iter().zip(arithmetic).enumerate() {
        rw.set_location(link.location(rw));
        let masked = Masked::enter(rw, **link);
        let [lhs, rhs] = [link.lhs(rw), link.rhs(rw)];
        let acc = link.acc(rw);
        result = (number + 1 == chain.len()).then(|| zero(rw, ty));
        let earlier_rows = std::mem::take(&mut rows);
        for row in 0..height[0].size {
            let factor = extract(rw, lhs, &[row]);
            let factor = broadcast(rw, factor, rhs.ty(rw));
            let earlier = earlier_rows.get(row as usize).copied();
            let acc = earlier.or_else(|| acc.map(|acc| extract(rw, acc, &[row])));
            let mask = masked.mask.map(|mask| extract(rw, mask, &[row]));
            let sum = arithmetic.multiply_accumulate(rw, [factor, rhs], acc, mask);
            rows.push(sum);
            result = result.map(|whole| insert(rw, sum, whole, &[row]));
        }
    }
    for link in chain.into_iter().rev() {
        let outer = outside_mask(rw, *link);
        match result.take() {
            Some(result) => rw.replace_op(outer, &[result]),
            None => rw.erase_op(outer),
        }
    }
    Ok(())
}

/// A vector times a scalar is an elementwise product.
#[pattern(set = LowerOuterProduct)]
fn product_with_scalar(product: OuterProduct, rw: &mut Rewriter) -> Matched {
    require!(!product.rhs(rw).ty(rw).is_vector(), "the second factor is a vector");
    let ty = product.result(rw).ty(rw);
    let arithmetic = Arithmetic::of(product.kind(rw), ty)?;
    let masked = Masked::enter(rw, *product);
    let factors = [product.lhs(rw), broadcast(rw, product.rhs(rw), ty)];
    let result = arithmetic.multiply_accumulate(rw, factors, product.acc(rw), masked.mask);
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
