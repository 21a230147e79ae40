//! Tiling reduction loops over partial results.
//!
//! ```text
//! with scf.for:       for k in 0..n step 4 { p[0..4] += x[k..k + 4] }         s += sum(p)
//! with scf.forall:    forall t in 0..4 { p[t] += sum(t-th quarter of x) }     s += sum(p)
//! ```

use transform_ir::prelude::*;

use super::PartialReduction;
use super::combining::reduction_loops;
use crate::interfaces::destination_style;
use crate::interfaces::slice::static_list;
use crate::tensor::{self, shape_of};
use crate::tiling::index::{self, s};
use crate::tiling::loops::{self, Axis};
use crate::tiling::{self, LoopKind, Tile, TiledOp, Tiling};
use crate::transforms::assemble;
use crate::{linalg, scf};

/// The outcome of tiling a reduction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TiledReduction {
    /// For each result, the op that fills the partial results with the neutral element.
    pub fills: Vec<Op>,
    /// The op that accumulates one tile.
    pub op: Op,
    /// For each result, the op that combines the partial results.
    pub merges: Vec<Op>,
    /// The new loops, outermost first.
    pub loops: Vec<Op>,
}

/// Replaces `op` with loops over tiles of its reductions, and ops that combine their partial results.
/// Those have a dimension for each of the loops `dims`, or for each reduction if `dims` is empty.
///
/// ```
/// use transform_dialects::tiling::{LoopKind, Tiling};
/// use transform_dialects::{linalg, reductions};
/// use transform_ir::prelude::*;
///
/// let rw = &mut Rewriter::new();
/// let text = "func.func @f(%a: tensor<64xf32>, %s: tensor<f32>) -> tensor<f32> {
///   %0 = linalg.dot ins(%a, %a : tensor<64xf32>, tensor<64xf32>) outs(%s : tensor<f32>) -> tensor<f32>
///   return %0 : tensor<f32>
/// }";
/// let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
/// let dot = module.walk(rw).find(|op| op.is::<linalg::Dot>(rw)).unwrap();
///
/// let tiled = reductions::tile(rw, dot, &Tiling::new(LoopKind::For, &[OpFoldResult::index(8)]), &[])?;
/// assert_eq!(tiled.op.result(rw, 0).ty(rw).to_string(), "tensor<8xf32>");
/// # Ok::<(), Diagnostic>(())
/// ```
///
/// # Errors
/// If the op is no [`PartialReduction`] on tensors, or a tiled loop is no reduction.
pub fn tile(
    rw: &mut Rewriter,
    op: Op,
    tiling: &Tiling,
    dims: &[usize],
) -> Result<TiledReduction, Refusal> {
    let partial = op.interface::<dyn PartialReduction>(rw);
    let partial = partial.ok_or("Operation should implement PartialReductionOpInterface")?;
    let tileable = tiling::require_sliceable(rw, op)?;
    let inits = destination_style::inits(rw, op).unwrap_or_default().to_vec();
    let has_buffers = op.operands(rw).iter().any(|operand| operand.ty(rw).is_memref());
    require!(!inits.is_empty() && !has_buffers, "expected operation to have tensor semantics");

    let kinds = tileable.loop_kinds(rw);
    let reductions = reduction_loops(&kinds);
    let dims = if dims.is_empty() { &reductions } else { dims };
    let tiled_dims = tiling.check(rw, op, kinds.len())?;
    check_dims(tiling.kind, &reductions, dims, &tiled_dims)?;

    assemble::rewrite_at(rw, op, |rw| {
        let whole = Tile::whole(tileable.loop_extents(rw));
        let axis = |&dim: &usize| {
            let size = tiling.size(rw, dim);
            Axis::new(rw, tiling.kind, dim, whole.sizes[dim], size)
        };
        let axes = tiled_dims.iter().map(axis).collect();
        let builder = Builder { op: &*partial, kind: tiling.kind, dims, axes, whole };
        let tiled = builder.build(rw, &inits, tiling.mapping)?;
        let results: Vec<Value> = tiled.merges.iter().map(|merge| merge.result(rw, 0)).collect();
        rw.replace_op(op, &results);
        Ok(tiled)
    })
}

fn check_dims(
    kind: LoopKind,
    reductions: &[usize],
    dims: &[usize],
    tiled: &[usize],
) -> Result<(), Refusal> {
    require!(!tiled.is_empty(), "no loop is tiled");
    require!(
        tiled.iter().all(|dim| reductions.contains(dim)),
        "tiling parallel dimensions is not supported with partial reduction tiling strategies"
    );
    for (position, dim) in dims.iter().enumerate() {
        require!(reductions.contains(dim), "loop #{dim} is no reduction");
        require!(!dims[..position].contains(dim), "loop #{dim} is named twice");
    }
    require!(
        kind == LoopKind::For || tiled.iter().all(|dim| dims.contains(dim)),
        "threads along a loop that has no partial results would race"
    );
    Ok(())
}

struct Builder<'a> {
    op: &'a dyn PartialReduction,
    kind: LoopKind,
    /// The loops that have a dimension in the partial results.
    dims: &'a [usize],
    axes: Vec<Axis>,
    whole: Tile,
}

