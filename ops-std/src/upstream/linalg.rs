//! Rewrites of linalg ops.

use transform_runtime::prelude::*;

use crate::Patterns;

descriptors! {
    Patterns:
    /// Drops the inputs that a `linalg.generic` can do without.
    EraseUnnecessaryInputs = "apply_patterns.linalg.erase_unnecessary_inputs";
    /// Makes an addend the initial value of the contraction that it is added to.
    FoldAddIntoDest = "apply_patterns.linalg.fold_add_into_dest";
    /// Removes loops of one iteration from linalg ops, reshaping their operands.
    FoldUnitExtentDimsViaReshapes = "apply_patterns.linalg.fold_unit_extent_dims_via_reshapes";
    /// Removes loops of one iteration from linalg ops, slicing their operands.
    FoldUnitExtentDimsViaSlices = "apply_patterns.linalg.fold_unit_extent_dims_via_slices";
}

/// Computes a falling series of tile sizes that covers one dimension exactly, and the span of each.
#[transform_op(
    name = "structured.continuous_tile_sizes",
    upstream_only,
    payload = derived,
    format = "$target attr-dict `:` custom<ContinuousTileSizeTypes>(type($target), \
              type($tile_sizes), type($chunk_sizes))"
)]
struct ContinuousTileSizes {
    #[reads]
    target: OpHandle,
    #[attr(range = 0..)]
    dimension: i64,
    #[attr(range = 0..)]
    target_size: i64,
    #[produces]
    tile_sizes: AnyHandle,
    #[produces]
    chunk_sizes: AnyHandle,
}

impl DeriveEffects for ContinuousTileSizes {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        // Sizes that are no params are computed by new payload ops.
        if HandleKind::of(self.tile_sizes.ty()) != Some(HandleKind::Param) {
            effects.modify_payload();
        }
    }
}

impl Verify for ContinuousTileSizes {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            self.tile_sizes.ty() == self.chunk_sizes.ty(),
            self,
            ir,
            "expects all results type to be the same"
        );
        Ok(())
    }
}

/// `(target) -> sizes`, where both results have the type `sizes`.
enum ContinuousTileSizeTypes {}

impl CustomDirective for ContinuousTileSizeTypes {
    const SIGNATURES: &[&[ArgumentKind]] = &[&[ArgumentKind::Types; 3]];

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let start = p.position();
        let Some((&[target], &[sizes])) = p.parse_type()?.as_function() else {
            return Err(p.error_at(
                start,
                "expects a trailing functional type with one argument and one result",
            ));
        };
        for (index, ty) in [target, sizes, sizes].into_iter().enumerate() {
            arguments.set_types(index, &[ty]);
        }
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        p.print_function_type(&arguments.types(0), &arguments.types(1));
    }
}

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

/// Expands a compound op, such as softmax, into the simpler ops that it is defined by.
#[transform_op(
    name = "structured.decompose_interface",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct DecomposeInterface {
    #[consumes]
    target: OpHandle,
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

/// Reuses an otherwise unused output of a linalg op in place of a `tensor.empty` that feeds it.
#[transform_op(
    name = "structured.eliminate_empty_tensors",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
struct EliminateEmptyTensors {
    #[reads]
    target: OpHandle,
}

/// Collapses all the loops of an elementwise op into one.
#[transform_op(
    name = "structured.flatten_elementwise",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
struct FlattenElementwise {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Shares a copy or pad among GPU threads, each moving as wide a vector as alignment allows.
#[transform_op(
    name = "structured.gpu.map_copy_to_threads",
    upstream_only,
    payload = modifies,
    format = "$target `total_num_threads` `=` $total_num_threads `desired_bit_alignment` `=` \
              $desired_bit_alignment attr-dict `:` functional-type(operands, results)"
)]
struct GpuMapCopyToThreads {
    #[consumes]
    target: OpHandle,
    #[attr]
    total_num_threads: i64,
    #[attr]
    desired_bit_alignment: i64,
    #[produces]
    forall_op: OpHandle,
    #[produces]
    tiled_op: OpHandle,
}

/// Makes the copy that a slice insertion implies an explicit `linalg.copy`.
#[transform_op(
    name = "structured.insert_slice_to_copy",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct InsertSliceToCopy {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Turns a `linalg.copy` between buffers into a `memref.copy`.
#[transform_op(
    name = "structured.linalg_copy_to_memref",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct LinalgCopyToMemref {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Replaces each target with a copy of the op in the region.
///
/// ```mlir
/// %constants = transform.structured.replace %sizes {
///   %four = arith.constant 4 : index
/// } : (!transform.any_op) -> !transform.any_op
/// ```
#[transform_op(
    name = "structured.replace",
    upstream_only,
    payload = modifies,
    traits(IsolatedFromAbove, NoTerminator, SingleBlock, GraphRegions),
    format = "$target attr-dict-with-keyword regions `:` custom<SemiFunctionType>(type($target), \
              type($replacement), \"false\")"
)]
struct Replace {
    #[consumes]
    target: OpHandle,
    #[region(blocks = 1)]
    body_region: Region,
    #[produces]
    replacement: OpHandle,
}

impl Verify for Replace {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let [replacement] = self.body_region.ops(ir).collect::<Vec<_>>()[..] else {
            return Err(self.error(ir, "expected one operation in block"));
        };
        ensure!(
            replacement.operands(ir).is_empty(),
            replacement,
            ir,
            "expected replacement without operands"
        );
        let is_closed = replacement.regions(ir).is_empty()
            || replacement.has_trait(ir, Trait::IsolatedFromAbove);
        ensure!(is_closed, replacement, ir, "expect op that is isolated from above");
        Ok(())
    }
}

/// Rewrites a pad, generate or from_elements op to write into an explicit destination.
#[transform_op(
    name = "structured.rewrite_in_destination_passing_style",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
struct RewriteInDestinationPassingStyle {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Turns a `linalg.generic` into the named op that computes the same.
#[transform_op(
    name = "structured.specialize",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` custom<SemiFunctionType>(type($target), type($transformed), \
              \"false\")"
)]
struct Specialize {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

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

/// One of the two factors.
#[derive(AttrEnum, Clone, Copy)]
#[attr_enum(storage = "i32")]
enum MatmulInput {
    Lhs,
    Rhs,
}

/// Rewrites a matrix product to read a transposed copy of one input.
#[transform_op(
    name = "structured.transpose_matmul",
    upstream_only,
    payload = modifies,
    format = "$target (`<` $inputToTranspose^ `>`)? attr-dict `:` functional-type($target, \
              results)"
)]
struct TransposeMatmul {
    #[consumes]
    target: OpHandle,
    #[attr(name = "inputToTranspose", default = MatmulInput::Lhs)]
    input_to_transpose: MatmulInput,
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
