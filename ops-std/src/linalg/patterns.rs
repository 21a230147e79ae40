//! Pattern sets that simplify structured ops.

use transform_dialects::tiling;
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

/// Canonicalizes structured ops, and the slices, index arithmetic and loops around their tiles.
#[transform_op(name = "apply_patterns.linalg.tiling_canonicalization", describes = Patterns)]
pub struct TilingCanonicalization;

impl Patterns for TilingCanonicalization {
    fn populate(&self, patterns: &mut PatternSet) {
        tiling::add_tiling_canonicalizations(patterns);
    }
}
