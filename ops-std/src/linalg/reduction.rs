//! Computing a reduction in independent parts.

use transform_dialects::linalg::StructuredOp;
use transform_dialects::reductions::{self, PartialReduction, SplitMethod, Splitting};
use transform_dialects::tiling::{LoopKind, Tiling};
use transform_runtime::prelude::*;

use super::failures::{attempt_failed, linalg_target, rewrite_all};

/// Splits the reduction loop of each structured op on tensors into a parallel loop over partial results
/// and a shorter reduction, and adds an op that combines those results.
///
/// Fails silenceably, and changes nothing, unless the factor divides the loop's static trip count, and each
/// result is accumulated by one associative and commutative op.
#[transform_op(
    name = "structured.split_reduction",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct SplitReduction {
    /// The ops to split.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The number of partial results.
    #[attr(default)]
    split_factor: i64,
    /// Where their dimension stands among those of the result.
    #[attr(default)]
    insert_split_dimension: i64,
    /// The partial results take the iterations in turn, and not in blocks.
    #[attr]
    inner_parallel: bool,
    /// Scales the subscripts of the inputs in place of reshaping them. The factor is then the number of
    /// iterations in each partial result.
    #[attr]
    use_scaling_algorithm: bool,
    /// Creates the partial results with `bufferization.alloc_tensor`, and not `tensor.empty`.
    #[attr]
    use_alloc: bool,
    /// The ops that create them.
    #[produces]
    init_or_alloc_op: OpHandle,
    /// The ops that fill them with the neutral element.
    #[produces]
    fill_op: OpHandle,
    /// The ops that compute them.
    #[produces]
    split_linalg_op: OpHandle,
    /// The ops that combine them.
    #[produces]
    combining_linalg_op: OpHandle,
}

impl Apply for SplitReduction {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Op>, Vec<Op>, Vec<Op>)> {
        let mut splitting = Splitting::new(self.split_factor);
        splitting.position = usize::try_from(self.insert_split_dimension)
            .map_err(|_| "expected insert_split_dimension not to be negative")?;
        splitting.allocates = self.use_alloc;
        if self.use_scaling_algorithm {
            splitting.method = SplitMethod::Scaled;
        } else if self.inner_parallel {
            splitting.method = SplitMethod::Interleaved;
        }
        let targets: Vec<Op> = self.target.iter().map(|target| target.op()).collect();
        let [mut allocations, mut fills, mut ops, mut merges] = [const { Vec::new() }; 4];
        rewrite_all(rw, &targets, |rw, _, target| {
            let failed = attempt_failed(rw, self.op(), target);
            let target = linalg_target(rw, target)?;
            let split = reductions::split(rw, &target, &splitting).map_err(failed)?;
            allocations.extend(split.allocations);
            fills.extend(split.fills);
            ops.push(split.op);
            merges.extend(split.merges);
            Ok(())
        })?;
        Ok((allocations, fills, ops, merges))
    }
}

/// The fills for each result, the partial ops, the merges and the outermost loops.
type TiledReductions = (Vec<Vec<Op>>, Vec<Op>, Vec<Op>, Vec<Op>);

/// What the two ops that tile reductions have in common.
struct ReductionTiling<'a> {
    tiling: Tiling,
    dims: &'a [i64],
    num_fills: usize,
    /// What the script's op says when a target refuses.
    summary: &'static str,
}

impl ReductionTiling<'_> {
    fn apply(&self, rw: &mut Rewriter, targets: &[Op]) -> Outcome<TiledReductions> {
        let dims: Result<Vec<usize>, _> = self.dims.iter().map(|&dim| dim.try_into()).collect();
        let dims = dims.map_err(|_| "expected reduction_dims not to be negative")?;
        let is_tiled = self.tiling.sizes.iter().any(|size| size.constant_int(rw) != Some(0));
        require!(is_tiled || targets.is_empty(), "{}: all sizes are zero", self.summary);
        let mut all: TiledReductions = (vec![Vec::new(); self.num_fills], vec![], vec![], vec![]);
        rewrite_all(rw, targets, |rw, _, target| {
            let tiled = reductions::tile(rw, target, &self.tiling, &dims)
                .map_err(|reason| self.failure(rw, target, &reason))?;
            let (fills, ops, merges, loops) = &mut all;
            require!(
                tiled.fills.len() == fills.len(),
                "expected a handle for the fill of each of {} results, got {}",
                tiled.fills.len(),
                fills.len()
            );
            fills.iter_mut().zip(tiled.fills).for_each(|(all, fill)| all.push(fill));
            ops.push(tiled.op);
            merges.extend(tiled.merges);
            loops.push(tiled.loops[0]);
            Ok(())
        })?;
        Ok(all)
    }

    /// One error at the target that has the reason, and one at the script.
    fn failure(&self, ir: &Ir, target: Op, reason: &Refusal) -> Failure {
        let at_target = silenceable!("'{}' op {reason}", target.name(ir)).at(target.location(ir));
        match target.interface::<dyn PartialReduction>(ir) {
            Some(_) => at_target.and(Failure::silenceable(self.summary)),
            None => at_target,
        }
    }
}

