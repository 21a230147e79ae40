//! The `transform.test_*` ops and types that exercise the interpreter.

mod consumers;
mod extensions;
mod faulty;
mod params;
mod payload;
mod producers;
mod regions;

use transform_runtime::prelude::*;

fn remark(ir: &Ir, op: Op, message: impl std::fmt::Display) {
    ir.emit(Diagnostic::remark(op.location(ir), message));
}

/// Creates an op of no dialect, with no operands, at the insertion point.
fn create_placeholder(rw: &mut Rewriter) -> Op {
    rw.create(OpState::new("foo", rw.location()))
}
