use transform_runtime::prelude::*;

/// Mistake 7.
#[transform_op(
    name = "ui.no_anchor",
    payload = reads,
    upstream_only,
    format = "(`by` $factor)? attr-dict"
)]
struct NoAnchor {
    #[attr]
    factor: Option<i64>,
}

/// Mistake 8.
#[transform_op(
    name = "ui.required_operand_anchor",
    payload = reads,
    upstream_only,
    format = "(`in` $target^)? attr-dict `:` type($target)"
)]
struct RequiredOperandAnchor {
    #[reads]
    target: OpHandle,
}

type Factor = i64;

/// Mistake 9, behind an alias.
#[transform_op(
    name = "ui.required_attribute_anchor",
    payload = reads,
    upstream_only,
    format = "(`by` $factor^)? attr-dict"
)]
struct RequiredAttributeAnchor {
    #[attr]
    factor: Factor,
}

/// Mistake 14.
#[transform_op(
    name = "ui.keyword_outside_group",
    payload = reads,
    upstream_only,
    format = "`by` `=` $factor attr-dict"
)]
struct KeywordOutsideGroup {
    #[attr]
    factor: Option<i64>,
}

/// A clause of an `oilist` may be left out.
#[transform_op(
    name = "ui.required_clause",
    payload = reads,
    upstream_only,
    format = "oilist(`by` $factor) attr-dict"
)]
struct RequiredClause {
    #[attr]
    factor: i64,
}

fn main() {}