fn constant_sizes(sizes: &[i64]) -> Vec<OpFoldResult> {
    sizes.iter().copied().map(OpFoldResult::index).collect()
}

/// Tiles the reduction loops of each target with `scf.for`. Each iteration of a tile accumulates into a
/// partial result of its own, so the tiled op is parallel; a `linalg.reduce` then combines them.
///
/// Fails silenceably, and changes nothing, if a target is not on tensors, a parallel loop has a size, or a
/// result is not accumulated by one associative and commutative op.
#[transform_op(
    name = "structured.tile_reduction_using_for",
    payload = modifies,
    reports_tracking,
    format = "$target (`reduction_dims` `=` $reduction_dims^)? `by` `tile_sizes` `=` $tile_sizes \
              attr-dict `:` functional-type(operands, results)"
)]
pub struct TileReductionUsingFor {
    /// The ops to tile: structured ops, or any that implement `PartialReduction`.
    #[consumes]
    target: OpHandle,
    /// The loops that get a dimension in the partial results. The default is all the reductions.
    #[attr(default)]
    reduction_dims: Vec<i64>,
    /// The size of a tile along each loop. A loop whose size is zero or missing is not tiled.
    #[attr(default)]
    tile_sizes: Vec<i64>,
    /// For each result of a target, the ops that fill its partial results with the neutral element.
    #[produces]
    fill_op: Vec<OpHandle>,
    /// The ops that accumulate one tile.
    #[produces]
    split_op: OpHandle,
    /// The ops that combine the partial results.
    #[produces]
    combining_op: OpHandle,
    /// The outermost loops.
    #[produces]
    for_op: OpHandle,
}

impl Apply for TileReductionUsingFor {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<TiledReductions> {
        let tiling = ReductionTiling {
            tiling: Tiling::new(LoopKind::For, &constant_sizes(&self.tile_sizes)),
            dims: &self.reduction_dims,
            num_fills: self.fill_op.len(),
            summary: "failed to tile using partial reduction",
        };
        tiling.apply(rw, &self.target)
    }
}

/// Shares the reduction loops of each target among the threads of an `scf.forall`. Each accumulates into a
/// partial result of its own; a `linalg.reduce` then combines them.
///
/// Fails silenceably, and changes nothing, if a target is not on tensors, a parallel loop has a size, or a
/// result is not accumulated by one associative and commutative op.
#[transform_op(
    name = "structured.tile_reduction_using_forall",
    payload = modifies,
    reports_tracking,
    format = "$target (`reduction_dims` `=` $reduction_dims^)? `by` (`num_threads` `=` \
              $num_threads^)? (`tile_sizes` `=` $tile_sizes^)? (`mapping` `=` $mapping^)? \
              attr-dict `:` functional-type(operands, results)"
)]
pub struct TileReductionUsingForall {
    /// The ops to tile: structured ops, or any that implement `PartialReduction`.
    #[consumes]
    target: OpHandle,
    /// The loops that get a dimension in the partial results. The default is all the reductions.
    #[attr(default)]
    reduction_dims: Vec<i64>,
    /// The number of threads along each loop. A loop with zero or nothing is not tiled.
    #[attr(default)]
    num_threads: DenseI64,
    /// The iterations of each thread along each loop. It is ignored if there is `num_threads`.
    #[attr(default)]
    tile_sizes: DenseI64,
    /// The `mapping` attribute of the `scf.forall`.
    #[attr]
    mapping: Option<Vec<Attr>>,
    /// For each result of a target, the ops that fill its partial results with the neutral element.
    #[produces]
    fill_op: Vec<OpHandle>,
    /// The ops that accumulate one tile.
    #[produces]
    split_op: OpHandle,
    /// The ops that combine the partial results.
    #[produces]
    combining_op: OpHandle,
    /// The loops.
    #[produces]
    forall_op: OpHandle,
}

impl Apply for TileReductionUsingForall {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<TiledReductions> {
        let mut tiling = match self.num_threads {
            [] => Tiling::new(LoopKind::Forall, &constant_sizes(self.tile_sizes)),
            counts => Tiling::new(LoopKind::Threads, &constant_sizes(counts)),
        };
        tiling.mapping = self.mapping.as_deref().map(Attr::array);
        let tiling = ReductionTiling {
            tiling,
            dims: &self.reduction_dims,
            num_fills: self.fill_op.len(),
            summary: "could not tile reduction",
        };
        tiling.apply(rw, &self.target)
    }
}
