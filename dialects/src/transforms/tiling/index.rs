//! Index arithmetic that folds as it goes, and what can be known about its outcome.

use transform_ir::prelude::*;

use crate::slice::same_index;
use crate::{affine, scf};

pub(super) fn d(position: usize) -> AffineExpr {
    AffineExpr::dim(position)
}

pub(super) fn s(position: usize) -> AffineExpr {
    AffineExpr::symbol(position)
}

/// `expr` on the given dimensions and symbols.
pub(super) fn apply(
    rw: &mut Rewriter,
    expr: AffineExpr,
    dims: &[OpFoldResult],
    symbols: &[OpFoldResult],
) -> OpFoldResult {
    let map = AffineMap::new(dims.len(), symbols.len(), &[expr]);
    affine::apply_folded(rw, map, &[dims, symbols].concat())
}

pub(super) fn add(rw: &mut Rewriter, a: OpFoldResult, b: OpFoldResult) -> OpFoldResult {
    apply(rw, d(0) + d(1), &[a, b], &[])
}

pub(super) fn sub(rw: &mut Rewriter, a: OpFoldResult, b: OpFoldResult) -> OpFoldResult {
    apply(rw, d(0) - d(1), &[a, b], &[])
}

pub(super) fn min(rw: &mut Rewriter, a: OpFoldResult, b: OpFoldResult) -> OpFoldResult {
    affine::min_folded(rw, AffineMap::identity(2), &[a, b])
}

pub(super) fn max(rw: &mut Rewriter, a: OpFoldResult, b: OpFoldResult) -> OpFoldResult {
    affine::max_folded(rw, AffineMap::identity(2), &[a, b])
}

pub(super) fn as_value(index: OpFoldResult) -> Option<Value> {
    match index {
        OpFoldResult::Value(value) => Some(value),
        OpFoldResult::Attr(_) => None,
    }
}

/// How far the questions below follow a chain of definitions.
const MAX_DEPTH: usize = 8;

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
            [0, 1, 2].map(|bound| OpFoldResult::Value(op.operand(ir, bound)));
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

/// Whether `index` is known to be a multiple of the positive `factor`.
pub(super) fn is_multiple_of(ir: &Ir, index: OpFoldResult, factor: i64) -> bool {
    fn check(ir: &Ir, index: OpFoldResult, factor: i64, depth: usize) -> bool {
        if let Some(constant) = index.constant_int(ir) {
            return constant % factor == 0;
        }
        let Some(value) = as_value(index).filter(|_| depth < MAX_DEPTH) else { return false };
        let is_multiple = |index| check(ir, index, factor, depth + 1);
        if let Some(apply) = value.defined_by::<affine::Apply>(ir) {
            let scaled = |(position, &input): (usize, &Value)| {
                d(position) * if is_multiple(OpFoldResult::Value(input)) { factor } else { 1 }
            };
            let inputs: Vec<AffineExpr> = apply.inputs(ir).iter().enumerate().map(scaled).collect();
            let (dims, symbols) = inputs.split_at(apply.map(ir).num_dims());
            return apply.map(ir).results()[0].replace(dims, symbols).is_multiple_of(factor);
        }
        let ValueOwner::Argument(block, _) = value.owner(ir) else { return false };
        let mut counters = block.parent_op(ir).into_iter().flat_map(|op| counters(ir, op));
        counters.any(|it| it.variable == value && is_multiple(it.lower) && is_multiple(it.step))
    }
    factor == 1 || check(ir, index, factor, 0)
}

/// A constant that `size` never exceeds.
pub(super) fn upper_bound(ir: &Ir, size: OpFoldResult) -> Option<i64> {
    size.constant_int(ir).or_else(|| {
        let least = as_value(size)?.defined_by::<affine::Min>(ir)?;
        least.map(ir).results().iter().filter_map(|result| result.as_constant()).min()
    })
}

/// Whether two indices are equal, allowing for the same affine op having been created twice.
pub(super) fn equal(ir: &Ir, a: OpFoldResult, b: OpFoldResult) -> bool {
    let definition =
        |index| as_value(index)?.defining_op(ir).filter(|op| op.name(ir).dialect() == "affine");
    same_index(ir, a, b)
        || definition(a).zip(definition(b)).is_some_and(|(a, b)| {
            a.name(ir) == b.name(ir)
                && a.results(ir).len() == 1
                && a.is_pure(ir)
                && a.regions(ir).is_empty()
                && a.properties(ir) == b.properties(ir)
                && a.operands(ir) == b.operands(ir)
        })
}
