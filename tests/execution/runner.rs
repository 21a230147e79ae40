//! Compiles and runs MLIR with LLVM's own tools.

use std::path::PathBuf;
use std::process::Command;

/// Nothing here simplifies the code, so that a fault in MLIR's canonicalizer cannot pass for one of ours.
const LOWERING: [&str; 16] = [
    "--transform-interpreter",
    "--test-transform-dialect-erase-schedule",
    "--convert-elementwise-to-linalg",
    "--lower-affine",
    "--empty-tensor-to-alloc-tensor",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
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
    command.args(["60", program]);
    command
}

fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    if !output.status.success() {
        let message: String = String::from_utf8_lossy(&output.stderr).chars().take(1000).collect();
        return Err(format!("{}: {message}", output.status));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Calls each of `entry_points` in `functions`, and returns what they print.
pub fn run(functions: &str, entry_points: impl Iterator<Item = String>) -> Result<String, String> {
    let calls: String = entry_points.map(|name| format!("call @{name}() : () -> ()\n")).collect();
    let folder = tempfile::tempdir().expect("a temporary folder");
    let [source, lowered] = ["source.mlir", "lowered.mlir"].map(|name| folder.path().join(name));
    std::fs::write(
        &source,
        format!("{functions}func.func @main() {{\n{calls}return\n}}\n{LOWERING_SCRIPT}"),
    )
    .expect("a temporary file");
    let library = support_library();
    output_of(limited("mlir-opt-22").args(LOWERING).arg(&source).arg("-o").arg(&lowered))?;
    let flags = ["-O0", "--entry-point-result=void", "--shared-libs"];
    output_of(limited("mlir-runner-22").args(flags).arg(library).arg(&lowered))
}
