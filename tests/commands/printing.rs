//! The flags that say what is printed, and when.

use expect_test::expect;

use crate::{Finished, Folder, script};

const TWICE: &str = "func.func @twice(%x: i32) -> (i32, i32) {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  return %a, %b : i32, i32
}
";

fn run(input: &str, flags: &[&str]) -> Finished {
    Folder::new().write("in.mlir", input).run(&[flags, &["in.mlir"]].concat())
}

fn headings(finished: Finished) -> Vec<String> {
    let heading = |line: &str| {
        Some(line.strip_prefix("// -----// IR Dump ")?.strip_suffix(" //----- //")?.to_owned())
    };
    finished.stderr.lines().filter_map(heading).collect()
}

#[test]
fn a_dump_shows_the_op_that_the_pass_ran_on() {
    let flags = ["-p", "builtin.module(func.func(cse))", "--mlir-print-ir-after-all"];
    expect![[r"
        // -----// IR Dump After CSE (cse) //----- //
        func.func @twice(%arg0: i32) -> (i32, i32) {
          %0 = arith.muli %arg0, %arg0 : i32
          return %0, %0 : i32, i32
        }

    "]]
    .assert_eq(&run(TWICE, &flags).succeeded().stderr);
    let whole = run(TWICE, &[&flags[..], &["--mlir-print-ir-module-scope"]].concat()).stderr;
    assert!(
        whole.contains("(cse) ('func.func' operation: @twice) //----- //\nmodule {"),
        "{whole}"
    );
}

#[test]
fn flags_choose_the_passes_to_dump_around() {
    let cases: [(&[&str], &[&str]); 5] = [
        (&["-mlir-print-ir-before=symbol-dce"], &["Before SymbolDCE (symbol-dce)"]),
        (&["--mlir-print-ir-after=cse"], &["After CSE (cse)", "After CSE (cse)"]),
        (&["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"], &["After CSE (cse)"]),
        (&["--mlir-print-ir-after-failure"], &[]),
        (
            &["--mlir-print-ir-after-failure", "--transform-interpreter"],
            &["After InterpreterPass Failed (transform-interpreter)"],
        ),
    ];
    for (flags, expected) in cases {
        let flags = [&["--cse", "--cse", "--symbol-dce"], flags].concat();
        assert_eq!(headings(run(TWICE, &flags)), expected, "{flags:?}");
    }
    run(TWICE, &["--mlir-print-ir-after=ces"]).failed(2, "no pass has that name");
}

#[test]
fn large_constants_can_be_left_out_or_packed() {
    let input = r#"
        "my.op"() {list = dense<[1, 2, 3]> : tensor<3xi8>, splat = dense<7> : tensor<3xi8>,
                   stored = dense_resource<blob> : tensor<1xi8>} : () -> ()
        {-# dialect_resources: {builtin: {blob: "0x0100000005"}} #-}"#;
    let cases = [
        (
            "--mlir-elide-elementsattrs-if-larger=2",
            "list = dense_resource<__elided__> : tensor<3xi8>",
            true,
        ),
        ("--mlir-elide-elementsattrs-if-larger=2", "splat = dense<7>", true),
        ("--mlir-elide-elementsattrs-if-larger=3", "list = dense<[1, 2, 3]>", true),
        ("--mlir-print-elementsattrs-with-hex-if-larger=2", r#"list = dense<"0x010203">"#, true),
        ("--mlir-print-elementsattrs-with-hex-if-larger=-1", "list = dense<[1, 2, 3]>", true),
        ("--mlir-elide-resource-strings-if-larger=14", "0x0100000005", true),
        ("--mlir-elide-resource-strings-if-larger=13", "0x0100000005", false),
    ];
    for (flag, text, is_printed) in cases {
        let output = run(input, &[flag]).succeeded().stdout;
        assert_eq!(output.contains(text), is_printed, "{flag}: {output}");
    }
}

#[test]
fn the_only_op_can_stand_without_a_module() {
    let flags = ["--no-implicit-module", "--verify-roundtrip", "-p", "func.func(cse)"];
    let output = run(TWICE, &flags).succeeded().stdout;
    assert!(output.starts_with("func.func @twice") && output.contains("return %0, %0"), "{output}");
    run(&TWICE.repeat(2), &flags).failed(1, "must contain a single top-level operation, found: 2");
}

#[test]
fn remarks_and_notes_can_be_hidden() {
    let input = script(
        r#"transform.debug.emit_remark_at %root, "here" : !op
        transform.get_parent_op %root : (!op) -> !op"#,
    );
    let shown = |flags: &[&str]| {
        let stderr = run(&input, &[flags, &["--transform-interpreter"]].concat()).stderr;
        ["remark: ", "error: ", "note: "].map(|label| stderr.contains(label))
    };
    assert_eq!(shown(&[]), [true, true, true]);
    assert_eq!(shown(&["--mlir-diagnostic-verbosity-level=warnings"]), [false, true, true]);
    assert_eq!(shown(&["--mlir-disable-diagnostic-notes"]), [true, true, false]);
}
