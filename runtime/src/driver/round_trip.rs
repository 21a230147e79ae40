//! `--verify-roundtrip`.

use similar::TextDiff;
use transform_ir::{
    Diagnostic, Ir, Op, ParseOptions, PrintOptions, Rewriter, VerifyResult, parse_source, print_op,
    verify,
};

/// Checks that `top` is the same when its custom or generic form is read back.
pub(super) fn check(ir: &Ir, top: Op) -> VerifyResult {
    let print = |ir: &Ir, op, is_generic| {
        let mut options = PrintOptions::default();
        options.generic = is_generic;
        print_op(ir, op, options)
    };
    let mut options = ParseOptions::default();
    options.implicit_module = false;
    options.verify = false;
    let original = print(ir, top, true);
    for (form, text) in [("custom", &print(ir, top, false)), ("generic", &original)] {
        let fail = |detail: String| {
            let message = format_args!("the {form} form does not survive a round trip");
            Diagnostic::error(top.location(ir), message).with_note(top.location(ir), detail)
        };
        let mut copy = Rewriter::new();
        let read = parse_source(&mut copy, text, "<printed>", options)
            .map_err(|error| fail(error.to_string()))?;
        // An op whose name has changed on the way shows in the comparison.
        copy.admit_undeclared_ops(read);
        verify(&copy, read).map_err(|error| fail(error.to_string()))?;
        let read = print(&copy, read, true);
        if read != original {
            let diff = TextDiff::from_lines(&original, &read);
            return Err(fail(format!("it comes back changed:\n{}", diff.unified_diff())));
        }
    }
    Ok(())
}
