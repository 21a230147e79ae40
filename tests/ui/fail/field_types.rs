use transform_runtime::prelude::*;

/// An attribute marked as an operand.
#[transform_op(name = "ui.number_operand", payload = reads, upstream_only)]
struct NumberOperand {
    #[reads]
    factor: i64,
}

/// A type that no attribute holds.
#[transform_op(name = "ui.duration_attribute", payload = reads, upstream_only)]
struct DurationAttribute {
    #[attr]
    limit: std::time::Duration,
}

/// A type in place of a constraint.
#[op(name = "ui.typed_operand")]
struct TypedOperand {
    #[operand]
    input: Type,
}

fn main() {}
