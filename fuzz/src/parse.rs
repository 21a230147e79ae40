//! Reads and verifies arbitrary text, and checks that what is valid stays so when it is printed or canonicalized.

#![no_main]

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
    transform_ir::rewrite::canonicalize(&mut rewriter, module);
    if let Err(error) = transform_ir::verify(&rewriter, module) {
        panic!("after canonicalization: {error}");
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| text.split("// -----").for_each(check));
