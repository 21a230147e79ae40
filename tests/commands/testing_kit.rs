//! The testing kit has to be able to fail.

use transform_runtime::prelude::*;
use transform_runtime::testing::{Case, apply, check_doc_examples, check_round_trips};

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

/// Prints one more than it holds.
#[attr_def(name = "drifting.count", custom_syntax)]
struct Drifting {
    count: i64,
}

impl ParamDirective<i64> for Drifting {
    fn parse(p: &mut Parser) -> ParseResult<i64> {
        Ok(p.parse_list("<", ">", Parser::parse_i64)?[0])
    }

    fn print(p: &mut Printer, count: i64) {
        write!(p, "<{}>", count + 1);
    }
}

#[test]
#[should_panic(expected = "reads as another value")]
fn a_lossy_attribute_is_caught() {
    let _ = check_round_trips("drifting.");
}

/// Has one valid value, which no generator would guess.
///
/// ```mlir
/// #picky.key<secret = 4711>
/// ```
#[attr_def(name = "picky.key")]
struct Key {
    secret: i64,
}

impl Verify for Key {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(self.secret() == 4711, self, ir, "does not fit");
        Ok(())
    }
}

/// Likewise, but only its example knows it.
///
/// ```mlir
/// picky.lock [#picky.key<secret = 4711>] code 1234
/// ```
#[op(name = "picky.lock", format = "$keys `code` $code attr-dict")]
struct Lock {
    #[attr(len = 1..)]
    keys: Vec<Key>,
    #[attr]
    code: i64,
}

impl Verify for Lock {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(self.code(ir) == 1234, self, ir, "stays shut");
        Ok(())
    }
}

#[op(name = "picky.door", format = "$key attr-dict")]
struct Door {
    #[attr]
    key: Key,
}

#[test]
fn ops_with_declared_attributes_are_checked() {
    assert!(check_round_trips("picky.").is_empty());
    assert_eq!(check_doc_examples("picky."), 2);
}

#[test]
fn a_case_fails_on_its_exit_code_and_on_its_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    let check = |text: &str, snapshot: &str| {
        std::fs::write(folder.path().join("a.mlir"), text).unwrap();
        std::fs::write(folder.path().join("a.out"), snapshot).unwrap();
        Case::all_in(folder.path())[0].check()
    };
    assert_eq!(check("\u{FEFF}// RUN: --cse\r\nmodule {}", "module {\r\n}\r\n\r\n"), Ok(()));
    assert!(check("// RUN: not --cse\n", "").unwrap_err().contains("ended with Success"));
    assert!(check("module {}", "").unwrap_err().contains("the first line must be"));
    if std::env::var_os("UPDATE_EXPECT").is_none() {
        assert!(check("// RUN: --cse\n", "other\n").unwrap_err().contains("-other"));
    }
}
