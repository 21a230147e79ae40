//! The limits on a run, and the flags that raise them.

use crate::{Finished, Folder, script};

fn run(payload: &str, steps: &str, flags: &[&str]) -> Finished {
    let folder = Folder::new();
    folder.write("in.mlir", payload).write("script.mlir", script(steps));
    folder.run(&[&["--transform=script.mlir", "in.mlir"], flags].concat())
}

#[test]
fn a_flag_raises_the_call_depth() {
    let sequence = |name: usize, body: String| {
        format!(
            "transform.named_sequence @s{name}(%h: !transform.any_op {{transform.readonly}}) {{
               {body}
               transform.yield
             }}\n"
        )
    };
    let call = |callee| {
        format!("transform.include @s{callee} failures(propagate) (%h) : (!transform.any_op) -> ()")
    };
    let chain: String = (0..1100).map(|name| sequence(name, call(name + 1))).collect();
    let last = sequence(1100, r#"transform.annotate %h "my.reached" : !transform.any_op"#.into());
    let folder = Folder::new();
    folder.write("in.mlir", "module {}").write(
        "script.mlir",
        format!("module attributes {{transform.with_named_sequence}} {{ {chain}{last} }}"),
    );
    let flags = ["--transform=script.mlir", "--transform-entry-point=s0", "in.mlir"];
    folder.run(&flags).failed(1, "--max-call-depth raises the limit");
    let raised = folder.run(&[&flags[..], &["--max-call-depth=1200"]].concat()).succeeded();
    assert_eq!(raised.stdout.trim(), "module attributes {my.reached} {\n}");
}

#[test]
fn created_ops_are_counted_over_the_targets_of_a_step() {
    let one_loop = r#"affine.for %i = 0 to 100 { "my.use"(%i) : (index) -> () }"#;
    let payload = format!("func.func @f() {{ {} return }}", one_loop.repeat(4));
    let steps = r#"%loops = transform.structured.match ops{["affine.for"]} in %root : (!op) -> !op
        transform.loop.unroll %loops {factor = 100} : !op"#;
    run(&payload, steps, &["--max-created-ops=500"]).failed(1, "more than 500 ops in one step");
    let unrolled = run(&payload, steps, &["--max-created-ops=2000"]).succeeded().stdout;
    assert_eq!(unrolled.matches("my.use").count(), 400);

    let step_by_step = r#"%loops = transform.structured.match ops{["affine.for"]} in %root : (!op) -> !op
        transform.foreach %loops : !op { ^bb0(%one: !op):
          transform.loop.unroll %one {factor = 100} : !op
        }"#;
    assert_eq!(
        run(&payload, step_by_step, &["--max-created-ops=500"]).succeeded().stdout,
        unrolled
    );
}

#[test]
fn no_step_grows_a_handle_past_the_limit() {
    let four_from_two = [
        "transform.merge_handles %two, %two : !op",
        "transform.replicate num(%two) %two : !op, !op",
        "transform.foreach %two : !op -> !op { ^bb0(%one: !op): transform.yield %two : !op }",
        "transform.get_operand %two[all] : (!op) -> !transform.any_value",
    ];
    let payload = r#"%0 = "my.source"() : () -> i1
        "my.pair"(%0, %0) : (i1, i1) -> ()
        "my.pair"(%0, %0) : (i1, i1) -> ()"#;
    for step in four_from_two {
        let two = r#"transform.structured.match ops{["my.pair"]} in %root : (!op) -> !op"#;
        let steps = format!("%two = {two}\n%four = {step}");
        let refused = run(payload, &steps, &["--max-handle-items=3"]);
        refused.failed(1, "script.mlir:3:9: error: the result would hold more than 3 items");
        run(payload, &steps, &["--max-handle-items=4"]).succeeded();
    }
}

#[test]
fn interpreters_that_start_each_other_share_the_call_depth() {
    let start = |name| {
        format!(
            r#"%top = transform.get_parent_op %root : (!op) -> !op
            %other = transform.structured.match attributes {{sym_name = "{name}"}} in %top : (!op) -> !op
            transform.apply_registered_pass "transform-interpreter" to %other : (!op) -> !op"#
        )
    };
    let module =
        |name: &str, other| script(&start(other)).replacen("module", &format!("module @{name}"), 1);
    let folder = Folder::new();
    folder.write("in.mlir", module("ping", "pong") + &module("pong", "ping"));
    let pipeline = "--pass-pipeline=builtin.module(builtin.module(transform-interpreter))";
    folder.run(&["in.mlir", pipeline, "--max-call-depth=20"]).failed(1, "nested more than 20 deep");
}

