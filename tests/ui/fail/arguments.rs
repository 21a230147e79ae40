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

/// Pieces of ODS.
#[transform_op(
    name = "ui.from_ods",
    payload = reads,
    upstream_only,
    assemblyFormat = "attr-dict",
    traits(FunctionalStyleTransformOpTrait)
)]
struct FromOds {}

/// Arguments of the wrong form.
#[op("ui.wrong_forms", traits = [Pure])]
struct WrongForms {}

/// A terminator for no region.
#[op(name = "ui.end", terminator = "ui.end")]
struct End {}

/// A step that claims to do nothing.
#[transform_op(name = "ui.pure", payload = modifies, upstream_only, traits(Pure))]
struct PureStep {}

fn main() {}
