//! Reading and printing through the fallback. Most of this needs the real one.

use super::{VERSION_22, with_mock, with_script};
use crate::{Finished, Folder, script};

const KERNELS: &str = r#"gpu.module @kernels {
  gpu.func @kernel(%n: index) kernel {
    %id = gpu.thread_id x
    %a = arith.addi %id, %n : index
    %b = arith.addi %id, %n : index
    gpu.printf "%d %d", %a, %b : index, index
    gpu.return
  }
}
"#;

impl Folder {
    fn with_mlir_opt(&self, flags: &[&str]) -> Finished {
        self.run(&[&["--fallback-opt=mlir-opt-22"], flags].concat())
    }
}

#[test]
fn without_the_flag_the_error_names_it() {
    let folder = Folder::new();
    folder.write("in.mlir", KERNELS).write("in.mlirbc", b"ML\xefR");
    folder.run(&["in.mlir"]).failed(1, "give --fallback-opt=PATH");
    folder.run(&["in.mlirbc"]).failed(1, "give --fallback-opt=PATH");
    folder.run(&["--emit-bytecode"]).failed(2, "--fallback-opt");
}

#[test]
fn a_broken_tool_is_a_located_error_in_reading_printing_and_passes() {
    let lists = r#"[ "$1" = --show-dialects ] && exec echo "Available Dialects: gpu""#;
    let faults = [
        ("echo nonsense", "the fallback"),
        ("exit 1", "failed without"),
        ("kill -KILL $$", "crashed"),
    ];
    for (fault, phrase) in faults {
        let folder = with_mock(&format!("{VERSION_22}\n{lists}\n{fault}"));
        folder.write("custom.mlir", KERNELS).write("generic.mlir", r#""gpu.barrier"() : () -> ()"#);
        for file in ["custom.mlir", "generic.mlir"] {
            let finished = folder.run(&[file, "--fallback-opt=./mock", "-o=out.mlir"]);
            finished.failed(1, phrase).failed(1, &format!("{file}:"));
        }
        folder
            .run(&["in.mlir", "--fallback-opt=./mock", "--sccp-there", "-o=out.mlir"])
            .failed(1, phrase);
        assert!(!folder.path("out.mlir").exists());
    }
}

#[test]
fn output_that_is_cut_short_is_not_written() {
    let lists = r#"[ "$1" = --show-dialects ] && exec echo "Available Dialects: gpu""#;
    let folder = with_mock(&format!("{VERSION_22}\n{lists}\nprintf 'module {{ gpu.bar'"));
    folder.write("in.mlir", r#""gpu.barrier"() : () -> ()"#);
    folder.run(&["in.mlir", "--fallback-opt=./mock", "-o=out.mlir"]).failed(1, "printed no answer");
    assert!(!folder.path("out.mlir").exists());
}

#[test]
fn a_wrapper_that_was_saved_with_crlf_is_told_from_a_missing_one() {
    let folder = with_script("#!/bin/sh\r\nexit 0\r\n");
    folder.write("in.mlir", KERNELS);
    folder.run(&["in.mlir", "--fallback-opt=./mock"]).failed(1, "ends in CRLF");
    folder.run(&["in.mlir", "--fallback-opt=./absent"]).failed(1, "No such file");
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn a_typo_after_the_syntax_of_the_tool_gets_its_suggestion() {
    let folder = Folder::new();
    folder.write("in.mlir", KERNELS.replace("%b = arith.addi", "%b = arith.adid"));
    folder.with_mlir_opt(&["in.mlir"]).failed(
        1,
        "in.mlir:5:10: error: custom op 'arith.adid' is unknown; did you mean 'arith.addi'?",
    );
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn a_file_with_a_byte_order_mark_and_crlf_reads_the_same() {
    let folder = Folder::new();
    let print = |text: &str| {
        folder.write("in.mlir", text);
        folder.with_mlir_opt(&["in.mlir", "--mlir-print-debuginfo"]).succeeded().stdout
    };
    assert_eq!(
        print(&format!("\u{feff}{}", KERNELS.trim_end().replace('\n', "\r\n"))),
        print(KERNELS)
    );
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn custom_syntax_is_read_and_printed_around_a_native_pass() {
    let folder = Folder::new();
    folder
        .write("in.mlir", KERNELS)
        .write("windows.mlir", format!("\u{feff}{}", KERNELS.replace('\n', "\r\n")));
    let pipeline = "--pass-pipeline=builtin.module(gpu.module(gpu.func(cse)))";
    let mut theirs = std::process::Command::new("mlir-opt-22");
    let theirs = theirs.arg(pipeline).arg(folder.path("in.mlir")).output().unwrap().stdout;
    for file in ["in.mlir", "windows.mlir"] {
        assert_eq!(folder.with_mlir_opt(&[file, pipeline]).succeeded().stdout.as_bytes(), theirs);
    }
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn diagnostics_point_at_the_lines_of_the_part() {
    let folder = Folder::new();
    let steps = r#"%ids = transform.structured.match ops{["gpu.thread_id"]} in %root : (!op) -> !op
        transform.debug.emit_remark_at %ids, "here" : !op"#;
    let wrong = KERNELS.replace("gpu.return", "gpu.return %a : index");
    folder.write("script.mlir", script(steps));
    folder.write("in.mlir", format!("module {{}}\n// -----\n{KERNELS}// -----\n{wrong}"));
    folder
        .with_mlir_opt(&["in.mlir", "--split-input-file", "--transform=script.mlir"])
        .failed(1, "in.mlir:5:11: remark: here\n    %id = gpu.thread_id x")
        .failed(1, "in.mlir:19:5: error: 'gpu.return' op");
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn bytecode_goes_out_and_comes_back() {
    let folder = Folder::new();
    folder.write("in.mlir", KERNELS);
    folder.with_mlir_opt(&["in.mlir", "--emit-bytecode", "-o=out.mlirbc"]).succeeded();
    assert!(std::fs::read(folder.path("out.mlirbc")).unwrap().starts_with(b"ML\xefR"));
    let print = |file| folder.with_mlir_opt(&[file, "--mlir-print-debuginfo"]).succeeded().stdout;
    assert_eq!(print("out.mlirbc"), print("in.mlir"));
    assert!(print("in.mlir").contains(r#"loc("in.mlir":3:11)"#));
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn a_flag_that_neither_knows_is_bad_usage() {
    let folder = Folder::new();
    folder.with_mlir_opt(&["--canonicalise"]).failed(2, "did you mean 'canonicalize'");
    folder.with_mlir_opt(&["--cse=colour=red"]).failed(2, "no such option colour");
    folder.with_mlir_opt(&["--pass-pipeline=builtin.module(cs)"]).failed(2, "did you mean 'cse'");
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn an_op_of_the_tool_runs_in_its_custom_syntax() {
    let folder = Folder::new();
    let steps = r#"%ids = transform.structured.match ops{["gpu.thread_id"]} in %root : (!op) -> !op
        transform.test_consume_operand %ids : !op"#;
    let late_use = format!("{steps}\ntransform.annotate %ids \"late\" : !op");
    folder
        .write("in.mlir", KERNELS)
        .write("good.mlir", script(steps))
        .write("bad.mlir", script(&late_use));
    folder.with_mlir_opt(&["in.mlir", "--transform=good.mlir"]).succeeded();
    folder
        .with_mlir_opt(&["in.mlir", "--transform=bad.mlir"])
        .failed(1, "bad.mlir:4:1: error: op uses a handle");
}
