//! Pattern sets that break vector ops down into simpler ones.

use transform_runtime::prelude::*;

use crate::Patterns;

descriptors! {
    Patterns:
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
    /// Builds the result of `vector.from_elements` row by row.
    UnrollFromElements = "apply_patterns.vector.unroll_from_elements";
    /// Takes the operand of `vector.to_elements` apart row by row.
    UnrollToElements = "apply_patterns.vector.unroll_to_elements";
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
