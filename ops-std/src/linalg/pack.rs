//! Storing operands tile by tile, and lowering the ops that do so.

use transform_runtime::prelude::*;

use crate::Patterns;
use crate::constraints::{
    LinalgPackHandle, LinalgTransposeHandle, LinalgUnpackHandle, TensorCollapseShapeHandle,
    TensorEmptyHandle, TensorExpandShapeHandle, TensorExtractSliceHandle, TensorPadHandle,
    check_permutation,
};

descriptors! {
    Patterns:
    /// Spells a pack or unpack of a single tile as padding, transposing and slicing.
    DecomposePackUnpack = "apply_patterns.linalg.decompose_pack_unpack";
    /// Absorbs neighbouring pads, slices and transposes into packs and unpacks.
    FoldIntoPackAndUnpack = "apply_patterns.tensor.fold_into_pack_and_unpack";
}

/// Replaces a pack or unpack of a `tensor.empty` with its destination.
#[transform_op(
    name = "apply_patterns.linalg.fold_pack_unpack_into_empty",
    upstream_only,
    describes = Patterns
)]
struct FoldPackUnpackIntoEmpty {
    #[attr(default = false)]
    fold_single_use_only: Bool,
}

/// Stores the operands of a linalg op tile by tile, with a tile size for each loop.
#[transform_op(
    name = "structured.pack",
    upstream_only,
    payload = modifies,
    format = "$target `packed_sizes` `=` custom<DynamicIndexList>($packed_sizes, \
              $static_packed_sizes) attr-dict `:` functional-type(operands, results)"
)]
struct Pack {
    #[consumes]
    target: OpHandle,
    #[reads]
    packed_sizes: Vec<OpHandle>,
    #[attr(default)]
    static_packed_sizes: DenseI64,
    #[produces]
    packed_op: OpHandle,
}

/// Finds a matrix product inside a linalg op and packs its three dimensions.
#[transform_op(
    name = "structured.pack_greedily",
    upstream_only,
    payload = modifies,
    format = "$target oilist( `matmul_packed_sizes` `=` \
              custom<DynamicIndexList>($matmul_packed_sizes, $static_matmul_packed_sizes) \
              (`matmul_padded_sizes_next_multiple_of` `=` \
              $matmul_padded_sizes_next_multiple_of^)? `matmul_inner_dims_order` `=` \
              $matmul_inner_dims_order ) attr-dict `:` functional-type(operands, results)"
)]
struct PackGreedily {
    #[consumes]
    target: OpHandle,
    #[reads]
    matmul_packed_sizes: Vec<OpHandle>,
    #[attr(default, len = ..=3)]
    static_matmul_packed_sizes: DenseI64,
    #[attr(default, len = ..=3)]
    matmul_padded_sizes_next_multiple_of: DenseI64,
    #[attr(default, len = ..=3)]
    matmul_inner_dims_order: DenseI64,
    #[produces]
    packed_op: OpHandle,
}

impl Verify for PackGreedily {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (sizes, multiples) =
            (self.static_matmul_packed_sizes, self.matmul_padded_sizes_next_multiple_of);
        let order = self.matmul_inner_dims_order;
        let has_three = sizes.len() == 3 && order.len() == 3 && matches!(multiples.len(), 0 | 3);
        ensure!(has_three, self, ir, "expects lists of 3 elements, one for each of m, n and k");
        check_permutation(ir, self.op(), "matmul_inner_dims_order", order)?;
        ensure!(
            sizes.iter().zip(multiples).all(|(&size, &multiple)| size == 0 || multiple == 0),
            self,
            ir,
            "at most one of the packed_size and the padded_sizes_next_multiple_of can be nonzero for the matmul strategy"
        );
        Ok(())
    }
}

/// Permutes the layout of one packed operand, and adapts the op that computes on it.
#[transform_op(
    name = "structured.pack_transpose",
    upstream_only,
    payload = modifies,
    format = "$target_pack_or_un_pack_op `with_compute_op` `(` $target_linalg_op `)` \
              (`outer_perm` `=` $outer_perm^ )? (`inner_perm` `=` $inner_perm^ )? attr-dict `:` \
              functional-type(operands, results)"
)]
struct PackTranspose {
    #[consumes]
    target_pack_or_un_pack_op: OpHandle,
    #[consumes]
    target_linalg_op: OpHandle,
    #[attr(default, optional)]
    outer_perm: DenseI64,
    #[attr(default, optional)]
    inner_perm: DenseI64,
    #[produces]
    packed_op: OpHandle,
    #[produces]
    pack_op: OpHandle,
    #[produces]
    un_pack_op: OpHandle,
}

impl Verify for PackTranspose {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        for (name, order) in [("inner_perm", self.inner_perm), ("outer_perm", self.outer_perm)] {
            check_permutation(ir, self.op(), name, order).map_err(|_| {
                self.error(ir, format_args!("\"{name}\" is not a valid permutation"))
            })?;
        }
        let is_given = !self.inner_perm.is_empty() || !self.outer_perm.is_empty();
        ensure!(is_given, self, ir, "at least one of inner_perm or outer_perm must be specified");
        Ok(())
    }
}

/// Spells `linalg.pack` as a pad, an expansion and a transpose.
#[transform_op(
    name = "structured.lower_pack",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct LowerPack {
    #[consumes(constraint = LinalgPackHandle)]
    target: OpHandle,
    #[attr(name = "lowerPadLikeWithInsertSlice", default = true)]
    lower_pad_like_with_insert_slice: Bool,
    #[produces(constraint = TensorPadHandle)]
    pad_op: OpHandle,
    #[produces(constraint = TensorExpandShapeHandle)]
    expand_shape_op: OpHandle,
    #[produces(constraint = LinalgTransposeHandle)]
    transpose_op: OpHandle,
}

/// Spells `linalg.unpack` as a transpose, a collapse and a slice.
#[transform_op(
    name = "structured.lower_unpack",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct LowerUnpack {
    #[consumes(constraint = LinalgUnpackHandle)]
    target: OpHandle,
    #[attr(name = "lowerUnpadLikeWithExtractSlice", default = true)]
    lower_unpad_like_with_extract_slice: Bool,
    #[produces(constraint = TensorEmptyHandle)]
    empty_op: OpHandle,
    #[produces(constraint = LinalgTransposeHandle)]
    transpose_op: OpHandle,
    #[produces(constraint = TensorCollapseShapeHandle)]
    collapse_shape_op: OpHandle,
    #[produces(constraint = TensorExtractSliceHandle)]
    extract_slice_op: OpHandle,
}
