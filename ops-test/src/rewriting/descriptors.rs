//! Patterns, a type converter and a PDL constraint for scripts to name.

use std::rc::Rc;

use transform_dialects::pdl::Entity;
use transform_dialects::register_pdl_constraint;
use transform_ir::conversion::{ConversionPatternSet, TypeConverter};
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
#[transform_op(name = "apply_conversion_patterns.transform.test_conversion_patterns", describes = ConversionPatterns)]
struct TestConversionPatterns;

impl ConversionPatterns for TestConversionPatterns {
    fn populate(&self, converter: &Rc<TypeConverter>, patterns: &mut ConversionPatternSet) {
        patterns.add_converting(None, converter, |op, operands, rw| {
            let Some(types) =
                op.attr(rw, MARKER).and_then(|_| rw.convert_types(&op.result_types(rw)))
            else {
                return false;
            };
            let state =
                OpState::new("test.new_op", rw.location()).operands(operands).results(types);
            let new = rw.create(state);
            rw.replace_op_with(op, new);
            true
        });
    }
}

/// Turns ranked tensors into memrefs, with `builtin.unrealized_conversion_cast` between the two.
#[transform_op(name = "apply_conversion_patterns.transform.test_type_converter", describes = TypeConverterBuilder)]
struct TestTypeConverter;

impl TypeConverterBuilder for TestTypeConverter {
    fn build(&self) -> TypeConverter {
        let cast = |rw: &mut Rewriter, value, ty| {
            Some(UnrealizedConversionCast::create(rw, &[value], &[ty]).result(rw, 0))
        };
        let mut converter = TypeConverter::new();
        converter
            .add_conversion(Some)
            .add_conversion(|ty| {
                Some(Type::memref(ty.shape().filter(|_| ty.is_tensor())?, ty.element_type()))
            })
            .add_source_materialization(cast)
            .add_target_materialization(cast);
        converter
    }
}

register_pdl_constraint!("verbose_constraint", |ir, arguments| {
    for argument in arguments {
        if let Entity::Op(op) = argument {
            ir.emit(Diagnostic::warning(op.location(ir), "from PDL constraint"));
        }
    }
    Some(Vec::new())
});
