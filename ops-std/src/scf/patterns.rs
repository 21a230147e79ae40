//! Pattern sets that simplify what is in and around loops.

use transform_dialects::loops;
use transform_runtime::prelude::*;

use crate::Patterns;

/// Decides `affine.min` and `affine.max` ops from the ranges of the `scf` loop counters among their
/// operands, and reads the sizes of loop-carried tensors from their initial values.
///
/// After tiling by a size that divides the range, this turns the size of a tile into a constant.
#[transform_op(name = "apply_patterns.scf.for_loop_canonicalization", describes = Patterns)]
pub struct ForLoopCanonicalization;

impl Patterns for ForLoopCanonicalization {
    fn populate(&self, patterns: &mut PatternSet) {
        loops::add_loop_canonicalization(patterns);
    }
}
