//! Pattern sets that simplify structured ops.

use transform_dialects::unit_dims::{FoldUnitDims, Via};
use transform_dialects::{generics, tiling};
use transform_runtime::prelude::*;

/// Drops the inputs that a `linalg.generic` can do without.
#[transform_op(name = "apply_patterns.linalg.erase_unnecessary_inputs", patterns = generics::EraseUnnecessaryInputs)]
pub struct EraseUnnecessaryInputs;

/// Makes an addend the initial value of the contraction that it is added to.
#[transform_op(name = "apply_patterns.linalg.fold_add_into_dest", patterns = generics::FoldAddIntoDest)]
pub struct FoldAddIntoDest;

/// Removes loops of one iteration and dimensions of one element from `linalg.generic` and `tensor.pad`,
/// reshaping their operands.
#[transform_op(name = "apply_patterns.linalg.fold_unit_extent_dims_via_reshapes", patterns = FoldUnitDims { via: Via::Reshapes })]
pub struct FoldUnitExtentDimsViaReshapes;

/// Removes loops of one iteration and dimensions of one element from `linalg.generic` and `tensor.pad`,
/// slicing their operands.
#[transform_op(name = "apply_patterns.linalg.fold_unit_extent_dims_via_slices", patterns = FoldUnitDims { via: Via::Slices })]
pub struct FoldUnitExtentDimsViaSlices;

/// Canonicalizes structured ops, and the slices, index arithmetic and loops around their tiles.
#[transform_op(name = "apply_patterns.linalg.tiling_canonicalization", describes = Patterns)]
pub struct TilingCanonicalization;

impl Patterns for TilingCanonicalization {
    fn populate(&self, patterns: &mut PatternSet) {
        tiling::add_tiling_canonicalizations(patterns);
    }
}
