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
        folder.run(&["--only=transform", "--emit-docs", committed.to_str().unwrap()]).succeeded();
    }
    folder.run(&["--only=transform", "--emit-docs", "."]).succeeded();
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
    assert!(rows.iter().any(|row| row[..2] == ["transform.nvgpu.create_async_groups", "fallback"]));
    assert_eq!(rows.iter().find(|row| row.len() < 4), None, "an op has no summary");
}

#[test]
fn an_entry_has_syntax_fields_and_effects() {
    expect![[r###"
        ## `transform.loop.pipeline`

        Overlaps the iterations of a loop, so that loads start ahead of their uses.

        Each op starts as soon as its operands are ready. A `vector.transfer_read` takes `read_latency` cycles,
        and any other op one.

        Fails silenceably if the trip count is not a constant or is too small for the overlap, if a carried value
        would not be ready in time, or if two accesses to the same memory may change places.

        ```mlir
        %0 = transform.loop.pipeline %arg0 : (!transform.op<"scf.for">) -> !transform.any_op
        ```

        **Native.** Modifies the payload.

        Syntax:

        ```text
        transform.loop.pipeline $target attr-dict `:` functional-type(operands, results)
        ```

        | Field | Role | Holds | Description |
        |---|---|---|---|
        | `target` | operand, consumed | Transform IR handle to scf.for operations | The loops. |
        | `iteration_interval` | attribute, default `1 : i64` | 64-bit signless integer attribute, at least 1 | The cycles from the start of one iteration to that of the next. |
        | `read_latency` | attribute, default `10 : i64` | 64-bit signless integer attribute, at least 0 | The cycles that a `vector.transfer_read` takes. |
        | `transformed` | result | op handle to `scf.for` | The new loops, in which all stages run. |
    "###]].assert_eq(&Folder::new().run(&["--explain", "loop.pipeline"]).succeeded().stdout);
}

#[test]
fn whatever_is_declared_has_an_entry() {
    let explain =
        |name: &str| Folder::new().run(&[&format!("--explain={name}")]).succeeded().stdout;
    expect![[r###"
        ## `!transform.op`

        A handle to payload ops of one name.

        ```mlir
        !transform.op<"name">
        ```

        The type of a handle to ops.

        Syntax:

        ```text
        !transform.op `<` $name `>`
        ```

        | Field | Role | Holds | Description |
        |---|---|---|---|
        | `name` | parameter | string attribute | The name of the ops. |
    "###]]
    .assert_eq(&explain("!transform.op"));
    for (name, expected) in [
        ("#vector.iterator_type", "One of: `parallel`, `reduction`."),
        ("LoopLike", "`scf.for`"),
        ("scf.for", "`LoopLike`"),
        ("--canonicalize", "| `top-down` | option"),
        ("--one-shot-bufferize", "| option, default `bottom_up` |"),
        // An attribute and an op.
        ("ub.poison", "## `#ub.poison`"),
        ("ub.poison", "## `ub.poison`"),
    ] {
        assert!(explain(name).contains(expected), "{}", explain(name));
    }
}

#[test]
fn the_reference_can_be_limited_to_a_dialect() {
    let folder = Folder::new();
    folder.run(&["--emit-docs", ".", "--only=ub"]).succeeded();
    assert!(folder.read("README.md").contains("[`ub.poison`](dialect-ub.md#ubpoison-1)"));
    assert!(folder.file_names().iter().all(|name| name != "core.md" && name != "dialect-scf.md"));
    let output = transform_runtime::driver::run(["--list-ops", "--only=absent"], "");
    assert!(output.stderr.contains("--only=absent names nothing"), "{output:?}");
}

#[test]
fn the_whole_reference_covers_every_op() {
    let pages = transform_runtime::reference::pages();
    let index = &pages.last().unwrap().text;
    let mut ops = transform_ir::OpName::registered();
    assert_eq!(ops.find(|op| !index.contains(&format!("[`{op}`]"))), None);
}

#[test]
fn the_examples_are_valid() {
    assert!(check_doc_examples("") > 0);
}

#[test]
fn ops_with_successors_read_back_too() {
    assert!(check_round_trips("cf.br").is_empty());
}

#[test]
fn every_transform_op_reads_back_as_it_is_printed() {
    let unchecked: Vec<String> =
        check_round_trips("transform.").iter().map(|name| format!("{name}\n")).collect();
    // These need other ops around or inside them, or a particular name, which is not generated.
    expect![[r#"
        transform.apply_conversion_patterns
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
