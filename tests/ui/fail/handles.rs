use transform_runtime::prelude::*;

#[transform_op(name = "ui.confused", payload = reads)]
struct Confused {
    #[reads]
    target: OpHandle,
    #[reads]
    size: Param<i64>,
}

impl Apply for Confused {
    fn apply(&self, _: &Ir) -> Outcome {
        // Mistake 49.
        let _: Op = self.size.single()?;
        // Mistake 50.
        let _: i64 = self.target.single()?;
        // Mistake 59.
        let _: Module = self.target.single()?;
        Ok(())
    }
}

/// A script that passes a param where ops are needed.
fn swapped(ops: ScriptValue<OpHandle>, size: ScriptValue<Param>, rw: &mut Rewriter) {
    Confused::builder(size, size).create(rw);
    Confused::builder(ops, size).create(rw);
}

fn main() {}
