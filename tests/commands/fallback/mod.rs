//! `--fallback-opt`, with a shell script in the place of `mlir-opt`.
//!
//! The script logs its input, renames the steps that are not native to some that are, and hands the
//! result to our own binary. With `MLIR_OPT` set, it hands it to that program instead, so the same
//! tests check what we assume of the real one.

mod syntax;
mod traffic;
mod undeclared;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::{Finished, Folder, PROGRAM, script};

/// The ops on the left are for one kind of machine, and so will stay upstream's.
const RENAMES: [&str; 6] = [
    r#"s/"remote-/"/"#,
    r#"s/transform.remote_/transform./"#,
    r#"s/sparse_tensor.match.sparse_inout"/get_parent_op"/"#,
    r#"s/nvgpu.create_async_groups"/structured.generalize"/"#,
    r#"s/\("transform.\)nvgpu.rewrite_matmul_as_mma_sync"\(.*\) : \(([^)]*)\) -> ()/\1loop.outline"\2 {func_name = "piece"} : \3 -> (!transform.any_op, !transform.any_op)/"#,
    r#"s/x86vector.vector_contract_to_fma"/known_to_nobody"/"#,
];
const VERSION_22: &str = r#"[ "$1" = --version ] && exec echo "LLVM version 22.1.0""#;

const PAYLOAD: &str = r#"func.func @twice(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}
func.func @other(%x: i32) -> i32 {
  %a = arith.subi %x, %x : i32 loc("model.py":7:3)
  %b = arith.xori %a, %x : i32
  return %b : i32
}
"#;

const FUNCTIONS: &str =
    r#"%functions = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op"#;
const REMOTE_CSE: &str = r#"transform.apply_registered_pass "remote-cse" to"#;

fn with_mock(body: &str) -> Folder {
    with_script(&format!("#!/bin/sh\n{body}\n"))
}

fn with_script(text: &str) -> Folder {
    let folder = Folder::new();
    // Another process writes it: a descriptor of ours could leak into a concurrent test's child,
    // and a file that is open for writing cannot be run.
    let mut writer = Command::new("sh");
    writer.args(["-c", r#"printf %s "$1" > "$2""#, "sh", text]).arg(folder.path("mock"));
    assert!(writer.status().unwrap().success());
    fs::set_permissions(folder.path("mock"), fs::Permissions::from_mode(0o755)).unwrap();
    folder.write("in.mlir", PAYLOAD);
    folder
}

fn backend() -> String {
    std::env::var("MLIR_OPT").unwrap_or(PROGRAM.into())
}

/// A tool that has each of its backend's passes as `remote-NAME` too, and each transform op as
/// `transform.remote_NAME` in generic form.
fn with_working_mock() -> Folder {
    let (renames, backend) = (RENAMES.join(";"), backend());
    with_mock(&format!(
        r#"echo "$*" >> calls
        for flag; do shift; set -- "$@" "$(echo "$flag" | sed 's/remote-//g')"; done
        case "$*" in
        *--version*) echo "LLVM version 22.1.0" ;;
        *--show-dialects*) echo "Available Dialects: builtin" ;;
        *--transform-interpreter*)
            echo >> starts
            tee -a requests | sed '{renames}' | '{backend}' "$@" ;;
        *)  sed 's/"transform.remote_/"elsewhere.remote./' | '{backend}' "$@" > answer || exit
            sed 's/"elsewhere.remote./"transform.remote_/' answer ;;
        esac"#
    ))
}

impl Folder {
    fn delegate(&self, steps: &str, flags: &[&str]) -> Finished {
        self.write("script.mlir", script(steps));
        self.run(
            &[&["--transform=script.mlir", "--fallback-opt=./mock", "in.mlir"], flags].concat(),
        )
    }

    fn starts(&self) -> usize {
        self.read("starts").len()
    }
}

/// The line and text of each remark.
fn remarks(finished: &Finished) -> Vec<String> {
    let read = |line: &str| {
        let (place, text) = line.split_once(": remark: ")?;
        Some(format!("{} {text}", place.rsplit_once(':')?.0))
    };
    finished.stderr.lines().filter_map(read).collect()
}

