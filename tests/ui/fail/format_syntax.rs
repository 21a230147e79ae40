use transform_runtime::prelude::*;

/// Mistake 12.
#[transform_op(
    name = "ui.space_in_keyword",
    payload = reads,
    upstream_only,
    format = "`at least` $count attr-dict"
)]
struct SpaceInKeyword {
    #[attr]
    count: i64,
}

/// A misspelt directive.
#[transform_op(
    name = "ui.unknown_directive",
    payload = reads,
    upstream_only,
    format = "$count attr-dic"
)]
struct UnknownDirective {
    #[attr]
    count: i64,
}

/// Brackets that were meant as literals.
#[transform_op(
    name = "ui.bare_brackets",
    payload = reads,
    upstream_only,
    format = "($count) attr-dict"
)]
struct BareBrackets {
    #[attr]
    count: i64,
}

/// A result in place of its type.
#[transform_op(
    name = "ui.bare_result",
    payload = reads,
    upstream_only,
    format = "attr-dict `:` $found"
)]
struct BareResult {
    #[produces]
    found: OpHandle,
}

/// Punctuation outside backticks.
#[op(name = "ui.bare_colon", format = "$input attr-dict : type($input)")]
struct BareColon {
    #[operand]
    input: AnyType,
}

/// TableGen's quotes, pasted along.
#[op(name = "ui.quoted", format = "[{ attr-dict }]")]
struct Quoted {}

fn main() {}
