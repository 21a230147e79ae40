#![deny(unused_must_use)]

use transform_runtime::prelude::*;

#[transform_op(name = "ui.forgetful", payload = reads)]
struct Forgetful {
    #[reads]
    target: OpHandle,
}

impl Apply for Forgetful {
    fn apply(&self, _: &Ir) -> Outcome {
        if self.target.is_empty() {
            // Mistake 51.
            silenceable!("there is no target");
        }
        // Mistake 52.
        self.target.single();
        Ok(())
    }
}

fn main() {}
