//! Other ways to compute a convolution.

use transform_runtime::prelude::*;

/// Rewrites a 2-D convolution as a gathering of patches and a matrix product.
#[transform_op(
    name = "structured.convert_conv2d_to_img2col",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
struct ConvertConv2dToImg2col {
    #[consumes]
    target: OpHandle,
    #[produces]
    img2col_tensor: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Turns a 2-D convolution or pooling with a window dimension of size 1 into a 1-D one.
#[transform_op(
    name = "structured.decompose",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct Decompose {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Moves the output channels of a convolution's filter from first place to last.
#[transform_op(
    name = "structured.transpose_conv2d",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
struct TransposeConv2d {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// The sizes of the output tile and of the filter.
#[derive(AttrEnum, Clone, Copy)]
#[attr_enum(storage = "i32")]
enum WinogradSizes {
    #[attr_enum(name = "F_2_3")]
    Tile2Filter3,
    #[attr_enum(name = "F_4_3")]
    Tile4Filter3,
    #[attr_enum(name = "F_2_5")]
    Tile2Filter5,
}

/// Rewrites a convolution by Winograd's algorithm, which needs fewer multiplications.
#[transform_op(
    name = "structured.winograd_conv2d",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
struct WinogradConv2d {
    #[consumes]
    target: OpHandle,
    #[attr]
    fmr: WinogradSizes,
    #[produces]
    transformed: OpHandle,
}

/// Expands a Winograd transform op into loops of small matrix products.
#[transform_op(
    name = "structured.decompose_winograd_op",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
struct DecomposeWinogradOp {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}
