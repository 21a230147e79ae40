//! Taking the transposes and broadcasts out of a transfer's permutation map.
//!
//! ```text
//! transfer_read %m {(i, j) -> (j, 0, i)}
//!   becomes
//! transpose (broadcast (transfer_read %m)), [2, 0, 1]
//! ```
//!
//! A mask operand follows the order of the base's dimensions, so reordering the vector leaves it as it
//! is. A transfer under a `vector.mask` stays, since that region can hold nothing beside it.

use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{Broadcast, TransferRead, TransferWrite, Transpose, outside_mask};
use transform_ir::prelude::*;

/// Leaves transfers that run along the innermost dimensions in their order, with `vector.transpose`
/// and `vector.broadcast` around them.
#[pattern_set]
pub struct LowerTransferPermutations;

fn check_rearrangeable(ir: &Ir, transfer: Op, base: Value, map: AffineMap) -> Matched {
    require!(map.num_results() > 0, "the transfer has no dimensions");
    require!(outside_mask(ir, transfer) == transfer, "the transfer is under a mask");
    require!(!base.ty(ir).element_type().is_vector(), "the elements are vectors");
    Ok(())
}

/// For each result of `map`, its place in a map that names the innermost dimensions in their order.
/// Broadcasts fill the gaps. `None` if it names a dimension that is too far out for that.
fn places_in_order(map: AffineMap) -> Option<Vec<usize>> {
    let count = map.num_results();
    let mut places = Vec::new();
    for result in map.results() {
        places.push(match result.as_dim() {
            Some(dim) => Some((dim + count).checked_sub(map.num_dims())?),
            None => None,
        });
    }
    let mut gaps = (0..count).filter(|&place| !places.contains(&Some(place)));
    places.iter().map(|place| place.or_else(|| gaps.next())).collect()
}

/// Puts each of `items` at its entry of `places`.
fn placed<T: Copy>(items: &[T], places: &[usize]) -> Vec<T> {
    let mut result = items.to_vec();
    for (&item, &place) in items.iter().zip(places) {
        result[place] = item;
    }
    result
}

/// A read that permutes the innermost dimensions is a plain read and a transpose.
#[pattern(set = LowerTransferPermutations)]
fn read_then_transpose(read: TransferRead, rw: &mut Rewriter) -> Matched {
    let map = read.permutation_map(rw);
    check_rearrangeable(rw, *read, read.base(rw), map)?;
    let places = places_in_order(map).ok_or("the read skips an inner dimension")?;
    require!(!places.is_sorted(), "the dimensions are in order");

    let ty = read.vector_type(rw);
    let ordered = read_like(
        rw,
        read,
        &placed(map.results(), &places),
        &placed(&read.in_bounds(rw), &places),
        vector_of(&placed(&dims(ty), &places), ty.element_type()),
    );
    let permutation: Vec<i64> = places.iter().map(|&place| place as i64).collect();
    let transpose = Transpose::build(rw, ordered, &permutation);
    rw.replace_op_with(read, transpose);
    Ok(())
}

/// A read that repeats along its leading dimensions is a smaller read and a broadcast.
#[pattern(set = LowerTransferPermutations)]
fn read_then_broadcast(read: TransferRead, rw: &mut Rewriter) -> Matched {
    let map = read.permutation_map(rw);
    check_rearrangeable(rw, *read, read.base(rw), map)?;
    let leading = map.results().iter().take_while(|result| result.as_dim().is_none()).count();
    require!(leading > 0, "the first dimension is not repeated");
    let rest = &map.results()[leading..];
    let first = map.num_dims().checked_sub(rest.len()).ok_or("the read has to be ordered first")?;
    let is_ordered =
        rest.iter().zip(first..).all(|(it, dim)| it.as_dim().is_none_or(|it| it == dim));
    require!(is_ordered, "the read has to be ordered first");
    require!(!rest.is_empty() || read.mask(rw).is_none(), "a read of rank 0 can have no mask");

    let ty = read.vector_type(rw);
    let in_bounds = read.in_bounds(rw);
    let smaller_type = vector_of(&dims(ty)[leading..], ty.element_type());
    let smaller = read_like(rw, read, rest, &in_bounds[leading..], smaller_type);
    let broadcast = Broadcast::create(rw, smaller, ty);
    rw.replace_op_with(read, broadcast);
    Ok(())
}

