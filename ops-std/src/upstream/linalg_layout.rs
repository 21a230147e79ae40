//! Packing, padding and promotion of the operands of linalg ops.

use transform_dialects::reshape::is_permutation;
use transform_runtime::prelude::*;

use super::constraints::{
    AnyOpHandle, AnyValueHandle, LinalgPackHandle, LinalgTransposeHandle, LinalgUnpackHandle,
    TensorCollapseShapeHandle, TensorEmptyHandle, TensorExpandShapeHandle,
    TensorExtractSliceHandle, TensorPadHandle, check_choice, check_non_negative, check_permutation,
};
use crate::Patterns;

descriptors! {
    Patterns:
    /// Spells a pack or unpack of a single tile as padding, transposing and slicing.
    DecomposePackUnpack = "apply_patterns.linalg.decompose_pack_unpack";
    /// Spells `tensor.pad` as a fill followed by an insertion.
    DecomposePad = "apply_patterns.linalg.decompose_pad";
    /// Merges `tensor.pad` into the vector transfers and insertions that use it.
    PadVectorization = "apply_patterns.linalg.pad_vectorization";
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

/// Gives each target's result a buffer of its own, in a chosen memory space.
#[transform_op(
    name = "structured.bufferize_to_allocation",
    upstream_only,
    payload = derived,
    format = "$target attr-dict `:` type($target)"
)]
struct BufferizeToAllocation {
    #[reads]
    target: OpHandle,
    #[attr]
    memory_space: Option<Attr>,
    #[attr(default = "bufferization.materialize_in_destination")]
    memcpy_op: Name,
    #[attr(default = "memref.alloc")]
    alloc_op: Name,
    #[attr]
    bufferize_destination_only: bool,
    #[attr]
    emit_dealloc: bool,
    #[produces(constraint = AnyValueHandle)]
    allocated_buffer: ValueHandle,
    #[produces(constraint = AnyOpHandle)]
    new_ops: OpHandle,
}

impl DeriveEffects for BufferizeToAllocation {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        effects.modify_payload();
        if !self.bufferize_destination_only {
            effects.consume(self.target.value());
        }
    }
}

impl Verify for BufferizeToAllocation {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let copies = ["bufferization.materialize_in_destination", "memref.copy", "linalg.copy"];
        check_choice(ir, self.op(), "memcpy", self.memcpy_op, &copies)?;
        check_choice(ir, self.op(), "alloc", self.alloc_op, &["memref.alloc", "memref.alloca"])
    }
}

/// Moves a `tensor.pad` out of some loops, keeping all its tiles in one larger tensor.
#[transform_op(
    name = "structured.hoist_pad",
    upstream_only,
    payload = modifies,
    format = "$target `by` $num_loops `loops` (`,` `transpose` `by` $transpose^)? attr-dict `:` \
              functional-type(operands, results)"
)]
struct HoistPad {
    #[consumes]
    target: OpHandle,
    #[attr]
    num_loops: i64,
    #[attr(default)]
    transpose: DenseI64,
    #[produces]
    transformed: OpHandle,
}

impl Verify for HoistPad {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        check_permutation(ir, self.op(), "transpose", self.transpose)
    }
}

/// Builds, above a loop, the loops that compute all the padded tiles that it will need.
#[transform_op(
    name = "structured.hoist_pad.build_packing_loop_nest",
    upstream_only,
    payload = modifies,
    format = "$target `above` $loop (`,` `transpose` `by` $transpose^)? attr-dict `:` \
              functional-type(operands, results)"
)]
struct HoistPadBuildPackingLoopNest {
    #[reads]
    target: OpHandle,
    #[reads]
    r#loop: OpHandle,
    #[attr(default)]
    transpose: DenseI64,
    #[produces]
    packing_loop: OpHandle,
}

impl Verify for HoistPadBuildPackingLoopNest {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        check_permutation(ir, self.op(), "transpose", self.transpose)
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

/// Pads the operands of a linalg op to static sizes.
#[transform_op(
    name = "structured.pad",
    upstream_only,
    payload = modifies,
    format = "$target (`pad_to_multiple_of` custom<DynamicIndexList>($pad_to_multiple_of, \
              $static_pad_to_multiple_of)^)? (`use_prescribed_tensor_shapes` \
              $use_prescribed_tensor_shapes^)? attr-dict `:` functional-type(operands, results)"
)]
struct Pad {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    padding_values: Vec<Attr>,
    #[attr(default)]
    padding_dimensions: Vec<i64>,
    #[reads]
    pad_to_multiple_of: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_pad_to_multiple_of: DenseI64,
    #[attr(default)]
    nofold_flags: Vec<i64>,
    #[attr(default)]
    transpose_paddings: Vec<Vec<i64>>,
    #[attr(default = "bufferization.materialize_in_destination")]
    copy_back_op: Name,
    #[attr]
    use_prescribed_tensor_shapes: bool,
    #[produces]
    padded: OpHandle,
    #[produces]
    pad: OpHandle,
    #[produces]
    copy: OpHandle,
}

impl Verify for Pad {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let flags = &self.nofold_flags;
        let are_booleans = flags.iter().all(|flag| matches!(flag, 0 | 1));
        ensure!(
            are_booleans,
            self,
            ir,
            "expects nofold_flags to contain booleans (0/1), found {flags:?}"
        );
        check_non_negative(ir, self.op(), "padding_dimensions", &self.padding_dimensions)?;
        let multiples = self.static_pad_to_multiple_of.len();
        let has_enough = multiples == 0 || multiples == self.padding_dimensions.len();
        ensure!(has_enough, self, ir, "expects as many multiples as padding_dimensions");
        for order in &self.transpose_paddings {
            ensure!(
                is_permutation(order),
                self,
                ir,
                "expects transpose_paddings to be a permutation, found {order:?}"
            );
        }
        let copies = ["bufferization.materialize_in_destination", "linalg.copy", "none"];
        let is_known = copies.contains(&self.copy_back_op.as_str());
        ensure!(is_known, self, ir, "invalid copy_back_op; use one of {}", copies.join(", "));
        Ok(())
    }
}

/// Pads the iteration space of a tileable op to given sizes, or to multiples of them.
#[transform_op(
    name = "structured.pad_tiling_interface",
    upstream_only,
    payload = modifies,
    format = "$target `to` (`padding_sizes` custom<DynamicIndexList>($padding_sizes, \
              $static_padding_sizes)^)? (`pad_to_multiple_of` $pad_to_multiple_of^)? attr-dict \
              `:` functional-type(operands, results)"
)]
struct PadTilingInterface {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    padding_values: Vec<Attr>,
    #[reads]
    padding_sizes: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_padding_sizes: DenseI64,
    #[attr]
    pad_to_multiple_of: bool,
    #[produces]
    padded: OpHandle,
    #[produces]
    pad: OpHandle,
}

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
