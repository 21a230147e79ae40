use transform_runtime::prelude::*;

#[op(name = "ui.thing")]
struct Thing {}

#[op_interface]
trait Costed {}

/// No `#[attach]`.
impl Costed for Thing {}

/// No `#[op_interface]`.
trait Weighed {}

#[attach]
impl Weighed for Thing {}

/// Neither.
trait Measured {}

impl Measured for Thing {}

fn is_measured(op: Op, ir: &Ir) -> bool {
    op.interface::<dyn Measured>(ir).is_some()
}

/// What is not an op may have an interface too, and an op of another crate may be given one.
#[attach(none)]
impl<T: Costed> Costed for Vec<T> {}

#[attach]
impl Costed for Module {}

fn main() {}
