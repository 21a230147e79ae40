//! The schedule that mixes Rust ops with steps that only `mlir-opt` has.

use std::io::Write;
use std::process::{Command, Stdio};

use transform_runtime::driver::{self, Status};

const EXAMPLE: [&str; 2] = ["matmul.mlir", "--transform=fallback.mlir"];

#[test]
fn without_the_flag_it_runs_up_to_vectorization() {
    let output = driver::run(EXAMPLE.into_iter().chain(["--trace"]), "");
    assert_eq!(output.status, Status::Failure);
    assert!(output.stderr.contains("tensor<6x5xi64>, tensor<5x8xi64>"), "{}", output.stderr);
    assert!(output.stderr.contains("error: 'transform.structured.vectorize' has no native"));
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
