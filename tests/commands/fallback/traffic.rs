//! How much is sent, how often, and with which locations.

use super::{
    FUNCTIONS, PAYLOAD, REMOTE_CSE, VERSION_22, backend, remarks, with_mock, with_working_mock,
};

const TWICE: &str = r#"%twice = transform.structured.match attributes {sym_name = "twice"} in %root : (!op) -> !op"#;

#[test]
fn only_the_functions_that_a_step_can_touch_are_sent() {
    let folder = with_working_mock();
    let callers = "func.func @callee() { return }
        func.func @caller() { call @callee() : () -> ()\nreturn }
        func.func private @declared()";
    folder.write("in.mlir", format!("{PAYLOAD}{callers}"));
    let steps = format!(
        r#"%returns = transform.structured.match ops{{["func.return"]}} in %root : (!op) -> !op
        %caller = transform.structured.match attributes {{sym_name = "caller"}} in %root : (!op) -> !op
        %parent = transform.sparse_tensor.match.sparse_inout %caller : (!op) -> !op
        transform.debug.emit_remark_at %returns, "kept" : !op
        {REMOTE_CSE} %caller : (!op) -> !op"#
    );
    let finished = folder.delegate(&steps, &[]).succeeded();
    assert_eq!(finished.stdout, folder.run(&["in.mlir"]).stdout);
    assert_eq!(remarks(&finished), [5, 10, 12, 14].map(|line| format!("in.mlir:{line} kept")));
    let requests = folder.read("requests");
    let is_sent = |name| requests.contains(&format!(r#"sym_name = "{name}""#));
    assert_eq!(
        ["twice", "other", "callee", "caller", "declared"].map(is_sent),
        [false, false, true, true, true]
    );
}

#[test]
fn a_new_symbol_never_takes_the_name_of_one_that_was_not_sent() {
    let folder = with_working_mock();
    folder.write(
        "in.mlir",
        "func.func @piece() { return }\nfunc.func @f() { affine.for %i = 0 to 2 {}\nreturn }",
    );
    let steps = r#"%loop = transform.structured.match ops{["affine.for"]} in %root : (!op) -> !op
        transform.nvgpu.rewrite_matmul_as_mma_sync %loop : (!op) -> ()"#;
    let printed = folder.delegate(steps, &[]).succeeded().stdout;
    assert!(
        printed.contains("call @piece_0") && printed.contains("func.func @piece()"),
        "{printed}"
    );
    assert_eq!(folder.starts(), 2);
}

#[test]
fn a_loop_whose_body_is_delegated_takes_one_process() {
    let folder = with_working_mock();
    let steps = format!(
        r#"{FUNCTIONS}
        %all = transform.foreach %functions : !op -> !op {{ ^bb0(%function: !op):
          %clean = {REMOTE_CSE} %function : (!op) -> !op
          %inner = transform.structured.match ops{{["arith.muli", "arith.xori"]}} in %clean : (!op) -> !op
          transform.yield %inner : !op
        }}
        transform.debug.emit_remark_at %all, "left" : !op"#
    );
    let finished = folder.delegate(&steps, &[]).succeeded();
    assert_eq!(remarks(&finished), ["in.mlir:2 left", "in.mlir:9 left"]);
    assert_eq!(folder.starts(), 1);
}

#[test]
fn a_loop_finds_its_items_again_though_their_locations_are_alike() {
    let folder = with_working_mock();
    let product = |name| format!("%{name} = arith.muli %x, %x {{{name}}} : i32 loc(unknown)\n");
    let body = ["a", "b", "c"].map(product).concat();
    folder.write(
        "in.mlir",
        format!(
            "func.func @twice(%x: i32) {{ {body} \"my.use\"(%b, %c) : (i32, i32) -> ()\nreturn }}"
        ),
    );
    let steps = format!(
        r#"%products = transform.structured.match ops{{["arith.muli"]}} in %root : (!op) -> !op
        transform.foreach %products : !op {{ ^bb0(%product: !op):
          transform.annotate %product "visited" : !op
          {TWICE}
          {REMOTE_CSE} %twice : (!op) -> !op
        }}"#
    );
    let printed = folder.delegate(&steps, &[]).succeeded().stdout;
    assert!(printed.contains("{b, visited}") && printed.contains("{c, visited}"), "{printed}");
}

#[test]
fn long_handles_keep_their_order_and_repeats_without_wide_ops() {
    let folder = with_working_mock();
    let pair = |n| format!("%{n} = \"my.a\"() {{odd}} : () -> i1\n\"my.a\"() : () -> ()\n");
    folder.write("in.mlir", (0..700).map(pair).collect::<String>());
    let steps = |middle| {
        format!(
            r#"%all = transform.structured.match ops{{["my.a"]}} in %root : (!op) -> !op
            %odd = transform.structured.match attributes {{odd}} in %root : (!op) -> !op
            %mixed = transform.merge_handles %odd, %all : !op
            %values = transform.get_result %odd[0] : (!op) -> !transform.any_value
            {middle}
            transform.debug.emit_remark_at %odd, "odd" : !op
            transform.debug.emit_remark_at %mixed, "mixed" : !op
            transform.debug.emit_remark_at %values, "value" : !transform.any_value"#
        )
    };
    let delegated = "%parents = transform.sparse_tensor.match.sparse_inout %odd : (!op) -> !op";
    let after = remarks(&folder.delegate(&steps(delegated), &[]).succeeded());
    assert_eq!(after.len(), 700 + 2100 + 700);
    assert!(after == remarks(&folder.delegate(&steps(""), &[]).succeeded()));
    let widest =
        folder.read("requests").lines().map(|line| line.matches("!transform").count()).max();
    assert!(widest < Some(520), "{widest:?}");
}

#[test]
fn a_matcher_goes_on_over_the_same_ops_after_a_delegated_step() {
    let folder = with_working_mock();
    let steps = r#"%found = transform.collect_matching @match in %root : (!op) -> !op
        transform.debug.emit_remark_at %found, "found" : !op
        transform.yield }
        transform.named_sequence @match(%op: !op {transform.readonly}) -> !op {
          transform.match.operation_name %op ["arith.muli", "arith.xori"] : !op
          %parent = "transform.remote_get_parent_op"(%op) : (!op) -> !op
          transform.yield %op : !op
        }
        transform.named_sequence @unused() {"#;
    let finished = folder.delegate(steps, &[]).succeeded();
    assert_eq!(remarks(&finished), [2, 3, 9].map(|line| format!("in.mlir:{line} found")));
}

#[test]
fn a_pass_that_quotes_locations_sees_the_real_ones() {
    // Like a pass that adds run-time checks, this tool writes the location of each product on it.
    let quote = r#"/arith.muli/s/ : (.* loc("\([^"]*\)":\([0-9]*\).*/ {at = "\1 \2"}&/"#;
    let tool =
        format!("sed 's/\"remote-/\"/;{quote}' | sed 's/}} {{at/, at/' | '{}' \"$@\"", backend());
    let folder = with_mock(&format!("{VERSION_22}\n{tool}"));
    let once = format!("{TWICE}\n{REMOTE_CSE} %twice : (!op) -> !op");
    // A loop has its items marked, so the tool is asked again.
    let in_loop = format!(
        r#"%items = transform.structured.match ops{{["arith.addi"]}} in %root : (!op) -> !op
        %products = transform.structured.match ops{{["arith.muli"]}} in %root : (!op) -> !op
        transform.foreach %items, %products with_zip_shortest : !op, !op {{ ^bb0(%a: !op, %b: !op): {once} }}"#
    );
    for steps in [once, in_loop] {
        let printed = folder.delegate(&steps, &["--mlir-print-debuginfo"]).succeeded().stdout;
        assert!(
            printed.contains(r#"at = "in.mlir 2""#) && !printed.contains("fallback"),
            "{printed}"
        );
    }
}