/// Runs `step` 2^40 times, from sequences that each call the next twice.
fn run_doubling(step: &str, flags: &[&str]) -> Finished {
    let sequence = |name: usize, body: &str| {
        format!(
            "transform.named_sequence @s{name}(%h: !op {{transform.readonly}}) {{
               {body}
               transform.yield
             }}\n"
        )
    };
    let call = |name| format!("transform.include @s{name} failures(suppress) (%h) : (!op) -> ()\n");
    let mut sequences: String =
        (0..40).map(|name| sequence(name, &call(name + 1).repeat(2))).collect();
    sequences += &sequence(40, step);
    let module = format!("module attributes {{transform.with_named_sequence}} {{ {sequences} }}");
    let payload = r#"func.func @f() { affine.for %i = 0 to 64 { "my.op"() : () -> () } return }"#;
    let folder = Folder::new();
    folder.write("in.mlir", payload);
    folder.write("script.mlir", module.replace("!op", "!transform.any_op"));
    let start = ["--transform=script.mlir", "--transform-entry-point=s0", "in.mlir"];
    folder.run(&[&start, flags].concat())
}

#[test]
fn the_total_work_of_a_script_is_bounded() {
    run_doubling("", &["--max-steps=10"]).failed(1, "steps; --max-steps raises the limit");
    let flags = ["--max-steps=1000000000000", "--max-seconds=0.01"];
    run_doubling("", &flags).failed(1, "more than 10ms; --max-seconds raises the limit");

    // Each round makes and erases a few ops, so no step comes near the limit for one.
    let churn = r#"%f = transform.structured.match ops{["func.func"]} in %h : (!op) -> !op
        transform.alternatives %f : !op { ^bb0(%g: !op):
          %loop = transform.structured.match ops{["affine.for"]} in %g : (!op) -> !op
          transform.loop.unroll %loop {factor = 8} : !op
          %a, %b = transform.split_handle %g : (!op) -> (!op, !op)
        }"#;
    run_doubling(churn, &["--max-created-ops=100"]).failed(1, "the script has created more than");
}

#[test]
#[cfg(target_os = "linux")]
fn deep_input_is_read_in_a_small_address_space() {
    let folder = Folder::new();
    folder.write("in.mlir", "module {\n".repeat(1000) + &"}".repeat(1000));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -v 250000 && exec "$0" --canonicalize "$1""#, crate::PROGRAM]);
    let output = shell.arg(folder.path("in.mlir")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches("module").count(), 1000);
}

fn run_pass(payload: &str, pass: &str) -> Finished {
    let folder = Folder::new();
    folder.write("in.mlir", payload);
    folder.run(&[pass, "in.mlir"])
}

#[test]
fn bufferization_refuses_cycles_that_nest_too_deep() {
    let nest = |depth: usize| {
        let heads =
            String::from_iter((0..depth).map(|it| format!("cf.br ^head{it}\n^head{it}:\n")));
        let latch = |it| format!("cf.cond_br %c, ^head{it}, ^after{it}\n^after{it}:\n");
        let latches = String::from_iter((0..depth).rev().map(latch));
        format!(
            "func.func @f(%c: i1) {{\n{heads}%t = tensor.empty() : tensor<2xi1>\n{latches}return\n}}"
        )
    };
    run_pass(&nest(256), "--one-shot-bufferize").succeeded();
    run_pass(&nest(257), "--one-shot-bufferize").failed(1, "nested more than 256 deep");
}

#[test]
fn a_buffer_that_passes_too_many_selects_stays_on_the_heap() {
    let chain = |length: usize| {
        let select =
            |it| format!("%m{} = arith.select %c, %m{it}, %other : memref<2xi1>\n", it + 1);
        let selects = String::from_iter((0..length).map(select));
        format!(
            "func.func @f(%c: i1, %other: memref<2xi1>) {{\n%m0 = memref.alloc() : memref<2xi1>\n{selects}return\n}}"
        )
    };
    let is_promoted = |length| {
        run_pass(&chain(length), "--promote-buffers-to-stack").succeeded().stdout.contains("alloca")
    };
    assert!(is_promoted(256) && !is_promoted(257));
}

#[test]
fn a_long_run_of_branches_is_joined_in_parts() {
    let branch = |it| {
        let arm = r#"{ %v = "my.make"() : () -> i1  scf.yield %v : i1 }"#;
        format!("%r{it} = scf.if %c -> i1 {arm} else {arm}\n")
    };
    let branches = String::from_iter((0..300).map(branch));
    let uses = String::from_iter((0..300).map(|it| format!("\"my.use\"(%r{it}) : (i1) -> ()\n")));
    let payload = format!("func.func @f(%c: i1) {{\n{branches}{uses}return\n}}");
    let joined = run_pass(&payload, "--canonicalize").succeeded().stdout;
    assert_eq!(joined.matches("scf.if").count(), 2);
}
