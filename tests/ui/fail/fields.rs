use transform_runtime::prelude::*;

/// Mistake 19.
#[transform_op(name = "ui.same_name", payload = reads, upstream_only)]
struct SameName {
    #[reads]
    target: OpHandle,
    #[attr(name = "target")]
    label: String,
}

/// Mistake 21.
#[transform_op(name = "ui.text_default", payload = reads, upstream_only)]
struct TextDefault {
    #[attr(default = "four")]
    factor: i64,
}

/// Mistake 22.
#[transform_op(name = "ui.default_out_of_range", payload = reads, upstream_only)]
struct DefaultOutOfRange {
    #[attr(default = 0, range = 1..)]
    factor: i64,
    #[attr(default = [1, 2, 3], len = ..=2)]
    order: DenseI64,
}

/// Bounds that would never apply.
#[transform_op(name = "ui.idle_bounds", payload = reads, upstream_only)]
struct IdleBounds {
    #[attr(range = 1..)]
    label: String,
}

/// Misspelt markers and options.
#[transform_op(name = "ui.misspelt", payload = reads, upstream_only)]
struct Misspelt {
    #[consume]
    target: OpHandle,
    #[attr(defualt = 1)]
    factor: i64,
}

fn main() {}
