//! Transform ops, passes and flags that only the fallback knows.

use super::{FUNCTIONS, remarks, with_working_mock};

#[test]
fn an_undeclared_step_runs_there_and_shows_what_it_consumes() {
    let folder = with_working_mock();
    let steps = |step| {
        format!(
            r#"{FUNCTIONS}
            %same = {step} : (!op) -> !op
            transform.debug.emit_remark_at %functions, "still valid" : !op"#
        )
    };
    let reads = steps(r#""transform.remote_get_parent_op"(%functions)"#);
    let finished = folder.delegate(&reads, &[]).succeeded();
    assert_eq!(remarks(&finished), ["in.mlir:1 still valid", "in.mlir:7 still valid"]);
    folder.run(&["--transform=script.mlir", "in.mlir"]).failed(1, "give --fallback-opt=PATH");

    let consumes =
        steps(r#""transform.remote_apply_registered_pass"(%functions) <{pass_name = "cse"}>"#);
    folder
        .delegate(&consumes, &[])
        .failed(1, "script.mlir:4:13: error: op uses a handle invalidated");
}

#[test]
fn a_typo_still_gets_its_suggestion() {
    for step in
        [r#"transform.anotate %root "a" : !op"#, r#""transform.anotate"(%root) : (!op) -> ()"#]
    {
        let finished = with_working_mock().delegate(step, &[]);
        finished
            .failed(1, "script.mlir:2:1: error: ")
            .failed(1, "did you mean 'transform.annotate'");
    }
}

#[test]
fn passes_that_are_not_linked_run_there_in_order() {
    let folder = with_working_mock();
    let run = |flags: &[&str]| folder.run(&[&["in.mlir", "--fallback-opt=./mock"], flags].concat());
    let keeps_functions = |flags| run(flags).succeeded().stdout.contains("@twice");
    assert!(keeps_functions(&["--remote-symbol-dce", "-symbol-privatize"]));
    assert!(!keeps_functions(&["-symbol-privatize", "-remote-symbol-dce"]));
    assert!(keeps_functions(&["--remote-symbol-privatize=exclude=twice", "--symbol-dce"]));

    let pipeline = "--pass-pipeline=builtin.module(func.func(remote-cse, remote-canonicalize), \
                    symbol-privatize{exclude=twice}, remote-symbol-dce)";
    folder.write("calls", "");
    let printed = run(&[pipeline]).succeeded().stdout;
    assert_eq!((printed.matches("arith.muli").count(), printed.contains("@other")), (1, false));
    let calls = folder.read("calls");
    assert_eq!(calls.lines().filter(|call| call.contains("--mlir-print-op-generic")).count(), 2);
    folder.run(&["in.mlir", pipeline]).failed(2, "give --fallback-opt=PATH");
}

#[test]
fn further_flags_go_to_every_process() {
    let folder = with_working_mock();
    let flags = ["--fallback-arg", "-mlir-disable-threading", "--fallback-arg=--verify-each"];
    let step = r#"%all = "transform.remote_structured.match"(%root) : (!op) -> !op"#;
    folder.delegate(step, &flags).succeeded();
    let calls = folder.read("calls");
    assert!(calls.lines().count() >= 2);
    assert!(
        calls.lines().all(|call| call.starts_with("-mlir-disable-threading --verify-each ")),
        "{calls}"
    );
}
