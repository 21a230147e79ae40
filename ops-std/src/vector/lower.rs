//! Pattern sets that break vector ops down into simpler ones.

use transform_lowering::vector::{self, ContractionStrategy, ReductionStrategy, TransposeStrategy};
use transform_runtime::prelude::*;

/// Spells a 1-D interleave as a shuffle.
#[transform_op(name = "apply_patterns.vector.interleave_to_shuffle", patterns = vector::InterleaveToShuffle)]
pub struct InterleaveToShuffle;

/// Breaks a `vector.bitcast` down into 1-D ones.
#[transform_op(name = "apply_patterns.vector.lower_bitcast", patterns = vector::LowerBitCast)]
pub struct LowerBitcast;

/// Builds each broadcast from insertions and broadcasts of lower rank.
#[transform_op(name = "apply_patterns.vector.lower_broadcast", patterns = vector::LowerBroadcast)]
pub struct LowerBroadcast;

/// Builds masks of several dimensions from 1-D ones.
#[transform_op(name = "apply_patterns.vector.lower_create_mask", patterns = vector::LowerMasks)]
pub struct LowerCreateMask;

/// Breaks gathers down into 1-D ones.
#[transform_op(name = "apply_patterns.vector.lower_gather", patterns = vector::LowerGather)]
pub struct LowerGather;

/// Breaks interleaves and deinterleaves down into 1-D ones.
#[transform_op(name = "apply_patterns.vector.lower_interleave", patterns = vector::LowerInterleave)]
pub struct LowerInterleave;

/// Breaks the ops that make masks down into simpler ones.
#[transform_op(name = "apply_patterns.vector.lower_masks", patterns = vector::LowerMasks)]
pub struct LowerMasks;

/// Computes outer products row by row.
#[transform_op(name = "apply_patterns.vector.lower_outerproduct", patterns = vector::LowerOuterProduct)]
pub struct LowerOuterproduct;

/// Computes scans slice by slice.
#[transform_op(name = "apply_patterns.vector.lower_scan", patterns = vector::LowerScan)]
pub struct LowerScan;

/// Spells shape casts as extractions and insertions.
#[transform_op(name = "apply_patterns.vector.lower_shape_cast", patterns = vector::LowerShapeCast)]
pub struct LowerShapeCast;

/// Computes masks, and the bounds checks of transfers, by comparing indices.
#[transform_op(name = "apply_patterns.vector.materialize_masks", patterns = vector::MaterializeMasks)]
pub struct MaterializeMasks;

/// Builds the result of `vector.from_elements` row by row.
#[transform_op(name = "apply_patterns.vector.unroll_from_elements", patterns = vector::UnrollFromElements)]
pub struct UnrollFromElements;

/// Takes the operand of `vector.to_elements` apart row by row.
#[transform_op(name = "apply_patterns.vector.unroll_to_elements", patterns = vector::UnrollToElements)]
pub struct UnrollToElements;

/// Breaks `vector.contract` down by the chosen strategy.
#[transform_op(
    name = "apply_patterns.vector.lower_contraction",
    patterns = vector::LowerContraction { strategy: self.lowering_strategy },
    format = "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict"
)]
pub struct LowerContraction {
    /// What each op becomes.
    #[attr(default = ContractionStrategy::OuterProduct)]
    lowering_strategy: ContractionStrategy,
}

/// Breaks `vector.multi_reduction` down by the chosen strategy.
#[transform_op(
    name = "apply_patterns.vector.lower_multi_reduction",
    patterns = vector::LowerMultiReduction { strategy: self.lowering_strategy },
    format = "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict"
)]
pub struct LowerMultiReduction {
    /// What each op becomes.
    #[attr(default = ReductionStrategy::InnerParallel)]
    lowering_strategy: ReductionStrategy,
}

/// Breaks `vector.transpose` down by the chosen strategy.
#[transform_op(
    name = "apply_patterns.vector.lower_transpose",
    patterns = vector::LowerTranspose {
        strategy: self.lowering_strategy,
        avx2: self.avx2_lowering_strategy.0,
    },
    format = "oilist ( `lowering_strategy` `=` $lowering_strategy | `avx2_lowering_strategy` `=` \
              $avx2_lowering_strategy ) attr-dict"
)]
pub struct LowerTranspose {
    /// What each op becomes.
    #[attr(default = TransposeStrategy::EltWise)]
    lowering_strategy: TransposeStrategy,
    /// Gives 4 or 8 rows of 8 `f32` the shuffles that AVX2 has instructions for.
    #[attr(default = false)]
    avx2_lowering_strategy: Bool,
}
