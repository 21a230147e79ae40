//! Tiling with `scf.for` and `scf.forall`.

use transform_dialects::tiling::{self, LoopKind, Tiled, Tiling};
use transform_runtime::prelude::*;

use super::refused;

/// Replaces each target with a nest of `scf.for` loops over its tiles.
///
/// There is a size for each loop of the target, outermost first; a loop whose size is zero or
/// missing is not tiled. A size in brackets, as in `[4]`, is multiplied by `vector.vscale`. A size
/// that is computed at run time counts as one if it is less.
///
/// Fails silenceably, and leaves the target as it is, if its tiles would not add up to it, or would
/// reorder iterations that depend on each other.
#[transform_op(
    name = "structured.tile_using_for",
    payload = modifies,
    reports_tracking,
    format = "$target `tile_sizes` \
              custom<DynamicIndexList>($dynamic_sizes, $static_sizes, $scalable_sizes) \
              (`interchange` `=` $interchange^)? attr-dict `:` functional-type(operands, results)"
)]
pub struct TileUsingFor {
    /// The ops to tile.
    #[consumes]
    target: OpHandle,
    /// The size of a tile along each loop.
    #[mixed(operands = "dynamic_sizes", constants = "static_sizes", scalable = "scalable_sizes")]
    sizes: Sizes,
    /// The target's loops in the order that the new loops take, outermost first.
    #[attr]
    interchange: Option<DenseI64>,
    /// The ops that compute one tile.
    #[produces]
    tiled_linalg_op: OpHandle,
    /// The new loops, outermost first: one handle for each size that is not zero.
    #[produces]
    loops: Vec<OpHandle>,
}

/// The number of loops that `sizes` ask for.
pub(super) fn count_tiled(sizes: &Sizes) -> usize {
    sizes.constants().iter().filter(|&&size| size != 0).count()
}

/// Checks that each operand of a list has its place in it.
pub(super) fn verify_sizes(ir: &Ir, op: Op, sizes: &Sizes) -> VerifyResult {
    let (found, places) =
        (sizes.operands().len(), transform_dialects::slice::count_dynamic(sizes.constants()));
    ensure!(found == places, op, ir, "expected {places} dynamic sizes, got {found}");
    Ok(())
}

/// Runs `transform` on `target`, and undoes it unless it makes a loop for each of `num_handles`.
pub(super) fn with_loop_count(
    rw: &mut Rewriter,
    target: Op,
    num_handles: usize,
    transform: impl FnOnce(&mut Rewriter) -> Result<Tiled, tiling::Refusal>,
) -> Outcome<(Op, Vec<Op>)> {
    let refused = refused(rw, target);
    let tiled = rw.try_or_rollback(|rw| match transform(rw)? {
        tiled if tiled.loops.len() == num_handles => Ok(tiled),
        _ => Err("a loop handle would stay empty, as its tile size is zero".into()),
    });
    tiled.map(|tiled| (tiled.op, tiled.loops)).map_err(refused)
}

impl Verify for TileUsingFor {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_sizes(ir, self.op(), &self.sizes)?;
        let (sizes, flags) = (self.sizes.constants().len(), self.sizes.scalable().len());
        ensure!(
            sizes == flags,
            self,
            ir,
            "expected same number of sizes ({sizes}) and scalable sizes ({flags})"
        );
        let (tiled, handles) = (count_tiled(&self.sizes), self.loops.len());
        ensure!(
            tiled == handles,
            self,
            ir,
            "expected number of loops to tile ({tiled}) to match number of `loops` results ({handles})"
        );
        Ok(())
    }
}

impl ApplyToEach for TileUsingFor {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<(Op, Vec<Op>)> {
        with_loop_count(rw, target, self.loops.len(), |rw| {
            let mut options = Tiling::new(LoopKind::For, &self.sizes);
            options.interchange = self.interchange.map_or(Vec::new(), |order| order.to_vec());
            let loops = tiling::tileable(rw, target).map(|it| it.loop_kinds(rw).len());
            if let Some(loops) = loops.filter(|&loops| loops < self.sizes.len()) {
                return Err(refusal!(
                    "too many tiles provided, expected at most {loops} found {}",
                    self.sizes.len()
                ));
            }
            options.scalable = self.sizes.scalable().to_vec();
            tiling::tile(rw, target, &options)
        })
    }
}

/// Replaces each target with an `scf.forall` over its tiles.
///
/// Give either the size of a tile or the number of threads for each loop of the target; a loop
/// with zero or nothing is not tiled. `*(%list)` takes the whole list from one param or handle.
/// A number that is computed at run time counts as one if it is less. To share out a reduction, use
/// `structured.tile_reduction_using_forall`.
///
/// Fails silenceably, and leaves the target as it is, if its tiles would not add up to it, or would
/// reorder iterations that depend on each other.
#[transform_op(
    name = "structured.tile_using_forall",
    payload = modifies,
    reports_tracking,
    format = "$target oilist(\
                `num_threads` \
                custom<PackedOrDynamicIndexList>($packed_num_threads, $num_threads, $static_num_threads) | \
                `tile_sizes` \
                custom<PackedOrDynamicIndexList>($packed_tile_sizes, $tile_sizes, $static_tile_sizes)) \
              (`(` `mapping` `=` $mapping^ `)`)? attr-dict `:` functional-type(operands, results)"
)]
pub struct TileUsingForall {
    /// The ops to tile.
    #[consumes]
    target: OpHandle,
    /// How many threads share each loop. If given, the tile sizes are ignored.
    #[mixed(
        operands = "num_threads",
        constants = "static_num_threads",
        packed = "packed_num_threads"
    )]
    threads: Sizes,
    /// The size of a tile along each loop.
    #[mixed(
        operands = "tile_sizes",
        constants = "static_tile_sizes",
        packed = "packed_tile_sizes"
    )]
    sizes: Sizes,
    /// The processor dimension that each tiled loop is mapped to.
    #[attr]
    mapping: Option<Vec<Attr>>,
    /// The ops that compute one tile.
    #[produces]
    tiled_op: OpHandle,
    /// The new loops.
    #[produces]
    forall_op: OpHandle,
}

impl Verify for TileUsingForall {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let mut is_given = false;
        for (name, list) in [("num_threads", &self.threads), ("tile_sizes", &self.sizes)] {
            verify_sizes(ir, self.op(), list)?;
            let (is_listed, is_packed) = (!list.constants().is_empty(), list.packed().is_some());
            ensure!(
                !(is_listed && is_packed),
                self,
                ir,
                "{name} and packed_{name} are mutually exclusive"
            );
            is_given |= is_listed || is_packed;
        }
        ensure!(
            is_given,
            self,
            ir,
            "either (packed_)num_threads or (packed_)tile_sizes must be specified"
        );
        Ok(())
    }
}

impl ApplyToEach for TileUsingForall {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<(Op, Op)> {
        let mut options = match self.threads.is_empty() {
            true => Tiling::new(LoopKind::NormalizedForall, &self.sizes),
            false => Tiling::new(LoopKind::Threads, &self.threads),
        };
        options.mapping = self.mapping.as_deref().map(Attr::array);
        let (tiled, loops) =
            with_loop_count(rw, target, 1, |rw| tiling::tile(rw, target, &options))?;
        Ok((tiled, loops[0]))
    }
}
