//! The index arithmetic of slices of slices, and of elements of slices.

use transform_ir::prelude::*;

use crate::affine::{self, ValueMap};
use crate::interfaces::Slice;
use crate::interfaces::slice::dropped_unit_dims;
use crate::{arith, linalg};

/// Computes `expr` on the given dimensions and symbols, with as few ops as it takes.
pub(crate) fn evaluate(
    rw: &mut Rewriter,
    expr: AffineExpr,
    dims: &[OpFoldResult],
    symbols: &[OpFoldResult],
) -> OpFoldResult {
    let map = AffineMap::new(dims.len(), symbols.len(), &[expr]);
    let inputs = [dims, symbols].concat();
    let bound = ValueMap::from_mixed(map, &inputs);
    let is_affine = bound.map.results()[0].is_pure_affine() || bound.canonicalize(rw).is_affine();
    let Some((operator, lhs, rhs)) = expr.as_binary().filter(|_| !is_affine) else {
        return affine::apply_folded(rw, map, &inputs);
    };
    // No affine map may multiply two counters of affine loops, or divide by one.
    let [lhs, rhs] = [lhs, rhs].map(|side| {
        let side = evaluate(rw, side, dims, symbols);
        arith::index_value(rw, side)
    });
    let outcome = match operator {
        AffineOperator::Add => arith::AddI::create(rw, lhs, rhs).result(rw),
        AffineOperator::Mul => arith::MulI::create(rw, lhs, rhs).result(rw),
        AffineOperator::FloorDiv => arith::FloorDivSI::create(rw, lhs, rhs).result(rw),
        AffineOperator::CeilDiv => arith::CeilDivSI::create(rw, lhs, rhs).result(rw),
        AffineOperator::Mod => {
            let quotient = arith::FloorDivSI::create(rw, lhs, rhs).result(rw);
            let multiple = arith::MulI::create(rw, quotient, rhs).result(rw);
            arith::SubI::create(rw, lhs, multiple).result(rw)
        }
    };
    outcome.into()
}

/// A value that a rewrite puts in place of a symbol may count an affine loop, and then has to be a dimension.
#[pattern]
pub(crate) fn demote_symbols(apply: affine::Apply, rw: &mut Rewriter) -> Matched {
    let map = apply.map(rw);
    let symbols = &apply.inputs(rw)[map.num_dims()..];
    require!(symbols.iter().any(|&it| affine::must_be_dim(it, rw)), "each symbol may be one");
    let inputs: Vec<OpFoldResult> = apply.inputs(rw).iter().map(|&it| it.into()).collect();
    let (dims, symbols) = inputs.split_at(map.num_dims());
    let valid = evaluate(rw, map.results()[0], dims, symbols);
    let valid = arith::index_value(rw, valid);
    rw.replace_op(apply, &[valid]);
    Ok(())
}

/// Computes what `result` makes of the `inputs`.
pub(crate) fn compute<const N: usize>(
    rw: &mut Rewriter,
    inputs: [OpFoldResult; N],
    result: impl FnOnce([AffineExpr; N]) -> AffineExpr,
) -> OpFoldResult {
    evaluate(rw, result(std::array::from_fn(AffineExpr::symbol)), &[], &inputs)
}

/// Computes the product of the `factors`.
pub(crate) fn product(rw: &mut Rewriter, factors: &[OpFoldResult]) -> OpFoldResult {
    let symbols = (0..factors.len()).map(AffineExpr::symbol);
    evaluate(rw, symbols.fold(AffineExpr::constant(1), |all, factor| all * factor), &[], factors)
}

/// Each of the `indices` as a value.
pub(crate) fn as_values(rw: &mut Rewriter, indices: &[OpFoldResult]) -> Vec<Value> {
    indices.iter().map(|&index| arith::index_value(rw, index)).collect()
}

