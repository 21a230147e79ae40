//! Compiles and runs MLIR with LLVM's own tools.

use std::path::PathBuf;
use std::process::Command;

use super::{Outcome, Program};
use crate::tool::output_of;

/// Nothing here simplifies the code, so that a fault in MLIR's canonicalizer cannot pass for one of ours.
const LOWERING: &[&str] = &[
    "--transform-interpreter",
    "--test-transform-dialect-erase-schedule",
    "--convert-elementwise-to-linalg",
    "--lower-affine",
    "--empty-tensor-to-alloc-tensor",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--lower-vector-mask",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf",
    "--scf-forall-to-for",
    "--memref-expand",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

/// No pass lowers these ops.
const LOWERING_SCRIPT: &str = r#"module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
  %pack = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
  transform.structured.lower_pack %pack {lowerPadLikeWithInsertSlice = false} : (!transform.op<"linalg.pack">)
    -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
  %unpack = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
  transform.structured.lower_unpack %unpack {lowerUnpadLikeWithExtractSlice = false} : (!transform.op<"linalg.unpack">)
    -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
  %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
  transform.yield
}
}"#;

/// The library with the printing and copying routines, which is installed beside the runner.
fn support_library() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let runner = std::env::split_paths(&path)
        .find_map(|folder| folder.join("mlir-runner-22").canonicalize().ok());
    let runner = runner.expect("this test needs mlir-runner-22 and mlir-opt-22 on the PATH");
    // Without the development package, the name ends in a version.
    let files = std::fs::read_dir(runner.with_file_name("../lib")).into_iter().flatten().flatten();
    let is_wanted = |file: &std::fs::DirEntry| {
        file.file_name().to_string_lossy().starts_with("libmlir_c_runner_utils.so")
    };
    let library = files.filter(is_wanted).map(|file| file.path()).min();
    library.expect("libmlir_c_runner_utils.so is in the lib folder beside mlir-runner-22")
}

/// A miscompiled loop may never end.
fn limited(program: &str) -> Command {
    let mut command = Command::new("timeout");
    command.args(["10", program]);
    // Naming the frames of a crash takes seconds.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command
}

/// What stands between the outputs of two programs.
const SEPARATOR: &str = "=";

fn run_together(programs: &[Program]) -> Result<String, String> {
    let functions = String::from_iter(programs.iter().map(|program| program.text.as_str()));
    let call = |program: &Program| {
        format!("call @{}() : () -> ()\nvector.print str \"{SEPARATOR}\"\n", program.entry)
    };
    let calls = String::from_iter(programs.iter().map(call));
    let source = format!("{functions}func.func @main() {{\n{calls}return\n}}\n{LOWERING_SCRIPT}");
    // On a program of buffers this pass changes what functions return, but not their calls.
    let has_tensors = functions.contains("tensor<");
    let passes = LOWERING.iter().filter(|pass| has_tensors || !pass.starts_with("--one-shot"));
    let lowered = output_of(limited("mlir-opt-22").args(passes), &source)?;
    let flags = ["-O0", "--entry-point-result=void", "--shared-libs"];
    output_of(limited("mlir-runner-22").args(flags).arg(support_library()), &lowered)
}

/// The programs share one process, since the tools are slow to start. A batch that fails is halved.
pub(super) fn run(programs: &[Program]) -> Vec<Outcome> {
    match run_together(programs) {
        Ok(printed) => printed.split_terminator(SEPARATOR).map(|it| Ok(it.to_owned())).collect(),
        Err(error) if programs.len() == 1 => vec![Err(error)],
        Err(_) => programs.chunks(programs.len().div_ceil(2)).flat_map(run).collect(),
    }
}
