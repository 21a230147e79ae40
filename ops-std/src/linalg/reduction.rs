//! Computing a reduction in independent parts.

use transform_runtime::prelude::*;

/// Splits a reduction into independent partial ones, and one that combines them.
#[transform_op(
    name = "structured.split_reduction",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct SplitReduction {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    split_factor: i64,
    #[attr(default)]
    insert_split_dimension: i64,
    #[attr]
    inner_parallel: bool,
    #[attr]
    use_scaling_algorithm: bool,
    #[attr]
    use_alloc: bool,
    #[produces]
    init_or_alloc_op: OpHandle,
    #[produces]
    fill_op: OpHandle,
    #[produces]
    split_linalg_op: OpHandle,
    #[produces]
    combining_linalg_op: OpHandle,
}

/// Tiles a reduction into an `scf.for` over partial results, which are combined afterwards.
#[transform_op(
    name = "structured.tile_reduction_using_for",
    upstream_only,
    payload = modifies,
    format = "$target (`reduction_dims` `=` $reduction_dims^)? `by` `tile_sizes` `=` $tile_sizes \
              attr-dict `:` functional-type(operands, results)"
)]
struct TileReductionUsingFor {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    reduction_dims: Vec<i64>,
    #[attr(default)]
    tile_sizes: Vec<i64>,
    #[produces]
    fill_op: Vec<OpHandle>,
    #[produces]
    split_op: OpHandle,
    #[produces]
    combining_op: OpHandle,
    #[produces]
    for_op: OpHandle,
}

/// Tiles a reduction into an `scf.forall` over partial results, which are combined afterwards.
#[transform_op(
    name = "structured.tile_reduction_using_forall",
    upstream_only,
    payload = modifies,
    format = "$target (`reduction_dims` `=` $reduction_dims^)? `by` (`num_threads` `=` \
              $num_threads^)? (`tile_sizes` `=` $tile_sizes^)? (`mapping` `=` $mapping^)? \
              attr-dict `:` functional-type(operands, results)"
)]
struct TileReductionUsingForall {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    reduction_dims: Vec<i64>,
    #[attr(default)]
    num_threads: DenseI64,
    #[attr(default)]
    tile_sizes: DenseI64,
    #[attr]
    mapping: Option<Vec<Attr>>,
    #[produces]
    fill_op: Vec<OpHandle>,
    #[produces]
    split_op: OpHandle,
    #[produces]
    combining_op: OpHandle,
    #[produces]
    forall_op: OpHandle,
}
