use transform_runtime::prelude::*;

/// Mistake 1.
#[transform_op(
    name = "ui.missing_operand",
    payload = reads,
    upstream_only,
    format = "$target attr-dict `:` type(operands)"
)]
struct MissingOperand {
    #[reads]
    target: OpHandle,
    #[reads]
    anchor: OpHandle,
}

/// Mistake 2.
#[transform_op(
    name = "ui.missing_attr_dict",
    payload = reads,
    upstream_only,
    format = "$target `:` type($target)"
)]
struct MissingAttrDict {
    #[reads]
    target: OpHandle,
}

/// Mistake 3.
#[transform_op(
    name = "ui.missing_operand_type",
    payload = reads,
    upstream_only,
    format = "$target attr-dict"
)]
struct MissingOperandType {
    #[reads]
    target: OpHandle,
}

/// Mistake 4.
#[transform_op(
    name = "ui.missing_result_type",
    payload = reads,
    upstream_only,
    format = "$target attr-dict `:` type($target)"
)]
struct MissingResultType {
    #[reads]
    target: OpHandle,
    #[produces]
    found: OpHandle,
}

/// Mistake 5.
#[transform_op(
    name = "ui.unknown_variable",
    payload = reads,
    upstream_only,
    format = "$traget attr-dict `:` type($target)"
)]
struct UnknownVariable {
    #[reads]
    target: OpHandle,
}

/// Mistake 6.
#[transform_op(
    name = "ui.repeated_operand",
    payload = reads,
    upstream_only,
    format = "$target `and` $target attr-dict `:` type($target)"
)]
struct RepeatedOperand {
    #[reads]
    target: OpHandle,
}

/// Three mistakes, reported together.
#[transform_op(
    name = "ui.several_mistakes",
    payload = reads,
    upstream_only,
    format = "`for each` $target `:` type($target)"
)]
struct SeveralMistakes {
    #[reads]
    target: OpHandle,
    #[region]
    body: Region,
}

fn main() {}
