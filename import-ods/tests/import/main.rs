//! `demo.rs` is what the importer makes of `demo.td`. These tests use it; `tablegen.rs` checks that it is current.

#[allow(missing_docs, dead_code)]
#[rustfmt::skip]
mod demo;

use transform_import_ods as _;
use transform_runtime::driver::{self, Status};
use transform_runtime::testing;

/// What the dialect's C++ would have printed for `body`, or its first error.
fn read(body: &str) -> String {
    let text = format!(
        "func.func @f(%arg0: memref<4xf32>, %arg1: index, %arg2: tensor<2x2xf32>) {{\n{body}\nreturn\n}}"
    );
    let output = driver::run(["-"], &text);
    let lines = output.stdout.lines().skip(2).map(str::trim).take_while(|line| *line != "return");
    lines.chain(output.stderr.lines().take(1)).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_ops_read_and_print_by_their_formats() {
    let body = "%tile, %done = demo.load volatile %arg0[%arg1] as <order = COL, padding = 1, 2> \
                {hints = 3 : i32} : memref<4xf32> -> <4 x f32>
%0 = demo.sum %tile {fastmath = #arith.fastmath<fast>} : <4 x f32>
%1 = demo.resize %arg2 to [1, 4] seed 7 : (tensor<2x2xf32>) -> tensor<1x4xf32>
%2 = demo.scale [5.000000e-01] shift [1, -2]
demo.block {
}";
    assert_eq!(read(body), body);
    assert!(testing::check_round_trips("demo.").is_empty());
    assert!(testing::check_round_trips("transform.demo.").is_empty());
    assert_eq!(testing::check_doc_examples("demo."), 1);
}

#[test]
fn defaults_and_built_types_are_those_of_the_cpp() {
    assert_eq!(read("%0 = demo.scale [] shift [1, -1] {lanes = 15 : i32}"), "%0 = demo.scale []");
    let used = read("%0 = demo.scale []\n\"a.b\"(%0) : (!demo.bank<200, 7>) -> ()");
    assert!(used.ends_with("(!demo.bank<200, 7>) -> ()"), "{used}");
    assert_eq!(demo::BankType::new(1, u32::MAX).to_string(), "!demo.bank<1>");
}

#[test]
fn the_translated_predicates_hold() {
    let resize = |rest: &str| read(&format!("demo.resize %arg2 to {rest}"));
    let types = ": (tensor<2x2xf32>) -> tensor<1x4xf32>";
    for (error, expected) in [
        (read("demo.load %arg0[] : memref<4xf32> -> <8 x f32>"), "must be short tile"),
        (read("demo.load %arg0[] : memref<4xf32> -> <4 x i8>"), "'elementType' must be FloatType"),
        (read("demo.load %arg0[] as <order = COL, bank = unit>"), "'bank' must be IntegerAttr"),
        (resize(&format!("[4] seed 1 {types}")), "with exactly 2 elements"),
        (resize(&format!("[1, 4] seed 1 {{align = 3}} {types}")), "attribute 'align' failed"),
        (resize("[1, 4] seed 1 : (tensor<2x2xf32>) -> tensor<4xf32>"), "must be 2D tensor"),
        (resize("[1, 4] seed 1 : (tensor<2x2xf32>) -> tensor<1x4xi32>"), "have same element type"),
    ] {
        assert!(error.contains(expected), "{error}");
    }
}

const ONE_OP: &str = r#"{
    "!tablegen_json_version": 1,
    "D": {"!superclasses": ["Dialect"], "name": "d"},
    "Loop": {"!superclasses": ["CombinedPred"], "kind": {"def": "D"}, "children": [{"def": "Loop"}, {"def": "Loop"}]},
    "Endless": {"!superclasses": ["TypeConstraint"], "!anonymous": true, "summary": "endless", "predicate": {"def": "Loop"}},
    "D_SelfOp": {
        "!superclasses": ["Op"], "opDialect": {"def": "D"}, "opName": "self", "summary": "é\n*/ \" }",
        "arguments": {"args": [[{"def": "Endless"}, "type"], [{"def": "Missing"}, "gone"], 7]}
    }
}"#;

#[test]
fn odd_records_give_a_compile_error_and_no_crash() {
    let output =
        driver::run(["--import-ods", "-"], &format!("\u{FEFF}{}", ONE_OP.replace('\n', "\r\n")));
    assert_eq!(output.status, Status::Success, "{}", output.stderr);
    assert!(output.stdout.contains("pub struct SelfOp {\n    #[operand]\n    r#type: Endless,\n}"));
    assert!(
        output.stderr.contains("implement `TypeConstraint` for `Endless`"),
        "{}",
        output.stderr
    );
}

#[test]
fn other_input_is_refused() {
    for (arguments, input, expected) in [
        (
            &[][..],
            "def X : Op;",
            "line 1 column 1; expected the output of `llvm-tblgen --dump-json`",
        ),
        (&[], "{}", "has no `!tablegen_json_version`"),
        (&["--only=e"], ONE_OP, "no op, type, attribute or enum to import"),
    ] {
        let output = driver::run([&["--import-ods", "-"], arguments].concat(), input);
        assert_eq!(output.status, Status::Failure);
        assert!(output.stderr.contains(expected), "{}", output.stderr);
    }
}

#[test]
fn an_earlier_import_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("d.rs");
    let run = || driver::run(["--import-ods", "-", "-o", file.to_str().unwrap()], ONE_OP);
    assert_eq!(run().status, Status::Success);
    std::fs::write(&file, "edited").unwrap();
    assert!(run().stderr.contains("exists already"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "edited");
}
