//! Flags, files, streams and exit codes.

use std::process::Stdio;

use expect_test::expect;

use crate::{Folder, script};

pub(crate) const SUM: &str = "func.func @sum(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %sum = arith.addi %x, %one : i32
  return %sum : i32
}
";

const TAG_ADDITIONS: &str = r#"
%adds = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
transform.annotate %adds "seen" : !op"#;

#[test]
fn a_wrong_command_line_exits_with_2() {
    let cases: &[(&[&str], &str)] = &[
        (&["-canonicalise"], "--canonicalize"),
        (&["--convert-gpu-to-nvvm"], "give --fallback-opt=PATH"),
        (&["--canonicalize=top-dwn=true"], "no such option top-dwn"),
        (&["--pass-pipeline=cse"], "'builtin.module(...)'"),
        (&["--pass-pipeline=builtin.module(cse"], "expected ')'"),
        (&["--pass-pipeline=builtin.module(cs)"], "did you mean 'cse'"),
        (&["--pass-pipeline=builtin.module(cse)", "--cse"], "cannot be used with"),
        (&["--fallback-timeout=0"], "positive number"),
        (&["--erase-schedule"], "without running it"),
        (&["--erase-schedule", "--pass-pipeline=builtin.module(cse)"], "without running it"),
        (&["--transform=-"], "cannot both be standard input"),
        (&["--explain=anotate"], "did you mean 'transform.annotate'"),
    ];
    for (arguments, phrase) in cases {
        Folder::new().run(arguments).failed(2, phrase);
    }
}

#[test]
fn unusable_files_exit_with_1() {
    let folder = Folder::new();
    folder.write("bytes.mlir", b"ML\xefR").write("in.mlir", SUM);
    folder.run(&["missing.mlir"]).failed(1, "cannot read 'missing.mlir'");
    folder.run(&["bytes.mlir"]).failed(1, "cannot read 'bytes.mlir'");
    folder.run(&["in.mlir", "--transform=gone.mlir"]).failed(1, "cannot read 'gone.mlir'");
    folder.run(&["in.mlir", "-o", "gone/out.mlir"]).failed(1, "cannot write 'gone/out.mlir'");
}

