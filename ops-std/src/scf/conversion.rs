//! The conversion patterns of the `scf` dialect.

use transform_dialects::scf_conversion;
use transform_runtime::prelude::*;

/// Converts the types of the values that `scf.for`, `scf.if`, `scf.while` and `scf.index_switch` carry,
/// and makes those ops legal once their types are.
#[transform_op(
    name = "apply_conversion_patterns.scf.structural_conversions",
    conversion_patterns = scf_conversion::ConvertCarriedValues
)]
pub struct StructuralConversions;

/// Lowers `scf` ops to branches. The ops of `cf` and `arith` have to be legal.
#[transform_op(
    name = "apply_conversion_patterns.scf.scf_to_control_flow",
    conversion_patterns = scf_conversion::LowerToControlFlow
)]
pub struct ScfToControlFlow;
