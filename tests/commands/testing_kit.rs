//! The testing kit has to be able to fail.

use transform_runtime::prelude::*;
use transform_runtime::testing::{apply, check_doc_examples, check_round_trips};

const TAG: &str = r#"transform.annotate %root "my.seen" : !transform.any_op"#;

#[test]
fn payloads_are_compared_as_ir() {
    apply(TAG, "func.func @f(%a: i32) { return }").assert_payload(
        "module attributes {my.seen} {\n func.func @f(%other: i32) { func.return } }",
    );
}

#[test]
#[should_panic(expected = "+module attributes {my.seen}")]
fn a_different_payload_is_shown_as_a_diff() {
    apply(TAG, "").assert_payload("module {}");
}

#[test]
fn diagnostics_are_expected_in_script_and_payload() {
    let script = r#"%f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
        transform.debug.emit_remark_at %f, "found" : !transform.any_op
        // expected-error @below {{wrong operation name}}
        transform.match.operation_name %f ["scf.for"] : !transform.any_op"#;
    apply(script, "func.func private @f() // expected-remark {{found}}")
        .assert_expected_diagnostics();
}

#[test]
#[should_panic(expected = "was not produced")]
fn a_missing_diagnostic_fails() {
    apply(TAG, "// expected-error {{never}}").assert_expected_diagnostics();
}

#[test]
#[should_panic(expected = "the script failed")]
fn a_failed_run_has_no_payload() {
    apply("transform.match.operation_empty %root : !transform.any_op", "").payload();
}

/// Forgets its attribute when it is printed.
#[op(name = "faulty.forgetful", custom_syntax)]
struct Forgetful {
    #[attr]
    count: Option<i64>,
}

impl Syntax for Forgetful {
    fn parse(_: &mut OpParser, _: &mut OpState) -> ParseResult {
        Ok(())
    }

    fn print(&self, _: &mut OpPrinter) {}
}

#[test]
#[should_panic(expected = "which reads as")]
fn a_lossy_printer_is_caught() {
    let _ = check_round_trips("faulty.");
}

#[test]
#[should_panic(expected = "no op starts with 'absent.'")]
fn checking_no_ops_is_a_mistake() {
    check_doc_examples("absent.");
}
