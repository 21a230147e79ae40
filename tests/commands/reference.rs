//! The generated reference, and the checks that cover every declared op.

use std::fs;
use std::path::Path;

use expect_test::expect;
use transform_runtime::testing::{check_doc_examples, check_round_trips};

use crate::Folder;

#[test]
fn the_committed_pages_are_current() {
    let folder = Folder::new();
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/ops");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        fs::remove_dir_all(&committed).unwrap();
        folder.run(&["--emit-docs", committed.to_str().unwrap()]).succeeded();
    }
    folder.run(&["--emit-docs", "."]).succeeded();
    let advice = "run `UPDATE_EXPECT=1 cargo test --test commands reference`";
    for name in folder.file_names() {
        let is_current =
            fs::read_to_string(committed.join(&name)).is_ok_and(|text| text == folder.read(&name));
        assert!(is_current, "docs/ops/{name} is stale; {advice}");
    }
    assert_eq!(fs::read_dir(&committed).unwrap().count(), folder.file_names().len(), "{advice}");
}

#[test]
fn the_list_says_where_each_op_runs() {
    let list = Folder::new().run(&["--list-ops"]).succeeded().stdout;
    let rows: Vec<Vec<&str>> = list.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(rows.iter().any(|row| row[..2] == ["transform.annotate", "native"]));
    assert!(rows.iter().any(|row| row[..2] == ["transform.structured.pad", "fallback"]));
    assert_eq!(rows.iter().find(|row| row.len() < 4), None, "an op has no summary");
}

#[test]
fn an_entry_has_syntax_fields_and_effects() {
    expect![[r###"
        ## `transform.loop.pipeline`

        Overlaps the iterations of a loop, so that loads start ahead of their uses.

        ```mlir
        %0 = transform.loop.pipeline %arg0 : (!transform.op<"scf.for">) -> !transform.any_op
        ```

        **Needs `--fallback-opt`.** Modifies the payload.

        Syntax:

        ```text
        transform.loop.pipeline $target attr-dict `:` functional-type(operands, results)
        ```

        | Field | Role | Holds |
        |---|---|---|
        | `target` | operand, consumed | Transform IR handle to scf.for operations |
        | `iteration_interval` | attribute, default `1 : i64` | 64-bit signless integer attribute, at least 1 |
        | `read_latency` | attribute, default `10 : i64` | 64-bit signless integer attribute, at least 0 |
        | `transformed` | result | op handle |
    "###]].assert_eq(&Folder::new().run(&["--explain", "loop.pipeline"]).succeeded().stdout);
}

#[test]
fn the_examples_are_valid() {
    assert!(check_doc_examples("") > 0);
}

#[test]
fn every_transform_op_reads_back_as_it_is_printed() {
    let unchecked: Vec<String> =
        check_round_trips("transform.").iter().map(|name| format!("{name}\n")).collect();
    // These need other ops around or inside them, or a particular name, which is not generated.
    expect![[r#"
        transform.apply_conversion_patterns
        transform.apply_conversion_patterns.dialect_to_llvm
        transform.match.structured.body
        transform.match.structured.classify_contraction_dims
        transform.match.structured.classify_convolution_dims
        transform.match.structured.dim
        transform.match.structured.init
        transform.match.structured.input
        transform.match.structured.num_inits
        transform.match.structured.num_inputs
        transform.match.structured.rank
        transform.match.structured.result
        transform.structured.replace
        transform.with_pdl_patterns
    "#]]
    .assert_eq(&unchecked.concat());
}
