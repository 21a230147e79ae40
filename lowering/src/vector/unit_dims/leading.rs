//! Dropping the leading unit dimensions of an op, with an extraction before it and a broadcast after.
//!
//! ```text
//! addf %a, %b : vector<1x8xf32>      becomes      broadcast (addf %a[0], %b[0])
//! ```

use transform_dialects::analysis::bounds;
use transform_dialects::vector::types::dims;
use transform_dialects::vector::{
    ConstantMask, Contract, ExtractStridedSlice, Insert, InsertStridedSlice, IteratorType,
    TransferRead, TransferWrite,
};
use transform_ir::prelude::*;

use crate::vector::masking::{Masked, under};
use crate::vector::parts::{broadcast, dims_of, extract, reshape, transpose, without_leading};
use crate::vector::sink::Lanewise;
use crate::vector::transfer::Access;

/// Computes on vectors without their leading dimensions of size 1.
#[pattern_set]
pub struct CastAwayLeadingOnes;

/// How many unit dimensions `ty` starts with, not counting its last.
fn leading_ones(ty: Type) -> usize {
    let shape = dims(ty);
    shape[..shape.len().saturating_sub(1)].iter().take_while(|dim| dim.is_one()).count()
}

fn some_leading_ones(ty: Type) -> Result<usize, Refusal> {
    Some(leading_ones(ty)).filter(|&count| count > 0).ok_or("no unit dimension leads".into())
}

fn peel(rw: &mut Rewriter, value: Value, count: usize) -> Value {
    if count == 0 || !value.ty(rw).is_vector() {
        value
    } else {
        extract(rw, value, &vec![0; count])
    }
}

fn replace_by_broadcast(rw: &mut Rewriter, op: Op, smaller: Value) {
    let result = broadcast(rw, smaller, op.result(rw, 0).ty(rw));
    rw.replace_op(op, &[result]);
}

/// An elementwise op works on the one inner vector.
#[pattern(set = CastAwayLeadingOnes)]
fn peel_elementwise(op: Lanewise, rw: &mut Rewriter) -> Matched {
    let Lanewise(op) = op;
    let ty = op.result(rw, 0).ty(rw);
    let count = some_leading_ones(ty)?;
    let operands = op.operands(rw).to_vec();
    let operands: Vec<Value> = operands.into_iter().map(|it| peel(rw, it, count)).collect();
    let new = rw.create_like(op, &operands, &[without_leading(ty, count)]);
    replace_by_broadcast(rw, op, new.result(rw, 0));
    Ok(())
}

/// A slice is one of the one inner vector.
#[pattern(set = CastAwayLeadingOnes)]
fn peel_slice(op: ExtractStridedSlice, rw: &mut Rewriter) -> Matched {
    let count = some_leading_ones(op.source(rw).ty(rw))?;
    let offsets = op.offsets(rw);
    let sizes = op.sizes(rw);
    require!(offsets.len() > count, "the slice is the whole vector");
    let source = peel(rw, op.source(rw), count);
    let slice = ExtractStridedSlice::build(rw, source, &offsets[count..], &sizes[count..]);
    replace_by_broadcast(rw, *op, slice.result(rw));
    Ok(())
}

/// A slice is inserted into the one inner vector.
#[pattern(set = CastAwayLeadingOnes)]
fn peel_slice_insertion(op: InsertStridedSlice, rw: &mut Rewriter) -> Matched {
    let slice = op.value_to_store(rw);
    let dest = op.dest(rw);
    let off_slice = leading_ones(slice.ty(rw));
    let off_dest = leading_ones(dest.ty(rw));
    require!(off_slice + off_dest > 0, "no unit dimension leads");
    let slice = peel(rw, slice, off_slice);
    let dest = peel(rw, dest, off_dest);
    let new = InsertStridedSlice::build(rw, slice, dest, &op.offsets(rw)[off_dest..]);
    replace_by_broadcast(rw, *op, new.result(rw));
    Ok(())
}

