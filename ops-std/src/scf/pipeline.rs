//! Software pipelining.

use transform_runtime::prelude::*;

use crate::constraints::ScfForHandle;

/// Overlaps the iterations of a loop, so that loads start ahead of their uses.
#[transform_op(
    name = "loop.pipeline",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct Pipeline {
    #[consumes(constraint = ScfForHandle)]
    target: OpHandle,
    #[attr(default = 1, range = 1..)]
    iteration_interval: i64,
    #[attr(default = 10, range = 0..)]
    read_latency: i64,
    #[produces]
    transformed: OpHandle,
}