#[test]
fn nothing_is_delegated_without_the_flag() {
    let folder = with_working_mock();
    let step = "%x = transform.sparse_tensor.match.sparse_inout %root : (!op) -> !op";
    folder.write("script.mlir", script(step));
    let phrase = "script.mlir:2:6: error: 'transform.sparse_tensor.match.sparse_inout' has no native implementation";
    folder
        .run(&["--transform=script.mlir", "in.mlir"])
        .failed(1, phrase)
        .failed(1, "--fallback-opt");
    folder.run(&["script.mlir"]).succeeded();
    assert!(!folder.path("starts").exists());
}

#[test]
fn native_steps_never_reach_the_fallback() {
    let folder = with_working_mock();
    let steps = format!(
        r#"{FUNCTIONS}
        %clean = {REMOTE_CSE} %functions : (!op) -> !op
        transform.annotate %clean "native_tag" : !op"#
    );
    folder.write("in.mlir", format!("{}{PAYLOAD}", script(&steps)));
    let flags = ["--transform-interpreter", "--fallback-opt=./mock", "--trace", "in.mlir"];
    let Finished { stdout, stderr, .. } = folder.run(&flags).succeeded();
    assert_eq!(stdout.matches("arith.muli").count(), 1);
    assert_eq!(stdout.matches("attributes {native_tag}").count(), 2);
    assert!(stdout.find("transform.named_sequence") < stdout.find("func.func @twice"));
    assert!(!stdout.contains("fallback"), "{stdout}");

    let requests = folder.read("requests");
    assert!(requests.contains("remote-cse"));
    assert!(
        !requests.contains("native_tag") && !requests.contains(r#""transform.structured.match""#),
        "{requests}"
    );
    let delegated: Vec<&str> =
        stderr.lines().filter(|line| line.ends_with("by mlir-opt")).collect();
    assert!(matches!(delegated[..], [line] if line.contains("apply_registered_pass")), "{stderr}");
}

#[test]
fn results_keep_their_order_and_repeats() {
    let folder = with_working_mock();
    let steps = r#"
        %products = transform.structured.match ops{["arith.muli"]} in %root : (!op) -> !op
        %xor = transform.structured.match ops{["arith.xori"]} in %root : (!op) -> !op
        %sum = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
        %mixed = transform.merge_handles %xor, %products : !op
        %parents = transform.sparse_tensor.match.sparse_inout %mixed : (!op) -> !op
        %parent = transform.sparse_tensor.match.sparse_inout %sum : (!op) -> !op
        transform.debug.emit_remark_at %parents, "many" : !op
        transform.debug.emit_remark_at %parent, "one" : !op"#;
    let finished = folder.delegate(steps, &[]).succeeded();
    assert_eq!(
        remarks(&finished),
        ["in.mlir:7 many", "in.mlir:1 many", "in.mlir:1 many", "in.mlir:1 one"]
    );
    // The steps share a process, and it takes another to learn where the repeats stand.
    assert_eq!(folder.starts(), 2);
}

#[test]
fn older_handles_of_every_kind_and_locations_survive() {
    let steps = format!(
        r#"{FUNCTIONS}
        %twice, %other = transform.split_handle %functions : (!op) -> (!op, !op)
        %xor = transform.structured.match ops{{["arith.xori"]}} in %other : (!op) -> !op
        %none = transform.structured.match ops{{["scf.for"]}} in %other : (!op) -> !op
        %inputs = transform.get_operand %xor[all] : (!op) -> !transform.any_value
        %count = transform.num_associations %functions : (!op) -> !transform.param<i64>
        {REMOTE_CSE} %twice : (!op) -> !op
        transform.annotate %xor "count" = %count : !op, !transform.param<i64>
        transform.debug.emit_remark_at %none, "none" : !op
        transform.debug.emit_remark_at %inputs, "input" : !transform.any_value"#
    );
    let finished = with_working_mock()
        .delegate(&steps, &["--mlir-print-debuginfo", "--mlir-print-local-scope"])
        .succeeded();
    assert_eq!(remarks(&finished), ["model.py:7 input", "in.mlir:7 input"]);
    assert!(
        finished
            .stdout
            .contains(r#"arith.xori %0, %arg0 {count = 2 : i64} : i32 loc("in.mlir":9:8)"#),
        "{}",
        finished.stdout
    );
}

#[test]
fn what_a_delegated_step_consumes_is_invalid_afterwards() {
    let steps = format!(
        r#"{FUNCTIONS}
        %sum = transform.structured.match ops{{["arith.addi"]}} in %root : (!op) -> !op
        {REMOTE_CSE} %functions : (!op) -> !op
        transform.annotate %sum "late" : !op"#
    );
    with_working_mock()
        .delegate(&steps, &[])
        .failed(1, "script.mlir:5:9: error: op uses a handle invalidated");
}

#[test]
fn a_loop_goes_on_over_the_ops_that_came_back() {
    let folder = with_working_mock();
    let steps = format!(
        r#"{FUNCTIONS}
        %all = transform.foreach %functions : !op -> !op {{ ^bb0(%function: !op):
          %clean = {REMOTE_CSE} %function : (!op) -> !op
          transform.annotate %clean "native" : !op
          %inner = transform.structured.match ops{{["arith.muli", "arith.xori"]}} in %clean : (!op) -> !op
          transform.yield %inner : !op
        }}
        transform.debug.emit_remark_at %all, "left" : !op"#
    );
    assert_eq!(
        remarks(&folder.delegate(&steps, &[]).succeeded()),
        ["in.mlir:2 left", "in.mlir:9 left"]
    );
    assert_eq!(folder.starts(), 2);
}

#[test]
fn a_failed_alternative_undoes_a_delegated_step() {
    let steps = format!(
        r#"{FUNCTIONS}
        transform.alternatives %functions : !op {{ ^bb0(%function: !op):
          %clean = {REMOTE_CSE} %function : (!op) -> !op
          %only = transform.split_handle %clean : (!op) -> !op
        }}, {{ ^bb0(%function: !op):
          transform.annotate %function "second" : !op
        }}"#
    );
    let printed = with_working_mock().delegate(&steps, &[]).succeeded().stdout;
    assert_eq!(
        (printed.matches("arith.muli").count(), printed.matches("{second}").count()),
        (2, 2)
    );
}

#[test]
fn a_silenceable_failure_stays_silenceable_and_keeps_its_place() {
    let steps = |mode| {
        format!(
            r#"transform.sequence %root : !op failures({mode}) {{ ^bb0(%scope: !op):
              %sum = transform.structured.match ops{{["arith.addi"]}} in %scope : (!op) -> !op
              %none = transform.nvgpu.create_async_groups %sum : (!op) -> !op
              transform.annotate %scope "my.went_on" : !op
            }}"#
        )
    };
    let folder = with_working_mock();
    let finished = folder.delegate(&steps("suppress"), &[]).succeeded();
    assert!(finished.stdout.contains("my.went_on") && finished.stderr.is_empty());
    folder
        .delegate(&steps("propagate"), &[])
        .failed(1, "script.mlir:4:23: error: ")
        .failed(1, "in.mlir:4:10: note: ");
}

