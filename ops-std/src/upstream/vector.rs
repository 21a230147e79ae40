//! Transforms of the `vector` dialect.

use transform_runtime::prelude::*;

use crate::{ConversionPatterns, Patterns};

descriptors! {
    Patterns:
    /// Computes on vectors without their leading dimensions of size 1.
    CastAwayVectorLeadingOneDim = "apply_patterns.vector.cast_away_vector_leading_one_dim";
    /// Removes trailing dimensions of size 1 from transfers.
    DropInnerMostUnitDimsFromXferOps = "apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops";
    /// Removes dimensions of size 1 from vector computations, with shape casts around them.
    DropUnitDimsWithShapeCast = "apply_patterns.vector.drop_unit_dims_with_shape_cast";
    /// Recognizes a product of two broadcasts as an outer product.
    ElementwiseToVector = "apply_patterns.vector.elementwise_to_vector";
    /// Lets a contraction widen its own inputs.
    FoldArithExtension = "apply_patterns.vector.fold_arith_extension";
    /// Spells a 1-D interleave as a shuffle.
    InterleaveToShuffle = "apply_patterns.vector.interleave_to_shuffle";
    /// Breaks a `vector.bitcast` down into 1-D ones.
    LowerBitcast = "apply_patterns.vector.lower_bitcast";
    /// Builds each broadcast from insertions and broadcasts of lower rank.
    LowerBroadcast = "apply_patterns.vector.lower_broadcast";
    /// Builds masks of several dimensions from 1-D ones.
    LowerCreateMask = "apply_patterns.vector.lower_create_mask";
    /// Breaks gathers down into 1-D ones, and those into conditional loads.
    LowerGather = "apply_patterns.vector.lower_gather";
    /// Breaks interleaves and deinterleaves down into 1-D ones.
    LowerInterleave = "apply_patterns.vector.lower_interleave";
    /// Gives the mask of a `vector.mask` to the transfer or gather inside it.
    LowerMaskedTransfers = "apply_patterns.vector.lower_masked_transfers";
    /// Breaks the ops that make masks down into simpler ones.
    LowerMasks = "apply_patterns.vector.lower_masks";
    /// Computes outer products row by row.
    LowerOuterproduct = "apply_patterns.vector.lower_outerproduct";
    /// Computes scans slice by slice.
    LowerScan = "apply_patterns.vector.lower_scan";
    /// Spells shape casts as extractions and insertions.
    LowerShapeCast = "apply_patterns.vector.lower_shape_cast";
    /// Computes masks, and the bounds checks of transfers, by comparing indices.
    MaterializeMasks = "apply_patterns.vector.materialize_masks";
    /// Makes transfers go through subviews that lack the buffer's dimensions of size 1.
    RankReducingSubviewPatterns = "apply_patterns.vector.rank_reducing_subview_patterns";
    /// Recognizes sums of products as contractions, and absorbs the transposes and broadcasts that
    /// feed them.
    ReductionToContract = "apply_patterns.vector.reduction_to_contract";
    /// Converts vectors of sub-byte integers with shuffles, shifts and masks.
    RewriteNarrowTypes = "apply_patterns.vector.rewrite_narrow_types";
    /// Loads or stores a single element where no more of a vector is needed.
    SinkMemOps = "apply_patterns.vector.sink_mem_ops";
    /// Broadcasts and transposes after elementwise ops, and not before them.
    SinkOps = "apply_patterns.vector.sink_ops";
    /// Takes the transposes and broadcasts out of transfers' permutation maps.
    TransferPermutationPatterns = "apply_patterns.vector.transfer_permutation_patterns";
    /// Builds the result of `vector.from_elements` row by row.
    UnrollFromElements = "apply_patterns.vector.unroll_from_elements";
    /// Takes the operand of `vector.to_elements` apart row by row.
    UnrollToElements = "apply_patterns.vector.unroll_to_elements";
}

/// Converts `vector` ops to the `llvm` dialect.
#[transform_op(
    name = "apply_conversion_patterns.vector.vector_to_llvm",
    upstream_only,
    describes = ConversionPatterns
)]
struct VectorToLlvm {
    #[attr(default = false)]
    reassociate_fp_reductions: Bool,
    #[attr(default = true)]
    force_32bit_vector_indices: Bool,
    #[attr(default = false)]
    use_vector_alignment: Bool,
}

