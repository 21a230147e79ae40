//! An op that makes a decision for the rest of a schedule. `fallback.mlir` uses it.

use transform_ops_std::dialects::linalg::Structured;
use transform_runtime::prelude::*;

/// Picks, for each loop of a linalg op, the largest tile size up to `limit` that divides it.
///
/// All tiles are then full, so they have static shapes and vectorize without masks.
///
/// ```mlir
/// %m, %n, %k = transform.my.pick_tile_sizes %matmul upto 8
///   : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
/// ```
#[transform_op(
    name = "my.pick_tile_sizes",
    payload = reads,
    format = "$target `upto` $limit attr-dict `:` functional-type(operands, results)"
)]
pub struct PickTileSizes {
    /// A linalg op with static shapes.
    #[reads]
    target: OpHandle,
    /// The largest size to pick.
    #[attr(range = 1..=4096)]
    limit: i64,
    /// One size for each loop.
    #[produces]
    sizes: Vec<Param<i64>>,
}

impl ApplyToEach for PickTileSizes {
    fn apply_to_one(&self, op: Op, ir: &Ir) -> Outcome<Vec<i64>> {
        let extents = Structured::of(ir, op).ok_or("expected a linalg op")?.static_extents(ir);
        require!(!extents.contains(&DYNAMIC), "expected static shapes");
        require!(extents.len() == self.sizes.len(), "the op has {} loops", extents.len());
        let divisor = |extent| (1..=self.limit).rfind(|size| extent % size == 0).unwrap_or(1);
        Ok(extents.into_iter().map(divisor).collect())
    }
}
