//! Ops declared with `#[op]`: their formats, their verifiers and the code generated for them.

mod families;
mod formats;
mod generated;
mod ops;
mod params;
mod rules;
mod typed_access;

use transform_ir::prelude::*;

const HEADER: &str = r#""any.region"() ({
^bb0(%arg0: i32, %arg1: i32, %arg2: index, %arg3: f32):"#;

/// Parses and verifies `body` where `%arg0` and `%arg1` are `i32`, `%arg2` is `index` and `%arg3` is `f32`.
fn read(body: &str) -> Result<(Rewriter, Op), Diagnostic> {
    let mut rw = Rewriter::new();
    let text = format!("{HEADER}\n{body}\n\"any.end\"() : () -> ()\n}}) : () -> ()");
    let module = parse_source(&mut rw, &text, "test.mlir", ParseOptions::default())?;
    let first = module.walk(&rw).nth(2).unwrap();
    Ok((rw, first))
}

/// The lines that `body` became.
fn print(rw: &Rewriter, op: Op, generic: bool) -> String {
    let mut options = PrintOptions::default();
    options.generic = generic;
    let text = print_op(rw, op.ancestors(rw).last().unwrap(), options);
    let lines = text.lines().skip_while(|line| !line.contains("^bb0(%arg0")).skip(1);
    let lines = lines.take_while(|line| !line.contains("any.end"));
    lines.map(|line| line.strip_prefix("    ").unwrap()).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_prints(body: &str, expected: &str) {
    let (rw, op) = read(body).unwrap();
    assert_eq!(print(&rw, op, false), expected);
    let (rw, op) = read(&print(&rw, op, true)).unwrap();
    assert_eq!(print(&rw, op, false), expected, "after a trip through the generic form");
}

#[track_caller]
fn assert_round_trips(bodies: &[&str]) {
    for body in bodies {
        assert_prints(body, body);
    }
}

#[track_caller]
fn assert_rejected(body: &str, expected: &str) {
    let error = read(body).err().expect("the text should be rejected");
    assert!(error.message().contains(expected), "{error}");
}