/// What a contraction becomes.
#[derive(AttrEnum, Clone, Copy)]
#[attr_enum(storage = "i32")]
enum ContractionStrategy {
    Dot,
    #[attr_enum(name = "llvmintr")]
    Intrinsic,
    #[attr_enum(name = "outerproduct")]
    OuterProduct,
    #[attr_enum(name = "parallelarith")]
    ParallelArith,
}

/// Breaks `vector.contract` down by the chosen strategy.
#[transform_op(
    name = "apply_patterns.vector.lower_contraction",
    upstream_only,
    describes = Patterns,
    format = "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict"
)]
struct LowerContraction {
    #[attr(default = ContractionStrategy::OuterProduct)]
    lowering_strategy: ContractionStrategy,
}

/// Which kind of dimension ends up innermost.
#[derive(AttrEnum, Clone, Copy)]
#[attr_enum(storage = "i32")]
enum ReductionStrategy {
    #[attr_enum(name = "innerparallel")]
    InnerParallel,
    #[attr_enum(name = "innerreduction")]
    InnerReduction,
}

/// Breaks `vector.multi_reduction` down by the chosen strategy.
#[transform_op(
    name = "apply_patterns.vector.lower_multi_reduction",
    upstream_only,
    describes = Patterns,
    format = "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict"
)]
struct LowerMultiReduction {
    #[attr(default = ReductionStrategy::InnerParallel)]
    lowering_strategy: ReductionStrategy,
}

/// Turns transfers up to some rank into plain loads and stores.
#[transform_op(
    name = "apply_patterns.vector.lower_transfer",
    upstream_only,
    describes = Patterns,
    format = "(`max_transfer_rank` `=` $max_transfer_rank^)? attr-dict"
)]
struct LowerTransfer {
    #[attr(default = 1)]
    max_transfer_rank: i64,
}

/// What a transpose becomes.
#[derive(AttrEnum, Clone, Copy)]
#[attr_enum(storage = "i32")]
enum TransposeStrategy {
    #[attr_enum(name = "eltwise")]
    EltWise,
    #[attr_enum(name = "llvmintr")]
    Intrinsic,
    #[attr_enum(name = "shuffle_1d")]
    Shuffle,
    #[attr_enum(name = "shuffle_16x16")]
    Shuffle16x16,
}

/// Breaks `vector.transpose` down by the chosen strategy.
#[transform_op(
    name = "apply_patterns.vector.lower_transpose",
    upstream_only,
    describes = Patterns,
    format = "oilist ( `lowering_strategy` `=` $lowering_strategy | `avx2_lowering_strategy` `=` \
              $avx2_lowering_strategy ) attr-dict"
)]
struct LowerTranspose {
    #[attr(default = TransposeStrategy::EltWise)]
    lowering_strategy: TransposeStrategy,
    #[attr(default = false)]
    avx2_lowering_strategy: Bool,
}

/// What the slow path of a transfer does.
#[derive(AttrEnum, Clone, Copy)]
#[attr_enum(storage = "i32")]
enum SplitStrategy {
    None,
    #[attr_enum(name = "vector-transfer")]
    VectorTransfer,
    #[attr_enum(name = "linalg-copy")]
    LinalgCopy,
    #[attr_enum(name = "force-in-bounds")]
    ForceInBounds,
}

/// Gives each transfer that may leave its buffer a fast path for when it does not.
#[transform_op(
    name = "apply_patterns.vector.split_transfer_full_partial",
    upstream_only,
    describes = Patterns,
    format = "(`split_transfer_strategy` `=` $split_transfer_strategy^)? attr-dict"
)]
struct SplitTransferFullPartial {
    #[attr(default = SplitStrategy::LinalgCopy)]
    split_transfer_strategy: SplitStrategy,
}

/// Turns transfers of high rank into loops over those of lower rank.
#[transform_op(
    name = "apply_patterns.vector.transfer_to_scf",
    upstream_only,
    describes = Patterns,
    format = "oilist ( `max_transfer_rank` `=` $max_transfer_rank | `full_unroll` `=` \
              $full_unroll ) attr-dict"
)]
struct TransferToScf {
    #[attr(default = 1)]
    max_transfer_rank: i64,
    #[attr(default = false)]
    full_unroll: Bool,
}

need_llvm_converter!(VectorToLlvm);