/// Reads the same elements as `read`, in another arrangement.
fn read_like(
    rw: &mut Rewriter,
    read: TransferRead,
    along: &[AffineExpr],
    in_bounds: &[Bool],
    ty: Type,
) -> Value {
    let base = read.base(rw);
    let indices = read.indices(rw).to_vec();
    let map = read.permutation_map(rw).with_results(along);
    let padding = read.padding(rw);
    let mask = read.mask(rw);
    TransferRead::create(rw, base, &indices, map, padding, mask, in_bounds.to_vec(), ty).vector(rw)
}

/// A write that permutes the innermost dimensions is a transpose and a plain write.
#[pattern(set = LowerTransferPermutations)]
fn transpose_then_write(write: TransferWrite, rw: &mut Rewriter) -> Matched {
    let map = write.permutation_map(rw);
    check_rearrangeable(rw, *write, write.base(rw), map)?;
    let places = places_in_order(map).ok_or("the write skips an inner dimension")?;
    require!(!places.is_sorted(), "the dimensions are in order");

    let positions: Vec<i64> = (0..places.len() as i64).collect();
    let stored = write.value_to_store(rw);
    let ordered = Transpose::build(rw, stored, &placed(&positions, &places)).result(rw);
    let in_bounds = placed(&write.in_bounds(rw), &places);
    let mask = write.mask(rw);
    replace_write(rw, write, ordered, &placed(map.results(), &places), mask, in_bounds);
    Ok(())
}

/// A write that skips inner dimensions is one of a vector with a single element along each of them.
#[pattern(set = LowerTransferPermutations)]
fn write_along_skipped(write: TransferWrite, rw: &mut Rewriter) -> Matched {
    let map = write.permutation_map(rw);
    check_rearrangeable(rw, *write, write.base(rw), map)?;
    let spanned = (0..map.num_dims()).skip_while(|&dim| !map.uses_dim(dim));
    let (used, skipped): (Vec<usize>, Vec<usize>) = spanned.partition(|&dim| map.uses_dim(dim));
    require!(!skipped.is_empty(), "the write skips no inner dimension");

    let stored = write.value_to_store(rw);
    let widened = with_leading_ones(rw, stored, skipped.len());
    let mask = write.mask(rw).map(|mask| {
        let mask = with_leading_ones(rw, mask, skipped.len());
        let along = [&skipped[..], &used[..]].concat();
        let mut order: Vec<i64> = (0..along.len() as i64).collect();
        order.sort_by_key(|&position| along[position as usize]);
        Transpose::build(rw, mask, &order).result(rw)
    });
    let mut along: Vec<AffineExpr> = skipped.iter().copied().map(AffineExpr::dim).collect();
    along.extend(map.results());
    let in_bounds = [vec![Bool(true); skipped.len()], write.in_bounds(rw)].concat();
    replace_write(rw, write, widened, &along, mask, in_bounds);
    Ok(())
}

fn with_leading_ones(rw: &mut Rewriter, vector: Value, count: usize) -> Value {
    let ty = vector.ty(rw);
    let widened = vector_of(&[vec![Dim::ONE; count], dims(ty)].concat(), ty.element_type());
    Broadcast::create(rw, vector, widened).vector(rw)
}

fn replace_write(
    rw: &mut Rewriter,
    write: TransferWrite,
    vector: Value,
    along: &[AffineExpr],
    mask: Option<Value>,
    in_bounds: Vec<Bool>,
) {
    let base = write.base(rw);
    let indices = write.indices(rw).to_vec();
    let map = write.permutation_map(rw).with_results(along);
    let new = TransferWrite::create(rw, vector, base, &indices, map, mask, in_bounds);
    rw.replace_op_with(write, new);
}
