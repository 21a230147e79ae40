//! Checks that tiling keeps the iterations that depend on each other in their order.
//!
//! Tiling both loops of `for i { for j { .. } }` runs `(1, 0)` before `(0, tile)`. Tiling only `i`, or
//! `i` by one and then `j`, changes no order. An `scf.forall` has no order at all.

use transform_ir::prelude::*;

use super::loops::Axis;
use super::{LoopKind, Tileable};
use crate::linalg::{IteratorType, OrderedLoops};

/// The op's ordered loops, less those that `extents` show to run at most once.
pub(super) fn ordered_loops(ir: &Ir, op: &dyn Tileable, extents: &[OpFoldResult]) -> OrderedLoops {
    let known = |extent: &OpFoldResult| extent.constant_int(ir).unwrap_or(DYNAMIC);
    op.ordered_loops(ir).without_trivial(&Vec::from_iter(extents.iter().map(known)))
}

/// Checks new loops of one `kind` over the `axes`, which are given outermost first.
pub(super) fn check_tiles(
    ir: &Ir,
    op: &dyn Tileable,
    extents: &[OpFoldResult],
    kind: LoopKind,
    axes: &[Axis],
) -> Result<(), Refusal> {
    let cut: Vec<&Axis> = axes.iter().filter(|axis| !axis.is_one_tile(ir)).collect();
    if kind != LoopKind::For {
        let kinds = op.loop_kinds(ir);
        for dim in cut.iter().map(|axis| axis.dim) {
            require!(
                kinds[dim] == IteratorType::Parallel,
                "tiling is not thread safe at axis #{dim}: it is a reduction, and the threads would \
                 lose each other's partial results; use transform.structured.tile_reduction_using_forall"
            );
            op.check_concurrent(ir, dim)?;
        }
    }
    let ordered = ordered_loops(ir, op, extents);
    let is_ordered = |axis: &&Axis| ordered.loops().any(|dim| dim == axis.dim);
    let cut: Vec<&Axis> = cut.into_iter().filter(is_ordered).collect();
    let Some((_, outer)) = cut.split_last() else { return Ok(()) };
    let keeps_order = kind == LoopKind::For
        && cut.iter().map(|axis| axis.dim).eq(ordered.loops().take(cut.len()))
        && outer.iter().all(|axis| axis.has_unit_tiles(ir));
    if keeps_order { Ok(()) } else { Err(ordered.refusal()) }
}
