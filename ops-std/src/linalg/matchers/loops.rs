//! The predicates on the loops of a structured op.

use transform_dialects::linalg::{IteratorType, classify};
use transform_runtime::prelude::*;

use super::{structured, verify_predicate};
use crate::transform::positions::Positions;

/// The number of loops of the structured op.
#[transform_op(
    name = "match.structured.rank",
    payload = reads,
    format = "$target attr-dict `:` custom<SemiFunctionType>(type($target), type($rank), \"false\")"
)]
pub struct MatchStructuredRank {
    /// The op being matched.
    #[reads]
    target: OpHandle,
    /// The number.
    #[produces]
    rank: Param<i64>,
}

impl Match for MatchStructuredRank {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome<Vec<i64>> {
        let target = structured(ir, op)?;
        Ok(vec![target.num_loops() as i64])
    }
}

/// Checks that the structured op has the chosen loops, optionally of one kind, and captures their
/// sizes.
///
/// The choice is `all`, a list such as `0, -1`, where `-1` is the last, or `except(..)` of a list.
#[transform_op(
    name = "match.structured.dim",
    payload = reads,
    format = "$target `[` custom<TransformMatchDims>($raw_dim_list, $is_inverted, $is_all) `]` \
              attr-dict `:` custom<SemiFunctionType>(type($target), type($sizes))"
)]
pub struct MatchStructuredDim {
    /// The op being matched.
    #[reads]
    target: OpHandle,
    /// The listed loops.
    #[attr]
    raw_dim_list: DenseI64,
    /// Chooses the loops that are not listed.
    #[attr]
    is_inverted: bool,
    /// Chooses every loop.
    #[attr]
    is_all: bool,
    /// They must be parallel.
    #[attr]
    parallel: bool,
    /// They must be reductions.
    #[attr]
    reduction: bool,
    /// Their sizes; the lowest 64-bit integer for a dynamic one.
    #[produces]
    sizes: Option<Param<i64>>,
}

impl MatchStructuredDim {
    fn positions(&self) -> Positions<'_> {
        Positions { listed: self.raw_dim_list, is_inverted: self.is_inverted, is_all: self.is_all }
    }
}

impl Match for MatchStructuredDim {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome<Option<Vec<i64>>> {
        let target = structured(ir, op)?;
        let kinds = target.iterator_types();
        let dims = (self.positions().expand(kinds.len())).map_err(|failure| {
            failure.with_note(
                op.location(ir),
                "while considering dimensions of this payload operation",
            )
        })?;
        for (required, kind) in
            [(self.parallel, IteratorType::Parallel), (self.reduction, IteratorType::Reduction)]
        {
            if let Some(dim) = dims.iter().find(|&&dim| required && kinds[dim] != kind) {
                return Err(silenceable!("expects dimension #{dim} to be {}", kind.keyword()));
            }
        }
        Ok(self.sizes.as_ref().map(|_| {
            let sizes = target.static_extents(ir);
            dims.iter().map(|&dim| sizes[dim]).collect()
        }))
    }
}

impl Verify for MatchStructuredDim {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_predicate(ir, self.op())?;
        ensure!(
            !(self.parallel && self.reduction),
            self,
            ir,
            "cannot request the same dimension to be both parallel and reduction"
        );
        self.positions().verify(ir, self.op())
    }
}

/// One param's numbers.
type List = Vec<i64>;

fn list(dims: Vec<usize>) -> List {
    dims.into_iter().map(|dim| dim as i64).collect()
}

/// Sorts the loops of an op with two inputs and one init by their part in
/// `C[batch, m, n] += A[batch, m, k] * B[batch, k, n]`. The body is not looked at.
#[transform_op(name = "match.structured.classify_contraction_dims", payload = reads)]
pub struct MatchStructuredClassifyContractionDims {
    /// The op being matched.
    #[reads]
    target: OpHandle,
    /// The parallel loops that index all three operands.
    #[produces]
    batch: Param<i64>,
    /// The parallel loops that index `A` and `C` only.
    #[produces]
    m: Param<i64>,
    /// The parallel loops that index `B` and `C` only.
    #[produces]
    n: Param<i64>,
    /// The reductions that index `A` and `B`.
    #[produces]
    k: Param<i64>,
}

impl Match for MatchStructuredClassifyContractionDims {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome<(List, List, List, List)> {
        let target = structured(ir, op)?;
        let dims = classify::contraction_dims(ir, &target)
            .ok_or("could not infer contraction dimensions")?;
        Ok([dims.batch, dims.m, dims.n, dims.k].map(list).into())
    }
}

/// Sorts the loops of an op with an image, a filter and one init by their part in a convolution.
/// The body is not looked at.
#[transform_op(name = "match.structured.classify_convolution_dims", payload = reads)]
pub struct MatchStructuredClassifyConvolutionDims {
    /// The op being matched.
    #[reads]
    target: OpHandle,
    /// The parallel loops that index the image and the result only.
    #[produces]
    batch: Param<i64>,
    /// The parallel loops that move the window.
    #[produces]
    output_image: Param<i64>,
    /// The parallel loops that index the filter and the result only.
    #[produces]
    output_channel: Param<i64>,
    /// The reductions over the window.
    #[produces]
    filter_loop: Param<i64>,
    /// The other reductions that index the image and the filter.
    #[produces]
    input_channel: Param<i64>,
    /// The parallel loops that index all three operands.
    #[produces]
    depth: Param<i64>,
    /// The step in the image of each `output_image` loop.
    #[produces]
    strides: Param<i64>,
    /// The step in the image of each `filter_loop` loop.
    #[produces]
    dilations: Param<i64>,
}

impl Match for MatchStructuredClassifyConvolutionDims {
    fn match_one(
        &self,
        op: Op,
        ir: &Ir,
    ) -> Outcome<(List, List, List, List, List, List, List, List)> {
        let target = structured(ir, op)?;
        let dims = classify::convolution_dims(ir, &target)
            .ok_or("could not infer convolution dimensions")?;
        Ok((
            list(dims.batch),
            list(dims.output_image),
            list(dims.output_channel),
            list(dims.filter_loop),
            list(dims.input_channel),
            list(dims.depth),
            dims.strides,
            dims.dilations,
        ))
    }
}
