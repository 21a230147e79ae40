//! Breaking `vector.multi_reduction` down.
//!
//! The source is transposed and flattened to a matrix, with one dimension for all that is kept and one
//! for all that is reduced. Then either its rows are combined elementwise, or each row is reduced.
//!
//! ```text
//! multi_reduction <add>, %m, %acc [0]      becomes      addf %m[1], (addf %m[0], %acc)
//! ```

use transform_dialects::func;
use transform_dialects::vector::types::{Dim, vector_of};
use transform_dialects::vector::{MultiReduction, Reduction};
use transform_ir::prelude::*;

use super::arithmetic::Arithmetic;
use super::masking::{Masked, under};
use super::parts::{
    assemble, broadcast, check_unrollable, count, dims_of, extract, reshape, transpose, zero,
};

/// Which kind of dimension ends up innermost.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
#[non_exhaustive]
pub enum ReductionStrategy {
    /// The kept ones, so that whole vectors are combined elementwise.
    #[attr_enum(name = "innerparallel")]
    InnerParallel,
    /// The reduced ones, so that each element of the result is a `vector.reduction`.
    #[attr_enum(name = "innerreduction")]
    InnerReduction,
}

/// Breaks `vector.multi_reduction` down by a strategy.
#[pattern_set]
pub struct LowerMultiReduction {
    /// What each becomes. Where that would unroll a scalable dimension, the other is used.
    pub strategy: ReductionStrategy,
}

/// A [`ReductionStrategy`] as the pass spells it.
#[derive(AttrEnum, Clone, Copy, PartialEq)]
enum Innermost {
    InnerParallel,
    InnerReduction,
}

/// Breaks each `vector.multi_reduction` down into elementwise ops or 1-D reductions.
#[pass(
    name = "lower-vector-multi-reduction",
    on = func::Func,
    patterns = LowerMultiReduction {
        strategy: match self.lowering_strategy {
            Innermost::InnerParallel => ReductionStrategy::InnerParallel,
            Innermost::InnerReduction => ReductionStrategy::InnerReduction,
        }
    }
)]
struct LowerVectorMultiReduction {
    /// Which kind of dimension ends up innermost.
    #[option(default = Innermost::InnerParallel)]
    lowering_strategy: Innermost,
}

/// The one dimension that holds as many elements as all of `dims`.
fn flattened(dims: &[Dim]) -> Dim {
    Dim { size: count(dims), is_scalable: dims.iter().any(|dim| dim.is_scalable) }
}

/// A reduction along any dimensions is one along a dimension of a matrix.
#[pattern(set = LowerMultiReduction)]
fn reduce_as_matrix(op: MultiReduction, rw: &mut Rewriter, set: &LowerMultiReduction) -> Matched {
    let source = op.source(rw);
    let acc = op.acc(rw);
    let shape = dims_of(rw, source);
    let arithmetic = Arithmetic::of(op.kind(rw), acc.ty(rw))?;
    let masked = Masked::enter(rw, *op);
    let is_reduced = |dim: &usize| op.reduction_dims(rw).contains(&(*dim as i64));
    let (reduced, kept): (Vec<usize>, Vec<usize>) = (0..shape.len()).partition(is_reduced);
    if reduced.is_empty() {
        let result = arithmetic.accumulate(rw, source, acc, masked.mask);
        masked.replace(rw, &[result]);
        return Ok(());
    }
    let scalable = shape.iter().filter(|dim| dim.is_scalable).count();
    require!(scalable <= 1, "several scalable dimensions cannot be flattened");
    require!(count(&shape) < i64::MAX, "the vector is too long to be flattened");

    let kept_shape: Vec<Dim> = kept.iter().map(|&dim| shape[dim]).collect();
    let results = flattened(&kept_shape);
    let steps = flattened(&reduced.iter().map(|&dim| shape[dim]).collect::<Vec<_>>());
    let is_elementwise = results.is_scalable
        || set.strategy == ReductionStrategy::InnerParallel && !steps.is_scalable;
    let (order, matrix) = match is_elementwise {
        true => ([&reduced[..], &kept[..]].concat(), [steps, results]),
        false => ([&kept[..], &reduced[..]].concat(), [results, steps]),
    };
    check_unrollable(rw, &matrix[..1], 6)?;

    let mask = masked.mask.map(|mask| transpose(rw, mask, &order));
    let source = transpose(rw, source, &order);
    // With nothing kept, the source is one row, which the elementwise form needs as a column.
    let flat = if kept.is_empty() { [results, steps] } else { matrix };
    let mut mask = mask.map(|mask| reshape(rw, mask, &flat));
    let mut source = reshape(rw, source, &flat);
    let acc_type = vector_of(&[results], acc.ty(rw).element_type());
    let acc =
        if kept.is_empty() { broadcast(rw, acc, acc_type) } else { reshape(rw, acc, &[results]) };
    if kept.is_empty() && is_elementwise {
        mask = mask.map(|mask| transpose(rw, mask, &[1, 0]));
        source = transpose(rw, source, &[1, 0]);
    }

    let result = if is_elementwise {
        (0..steps.size).fold(acc, |acc, step| {
            let row = extract(rw, source, &[step]);
            let mask = mask.map(|mask| extract(rw, mask, &[step]));
            arithmetic.accumulate(rw, row, acc, mask)
        })
    } else {
        let start = zero(rw, acc_type);
        assemble(rw, start, &[results], |rw, position| {
            let row = extract(rw, source, position);
            let acc = extract(rw, acc, position);
            let mask = mask.map(|mask| extract(rw, mask, position));
            let reduction = Reduction::build(rw, arithmetic.kind, row, Some(acc));
            under(rw, mask, *reduction).result(rw, 0)
        })
    };
    let result =
        if kept.is_empty() { extract(rw, result, &[0]) } else { reshape(rw, result, &kept_shape) };
    masked.replace(rw, &[result]);
    Ok(())
}
