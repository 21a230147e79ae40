//! Whether `mlir-opt` can clean up a part of the payload further than the native code can.

use transform_runtime::bridge::MLIR_DIALECTS;
use transform_runtime::prelude::*;

/// Those that may be linked in, but have none of their folds and patterns here.
const UNSIMPLIFIED_DIALECTS: &[&str] = &["tosa"];

/// Whether `target` holds an op of a dialect that only `mlir-opt` can simplify, and none that is
/// declared only in Rust.
///
/// A dialect that has folds here never counts, even if `mlir-opt` has more patterns for it. Some of
/// those change results, and all of them would apply to the whole target.
pub(crate) fn is_better_known_upstream(ir: &Ir, target: Op) -> bool {
    let mut has_gap = false;
    for name in target.walk(ir).map(|op| op.name(ir)) {
        if MLIR_DIALECTS.contains(&name.dialect()) {
            has_gap |= !name.is_registered() || UNSIMPLIFIED_DIALECTS.contains(&name.dialect());
        } else if name.is_registered() {
            return false;
        }
    }
    has_gap
}
