//! The rows of a run.

use expect_test::expect;
use serde_json::{Value as Json, json};
use transform_runtime::driver::{self, Status};

use crate::page::{Page, items, number};

const PAYLOAD: &str = "func.func @f(%x: i8) -> i8 {
  %two = arith.constant 2 : i8
  %zero = arith.constant 0 : i8
  %y = arith.muli %x, %two : i8
  %z = arith.addi %y, %zero : i8
  return %z : i8
}";

fn html(flags: &[&str], input: &str, status: Status) -> String {
    let output = driver::run(flags.iter().chain(&["--trace-html=-"]), input);
    assert_eq!(output.status, status, "{}", output.stderr);
    output.stdout
}

fn run(flags: &[&str], steps: &str, status: Status) -> Page {
    let input = format!(
        "!op = !transform.any_op\n{PAYLOAD}\nmodule attributes {{transform.with_named_sequence}} {{
         transform.named_sequence @__transform_main(%root: !op) {{\n{steps}\ntransform.yield }} }}"
    );
    Page::new(&html(&[&["--transform-interpreter"], flags].concat(), &input, status))
}

fn matching(handle: &str, op: &str) -> String {
    format!("%{handle} = transform.structured.match ops{{[\"{op}\"]}} in %root : (!op) -> !op\n")
}

