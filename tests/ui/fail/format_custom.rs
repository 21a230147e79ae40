use transform_runtime::prelude::*;

/// Mistake 17.
#[transform_op(
    name = "ui.unknown_custom",
    payload = reads,
    upstream_only,
    format = "custom<Multiplier>($count) attr-dict"
)]
struct UnknownCustom {
    #[attr]
    count: i64,
}

struct Count;

/// Mistake 17, with a type that lacks the trait.
#[transform_op(
    name = "ui.unimplemented_custom",
    payload = reads,
    upstream_only,
    format = "custom<Count>($count) attr-dict"
)]
struct UnimplementedCustom {
    #[attr]
    count: i64,
}

/// Arguments that the directive does not take.
#[transform_op(
    name = "ui.wrong_arguments",
    payload = reads,
    upstream_only,
    format = "custom<DynamicIndexList>($sizes) attr-dict"
)]
struct WrongArguments {
    #[attr]
    sizes: DenseI64,
}

fn main() {}
