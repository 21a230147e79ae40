use transform_runtime::prelude::*;

/// Mistake 20.
#[transform_op(name = "ui.misspelt_trait", payload = reads, upstream_only, traits(IsolatedFromAbov))]
struct MisspeltTrait {}

/// A misspelt argument.
#[transform_op(name = "ui.misspelt_argument", payload = reads, fromat = "attr-dict")]
struct MisspeltArgument {}

impl Apply for MisspeltArgument {
    fn apply(&self, _: &Ir) -> Outcome {
        Ok(())
    }
}

/// No name.
#[transform_op(payload = reads, upstream_only)]
struct Nameless {}

/// A relation that names no field.
#[op(name = "ui.negate", same_type(input, reslt))]
struct Negate {
    #[operand]
    input: AnyType,
    #[result]
    result: AnyType,
}

/// A promise that is not kept.
#[op(name = "ui.by_hand", custom_syntax)]
struct ByHand {}

fn main() {}
