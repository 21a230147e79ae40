use transform_runtime::prelude::*;

/// Mistake 26.
#[transform_op(name = "ui.no_method", payload = reads)]
struct NoMethod {
    #[reads]
    target: OpHandle,
}

impl ApplyToEach for NoMethod {}

/// Mistake 27. The operand of a matcher may have any name, but it has to exist.
#[transform_op(name = "ui.no_operand", payload = reads)]
struct NoOperand {}

impl Match for NoOperand {
    fn match_one(&self, _: Op, _: &Ir) -> Outcome {
        Ok(())
    }
}

/// Mistakes 30 and 31.
#[transform_op(name = "ui.no_behaviour", payload = reads)]
struct NoBehaviour {}

fn main() {}
