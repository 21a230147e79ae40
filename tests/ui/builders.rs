//! Scripts built in Rust.

use transform_ops_std::{build_body, build_script, ops};
use transform_runtime::prelude::*;

#[transform_op(name = "ui.measure", payload = reads, upstream_only)]
struct Measure {
    #[reads]
    target: OpHandle,
    #[produces]
    size: Param<i64>,
    #[produces(constraint = OpType<Module>)]
    owner: OpHandle,
}

#[transform_op(
    name = "ui.split",
    payload = modifies,
    upstream_only,
    terminator = "transform.yield",
    format = "$target `as` $label custom<DynamicIndexList>($dynamic, $static, $scalable) attr-dict
              `:` functional-type(operands, results) $body"
)]
struct Split {
    #[consumes]
    target: OpHandle,
    #[attr]
    label: String,
    #[attr]
    tags: Option<Vec<Name>>,
    #[mixed(operands = "dynamic", constants = "static", scalable = "scalable")]
    sizes: Sizes,
    #[produces]
    parts: Vec<OpHandle>,
    #[region]
    body: Region,
}

#[test]
fn builders_fill_in_types_sizes_and_regions() {
    let rw = &mut Rewriter::new();
    let script = build_script(rw, |rw, root| {
        let (size, owner) = Measure::builder(root).create(rw);
        let split = Split::builder(owner, "halves")
            .sizes([ScriptSize::Scalable(2), size.into()])
            .tags(["hot"]);
        let split = split.parts(&[types::any_op(); 2]).create_op(rw);
        build_body(rw, split.region(rw, 0), &[], |_, _| vec![size.any()]);
    });
    verify(rw, script).unwrap();
    let text = print_op(rw, script, Default::default()).replace("!transform.", "!");
    expect_test::expect![[r#"
        %size, %owner = transform.ui.measure %arg0 : (!any_op) -> (!param<i64>, !op<"builtin.module">)
        %0:2 = transform.ui.split %owner as "halves" [[2], %size] {tags = ["hot"]} : (!op<"builtin.module">, !param<i64>) -> (!any_op, !any_op) {
        transform.yield %size : !param<i64>
        }
        transform.yield"#]].assert_eq(&text.lines().skip(2).take(5).map(str::trim).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_built_script_tiles_a_kernel() {
    let rw = &mut Rewriter::new();
    let script = build_script(rw, |rw, root| {
        let copies = ops::StructuredMatch::builder(root).ops(["linalg.copy"]).create(rw);
        let tile = ops::structured::TileUsingFor::builder(copies).sizes([4]);
        let (_, loops) = tile.loops(&[types::any_op()]).create(rw);
        ops::Annotate::builder(loops[0], "tiles").create(rw);
    });
    verify(rw, script).unwrap();

    let kernel = "func.func @copy(%from: memref<8xf32>, %to: memref<8xf32>) {
        linalg.copy ins(%from : memref<8xf32>) outs(%to : memref<8xf32>)
        return
    }";
    let payload = parse_source(rw, kernel, "kernel.mlir", Default::default()).unwrap();
    let entry_point = find_entry_point(rw, script, None).unwrap();
    Interpreter::new().run(rw, entry_point, payload).unwrap();
    let text = print_op(rw, payload, Default::default());
    assert!(text.contains("step %c4 {") && text.contains("} {tiles}"), "{text}");
}
