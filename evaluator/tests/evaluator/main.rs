//! Tests of the evaluator through its library. Those of its flags are end-to-end cases.

mod calls;
mod comparing;
mod coverage;
mod downstream;
mod faults;
mod numbers;

use transform_evaluator::prelude::*;
use transform_ir::prelude::*;

#[track_caller]
fn compile(text: &str) -> Program {
    let mut rw = Rewriter::new();
    let module = parse_source(&mut rw, text, "test.mlir", Default::default());
    module.and_then(|module| Program::new(&rw, module)).unwrap_or_else(|error| panic!("{error}"))
}

/// `body` as the function `@main`, with the constants `%c0` to `%c9`. It starts on line 2.
fn main_of(body: &str) -> String {
    let constants: String =
        (0..10).map(|n| format!("%c{n} = arith.constant {n} : index ")).collect();
    format!("func.func @main() {{ {constants}\n{}\nreturn }}", body.trim())
}
