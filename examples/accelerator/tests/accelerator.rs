//! The dialect, tested through the kit.

use accelerator as _;
use transform_runtime::driver::{self, Status};
use transform_runtime::reference::Selection;
use transform_runtime::testing::{check_cases, check_doc_examples, check_round_trips};

#[test]
fn cases() {
    check_cases("tests/cases");
}

#[test]
fn syntax_and_docs_are_sound() {
    for prefix in ["acme.", "transform.acme."] {
        assert!(check_round_trips(prefix).is_empty());
        assert!(check_doc_examples(prefix) > 0);
    }
}

#[test]
fn offloading_and_lowering_keep_the_results() {
    let file = "tests/cases/inputs/products.mlir";
    let flags = [file, "--acme-offload=side=2", "--acme-lower", "--compare-with", file];
    let output = driver::run(flags, "");
    assert_eq!(output.status, Status::Success, "{}", output.stderr);
    assert!(output.stderr.contains("checked 2 of 2 functions"), "{}", output.stderr);
}

#[test]
fn the_reference_has_all_of_this_crate_and_nothing_else() {
    let index = Selection::of(["acme"]).pages().pop().unwrap().text;
    let names = "!acme.tile #acme.placement acme.mma transform.acme.offload \
                 transform.apply_patterns.acme.use_tiles UseTiles --acme-lower \
                 accelerator::matmul::skip_empty_product";
    for name in names.split_whitespace() {
        assert!(index.contains(&format!("[`{name}`]")), "{name} is not in:\n{index}");
    }
    assert!(!index.contains("[`linalg."), "{index}");
}

#[test]
fn the_tutorial_shows_the_code_that_is_compiled() {
    let read = |path: &str| std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let files = "src/types.rs src/ops.rs src/matmul.rs src/offload.rs src/lower.rs src/schedule.rs \
                 src/main.rs tests/accelerator.rs";
    let code: String = files.split_whitespace().map(read).collect();
    let page = read("../../docs/tutorial-dialect.md");
    let blocks: Vec<&str> =
        page.split("\n```rust\n").skip(1).filter_map(|rest| rest.split("\n```\n").next()).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        assert!(code.contains(block), "no file has this:\n{block}");
    }
}
