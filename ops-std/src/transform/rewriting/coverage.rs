//! Whether `mlir-opt` can clean up a part of the payload further than the native code can.

use transform_runtime::bridge::MLIR_DIALECTS;
use transform_runtime::prelude::*;

/// Those that may be linked in, but have none of their folds and patterns here.
const UNSIMPLIFIED_DIALECTS: &[&str] = &["tosa"];

/// Undeclared ops that `mlir-opt` neither merges nor moves either.
const IMMOVABLE_OPS: &[&str] = &["gpu.barrier", "gpu.launch", "gpu.terminator"];

/// Whether `target` holds an op of a dialect that only `mlir-opt` can simplify, and none that is
/// declared only in Rust.
///
/// A dialect that has folds here never counts, even if `mlir-opt` has more patterns for it. Some of
/// those change results, and all of them would apply to the whole target.
pub(crate) fn is_better_known_upstream(ir: &Ir, target: Op) -> bool {
    has_gap(ir, target, |name| {
        !name.is_registered() || UNSIMPLIFIED_DIALECTS.contains(&name.dialect())
    })
}

/// The same for a clean-up that only asks what effects an op has, which is known here of many more ops.
pub(crate) fn has_effects_known_only_upstream(ir: &Ir, target: Op) -> bool {
    has_gap(ir, target, |name| {
        !name.is_registered()
            && !name.has_trait(Trait::NoMemoryEffect)
            && !IMMOVABLE_OPS.contains(&name.as_str())
    })
}

fn has_gap(ir: &Ir, target: Op, is_gap: impl Fn(OpName) -> bool) -> bool {
    let mut has_gap = false;
    for name in target.walk(ir).map(|op| op.name(ir)) {
        if MLIR_DIALECTS.contains(&name.dialect()) {
            has_gap |= is_gap(name);
        } else if name.is_registered() {
            return false;
        }
    }
    has_gap
}
