use transform_runtime::prelude::*;

/// Mistake 34.
#[transform_op(name = "ui.no_effects", upstream_only)]
struct NoEffects {}

/// Mistakes 35 and 36.
#[transform_op(name = "ui.unmarked", payload = reads, upstream_only)]
struct Unmarked {
    target: OpHandle,
}

/// Mistake 37.
#[transform_op(name = "ui.erases_in_secret", payload = reads)]
struct ErasesInSecret {
    #[consumes]
    target: OpHandle,
}

impl ApplyToEach for ErasesInSecret {
    fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome {
        rw.erase_op(op);
        Ok(())
    }
}

/// Mistake 38.
#[transform_op(name = "ui.both", payload = modifies, upstream_only)]
struct Both {
    #[reads]
    #[consumes]
    target: OpHandle,
}

/// Mistake 39.
#[transform_op(name = "ui.modifies_in_secret", payload = reads)]
struct ModifiesInSecret {
    #[reads]
    target: OpHandle,
}

impl Interpret for ModifiesInSecret {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        state.rewriter(self).set_attr(self.target.single()?, "seen", Attr::unit());
        Ok(())
    }
}

fn main() {}
