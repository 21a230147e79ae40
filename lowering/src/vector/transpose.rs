//! Transposes as moves of elements, or as shuffles.

use transform_dialects::vector::Transpose;
use transform_dialects::vector::types::dims;
use transform_ir::prelude::*;

use super::butterfly;
use super::parts::{
    assemble, check_unrollable, dims_of, extract, fixed, insert, poison, positions, reshape,
    shuffle, zero,
};

/// What a transpose becomes.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
#[non_exhaustive]
pub enum TransposeStrategy {
    /// An extraction and an insertion for each element, or each inner vector that stays whole.
    #[attr_enum(name = "eltwise")]
    EltWise,
    /// The same. LLVM's matrix intrinsics belong to the conversion to that dialect.
    #[attr_enum(name = "llvmintr")]
    Intrinsic,
    /// One shuffle of the flattened vector, if only two dimensions are longer than 1.
    #[attr_enum(name = "shuffle_1d")]
    Shuffle,
    /// The same, but 16 by 16 elements take the shuffles that AVX-512 has instructions for.
    #[attr_enum(name = "shuffle_16x16")]
    Shuffle16x16,
}

/// Breaks `vector.transpose` down by a strategy.
#[pattern_set]
pub struct LowerTranspose {
    /// What each becomes.
    pub strategy: TransposeStrategy,
    /// Gives 4 or 8 rows of 8 `f32` the shuffles that AVX2 has instructions for.
    pub avx2: bool,
}

/// The rows and columns of the source, if it is a matrix but for unit dimensions, and those two swap.
fn swapped_matrix(ir: &Ir, op: Transpose) -> Option<[i64; 2]> {
    let shape = dims_of(ir, op.vector(ir));
    let long =
        op.permutation(ir).iter().map(|&dim| dim as usize).filter(|&dim| shape[dim].size > 1);
    let &[columns, rows] = &long.collect::<Vec<_>>()[..] else { return None };
    (rows < columns).then(|| [shape[rows].size, shape[columns].size])
}

/// A transpose moves each element to its place.
#[pattern(set = LowerTranspose)]
fn lower_transpose(op: Transpose, rw: &mut Rewriter, set: &LowerTranspose) -> Matched {
    let source = op.vector(rw);
    let ty = op.result(rw).ty(rw);
    let shape = dims(ty);
    if op.permutation(rw) == [1, 0] && shape.iter().any(|dim| dim.is_one()) {
        let result = reshape(rw, source, &shape);
        rw.replace_op(op, &[result]);
        return Ok(());
    }
    require!(!ty.is_scalable(), "a scalable dimension cannot be unrolled");

    let moved = match (swapped_matrix(rw, op), set.strategy) {
        (Some(matrix @ [4 | 8, 8]), _) if set.avx2 && ty.element_type() == Type::f32() => {
            by_shuffling_rows(rw, source, matrix, zero)
        }
        (Some(matrix @ [16, 16]), TransposeStrategy::Shuffle16x16) => {
            by_shuffling_rows(rw, source, matrix, poison)
        }
        (Some([rows, columns]), TransposeStrategy::Shuffle | TransposeStrategy::Shuffle16x16) => {
            check_unrollable(rw, &shape, 1)?;
            let flat = reshape(rw, source, &[fixed(rows * columns)]);
            let lanes = (0..rows * columns).map(|lane| lane % rows * columns + lane / rows);
            shuffle(rw, flat, flat, &lanes.collect::<Vec<_>>())
        }
        _ => by_elements(rw, op)?,
    };
    let result = reshape(rw, moved, &shape);
    rw.replace_op(op, &[result]);
    Ok(())
}

fn by_elements(rw: &mut Rewriter, op: Transpose) -> Result<Value, Refusal> {
    let source = op.vector(rw);
    let permutation = op.permutation(rw);
    let last_moved = permutation.iter().enumerate().rposition(|(dim, &from)| dim as i64 != from);
    let permutation = &permutation[..last_moved.ok_or("the transpose changes nothing")? + 1];
    let outer = &dims_of(rw, source)[..permutation.len()];
    check_unrollable(rw, outer, 2)?;

    let start = poison(rw, op.result(rw).ty(rw));
    Ok(positions(outer).fold(start, |whole, position| {
        let part = extract(rw, source, &position);
        let place: Vec<i64> = permutation.iter().map(|&dim| position[dim as usize]).collect();
        insert(rw, part, whole, &place)
    }))
}

/// The elements of the transposed matrix in their order, in the shape of the matrix itself.
fn by_shuffling_rows(
    rw: &mut Rewriter,
    source: Value,
    size: [i64; 2],
    blank: fn(&mut Rewriter, Type) -> Value,
) -> Value {
    let shape = size.map(fixed);
    let matrix = reshape(rw, source, &shape);
    let rows = positions(&shape[..1]).map(|row| extract(rw, matrix, &row)).collect();
    let rows = butterfly::transpose(rw, rows, size[1]);
    let start = blank(rw, matrix.ty(rw));
    assemble(rw, start, &shape[..1], |_, row| rows[row[0] as usize])
}