#[test]
fn a_broken_fallback_is_an_error_at_the_step_and_leaves_nothing() {
    let steps = format!("{REMOTE_CSE} %root : (!op) -> !op");
    let cases = [
        (
            "echo 'LLVM version 19.1.7'".to_owned(),
            "must be mlir-opt 22, but './mock' is version 19.1.7",
        ),
        ("true".to_owned(), "does not print an LLVM version"),
        (format!("{VERSION_22}\necho 'Stack dump:' >&2\nkill -KILL $$"), "crashed (signal: 9"),
        (format!("{VERSION_22}\nexit 1"), "failed without an error"),
        (format!("{VERSION_22}\necho nonsense"), "printed no answer"),
    ];
    for (body, phrase) in cases {
        let folder = with_mock(&body);
        folder.delegate(&steps, &[]).failed(1, phrase).failed(1, "script.mlir:2:1: error: ");
        assert_eq!(folder.file_names(), ["in.mlir", "mock", "script.mlir"]);
        folder
            .delegate(&steps, &["--fallback-opt=./absent"])
            .failed(1, "cannot run the fallback './absent'");
    }
}

#[test]
fn a_hanging_fallback_is_ended_and_its_input_saved() {
    let folder = with_mock(&format!("{VERSION_22}\necho $$ > pid\nexec sleep 600"));
    let flags = ["--fallback-timeout=2", "--fallback-reproducer=saved.mlir"];
    let finished = folder.delegate(&format!("{REMOTE_CSE} %root : (!op) -> !op"), &flags);
    finished.failed(1, "gave no answer in 2s").failed(1, "are in 'saved.mlir'");
    assert!(folder.read("saved.mlir").starts_with("// RUN: mlir-opt --transform-interpreter"));
    folder.run(&["saved.mlir"]).succeeded();
    let probe =
        Command::new("sh").args(["-c", "kill -0 \"$1\"", "sh", folder.read("pid").trim()]).output();
    assert!(!probe.unwrap().status.success(), "the process is still there");
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_hanging_wrapper_started_is_ended_with_it() {
    let folder = with_mock(&format!("{VERSION_22}\nsleep 600 &\necho $! > pid\nwait"));
    let steps = format!("{REMOTE_CSE} %root : (!op) -> !op");
    folder.delegate(&steps, &["--fallback-timeout=2"]).failed(1, "gave no answer");
    wait_until_gone(&folder.read("pid"));
}

#[test]
#[cfg(target_os = "linux")]
fn the_fallback_does_not_outlive_a_signal() {
    // `HUP` and `INT` are left out, since a job in the background may ignore them.
    for signal in ["TERM", "KILL"] {
        // The wrapper signals its parent, which is the program under test.
        let body =
            format!("{VERSION_22}\nsleep 600 &\necho $! > pid\nkill -s {signal} $PPID\nwait");
        let folder = with_mock(&body);
        folder.write("script.mlir", script(&format!("{REMOTE_CSE} %root : (!op) -> !op")));
        let flags = ["--transform=script.mlir", "--fallback-opt=./mock", "in.mlir"];
        assert!(!folder.command(&flags).status().unwrap().success());
        wait_until_gone(&folder.read("pid"));
    }
}

#[cfg(target_os = "linux")]
fn wait_until_gone(pid: &str) {
    for _ in 0..1000 {
        let status = fs::read_to_string(format!("/proc/{}/status", pid.trim()));
        if !status.is_ok_and(|status| !status.contains("(zombie)")) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("the process is still there");
}

#[test]
fn a_clean_up_is_delegated_only_for_ops_that_are_better_known_there() {
    let canonicalize = "transform.apply_patterns to %functions { transform.apply_patterns.canonicalization } : !op";
    let as_pass = r#"transform.apply_registered_pass "canonicalize" to %functions : (!op) -> !op"#;
    let cse = "transform.apply_cse to %functions : !op";
    let vector = "vector.broadcast %x : i32 to vector<4xi32>";
    let llvm = r#""llvm.freeze"(%x) : (i32) -> i32"#;
    let custom = r#""my.op"(%x) : (i32) -> i32"#;
    let tosa = r#""tosa.const"() {values = dense<1> : tensor<i32>} : () -> tensor<i32>"#;
    let cases = [
        (canonicalize, tosa, true),
        (canonicalize, vector, false),
        (as_pass, vector, false),
        (canonicalize, llvm, true),
        (as_pass, llvm, true),
        (cse, vector, false),
        (cse, llvm, false),
        (cse, r#""llvm.intr.is.constant"(%x) : (i32) -> i1"#, true),
        (canonicalize, custom, false),
        (as_pass, "arith.addi %x, %x : i32", false),
    ];
    for (step, op, is_delegated) in cases {
        let folder = with_working_mock();
        folder.write("in.mlir", format!("func.func @f(%x: i32) {{\n%y = {op}\nreturn }}"));
        folder.delegate(&format!("{FUNCTIONS}\n{step}"), &[]).succeeded();
        assert_eq!(folder.path("starts").exists(), is_delegated, "{step} on {op}");
        folder.run(&["--transform=script.mlir", "in.mlir"]).succeeded();
    }
}

#[test]
fn an_error_that_explains_a_failed_step_stays_an_error() {
    let complaint = "echo 'in.mlir:1:1: error: the cause' >&2";
    let rename = RENAMES[0];
    let folder =
        with_mock(&format!("{VERSION_22}\n{complaint}\nsed '{rename}' | '{PROGRAM}' \"$@\""));
    let run = |pass| {
        let step = format!(
            r#"transform.apply_registered_pass "remote-{pass}" to %functions : (!op) -> !op"#
        );
        folder.delegate(&format!("{FUNCTIONS}\n{step}"), &[])
    };
    run("symbol-dce").failed(1, "error: the cause").failed(1, "error: pass pipeline failed");
    assert!(run("cse").succeeded().stderr.contains("warning: the cause"));
}

#[test]
fn consecutive_passes_share_a_process() {
    let folder = with_working_mock();
    let steps = format!(
        r#"%once = {REMOTE_CSE} %root : (!op) -> !op
        %twice = transform.apply_registered_pass "remote-canonicalize" to %once : (!op) -> !op"#
    );
    let printed = folder.delegate(&steps, &[]).succeeded().stdout;
    assert_eq!(
        (printed.matches("arith.muli").count(), printed.matches("arith.xori").count()),
        (1, 0)
    );
    assert_eq!(folder.starts(), 1);
}

#[test]
fn a_param_goes_out_and_another_comes_back() {
    let steps = format!(
        r#"{FUNCTIONS}
        %count = "transform.remote_num_associations"(%functions) : (!op) -> !transform.param<i64>
        %kept = transform.param.constant "twice" -> !transform.any_param
        %private = transform.apply_registered_pass "remote-symbol-privatize" with options = {{exclude = %kept}}
          to %root : (!op, !transform.any_param) -> !op
        transform.debug.emit_param_as_remark %count : !transform.param<i64>"#
    );
    let finished = with_working_mock().delegate(&steps, &[]).succeeded();
    assert_eq!(remarks(&finished), ["script.mlir:7 2 : i64"]);
    assert!(
        finished.stdout.contains("func.func @twice") && finished.stdout.contains("private @other")
    );
}

#[test]
fn a_result_that_is_longer_than_foreseen_is_asked_for_again() {
    let folder = with_working_mock();
    folder.write("in.mlir", "\"my.op\"() : () -> ()\n".repeat(5000));
    let steps = r#"%all = "transform.remote_structured.match"(%root) : (!op) -> !op
        %count = transform.num_associations %all : (!op) -> !transform.param<i64>
        transform.debug.emit_param_as_remark %count : !transform.param<i64>"#;
    assert_eq!(remarks(&folder.delegate(steps, &[]).succeeded()), ["script.mlir:4 5001 : i64"]);
    assert_eq!(folder.starts(), 2);
}

#[test]
fn an_op_that_only_rust_has_is_named() {
    let folder = with_working_mock();
    let steps = r#"transform.apply_patterns to %root {
          transform.apply_patterns.x86vector.vector_contract_to_fma
        } : !op"#;
    let phrase = "script.mlir:3:11: error: 'transform.apply_patterns.x86vector.vector_contract_to_fma' exists only in Rust";
    folder.delegate(steps, &[]).failed(1, phrase);
}

#[test]
fn a_payload_root_deep_in_a_function_stays_the_root() {
    let folder = with_working_mock();
    let payload = r#"func.func @f(%x: i32) -> i32 {
          cf.br ^next(%x : i32)
        ^next(%y: i32):
          %r = scf.execute_region -> i32 { scf.yield %y : i32 } {transform.target_tag = "here"}
          return %r : i32
        }"#;
    folder.write("in.mlir", payload);
    let steps = r#"%parent = transform.get_parent_op %root : (!op) -> !op
        %count = "transform.remote_num_associations"(%root) : (!op) -> !transform.param<i64>
        transform.annotate %root "root" : !op
        transform.annotate %parent "parent" : !op"#;
    let finished = folder.delegate(steps, &["--transform-interpreter=debug-payload-root-tag=here"]);
    let printed = finished.succeeded().stdout;
    assert!(
        printed.contains("{root, transform.target_tag") && printed.contains("attributes {parent}")
    );
    assert!(printed.contains("cf.br ^bb1(%arg0 : i32)"), "{printed}");
}

#[test]
fn the_delegated_step_that_changes_the_results_is_named() {
    let folder = with_mock(&format!(
        "{VERSION_22}\nrequest=$(cat)\n\
         case $request in *remote-canonicalize*) spoil=s/arith.addi/arith.subi/ ;; esac\n\
         printf '%s\\n' \"$request\" | sed \"s/remote-//;$spoil\" | '{PROGRAM}' \"$@\""
    ));
    let steps = format!(
        "{FUNCTIONS}
         %a = {REMOTE_CSE} %functions : (!op) -> !op
         %b = transform.apply_registered_pass \"remote-canonicalize\" to %a : (!op) -> !op
         %c = {REMOTE_CSE} %b : (!op) -> !op"
    );
    let finished = folder.delegate(&steps, &["--check-meaning"]).failed(1, "@twice differ");
    assert!(finished.stderr.starts_with("script.mlir:4:"), "{}", finished.stderr);
    assert!(finished.stderr.ends_with("checked 2 of 2 functions\n") && finished.stdout.is_empty());
}
