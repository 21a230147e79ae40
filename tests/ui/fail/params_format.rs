use transform_runtime::prelude::*;

#[type_def(name = "ui.left_out", format = "`<` $rows `>`")]
struct LeftOut {
    rows: i64,
    columns: i64,
}

#[type_def(name = "ui.twice", format = "`<` $rows `,` params `>`")]
struct Twice {
    rows: i64,
}

#[type_def(name = "ui.of_an_op", format = "`<` $rows `>` attr-dict")]
struct OfAnOp {
    rows: i64,
}

#[type_def(name = "ui.unclosed", format = "`<` $rows")]
struct Unclosed {
    rows: i64,
}

#[type_def(name = "ui.required", format = "(`<` $rows^ `>`)?")]
struct Required {
    rows: i64,
}

#[type_def(name = "ui.branches", format = "(`<` $rows^ `>`) : (`[` $columns `]`)?")]
struct Branches {
    rows: Option<i64>,
    columns: Option<i64>,
}

#[type_def(name = "ui.positions", format = "`<` params `>`")]
struct Positions {
    rows: Option<i64>,
    columns: i64,
}

#[type_def(name = "ui.greedy", format = "`<` $inputs `,` $result `>`")]
struct Greedy {
    inputs: Vec<Type>,
    result: Type,
}

#[type_def(name = "ui.one_word", format = "`<` $element `` `x` `` $lanes `>`")]
struct OneWord {
    element: Type,
    lanes: i64,
}

#[type_def(name = "ui.longer_name", format = "`` $lanes")]
struct LongerName {
    lanes: i64,
}

#[type_def(name = "ui.empty_or_default", format = "`<` $sizes `>`")]
struct EmptyOrDefault {
    #[param(default = [1, 2])]
    sizes: Vec<i64>,
}

#[type_def(name = "ui.empty_or_none", format = "`<` $rows (`,` $sizes^)? `>`")]
struct EmptyOrNone {
    rows: Type,
    sizes: Option<Vec<i64>>,
}

fn main() {}
