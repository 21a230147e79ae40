use transform_runtime::prelude::*;

#[pattern_set]
struct Empty;

/// The pass has no name.
#[pass(patterns = Empty)]
struct Nameless;

/// The name cannot be a flag.
#[pass(name = "--my pass", patterns = Empty)]
struct Misnamed;

/// The pass does nothing.
#[pass(name = "ui-idle")]
struct Idle;

/// It runs on modules, but takes any op.
#[pass(name = "ui-anchored", on = Module)]
struct Anchored;

impl Pass for Anchored {
    fn run(&self, _: Op, _: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        Ok(())
    }
}

/// An option cannot be read from text.
#[pass(name = "ui-type", patterns = Empty)]
struct WrongType {
    op: Op,
}

/// A default has another type.
#[pass(name = "ui-default", patterns = Empty)]
struct WrongDefault {
    #[option(default = true)]
    size: u32,
}

/// A range bounds text.
#[pass(name = "ui-range", patterns = Empty)]
struct WrongRange {
    #[option(range = 1..)]
    label: String,
}

/// A default is outside its range.
#[pass(name = "ui-outside", patterns = Empty)]
struct Outside {
    #[option(default = 0, range = 1..)]
    size: u32,
}

/// Two options have one name.
#[pass(name = "ui-twice", patterns = Empty)]
struct Twice {
    size: u32,
    #[option(name = "size")]
    side: u32,
}

fn main() {}
