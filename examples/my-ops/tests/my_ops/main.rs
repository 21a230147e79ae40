//! Runs the example's ops as `my-opt` does.

mod fallback;

use my_ops as _;
use transform_runtime::driver::{self, Output, Status};

const KERNEL: &str = include_str!("../../kernel.mlir");

/// Runs the script in `text`, and prints only the payload.
fn run(text: &str) -> Output {
    driver::run(["--transform-interpreter", "--erase-schedule", "-"], text)
}

/// The kernel with `steps` in place of its script. They get `%root`, `%loop` and `%call`.
fn with_steps(steps: &str) -> String {
    let (payload, _) = KERNEL.split_once("    %loop = transform").unwrap();
    let find = |handle: &str, name: &str| {
        format!(
            r#"{handle} = transform.structured.match ops{{["{name}"]}} in %root : (!any) -> !any"#
        )
    };
    let handles = [find("%loop", "scf.for"), find("%call", "func.call")].join("\n");
    format!("!any = !transform.any_op\n{payload}{handles}\n{steps}\ntransform.yield }} }}")
}

#[track_caller]
fn assert_fails(text: &str, message: &str) {
    let output = run(text);
    assert_ne!(output.status, Status::Success);
    assert!(output.stderr.contains(message), "{}", output.stderr);
}

#[test]
fn the_three_ops_transform_the_kernel() {
    let output = run(KERNEL);
    assert_eq!(output.stderr, "");
    assert_eq!(output.stdout, include_str!("kernel.out"));
}

#[test]
fn the_trip_count_must_be_static_and_high_enough() {
    assert_fails(&KERNEL.replace("atleast 32", "atleast 33"), "trip count 32 is below 33");
    assert_fails(
        &KERNEL.replace("arith.constant 64 : index", "index.sizeof"),
        "trip count is not static",
    );
    assert_fails(&KERNEL.replace("atleast 32", "atleast -1"), "non-negative");
}

#[test]
fn each_op_refuses_the_wrong_payload() {
    let cases = [
        (r#"transform.my.change_call_target %loop, "f" : !any"#, "only applies to func.call"),
        ("transform.my.match_trip_count %call atleast 1 : (!any) -> !any", "expected 'scf.for'"),
        ("transform.my.call_to_op %loop : (!any) -> !any", "wrong op kind"),
        (
            "transform.cast %loop : !any to !transform.my.call_op_interface",
            "to implement CallOpInterface",
        ),
        (
            "%end = transform.get_consumers_of_result %call[0] : (!any) -> !any
             transform.my.wrap_in_execute_region %end : (!any) -> !any",
            "cannot wrap a terminator",
        ),
        (
            r#"%top = transform.get_parent_op %loop {op_name = "builtin.module"} : (!any) -> !any
               transform.my.wrap_in_execute_region %top : (!any) -> !any"#,
            "cannot wrap the top-level op",
        ),
    ];
    for (steps, message) in cases {
        assert_fails(&with_steps(steps), message);
    }
}

#[test]
fn wrapping_invalidates_handles_to_nested_ops() {
    let steps = r#"transform.my.wrap_in_execute_region %loop : (!any) -> !any
                   transform.my.change_call_target %call, "fast_step" : !any"#;
    assert_fails(&with_steps(steps), "invalidated");
}

#[test]
fn a_call_becomes_an_op() {
    let output = run(&with_steps(
        "%typed = transform.cast %call : !any to !transform.my.call_op_interface
         transform.my.call_to_op %typed : (!transform.my.call_op_interface) -> !any",
    ));
    assert!(
        output.stdout.contains("%1 = \"my.mm4\"(%arg2) : (f32) -> f32\n      scf.yield %1"),
        "{output:?}"
    );
}

/// Looks for an operand of the loop that is the constant `wanted`.
fn search_for(wanted: i64) -> String {
    with_steps(&format!(
        r#"%position, %constant = transform.match.my.has_operand_satisfying %loop : (!any) -> (!transform.param<i32>, !any) {{
           ^bb0(%operand: !transform.any_value):
             %op = transform.get_defining_op %operand : (!transform.any_value) -> !any
             %same = transform.structured.match attributes {{value = {wanted} : index}} in %op : (!any) -> !any
             %one = transform.split_handle %same {{pass_through_empty_handle = false}} : (!any) -> !any
             transform.yield %one : !any
           }}
           transform.annotate %constant "operand" = %position : !any, !transform.param<i32>"#
    ))
}

#[test]
fn finds_the_first_operand_that_the_body_accepts() {
    let output = run(&search_for(2));
    assert!(output.stdout.contains("%c2 = arith.constant {operand = 2 : i32} 2"), "{output:?}");
    assert_fails(&search_for(3), "none of the operands satisfied the conditions");
    assert_fails(
        &search_for(2).replace("transform.yield %one : !any", ""),
        "to yield all results but the first",
    );
}

#[test]
fn the_layer_becomes_vector_ops_on_buffers_with_the_same_results() {
    let schedule = ["layer.mlir", "--transform=layer-schedule.mlir"];
    let code = driver::run(schedule, "").stdout;
    assert!(code.contains("vector.fma") && !code.contains("tensor"), "{code}");

    let output = driver::run(schedule.into_iter().chain(["--check-meaning", "--run=main"]), "");
    assert_eq!(output.status, Status::Success, "{}", output.stderr);
    let element = |j: i64| (1000 + (0..20).map(|k| (11 - k) * (k - j)).sum::<i64>()).to_string();
    assert_eq!(output.stdout, format!("( {} )\n", [0, 1, 2, 3].map(element).join(", ")));
}
