//! The conversion patterns of the `scf` dialect.

use std::rc::Rc;

use transform_dialects::scf_conversion;
use transform_ir::conversion::{ConversionPatternSet, ConversionTarget, TypeConverter};
use transform_runtime::prelude::*;

use crate::ConversionPatterns;

/// Converts the types of the values that `scf.for`, `scf.if`, `scf.while` and `scf.index_switch` carry,
/// and makes those ops legal once their types are.
#[transform_op(name = "apply_conversion_patterns.scf.structural_conversions", describes = ConversionPatterns)]
pub struct StructuralConversions;

impl ConversionPatterns for StructuralConversions {
    fn populate(&self, converter: &Rc<TypeConverter>, patterns: &mut ConversionPatternSet) {
        scf_conversion::add_structural_patterns(patterns, converter);
    }

    fn populate_target(&self, converter: &Rc<TypeConverter>, target: &mut ConversionTarget) {
        scf_conversion::add_structural_rules(target, converter);
    }
}

/// Lowers `scf` ops to branches. The ops of `cf` and `arith` have to be legal.
#[transform_op(name = "apply_conversion_patterns.scf.scf_to_control_flow", describes = ConversionPatterns)]
pub struct ScfToControlFlow;

impl ConversionPatterns for ScfToControlFlow {
    fn populate(&self, _: &Rc<TypeConverter>, patterns: &mut ConversionPatternSet) {
        scf_conversion::add_control_flow_patterns(patterns);
    }
}
