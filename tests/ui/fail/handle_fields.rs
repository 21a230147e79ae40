//! A wrong field type is reported once, however the op uses it.

use transform_runtime::prelude::*;

/// An interface without `Implementing`.
#[transform_op(name = "ui.bare_interface", payload = reads)]
struct BareInterface {
    #[reads]
    target: OpHandle<dyn LoopLike>,
}

impl ApplyToEach for BareInterface {
    fn apply_to_one(&self, _: Implementing<dyn LoopLike>, _: &Ir) -> Outcome {
        Ok(())
    }
}

/// An op in the place of a handle.
#[transform_op(name = "ui.bare_op", payload = reads)]
struct BareOp {
    #[reads]
    target: Op,
}

impl ApplyToEach for BareOp {
    fn apply_to_one(&self, _: Op, _: &Ir) -> Outcome {
        Ok(())
    }
}

/// A handle to something that is not an op.
#[transform_op(name = "ui.handle_to_value", payload = reads)]
struct HandleToValue {
    #[produces]
    result: Vec<OpHandle<Value>>,
}

impl Apply for HandleToValue {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Vec<Value>>> {
        Ok(Vec::new())
    }
}

fn main() {}