/// `size` in the form that goes with an entry `typed` of a type: a value exactly if that is dynamic.
pub(crate) fn as_typed(rw: &mut Rewriter, size: OpFoldResult, typed: i64) -> OpFoldResult {
    match typed {
        DYNAMIC => arith::index_value(rw, size).into(),
        _ => OpFoldResult::index(typed),
    }
}

/// The sizes of a ranked tensor or memref, [as its type has them](as_typed).
pub(crate) fn typed_sizes(rw: &mut Rewriter, shaped: Value) -> Vec<OpFoldResult> {
    let shape = shaped.ty(rw).shape().unwrap_or(&[]);
    let size = |(dim, &typed): (usize, &i64)| {
        let size = linalg::dim(rw, shaped, dim);
        as_typed(rw, size, typed)
    };
    shape.iter().enumerate().map(size).collect()
}

/// The items whose flag in `dropped` is not set.
pub(crate) fn kept<T: Copy>(items: &[T], dropped: &[bool]) -> Vec<T> {
    let pairs = items.iter().zip(dropped);
    pairs.filter(|(_, is_dropped)| !**is_dropped).map(|(&item, _)| item).collect()
}

/// A slice, and which of its dimensions the tensor or view that stands for it leaves out.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) slice: Slice,
    pub(crate) dropped: Vec<bool>,
}

impl Part {
    /// The `slice` as the tensor `part` shows it. Of several dimensions of size one, the last stay.
    pub(crate) fn shown_by(ir: &Ir, slice: Slice, part: Value) -> Self {
        let backwards = |shape: &[i64]| Vec::from_iter(shape.iter().rev().copied());
        let shape = part.ty(ir).shape().unwrap_or(&[]);
        let dropped = dropped_unit_dims(&backwards(&slice.shape()), &backwards(shape));
        let mut dropped = dropped.unwrap_or_else(|| vec![false; slice.rank()]);
        dropped.reverse();
        Self { slice, dropped }
    }

    /// For each dimension of the part, the dimension of the whole that it runs along.
    pub(crate) fn kept_dims(&self) -> Vec<usize> {
        (0..self.dropped.len()).filter(|&dim| !self.dropped[dim]).collect()
    }

    /// The subscripts in the whole of the part's element at `indices`.
    pub(crate) fn locate(&self, rw: &mut Rewriter, indices: &[OpFoldResult]) -> Vec<OpFoldResult> {
        let mut located = self.slice.offsets.clone();
        for (dim, &index) in self.kept_dims().into_iter().zip(indices) {
            let inputs = [located[dim], index, self.slice.strides[dim]];
            located[dim] = compute(rw, inputs, |[offset, index, stride]| offset + index * stride);
        }
        located
    }

    /// The `inner` part of this part, as a part of the whole.
    pub(crate) fn narrow(&self, rw: &mut Rewriter, inner: &Part) -> Part {
        let mut narrowed = self.clone();
        let Slice { offsets, sizes, strides } = &mut narrowed.slice;
        for (position, dim) in self.kept_dims().into_iter().enumerate() {
            let inputs = [offsets[dim], inner.slice.offsets[position], strides[dim]];
            offsets[dim] = compute(rw, inputs, |[offset, index, stride]| offset + index * stride);
            sizes[dim] = inner.slice.sizes[position];
            strides[dim] = product(rw, &[inner.slice.strides[position], strides[dim]]);
            narrowed.dropped[dim] = inner.dropped[position];
        }
        narrowed
    }

    /// Refuses a slice whose constants the verifier would find to be outside `whole`. A program may
    /// hold such a slice as long as the numbers are hidden, for one in code that never runs.
    pub(crate) fn check_within(&self, ir: &Ir, whole: Value) -> Result<(), Refusal> {
        let is_negative =
            |entry: &OpFoldResult| entry.as_value().is_none() && entry.static_entry() < 0;
        require!(!self.slice.offsets.iter().any(is_negative), "the slice has a negative offset");
        Ok(self.slice.check_in_bounds(whole.ty(ir).shape().unwrap_or(&[]))?)
    }
}
