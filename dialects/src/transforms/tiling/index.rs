//! Index arithmetic that folds as it goes.

use transform_ir::prelude::*;

use crate::analysis::bounds;
use crate::{affine, scf};

pub(crate) fn d(position: usize) -> AffineExpr {
    AffineExpr::dim(position)
}

pub(crate) fn s(position: usize) -> AffineExpr {
    AffineExpr::symbol(position)
}

/// `expr` on the given dimensions and symbols.
pub(crate) fn apply(
    rw: &mut Rewriter,
    expr: AffineExpr,
    dims: &[OpFoldResult],
    symbols: &[OpFoldResult],
) -> OpFoldResult {
    let map = AffineMap::new(dims.len(), symbols.len(), &[expr]);
    affine::apply_folded(rw, map, &[dims, symbols].concat())
}

pub(crate) fn add(rw: &mut Rewriter, a: OpFoldResult, b: OpFoldResult) -> OpFoldResult {
    apply(rw, d(0) + d(1), &[a, b], &[])
}

pub(crate) fn sub(rw: &mut Rewriter, a: OpFoldResult, b: OpFoldResult) -> OpFoldResult {
    apply(rw, d(0) - d(1), &[a, b], &[])
}

pub(crate) fn min(rw: &mut Rewriter, a: OpFoldResult, b: OpFoldResult) -> OpFoldResult {
    affine::min_folded(rw, AffineMap::identity(2), &[a, b])
}

pub(crate) fn max(rw: &mut Rewriter, a: OpFoldResult, b: OpFoldResult) -> OpFoldResult {
    affine::max_folded(rw, AffineMap::identity(2), &[a, b])
}

pub(super) fn as_value(index: OpFoldResult) -> Option<Value> {
    match index {
        OpFoldResult::Value(value) => Some(value),
        OpFoldResult::Attr(_) => None,
    }
}

/// One counter of an `scf.for` or `scf.forall`.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub(super) variable: Value,
    pub(super) lower: OpFoldResult,
    pub(super) upper: OpFoldResult,
    pub(super) step: OpFoldResult,
}

/// The counters of `op`; none if it is no such loop.
pub(super) fn counters(ir: &Ir, op: Op) -> Vec<Counter> {
    if let Some(sequential) = op.cast::<scf::For>(ir) {
        let [lower, upper, step] =
            [sequential.lower_bound(ir), sequential.upper_bound(ir), sequential.step(ir)]
                .map(Into::into);
        return vec![Counter { variable: sequential.induction_variable(ir), lower, upper, step }];
    }
    let Some(forall) = op.cast::<scf::Forall>(ir) else { return Vec::new() };
    let (lower, upper, steps) =
        (forall.lower_bounds(ir), forall.upper_bounds(ir), forall.steps(ir));
    let counter = |(dim, &variable): (usize, &Value)| Counter {
        variable,
        lower: lower[dim],
        upper: upper[dim],
        step: steps[dim],
    };
    forall.induction_variables(ir).iter().enumerate().map(counter).collect()
}

/// `value`, raised to `least` unless it is known to be that large.
pub(crate) fn at_least(rw: &mut Rewriter, value: OpFoldResult, least: i64) -> OpFoldResult {
    if bounds::is_at_most(rw, least, value) {
        value
    } else {
        max(rw, OpFoldResult::index(least), value)
    }
}
