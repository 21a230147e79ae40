//! Moving vector ops out of loops.

use transform_runtime::prelude::*;

/// Moves matching extracts and broadcasts of a loop-carried vector out of the loop.
#[transform_op(
    name = "structured.hoist_redundant_vector_broadcasts",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct HoistRedundantVectorBroadcasts {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Carries a vector through a loop that would read and write it in every iteration.
#[transform_op(
    name = "structured.hoist_redundant_vector_transfers",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct HoistRedundantVectorTransfers {
    #[consumes]
    target: OpHandle,
    #[attr]
    verify_non_zero_trip: bool,
    #[produces]
    transformed: OpHandle,
}
