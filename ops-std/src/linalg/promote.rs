//! Giving an operand a local buffer of its own.

use transform_runtime::prelude::*;

/// Copies the subviews that a linalg op works on into local buffers.
#[transform_op(
    name = "structured.promote",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` custom<SemiFunctionType>(type($target), type($transformed), \
              \"false\")"
)]
struct Promote {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    operands_to_promote: Vec<i64>,
    #[attr(default)]
    use_full_tile_buffers: Vec<Bool>,
    #[attr]
    use_full_tiles_by_default: bool,
    #[attr]
    use_original_subview_size: bool,
    #[attr]
    use_alloca: bool,
    #[attr]
    memory_space: Option<Attr>,
    #[attr]
    mapping: Option<Vec<Attr>>,
    #[attr]
    alignment: Option<i64>,
    #[produces]
    transformed: OpHandle,
}

/// Makes a tensor get its own allocation when it is bufferized.
#[transform_op(
    name = "structured.promote_tensor",
    upstream_only,
    payload = modifies,
    same_type(tensor, promoted),
    format = "(`to` $memory_space^)? $tensor attr-dict `:` type($tensor)"
)]
struct PromoteTensor {
    #[reads]
    tensor: ValueHandle,
    #[attr]
    memory_space: Option<Attr>,
    #[produces]
    promoted: ValueHandle,
}