#[test]
fn a_reader_that_goes_away_is_no_error() {
    let folder = Folder::new();
    folder.write("in.mlir", SUM);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        folder.command(&["in.mlir"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn windows_text_reads_like_any_other() {
    let folder = Folder::new();
    let text = format!("{SUM}// -----\n// expected-error @below {{{{is unknown}}}}\nnonsense");
    folder
        .write("clean.mlir", &text)
        .write("windows.mlir", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let run =
        |file| folder.run(&["-split-input-file", "-verify-diagnostics", file]).succeeded().stdout;
    assert_eq!(run("windows.mlir"), run("clean.mlir"));
}

#[test]
fn passes_run_in_the_order_given() {
    let folder = Folder::new();
    folder.write("in.mlir", SUM);
    let keeps_function = |passes: [&str; 2]| {
        folder.run(&["in.mlir", passes[0], passes[1]]).succeeded().stdout.contains("@sum")
    };
    assert!(keeps_function(["--symbol-dce", "-symbol-privatize"]));
    assert!(!keeps_function(["-symbol-privatize", "--symbol-dce"]));
}

#[test]
fn a_script_can_come_from_its_own_file_and_a_library() {
    let folder = Folder::new();
    let sequence = |rest: &str| {
        format!("transform.named_sequence {}", rest.replace("!op", "!transform.any_op"))
    };
    let module =
        |body: String| format!("module attributes {{transform.with_named_sequence}} {{ {body} }}");
    let signature = "@tag(%root: !op {transform.readonly})";
    let call = "@start(%root: !op) { transform.include @tag failures(propagate) (%root) : (!op) -> ()\ntransform.yield }";
    folder
        .write("in.mlir", SUM)
        .write("script.mlir", module(sequence(signature) + "\n" + &sequence(call)));
    folder.write(
        "library.mlir",
        module(sequence(&format!("{signature} {{ {TAG_ADDITIONS}\ntransform.yield }}"))),
    );
    let flags = [
        "--transform=script.mlir",
        "--transform-entry-point=start",
        "--transform-library=library.mlir",
        "in.mlir",
    ];
    let printed = folder.run(&flags).succeeded().stdout;
    assert!(printed.contains("{seen}") && !printed.contains("transform."), "{printed}");
}

#[test]
fn erasing_the_schedule_leaves_only_the_payload() {
    let folder = Folder::new();
    folder.write("in.mlir", format!("{SUM}{}", script(TAG_ADDITIONS)));
    let printed =
        folder.run(&["--erase-schedule", "--transform-interpreter", "in.mlir"]).succeeded().stdout;
    assert!(printed.contains("{seen}") && !printed.contains("transform."), "{printed}");
    let printed =
        folder.run(&["--test-transform-dialect-erase-schedule", "in.mlir"]).succeeded().stdout;
    assert!(
        printed.contains("module attributes {transform.with_named_sequence} {\n  }"),
        "{printed}"
    );
}

/// `text` with an `N` for each number that has a decimal point.
fn without_times(text: &str) -> String {
    let hide =
        |word| if str::contains(word, '.') && str::parse::<f64>(word).is_ok() { "N" } else { word };
    text.split(' ').map(hide).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_trace_shows_handles_and_changes() {
    let folder = Folder::new();
    folder.write("in.mlir", SUM).write("script.mlir", script(TAG_ADDITIONS));
    let trace = folder.run(&["--transform=script.mlir", "--trace", "in.mlir"]).succeeded().stderr;
    expect![[r#"
        > transform.named_sequence at script.mlir:1:53
          > transform.structured.match at script.mlir:2:9 [1 op]
          < transform.structured.match done [1 op] in N ms
          > transform.annotate at script.mlir:3:1 [1 op]
          < transform.annotate done in N ms
          @@ -2,5 +2,5 @@
             func.func @sum(%arg0: i32) -> i32 {
               %c1_i32 = arith.constant 1 : i32
          -    %0 = arith.addi %arg0, %c1_i32 : i32
          +    %0 = arith.addi %arg0, %c1_i32 {seen} : i32
               return %0 : i32
             }
        < transform.named_sequence done in N ms
    "#]]
    .assert_eq(&without_times(&trace));
}

#[test]
fn timing_counts_the_runs_of_each_step() {
    let folder = Folder::new();
    let steps = r#"%all = transform.structured.match in %root : (!op) -> !op
        transform.foreach %all : !op { ^bb0(%one: !op):
          transform.annotate %one "my.seen" : !op
        }"#;
    folder.write("in.mlir", SUM).write("script.mlir", script(steps));
    let table = folder.run(&["--transform=script.mlir", "--timing", "in.mlir"]).succeeded().stderr;
    assert!(table.contains(" 5  transform.annotate at script.mlir:4:11\n"), "{table}");
    assert!(table.contains(" 1  transform.foreach at script.mlir:3:9\n"), "{table}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_whatever_is_printed() {
    let folder = Folder::new();
    folder.write("in.mlir", SUM);
    for argument in ["in.mlir", "--help", "--list-ops"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = folder.command(&[argument]).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{argument}");
        assert!(output.stderr.starts_with(b"error: cannot write to standard output"), "{argument}");
    }
}

#[test]
fn flags_can_stand_in_files() {
    let folder = Folder::new();
    folder.write("my input.mlir", SUM).write("inner", "--symbol-privatize");
    folder.write("outer", "\u{feff}@inner\r\n--symbol-dce\r\t'my input.mlir'\r\n");
    assert_eq!(folder.run(&["@outer"]).succeeded().stdout.trim(), "module {\n}");
    folder.write("inner", "@outer").run(&["@outer"]).failed(2, "name that file again");
    folder.write("inner", "'open").run(&["@outer"]).failed(2, "'inner' have a quote");
    folder.run(&["@absent", "in.mlir"]).failed(2, "there is no file 'absent' to read flags from");
    folder.run(&["@absent"]).failed(1, "cannot read '@absent'");
}
