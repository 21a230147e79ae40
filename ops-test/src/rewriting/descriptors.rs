//! Patterns and a type converter for scripts to name.

use transform_ir::conversion::{ConversionRewriter, TypeConverter};
use transform_ops_std::{ConversionPatterns, TypeConverterBuilder};
use transform_runtime::prelude::*;

const MARKER: &str = "replace_with_new_op";

/// Erases each unused `test.erase_op`, and replaces an op that has a `replace_with_new_op` attribute by an op of that name.
#[pattern_set]
#[transform_op(name = "apply_patterns.transform.test_patterns", describes = Patterns)]
struct TestPatterns;

/// Erases the op once nothing uses it.
#[pattern(on("test.erase_op"), set = TestPatterns)]
fn erase_unused(op: Op, rw: &mut Rewriter) -> Matched {
    require!(op.is_unused(rw), "its results are used");
    rw.erase_op(op);
    Ok(())
}

/// Replaces an op by one of the name that its attribute gives.
#[pattern(set = TestPatterns)]
fn replace_with_new_op(op: Op, rw: &mut Rewriter) -> Matched {
    let name = op.attr(rw, MARKER).and_then(|name| name.as_str()).ok_or("it names no new op")?;
    let state = OpState::new(name, rw.location());
    let new = rw.create(state.operands(op.operands(rw)).results(op.result_types(rw)));
    rw.replace_op(op, &new.results(rw).to_vec());
    Ok(())
}

/// Converts each op that has a `replace_with_new_op` attribute to a `test.new_op` of the new types.
#[pattern_set(converts)]
#[transform_op(name = "apply_conversion_patterns.transform.test_conversion_patterns", describes = ConversionPatterns)]
struct TestConversionPatterns;

/// Replaces a marked op by a `test.new_op`.
#[pattern(converts, set = TestConversionPatterns)]
fn convert_to_new_op(op: Op, rw: &mut ConversionRewriter) -> Matched {
    require!(op.attr(rw, MARKER).is_some(), "it names no new op");
    let operands = op.operands(rw).to_vec();
    let operands = rw.converted_values(&operands)?;
    let types = rw.converted_types(&op.result_types(rw))?;
    let new =
        rw.create(OpState::new("test.new_op", rw.location()).operands(operands).results(types));
    rw.replace_op_with_expanded(op, new)
}

/// Turns ranked tensors into memrefs, with `builtin.unrealized_conversion_cast` between the two.
#[transform_op(name = "apply_conversion_patterns.transform.test_type_converter", describes = TypeConverterBuilder)]
struct TestTypeConverter;

impl TypeConverterBuilder for TestTypeConverter {
    fn build(&self) -> TypeConverter {
        let mut converter = TypeConverter::new();
        converter
            .add_conversion(Some)
            .add_conversion(|ty| {
                Some(Type::memref(ty.shape().filter(|_| ty.is_tensor())?, ty.element_type()))
            })
            .add_unrealized_casts();
        converter
    }
}