/// A part is inserted into the one inner vector.
#[pattern(set = CastAwayLeadingOnes)]
fn peel_insertion(op: Insert, rw: &mut Rewriter) -> Matched {
    let part = op.value_to_store(rw);
    let dest = op.dest(rw);
    let off_part = leading_ones(part.ty(rw));
    let off_dest = leading_ones(dest.ty(rw));
    require!(off_part + off_dest > 0, "no unit dimension leads");
    let position = [op.position(rw), vec![OpFoldResult::index(0); off_part]].concat();
    let part = peel(rw, part, off_part);
    let dest = peel(rw, dest, off_dest);
    let new = Insert::create(rw, part, dest, &position[off_dest..]);
    replace_by_broadcast(rw, *op, new.result(rw));
    Ok(())
}

/// A constant mask is that of the one inner vector, or is clear.
#[pattern(set = CastAwayLeadingOnes)]
fn peel_constant_mask(op: ConstantMask, rw: &mut Rewriter) -> Matched {
    let ty = op.result(rw).ty(rw);
    let count = some_leading_ones(ty)?;
    // If one size is zero, all are.
    let inner =
        ConstantMask::create(rw, &op.mask_dim_sizes(rw)[count..], without_leading(ty, count));
    replace_by_broadcast(rw, *op, inner.result(rw));
    Ok(())
}

/// A transfer moves the one inner vector, if that is within the base.
#[pattern(set = CastAwayLeadingOnes, on(TransferRead, TransferWrite))]
fn peel_transfer(mut access: Access, rw: &mut Rewriter) -> Matched {
    access.check_plain(rw)?;
    let ty = access.vector;
    let count = some_leading_ones(ty)?;
    for (along, &in_bounds) in access.along[..count].iter().zip(&access.in_bounds) {
        let is_there =
            |dim: usize| bounds::has_elements(rw, access.base, dim, access.indices[dim], 1);
        require!(in_bounds || along.is_none_or(is_there), "a unit dimension may be out of bounds");
    }

    access.retain_dims(|dim| dim >= count);
    access.change_stored(|stored| peel(rw, stored, count));
    let mask_shape = access.mask_shape();
    access.mask = access.mask.map(|mask| match dims_of(rw, mask).strip_suffix(&mask_shape[..]) {
        Some(ones) => peel(rw, mask, ones.len()),
        None => reshape(rw, mask, &mask_shape),
    });
    let new = access.create(rw);
    let results = access.results(rw, new, |rw, inner| broadcast(rw, inner, ty));
    rw.replace_op(access.op, &results);
    Ok(())
}

/// A contraction with one row in its result does without the loop over the rows.
#[pattern(set = CastAwayLeadingOnes)]
fn peel_contraction(op: Contract, rw: &mut Rewriter) -> Matched {
    let ty = op.acc(rw).ty(rw);
    some_leading_ones(ty)?;
    let mut maps = op.indexing_maps(rw);
    let mut iterators = op.iterator_types(rw);
    let dropped = maps[2].results()[0].as_dim().ok_or("the result is not along a loop")?;
    require!(iterators.remove(dropped) == IteratorType::Parallel, "the first loop is a reduction");
    let masked = Masked::enter(rw, *op);

    let mut operands = [op.lhs(rw), op.rhs(rw), op.acc(rw)];
    for (operand, map) in operands.iter_mut().zip(&mut maps) {
        let loops: Vec<usize> = map.results().iter().filter_map(|it| it.as_dim()).collect();
        if let Some(place) = loops.iter().position(|&along| along == dropped) {
            *operand = without_unit_dim(rw, *operand, place);
        }
        let kept = loops.into_iter().filter(|&along| along != dropped);
        *map =
            AffineMap::projection(iterators.len(), kept.map(|it| it - usize::from(it > dropped)));
    }
    let mask = masked.mask.map(|mask| without_unit_dim(rw, mask, dropped));
    let [lhs, rhs, acc] = operands;
    let new = Contract::create(rw, lhs, rhs, acc, maps, iterators);
    new.set_kind(rw, op.kind(rw));
    let row = under(rw, mask, *new).result(rw, 0);
    let result = broadcast(rw, row, ty);
    masked.replace(rw, &[result]);
    Ok(())
}

fn without_unit_dim(rw: &mut Rewriter, mut vector: Value, place: usize) -> Value {
    let shape = dims_of(rw, vector);
    if !shape[..place].iter().all(|dim| dim.is_one()) {
        let mut order: Vec<usize> = (0..shape.len()).collect();
        order[..=place].rotate_right(1);
        vector = transpose(rw, vector, &order);
    }
    extract(rw, vector, &[0])
}
