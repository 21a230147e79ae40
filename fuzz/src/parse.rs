//! Reads and verifies arbitrary text, and checks that what is valid stays so when it is printed or canonicalized.
//! Its functions are also run, and a large file of copies of it goes through the threaded reader.

#![no_main]

use transform_evaluator::Program;
use transform_ir::evaluation::EvaluationOptions;
use transform_ir::{ParseOptions, PrintOptions, Rewriter, parse_source, print_op};
use {transform_dialects as _, transform_ops_std as _, transform_tosa as _};

fn check(text: &str) {
    let mut rewriter = Rewriter::new();
    let Ok(module) = parse_source(&mut rewriter, text, "input.mlir", ParseOptions::default())
    else {
        return;
    };
    for generic in [false, true] {
        let mut options = PrintOptions::default();
        options.generic = generic;
        options.debug_info = generic;
        let printed = print_op(&rewriter, module, options);
        let reread =
            parse_source(&mut Rewriter::new(), &printed, "printed.mlir", ParseOptions::default());
        if let Err(error) = reread {
            panic!("{error}\n{printed}");
        }
    }
    let before = Program::new(&rewriter, module);
    transform_ir::rewrite::canonicalize(&mut rewriter, module);
    if let Err(error) = transform_ir::verify(&rewriter, module) {
        panic!("after canonicalization: {error}");
    }
    if let (Ok(before), Ok(after)) = (before, Program::new(&rewriter, module)) {
        let mut options = EvaluationOptions::default();
        options.max_steps = 20_000;
        options.max_memory = 1 << 24;
        options.trials = 2;
        // Any verdict will do: the evaluator only has to reach one.
        drop(before.compare(&after, &options));
    }
}

/// Past this size, a file of many functions is read on several threads.
const LARGE: usize = 300_000;

/// Reads `text` amid many functions. The verdict has to be the one that it gets beside a single function.
fn check_in_large_file(text: &str) {
    let is_valid_amid = |count: usize| {
        let functions = |prefix: &str| -> String {
            let padding = "//".repeat(500);
            (0..count)
                .map(|n| format!("func.func @{prefix}{n}() {{ {padding}\n  return\n}}\n"))
                .collect()
        };
        let file = format!("{}{text}\n{}", functions("fuzz_head"), functions("fuzz_tail"));
        parse_source(&mut Rewriter::new(), &file, "large.mlir", ParseOptions::default()).is_ok()
    };
    assert_eq!(is_valid_amid(LARGE / 2000), is_valid_amid(1));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    text.split("// -----").for_each(check);
    if text.len().is_multiple_of(16) {
        check_in_large_file(text);
    }
});
