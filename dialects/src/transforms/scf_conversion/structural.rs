//! Carrying a type conversion through `scf` ops, which only pass values along.

use std::rc::Rc;

use transform_ir::conversion::{
    ConversionPatternSet, ConversionRewriter, ConversionTarget, Legality, TypeConverter,
};
use transform_ir::prelude::*;

use crate::scf;

fn containers() -> [OpName; 4] {
    [scf::For::op_name(), scf::If::op_name(), scf::While::op_name(), scf::IndexSwitch::op_name()]
}

/// Adds patterns that convert the types of the values that loops and branches carry.
pub fn add_structural_patterns(patterns: &mut ConversionPatternSet, converter: &Rc<TypeConverter>) {
    for name in containers() {
        patterns.add_converting(Some(name), converter, |op, operands, rw| {
            retype(op, operands, rw).is_some()
        });
    }
    for name in [scf::Yield::op_name(), scf::Condition::op_name()] {
        patterns.add_converting(Some(name), converter, |op, operands, rw| {
            rw.set_operands(op, operands);
            true
        });
    }
}

/// Makes the ops of [`add_structural_patterns`] legal once their types are.
pub fn add_structural_rules(target: &mut ConversionTarget, converter: &Rc<TypeConverter>) {
    let converter = converter.clone();
    let has_new_types = Legality::when(move |ir, op| {
        let is_converted = |parent: Op| containers().contains(&parent.name(ir));
        op.is::<scf::Yield>(ir) && !op.parent_op(ir).is_some_and(is_converted)
            || converter.keeps_types_of(ir, op)
    });
    for name in containers().into_iter().chain([scf::Yield::op_name(), scf::Condition::op_name()]) {
        target.set_op(name, has_new_types.clone());
    }
}

fn retype(op: Op, operands: &[Value], rw: &mut ConversionRewriter) -> Option<()> {
    let mut state = OpState::like(rw, op);
    state.operands = operands.into();
    state.result_types = rw.convert_types(&state.result_types)?.into();
    state.regions = op.regions(rw).map(|_| rw.create_region()).collect();
    let new = rw.create(state);
    for (from, to) in op.regions(rw).zip(new.regions(rw)) {
        rw.move_blocks(from, to);
        rw.convert_entry_signature(to).then_some(())?;
    }
    rw.replace_op_with(op, new);
    Some(())
}
