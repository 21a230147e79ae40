//! A mistake in a declaration causes no error in a method that is right.

use transform_runtime::prelude::*;

#[transform_op(name = "ui.misspelt_payload", paylod = reads)]
struct MisspeltPayload {}

impl Apply for MisspeltPayload {
    fn apply(&self, _: &Ir) -> Outcome {
        Ok(())
    }
}

#[transform_op(name = "ui.wrong_markers", payload = reads)]
struct WrongMarkers {
    #[read]
    target: ValueHandle,
    #[result]
    same: ValueHandle,
}

impl ApplyToEach for WrongMarkers {
    fn apply_to_one(&self, value: Value, _: &Ir) -> Outcome<Value> {
        Ok(value)
    }
}

fn main() {}
