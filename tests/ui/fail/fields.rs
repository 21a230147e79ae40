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

/// A flag that could never be off.
#[transform_op(name = "ui.always_on", payload = reads, upstream_only)]
struct AlwaysOn {
    #[attr(default = true)]
    fast: bool,
}

/// Bounds that do not mean what they seem to.
#[transform_op(name = "ui.odd_bounds", payload = reads, upstream_only)]
struct OddBounds {
    #[attr(range = 8..=1)]
    factor: i64,
    #[attr(range = 0..1)]
    shares: Vec<f64>,
}

/// Fields that cannot be read as they are written.
#[transform_op(name = "ui.unreadable", payload = reads, upstream_only)]
struct Unreadable {
    #[attr(range = 0.5..)]
    share: f64,
    #[mixed]
    sizes: Sizes,
    #[attr]
    create: bool,
}

fn main() {}
