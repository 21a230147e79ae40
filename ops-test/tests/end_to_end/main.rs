//! Runs every `.mlir` file under `tests/cases`, and compares what it prints with its snapshot.
//! `docs/testing.md` describes the files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use transform_runtime::driver::{self, Output, Status};
use {transform_dialects as _, transform_ops_std as _, transform_ops_test as _};

/// Relative to the crate, so that snapshots hold no path of the machine.
const CASES: &str = "tests/cases";
/// Holds files that cases read, and that are no cases themselves.
const INPUTS: &str = "inputs";

fn main() -> ExitCode {
    let mut files = Vec::new();
    collect_cases(Path::new(CASES), &mut files);
    files.sort();
    let trial = |file: PathBuf| {
        let name = file.strip_prefix(CASES).unwrap().with_extension("").display().to_string();
        Trial::test(name, move || check(&file))
    };
    libtest_mimic::run(&Arguments::from_args(), files.into_iter().map(trial).collect()).exit_code()
}

fn collect_cases(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with(INPUTS) {
            collect_cases(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            files.push(path);
        }
    }
}

fn check(file: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(file)?;
    let flags = text.lines().next().and_then(|line| line.strip_prefix("// RUN:"));
    let flags = flags.ok_or("the first line must be `// RUN: <flags>`")?;
    let folder = file.parent().unwrap().display().to_string();
    let mut arguments = shlex::split(&flags.replace("%p", &folder)).ok_or("unbalanced quotes")?;
    let must_fail = arguments.first().is_some_and(|first| first == "not");
    arguments.drain(..usize::from(must_fail));
    arguments.push(file.display().to_string());

    let Output { status, stdout, stderr, .. } = driver::run(arguments, "");
    // Checked apart from the snapshot, so that refreshing cannot accept a broken case.
    if (status != Status::Success) != must_fail {
        return Err(format!("the run ended with {status:?}\n{stderr}").into());
    }
    let has_output = stdout.lines().any(|line| !line.is_empty() && line != "// -----");
    let mut actual = if has_output { stdout } else { String::new() };
    if !stderr.is_empty() {
        actual += &format!("--- stderr\n{stderr}");
    }
    compare(&file.with_extension("out"), &actual)
}

/// A run that prints nothing has no snapshot.
fn compare(snapshot: &Path, actual: &str) -> Result<(), Failed> {
    let expected = if snapshot.exists() { fs::read_to_string(snapshot)? } else { String::new() };
    if expected == actual {
        return Ok(());
    }
    if std::env::var_os("UPDATE_EXPECT").is_none() {
        let diff = similar::TextDiff::from_lines(expected.as_str(), actual);
        let advice = "if the change is right, run again with UPDATE_EXPECT=1";
        return Err(
            format!("{} differs; {advice}\n{}", snapshot.display(), diff.unified_diff()).into()
        );
    }
    Ok(if actual.is_empty() { fs::remove_file(snapshot) } else { fs::write(snapshot, actual) }?)
}
