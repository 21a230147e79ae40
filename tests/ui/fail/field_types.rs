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

fn main() {}