fn message(row: &Json, field: &str) -> String {
    row[field][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_failed_alternative_is_rolled_back() {
    let steps = matching("f", "func.func")
        + r#"transform.alternatives %f : !op {
        ^bb0(%scope: !op):
          transform.annotate %scope "first" : !op
          transform.match.operation_name %scope ["no.such"] : !op
        }, {
        ^bb0(%scope: !op):
          transform.annotate %scope "second" : !op
        }"#;
    let page = run(&["--cse"], &steps, Status::Success);
    expect![[r#"
        Input
        named_sequence *
          structured.match
          alternatives *
            annotate *
            match.operation_name (silenceable)
            Rolled back *
            annotate *
        cse
        Result
    "#]]
    .assert_eq(&page.tree());
    let rows = page.rows();
    assert_eq!(message(&rows[5], "messages"), "wrong operation name 'func.func'");
    assert_eq!(rows[6]["undoesFrom"], 4);
    assert_eq!(
        page.site(&rows[7])["text"],
        r#"transform.annotate %scope "second" : !transform.any_op"#
    );
    assert!(page.text(&rows[6]["before"]).contains("attributes {first}"));
    assert_eq!(page.text(&rows[6]["after"]), page.text(&rows[0]["after"]));
}

#[test]
fn handles_hold_ops_values_and_params() {
    let steps = matching("constants", "arith.constant")
        + "%results = transform.get_result %constants[0] : (!op) -> !transform.any_value
           %count = transform.num_associations %constants : (!op) -> !transform.param<i64>";
    let page = run(&[], &steps, Status::Success);
    let rows = page.rows();
    let constants = ["%two = arith.constant 2 : i8", "%zero = arith.constant 0 : i8"];
    assert_eq!(page.held(&rows[2], 2, "after"), constants);
    assert_eq!(page.held(&rows[3], 1, "after"), constants);
    let texts = |row: &Json| &page.data["contents"][number(&row["handles"][1][1])]["texts"];
    assert_eq!(*texts(&rows[3]), json!(["%two", "%zero"]));
    assert_eq!(*texts(&rows[4]), json!(["2 : i64"]));
    assert_eq!(
        page.site(&rows[3])["handles"][0],
        json!(["reads", "%constants", "!transform.any_op"])
    );
}

#[test]
fn a_stale_handle_names_the_step_that_ended_it() {
    let steps = matching("f", "func.func")
        + &matching("product", "arith.muli")
        + r#"transform.test_consume_operand %f : !op
             transform.annotate %product "late" : !op"#;
    let page = run(&[], &steps, Status::Failure);
    let rows = page.rows();
    let (function, product) = (&rows[2]["handles"][2][0], &rows[3]["handles"][1][0]);
    assert_eq!(page.site(&rows[4])["handles"][0][0], "consumes");
    assert_eq!(rows[4]["invalidated"], json!([product, function]));
    assert_eq!(rows[5]["handles"], json!([[product, null, 4]]));
    assert_eq!(rows[5]["failure"], "definite");
    assert_eq!(message(&rows[6], "messages"), message(&rows[5], "messages"));
}

#[test]
fn patterns_belong_to_the_step_or_pass_that_ran_them() {
    let input =
        "func.func @f(%c: i1) { scf.if %c {} scf.if %c { \"t.op\"() : () -> () } else {} return }";
    let page = Page::new(&html(&["--canonicalize"], input, Status::Success));
    assert_eq!(page.tree(), "Input\ncanonicalize *\nResult\n");
    let [fired] = items(&page.rows()[1]["patterns"]) else { panic!("{}", page.data) };
    assert_eq!(
        (&page.data["patterns"][number(&fired[0])][1], &fired[1]),
        (&json!("scf.if"), &json!(1))
    );
}

#[test]
fn the_blame_falls_on_the_iteration_that_changed_the_results() {
    let steps = matching("constants", "arith.constant")
        + r#"%two = transform.param.constant 2 : i8 -> !transform.any_param
        transform.foreach %constants : !op {
        ^bb0(%one: !op):
          transform.annotate %one "value" = %two : !op, !transform.any_param
        }"#;
    let page = run(&["--check-meaning"], &steps, Status::Failure);
    let blamed: Vec<&Json> = page.rows().iter().filter(|row| !row["blame"].is_null()).collect();
    assert_eq!(blamed, [&page.rows()[6]], "{}", page.tree());
    assert_eq!(page.held(blamed[0], 0, "before"), ["%zero = arith.constant 0 : i8"]);
    assert!(message(blamed[0], "blame").starts_with("after 'transform.annotate'"));
}

#[test]
fn each_part_has_its_own_payload_even_one_that_cannot_be_read() {
    let input = "\"t.a\"() : () -> ()\n// -----\nnonsense\n// -----\n\"t.b\"() : () -> ()";
    let page = Page::new(&html(&["--split-input-file"], input, Status::Failure));
    assert_eq!(page.tree(), "Input\nResult\nResult (definite)\nInput\nResult\n");
    let texts = [1, 2, 4].map(|row| page.text(&page.rows()[row]["after"]));
    assert_eq!(
        texts,
        ["module {\n  \"t.a\"() : () -> ()\n}\n", "", "module {\n  \"t.b\"() : () -> ()\n}\n"]
    );
}

#[test]
fn a_long_run_counts_its_idle_steps_and_keeps_its_failure() {
    let merged = ["%root"; 160].join(", ");
    let steps = format!(
        r#"%many = transform.merge_handles {merged} : !op
        transform.foreach %many : !op {{
        ^bb0(%outer: !op):
          transform.foreach %many : !op {{
          ^bb0(%inner: !op):
            transform.match.operation_name %inner ["builtin.module"] : !op
          }}
        }}
        transform.match.operation_name %root ["no.such"] : !op"#
    );
    let page = run(&[], &steps, Status::Failure);
    let omitted: u64 = page.rows().iter().filter_map(|row| row["omitted"].as_u64()).sum();
    assert!(page.rows().len() < 20_200);
    assert_eq!(page.rows().len() + omitted as usize, 160 * 161 + 6);
    assert!(page.tree().ends_with("  match.operation_name (silenceable)\nResult (definite)\n"));
}

#[test]
fn the_users_text_cannot_end_the_data() {
    let text = "</script><!-- /* data */ /* script */";
    let html = html(
        &["--output=-"],
        &format!("\"t.a\"() {{note = \"{text}\"}} : () -> ()"),
        Status::Success,
    );
    let page = Page::new(&html);
    assert!(page.text(&page.rows()[0]["after"]).contains(text));
    assert!(!html.split_once("<!doctype html>").unwrap().1.contains("<!--"));
}

#[test]
fn the_flag_does_not_take_the_input_for_its_file() {
    assert_eq!(driver::run(["--trace-html", "kernel.mlir"], "").status, Status::Usage);
}
