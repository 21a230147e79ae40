//! Transforms of the `sparse_tensor` dialect.

use transform_runtime::prelude::*;

/// Matches an op that has a sparse operand or result.
#[transform_op(
    name = "sparse_tensor.match.sparse_inout",
    upstream_only,
    payload = reads,
    format = "$target attr-dict `:` custom<SemiFunctionType>(type($target), type($result), \
              \"false\")"
)]
struct MatchSparseInout {
    #[reads]
    target: OpHandle,
    #[produces]
    result: OpHandle,
}
