//! Runs `llvm-tblgen` on `import/demo.td`, and the importer on its JSON.
//!
//! This is a program of its own, since one that has the dialect linked in would not import its types.

use std::process::Command;

use expect_test::expect_file;
use transform_import_ods::{Import, import};
use transform_ops_std as _;
use transform_runtime::reference::Selection;

fn import_demo(flags: &[&str], only: &[&str]) -> Import {
    let include =
        std::env::var("MLIR_INCLUDE").expect("MLIR_INCLUDE names the folder of MLIR's .td files");
    let program = std::env::var("LLVM_TBLGEN").unwrap_or_else(|_| "llvm-tblgen".to_owned());
    let arguments = ["--dump-json", "-I", &include, "tests/import/demo.td"];
    let output = Command::new(program).args(arguments).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    import(&String::from_utf8(output.stdout).unwrap(), &Selection::of(only)).unwrap()
}

#[test]
fn the_committed_import_is_current() {
    expect_file!["import/demo.rs"].assert_eq(&import_demo(&[], &[]).source());
}

#[test]
fn what_needs_cpp_is_left_as_compile_errors() {
    let import =
        import_demo(&["-DNEEDS_CPP"], &["demo.pack", "demo.peek", "demo.call", "demo.sum"]);
    assert_eq!(import.waiting_ops(), ["Pack", "Peek", "Call"]);
    expect_file!["import/needs_cpp.txt"].assert_eq(&format!(
        "{}\n{}",
        import.report(),
        import.source()
    ));
}
