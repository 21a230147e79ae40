use transform_runtime::prelude::*;

/// Mistake 10.
#[transform_op(
    name = "ui.attribute_before_colon",
    payload = reads,
    upstream_only,
    format = "$target (`with` $value^)? attr-dict `:` type($target)"
)]
struct AttributeBeforeColon {
    #[reads]
    target: OpHandle,
    #[attr]
    value: Option<Attr>,
}

/// Mistake 11.
#[transform_op(
    name = "ui.attr_dict_before_region",
    payload = reads,
    upstream_only,
    format = "attr-dict $body"
)]
struct AttrDictBeforeRegion {
    #[region]
    body: Region,
}

/// Mistake 13.
#[transform_op(
    name = "ui.list_before_comma",
    payload = reads,
    upstream_only,
    format = "$others `,` $target attr-dict `:` type(operands)"
)]
struct ListBeforeComma {
    #[reads]
    others: Vec<OpHandle>,
    #[reads]
    target: OpHandle,
}

/// Mistake 13, with types.
#[transform_op(
    name = "ui.types_before_comma",
    payload = reads,
    upstream_only,
    format = "$target `[` $others `]` attr-dict `:` type($others) `,` type($target)"
)]
struct TypesBeforeComma {
    #[reads]
    target: OpHandle,
    #[reads]
    others: Vec<OpHandle>,
}

/// Mistake 15.
#[transform_op(
    name = "ui.adjacent_attributes",
    payload = reads,
    upstream_only,
    format = "($low^)? ($high^)? attr-dict"
)]
struct AdjacentAttributes {
    #[attr]
    low: Option<i64>,
    #[attr]
    high: Option<i32>,
}

/// Mistake 15, with operands.
#[transform_op(
    name = "ui.adjacent_operands",
    payload = reads,
    upstream_only,
    format = "($scope^)? $target attr-dict `:` type(operands)"
)]
struct AdjacentOperands {
    #[reads]
    scope: Option<OpHandle>,
    #[reads]
    target: OpHandle,
}

/// Mistake 16.
#[transform_op(
    name = "ui.same_keyword",
    payload = reads,
    upstream_only,
    format = "(`by` $low^)? (`by` $high^)? attr-dict"
)]
struct SameKeyword {
    #[attr]
    low: Option<i64>,
    #[attr]
    high: Option<i64>,
}

fn main() {}
