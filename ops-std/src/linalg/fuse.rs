//! Fusing producers into the loops that consume them.

use transform_dialects::reshape::is_permutation;
use transform_dialects::tiling::{self, LoopKind, Tiling};
use transform_runtime::prelude::*;

use super::tile::{count_tiled, verify_sizes, with_loop_count};

/// Tiles each target, and fuses the ops that produce its operands, and theirs, into the new loops.
///
/// A producer stays outside where fusing it would change the meaning, as the op that initializes
/// an accumulator does when a reduction is tiled. The sizes are as for `structured.tile_using_for`.
#[transform_op(
    name = "structured.fuse",
    payload = modifies,
    reports_tracking,
    format = "$target oilist(\
                `tile_sizes` custom<DynamicIndexList>($tile_sizes, $static_tile_sizes) | \
                `interchange` custom<DynamicIndexList>($tile_interchange, $static_tile_interchange)) \
              attr-dict `:` functional-type(operands, results)"
)]
pub struct Fuse {
    /// The ops to tile.
    #[consumes]
    target: OpHandle,
    /// The size of a tile along each loop; zero leaves the loop untiled.
    #[mixed(operands = "tile_sizes", constants = "static_tile_sizes")]
    sizes: Sizes,
    /// The target's loops in the order that the new loops take, outermost first.
    #[mixed(operands = "tile_interchange", constants = "static_tile_interchange")]
    interchange: Sizes,
    /// Also fuses through casts, slices, and expansions and collapses of shape.
    #[attr]
    apply_cleanup: bool,
    /// Creates one `scf.forall` in place of `scf.for` loops.
    #[attr]
    use_forall: bool,
    /// The ops that compute one tile of the targets.
    #[produces]
    transformed: OpHandle,
    /// The new loops, outermost first.
    #[produces]
    loops: Vec<OpHandle>,
}

impl Verify for Fuse {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_sizes(ir, self.op(), &self.sizes)?;
        verify_sizes(ir, self.op(), &self.interchange)?;
        let order = self.interchange.constants();
        let (length, sizes) = (order.len(), self.sizes.constants().len());
        ensure!(
            length <= sizes,
            self,
            ir,
            "interchange length exceeds iteration space dimensions ({sizes}), found {order:?}"
        );
        let may_permute = order.contains(&DYNAMIC) || is_permutation(order);
        ensure!(may_permute, self, ir, "expects interchange to be a permutation, found {order:?}");
        let loops = if self.use_forall { 1 } else { count_tiled(&self.sizes) };
        ensure!(loops == self.loops.len(), self, ir, "expects {loops} loop results");
        Ok(())
    }
}

impl ApplyToEach for Fuse {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<(Op, Vec<Op>)> {
        let mut options = Tiling::new(
            if self.use_forall { LoopKind::Forall } else { LoopKind::For },
            &self.sizes,
        );
        let order: Option<Vec<i64>> =
            self.interchange.iter().map(|it| it.constant_int(rw)).collect();
        options.interchange = order.ok_or("expected the interchange to be made of constants")?;
        with_loop_count(rw, target, self.loops.len(), |rw| {
            tiling::tile_and_fuse(rw, target, &options, self.apply_cleanup)
        })
    }
}

/// Gives each use of the producers inside the containing op its own copy of the producer.
///
/// Where the use is a `tensor.extract_slice`, the copy computes just that slice. A producer that
/// initializes a shared output of an `scf.forall` moves into it, if the loop is proved to overwrite
/// all of that output.
///
/// Fails silenceably, and changes nothing, if a producer has no use there or has side effects.
#[transform_op(
    name = "structured.fuse_into_containing_op",
    payload = modifies,
    reports_tracking,
    repeated_handles,
    format = "$producers `into` $container attr-dict `:` functional-type(operands, results)"
)]
pub struct FuseIntoContainingOp {
    /// The ops to fuse, in any order.
    #[consumes]
    producers: OpHandle,
    /// The one op, usually a loop, to fuse them into.
    #[reads]
    container: OpHandle,
    /// The copies.
    #[produces]
    fused_op: OpHandle,
    /// The containing op, or the loop that replaced it to yield the producers' results too.
    #[produces]
    new_containing_op: OpHandle,
}

impl Apply for FuseIntoContainingOp {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Op>)> {
        let [container] = self.container[..] else {
            return Err(definite!(
                "requires exactly one containing_op handle (got {})",
                self.container.len()
            ));
        };
        let location = container.location(rw);
        let outcome =
            tiling::fuse_into_containing_op(rw, &self.producers, container).map_err(|reason| {
                let mut failure = Failure::silenceable(&reason);
                if let Some(producer) = reason.location() {
                    failure = failure.with_note(producer, "producer op");
                }
                failure.with_note(location, "containing op")
            })?;
        Ok((outcome.fused, vec![outcome.container]))
    }
}
