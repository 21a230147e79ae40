use transform_runtime::prelude::*;

#[transform_op(name = "ui.silent", payload = reads)]
struct Silent {}

impl Apply for Silent {
    fn apply(&self, _: &Ir) -> Outcome {
        // Mistake 53.
        Err(definite!())
    }
}

fn main() {}
