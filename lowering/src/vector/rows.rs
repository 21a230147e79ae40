//! Ops that treat each row of a vector alike, as one op for each row.
//!
//! ```text
//! bitcast %v : vector<2x4xi32>      becomes      insert (bitcast %v[1]), (insert (bitcast %v[0]), …)
//! ```

use transform_dialects::vector::types::{Dim, dims};
use transform_dialects::vector::{
    BitCast, Deinterleave, FromElements, Gather, Interleave, ToElements,
};
use transform_ir::prelude::*;

use super::masking::Masked;
use super::parts::{
    assemble, check_unrollable, count, dims_of, extract, insert, poison, positions, shuffle,
    without_leading, zero,
};

/// Breaks a `vector.bitcast` down into 1-D ones.
#[pattern_set]
pub struct LowerBitCast;

/// Breaks interleaves and deinterleaves down into 1-D ones.
#[pattern_set]
pub struct LowerInterleave;

/// Spells a 1-D interleave as a shuffle.
#[pattern_set]
pub struct InterleaveToShuffle;

/// Breaks gathers down into 1-D ones.
#[pattern_set]
pub struct LowerGather;

/// Builds the result of `vector.from_elements` row by row.
#[pattern_set]
pub struct UnrollFromElements;

/// Takes the operand of `vector.to_elements` apart row by row.
#[pattern_set]
pub struct UnrollToElements;

/// The dimensions of `ty` to unroll: all but the last, or those before the first scalable one.
fn outer_dims(rw: &Rewriter, ty: Type) -> Result<Vec<Dim>, Refusal> {
    let mut outer = dims(ty);
    outer.pop();
    outer.truncate(outer.iter().take_while(|dim| !dim.is_scalable).count());
    require!(!outer.is_empty(), "the vector has no rows to unroll");
    check_unrollable(rw, &outer, 5)?;
    Ok(outer)
}

/// A bitcast is one for each row.
#[pattern(set = LowerBitCast)]
fn bitcast_by_rows(op: BitCast, rw: &mut Rewriter) -> Matched {
    let source = op.source(rw);
    let ty = op.result(rw).ty(rw);
    let outer = outer_dims(rw, ty)?;
    let start = poison(rw, ty);
    let result = assemble(rw, start, &outer, |rw, position| {
        let row = extract(rw, source, position);
        BitCast::create(rw, row, without_leading(ty, outer.len())).result(rw)
    });
    rw.replace_op(op, &[result]);
    Ok(())
}

/// An interleave is one for each row.
#[pattern(set = LowerInterleave)]
fn interleave_by_rows(op: Interleave, rw: &mut Rewriter) -> Matched {
    let sources = [op.lhs(rw), op.rhs(rw)];
    let ty = op.result(rw).ty(rw);
    let outer = outer_dims(rw, ty)?;
    let start = zero(rw, ty);
    let result = assemble(rw, start, &outer, |rw, position| {
        let [even, odd] = sources.map(|source| extract(rw, source, position));
        Interleave::create(rw, even, odd).result(rw)
    });
    rw.replace_op(op, &[result]);
    Ok(())
}

/// A deinterleave is one for each row.
#[pattern(set = LowerInterleave)]
fn deinterleave_by_rows(op: Deinterleave, rw: &mut Rewriter) -> Matched {
    let source = op.source(rw);
    let ty = op.res1(rw).ty(rw);
    let outer = outer_dims(rw, ty)?;
    let mut even = zero(rw, ty);
    let mut odd = even;
    for position in positions(&outer) {
        let row = extract(rw, source, &position);
        let halves = Deinterleave::create(rw, row);
        even = insert(rw, halves.res1(rw), even, &position);
        odd = insert(rw, halves.res2(rw), odd, &position);
    }
    rw.replace_op(op, &[even, odd]);
    Ok(())
}

/// An interleave of two rows takes a lane from each in turn.
#[pattern(set = InterleaveToShuffle)]
fn interleave_as_shuffle(op: Interleave, rw: &mut Rewriter) -> Matched {
    let &[row] = &dims_of(rw, op.lhs(rw))[..] else { return Err("the rank is not 1".into()) };
    check_unrollable(rw, &[row], 1)?;
    let lanes: Vec<i64> = (0..row.size).flat_map(|lane| [lane, row.size + lane]).collect();
    let result = shuffle(rw, op.lhs(rw), op.rhs(rw), &lanes);
    rw.replace_op(op, &[result]);
    Ok(())
}

/// A gather is one for each row.
#[pattern(set = LowerGather)]
fn gather_by_rows(op: Gather, rw: &mut Rewriter) -> Matched {
    require!(Masked::enter(rw, *op).mask.is_none(), "the gather is under a mask");
    let ty = op.result(rw).ty(rw);
    let outer = &outer_dims(rw, ty)?[..1];
    let base = op.base(rw);
    let offsets = op.offsets(rw).to_vec();
    let lanewise = [op.indices(rw), op.mask(rw), op.pass_thru(rw)];
    let start = poison(rw, ty);
    let result = assemble(rw, start, outer, |rw, position| {
        let [indices, mask, passthru] = lanewise.map(|vector| extract(rw, vector, position));
        let row = Gather::create(rw, base, &offsets, indices, mask, passthru);
        if let Some(alignment) = op.alignment(rw) {
            row.set_alignment(rw, Some(alignment));
        }
        row.result(rw)
    });
    rw.replace_op(op, &[result]);
    Ok(())
}

/// A vector made of elements is made of rows that are.
#[pattern(set = UnrollFromElements)]
fn from_elements_by_rows(op: FromElements, rw: &mut Rewriter) -> Matched {
    let ty = op.dest(rw).ty(rw);
    let outer = &outer_dims(rw, ty)?[..1];
    let row_type = without_leading(ty, 1);
    let length = count(&dims(row_type)) as usize;
    let elements = op.elements(rw).to_vec();
    let start = poison(rw, ty);
    let result = assemble(rw, start, outer, |rw, position| {
        let row = &elements[position[0] as usize * length..][..length];
        FromElements::create(rw, row, row_type).dest(rw)
    });
    rw.replace_op(op, &[result]);
    Ok(())
}

/// The elements of a vector are those of its rows.
#[pattern(set = UnrollToElements)]
fn to_elements_by_rows(op: ToElements, rw: &mut Rewriter) -> Matched {
    let source = op.source(rw);
    let outer = &outer_dims(rw, source.ty(rw))?[..1];
    let rows: Vec<Value> =
        positions(outer).map(|position| extract(rw, source, &position)).collect();
    let mut elements = Vec::new();
    for row in rows {
        elements.extend(ToElements::create(rw, row).results(rw));
    }
    rw.replace_op(op, &elements);
    Ok(())
}