impl Builder<'_> {
    fn build(
        &self,
        rw: &mut Rewriter,
        inits: &[Value],
        mapping: Option<Attr>,
    ) -> Result<TiledReduction, Refusal> {
        let counts: Vec<_> = self.dims.iter().map(|&dim| self.count_partials(rw, dim)).collect();
        let mut result_sizes = Vec::new();
        let mut fills = Vec::new();
        for (number, &init) in inits.iter().enumerate() {
            let rank = shape_of(rw, init).len();
            let size = |dim| match self.op.loop_along(rw, number, dim) {
                Some(loop_dim) => self.whole.sizes[loop_dim],
                None => assemble::typed_size(rw, init, dim),
            };
            let sizes: Vec<OpFoldResult> = (0..rank).map(size).collect();
            let partial =
                assemble::empty(rw, &[&sizes[..], &counts].concat(), init.ty(rw).element_type());
            let neutral = self.op.neutral_element(rw, number)?;
            fills.push(assemble::fill(rw, neutral, partial));
            result_sizes.push(sizes);
        }

        let neutral: Vec<Value> = fills.iter().map(|fill| fill.result(rw, 0)).collect();
        let body = |rw: &mut Rewriter, counters: &[Value], partials: &[Value]| {
            self.accumulate(rw, counters, partials, &result_sizes)
        };
        let mut tiled = match self.kind {
            LoopKind::For => loops::sequential(rw, &self.axes, &neutral, body)?,
            _ => loops::parallel(rw, &self.axes, &neutral, mapping, body)?,
        };
        if self.kind == LoopKind::NormalizedForall {
            tiled.loops[0] = loops::normalize(rw, scf::Forall::from_op_unchecked(tiled.loops[0]));
        }

        let outermost = tiled.loops[0];
        rw.set_insertion_point(InsertPoint::After(outermost));
        let merge = |(number, &init)| self.merge(rw, number, outermost.result(rw, number), init);
        let merges = inits.iter().enumerate().map(merge).collect();
        Ok(TiledReduction { fills, op: tiled.op, merges, loops: tiled.loops })
    }

    /// How many partial results there are along loop `dim`: one for each iteration of a tile that an
    /// `scf.for` runs, or one for each thread.
    fn count_partials(&self, rw: &mut Rewriter, dim: usize) -> OpFoldResult {
        let extent = self.whole.sizes[dim];
        let axis = self.axes.iter().find(|axis| axis.dim == dim);
        match (self.kind, axis.map(Axis::bounds)) {
            (LoopKind::For, None) => extent,
            (LoopKind::For, Some([_, _, step])) => step,
            (_, None) => OpFoldResult::index(1),
            (_, Some([_, end, step])) => index::apply(rw, s(0).ceil_div(s(1)), &[], &[end, step]),
        }
    }

    /// Creates the body of the loops, which have these `counters` and carry these `partials`.
    fn accumulate(
        &self,
        rw: &mut Rewriter,
        counters: &[Value],
        partials: &[Value],
        result_sizes: &[Vec<OpFoldResult>],
    ) -> Result<TiledOp, Refusal> {
        let mut tile = self.whole.clone();
        for (axis, &counter) in self.axes.iter().zip(counters) {
            (tile.offsets[axis.dim], tile.sizes[axis.dim]) = axis.range(rw, counter);
        }
        let is_sequential = self.kind == LoopKind::For;
        let mut own = Tile::whole(self.dims.iter().map(|&dim| tile.sizes[dim]).collect());
        if !is_sequential {
            own.sizes.fill(OpFoldResult::index(1));
            for (axis, &counter) in self.axes.iter().zip(counters) {
                let [_, _, step] = axis.bounds();
                let position = self.dims.iter().position(|&dim| dim == axis.dim);
                own.offsets[position.expect("each thread has a partial result")] =
                    index::apply(rw, s(0).floor_div(s(1)), &[], &[counter.into(), step]);
            }
        }

        let mut places = Vec::new();
        let mut slices = Vec::new();
        for (&partial, sizes) in partials.iter().zip(result_sizes) {
            let mut place = Tile::whole(sizes.clone());
            place.offsets.extend(&own.offsets);
            place.sizes.extend(&own.sizes);
            let shape = static_list(if is_sequential { &place.sizes } else { sizes });
            let ty = partial.ty(rw).with_shape(&shape);
            slices.push(tensor::ExtractSlice::build_as(rw, partial, &place.to_slice(), ty));
            places.push(place);
        }
        let accumulators: Vec<Value> = slices.iter().map(|slice| slice.part(rw)).collect();
        let spread = if is_sequential { self.dims } else { &[] };
        let op = self.op.accumulate(rw, &tile, spread, &accumulators)?;
        // As in an ordinary tile, the slices of the inits follow those of the inputs.
        for slice in slices {
            if slice.users(rw).all(|user| user == op) {
                rw.move_op(*slice, InsertPoint::Before(op));
            }
        }
        Ok(TiledOp { op, parts: op.results(rw).zip(places).collect() })
    }

    /// Combines the `partial` results for result number `number` into its `init`.
    fn merge(&self, rw: &mut Rewriter, number: usize, partial: Value, init: Value) -> Op {
        let shape = shape_of(rw, init);
        let added = &shape_of(rw, partial)[shape.len()..];
        let partial =
            tensor::cast_to(rw, partial, partial.ty(rw).with_shape(&[shape, added].concat()));
        let dims: Vec<i64> =
            (shape.len()..shape.len() + added.len()).map(|dim| dim as i64).collect();
        *linalg::Reduce::create(rw, &[partial], &[init], &dims, |rw, pair| {
            vec![self.op.combine(rw, number, pair[0], pair[1])]
        })
    }
}
