//! Shape casts as extractions and insertions of the longest runs that both shapes keep together.
//!
//! ```text
//! shape_cast %v : vector<2x2xf32> to vector<4xf32>
//!   becomes
//! insert_strided_slice %v[1] at 2, (insert_strided_slice %v[0] at 0, poison)
//! ```

use num_integer::Integer;
use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{
    ExtractStridedSlice, InsertStridedSlice, ScalableExtract, ScalableInsert, ShapeCast,
};
use transform_ir::prelude::*;

use super::parts::{
    check_unrollable, count, dims_of, extract, fixed, insert, poison, position_at, without_leading,
};

/// Spells shape casts as extractions and insertions.
#[pattern_set]
pub struct LowerShapeCast;

/// A shape cast moves the same elements to the same places in row-major order.
#[pattern(set = LowerShapeCast)]
fn cast_by_runs(op: ShapeCast, rw: &mut Rewriter) -> Matched {
    let source = op.source(rw);
    let ty = op.result(rw).ty(rw);
    let from = dims_of(rw, source);
    let to = dims(ty);
    let result = if ty.is_scalable() {
        let is_last_alone = |dims: &[Dim]| {
            dims.iter().position(|dim| dim.is_scalable).map(|first| first + 1) == Some(dims.len())
        };
        require!(is_last_alone(&from) && is_last_alone(&to), "an outer dimension is scalable");
        let lengths = [from[from.len() - 1].size, to[to.len() - 1].size];
        let run = lengths[0].min(lengths[1]);
        require!(lengths.iter().all(|length| length % run == 0), "the rows do not line up");
        move_runs(rw, source, ty, 0, run)?
    } else {
        let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a == b).count();
        let differing = |dims: &[Dim]| dims.iter().rev().nth(shared).map_or(1, |dim| dim.size);
        match differing(&from).gcd(&differing(&to)) {
            1 => move_parts(rw, source, ty, shared)?,
            run => move_runs(rw, source, ty, shared, run)?,
        }
    };
    rw.replace_op(op, &[result]);
    Ok(())
}

/// Moves each inner vector of the `shared` last dimensions by itself.
fn move_parts(rw: &mut Rewriter, source: Value, ty: Type, shared: usize) -> Result<Value, Refusal> {
    let outer = |shape: Vec<Dim>| shape[..shape.len() - shared].to_vec();
    let from = outer(dims_of(rw, source));
    let to = outer(dims(ty));
    check_unrollable(rw, &from, 2)?;
    let start = poison(rw, ty);
    Ok((0..count(&from)).fold(start, |whole, index| {
        let part = extract(rw, source, &position_at(&from, index));
        insert(rw, part, whole, &position_at(&to, index))
    }))
}

/// Cuts the dimension before the `shared` last ones into pieces of length `run`, and joins those anew.
fn move_runs(
    rw: &mut Rewriter,
    source: Value,
    ty: Type,
    shared: usize,
    run: i64,
) -> Result<Value, Refusal> {
    let from = dims_of(rw, source);
    let to = dims(ty);
    let (from_outer, from_row) = from.split_at(from.len() - shared - 1);
    let (to_outer, to_row) = to.split_at(to.len() - shared - 1);
    let runs_in = from_row[0].size / run;
    let runs_out = to_row[0].size / run;
    let runs = count(from_outer).saturating_mul(runs_in);
    check_unrollable(rw, &[fixed(runs)], 4)?;

    let mut result = poison(rw, ty);
    let empty_row = poison(rw, without_leading(ty, to_outer.len()));
    let mut old_row = source;
    let mut new_row = empty_row;
    for index in 0..runs {
        if index % runs_in == 0 {
            old_row = extract(rw, source, &position_at(from_outer, index / runs_in));
        }
        let piece = match runs_in {
            1 => old_row,
            _ => cut(rw, old_row, index % runs_in * run, run),
        };
        new_row = match runs_out {
            1 => piece,
            _ => paste(rw, piece, new_row, index % runs_out * run),
        };
        if (index + 1) % runs_out == 0 {
            result = insert(rw, new_row, result, &position_at(to_outer, index / runs_out));
            new_row = empty_row;
        }
    }
    Ok(result)
}

/// The `length` entries of the first dimension of `row` from `offset` on.
fn cut(rw: &mut Rewriter, row: Value, offset: i64, length: i64) -> Value {
    let mut shape = dims_of(rw, row);
    shape[0].size = length;
    if shape[0].is_scalable {
        let ty = vector_of(&shape, row.ty(rw).element_type());
        return ScalableExtract::create(rw, row, offset, ty).result(rw);
    }
    let sizes: Vec<i64> = shape.iter().map(|dim| dim.size).collect();
    ExtractStridedSlice::build(rw, row, &at_first(offset, sizes.len()), &sizes).result(rw)
}

/// `row` with `piece` at `offset` in its first dimension.
fn paste(rw: &mut Rewriter, piece: Value, row: Value, offset: i64) -> Value {
    if row.ty(rw).is_scalable() {
        return ScalableInsert::create(rw, piece, row, offset).result(rw);
    }
    let offsets = at_first(offset, dims_of(rw, row).len());
    InsertStridedSlice::build(rw, piece, row, &offsets).result(rw)
}

fn at_first(offset: i64, rank: usize) -> Vec<i64> {
    let mut offsets = vec![0; rank];
    offsets[0] = offset;
    offsets
}
