//! Carrying a type conversion through `scf` ops, which only pass values along.

use std::rc::Rc;

use transform_ir::conversion::{ConversionRewriter, ConversionTarget, Legality, TypeConverter};
use transform_ir::prelude::*;

use crate::scf;

/// Converts the types of the values that `scf.for`, `scf.if`, `scf.while` and `scf.index_switch` carry,
/// and makes those ops legal once their types are. A type may become any number of types.
#[pattern_set(converts, target = rules)]
pub struct ConvertCarriedValues;

fn containers() -> [OpName; 4] {
    [scf::For::op_name(), scf::If::op_name(), scf::While::op_name(), scf::IndexSwitch::op_name()]
}

fn rules(target: &mut ConversionTarget, converter: &Rc<TypeConverter>) {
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

/// Converts the operands, results and block arguments of a loop or a branch.
#[pattern(converts, on(scf::For, scf::If, scf::While, scf::IndexSwitch), set = ConvertCarriedValues)]
fn convert_container(op: Op, rw: &mut ConversionRewriter) -> Matched {
    rw.convert_op(op).map(drop)
}

/// Passes the converted values on.
#[pattern(converts, on(scf::Yield, scf::Condition), set = ConvertCarriedValues)]
fn convert_terminator(op: Op, rw: &mut ConversionRewriter) -> Matched {
    rw.convert_operands(op)
}
