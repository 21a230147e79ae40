//! The conversion patterns for functions and branches. `mlir-opt` has no ops for them.

use transform_dialects::structural_conversion::{ConvertBranches, ConvertFunctions};
use transform_runtime::prelude::*;

/// Converts the types of `func.func` and of the ops that call, name and leave a function, and makes
/// those ops legal once their types are. `mlir-opt` does not have this op.
///
/// The target has to hold a function and its callers alike, so it is usually a module. An argument or
/// result keeps its attributes only if it stays one value.
#[transform_op(
    name = "apply_conversion_patterns.func.structural_conversions",
    conversion_patterns = ConvertFunctions
)]
pub struct FunctionConversions;

/// Converts the values that branches pass and the blocks that receive them, and makes branches legal
/// once their types are. `mlir-opt` does not have this op.
#[transform_op(
    name = "apply_conversion_patterns.cf.structural_conversions",
    conversion_patterns = ConvertBranches
)]
pub struct BranchConversions;
