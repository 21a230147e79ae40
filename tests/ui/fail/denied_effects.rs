use transform_runtime::prelude::*;

#[op(name = "my.peek", traits(Pure))]
struct Peek {
    #[operand(reads)]
    buffer: AnyMemRef,
}

#[op(name = "my.beep", traits(NoMemoryEffect), effects(Write))]
struct Beep {}

#[op(name = "my.wrap", traits(Pure, RecursiveMemoryEffects))]
struct Wrap {
    #[region]
    body: Region,
}

fn main() {}
