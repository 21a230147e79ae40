//! Transforms of the `dlti` dialect.

use transform_runtime::prelude::*;

/// Looks up a path of keys in the target description nearest to each op.
#[transform_op(
    name = "dlti.query",
    upstream_only,
    payload = reads,
    format = "$keys `at` $target attr-dict `:` functional-type(operands, results)"
)]
struct Query {
    #[reads]
    target: OpHandle,
    #[attr]
    keys: Vec<Attr>,
    #[produces]
    associated_attr: Param,
}
