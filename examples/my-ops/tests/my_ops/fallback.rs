//! The schedule that mixes Rust ops with steps that only `mlir-opt` has.

use std::io::Write;
use std::process::{Command, Stdio};

use transform_runtime::driver::{self, Status};

const EXAMPLE: [&str; 2] = ["matmul.mlir", "--transform=fallback.mlir"];

#[test]
fn without_the_flag_it_runs_up_to_the_conversion_to_llvm() {
    let output = driver::run(EXAMPLE.into_iter().chain(["--trace"]), "");
    assert_eq!(output.status, Status::Failure);
    assert!(output.stderr.contains("tensor<6x5xi64>, tensor<5x8xi64>"), "{}", output.stderr);
    let error = &output.stderr[output.stderr.find("error: ").unwrap()..];
    assert!(
        error.contains("convert-vector-to-llvm") && error.contains("--fallback-opt"),
        "{error}"
    );
}

#[test]
#[ignore = "needs mlir-opt-22 and mlir-runner-22"]
fn the_compiled_kernel_computes_the_right_number() {
    let output = driver::run(EXAMPLE.into_iter().chain(["--fallback-opt=mlir-opt-22"]), "");
    assert_eq!(output.status, Status::Success, "{}", output.stderr);

    let mut runner = Command::new("mlir-runner-22");
    runner.arg("--entry-point-result=i64").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut runner = runner.spawn().unwrap();
    runner.stdin.take().unwrap().write_all(output.stdout.as_bytes()).unwrap();
    let printed = String::from_utf8(runner.wait_with_output().unwrap().stdout).unwrap();

    let element = |i: i64, j: i64| (0..10).map(|k| (i + k) * (k - j)).sum::<i64>();
    let expected: i64 = (0..12).flat_map(|i| (0..16).map(move |j| element(i, j).pow(2))).sum();
    assert_eq!(printed.trim(), expected.to_string());
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn a_rust_op_shares_a_file_with_syntax_that_only_mlir_opt_reads() {
    let input = r#"!op = !transform.any_op
      func.func private @old()
      func.func private @new()
      func.func @f() {
        gpu.barrier
        call @old() : () -> ()
        return
      }
      module attributes {transform.with_named_sequence} {
        transform.named_sequence @__transform_main(%root: !op) {
          %calls = transform.structured.match ops{["func.call"]} in %root : (!op) -> !op
          // transform.my.change_call_target, in a comment
          transform.my.change_call_target %calls,
            "new" : !op
          transform.debug.emit_remark_at %calls, "changed" : !op
          transform.yield
        }
      }"#;
    let flags = ["--transform-interpreter", "--fallback-opt=mlir-opt-22"];
    let output = driver::run(flags, input);
    assert!(output.stdout.contains("gpu.barrier\n    call @new()"), "{output:?}");
    assert!(output.stderr.starts_with("<stdin>:6:9: remark: changed"), "{output:?}");
    assert_eq!(driver::run(flags, &output.stdout).stdout, output.stdout);

    let misused = driver::run(flags, &input.replace("\"new\" :", "\"new\" ;"));
    assert!(misused.stderr.starts_with("<stdin>:14:"), "{misused:?}");
}
