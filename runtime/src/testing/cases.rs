//! Test files that say in their first line how they are run.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::driver::{self, Output, Status};

/// Holds files that cases read, and that are no cases themselves.
const INPUTS: &str = "inputs";

/// Runs every `.mlir` file under `folder` as a [`Case`], and returns how many there were. Panics if any
/// fails, with the reasons of all.
///
/// ```no_run
/// #[test]
/// fn cases() {
///     transform_runtime::testing::check_cases("tests/cases");
/// }
/// ```
#[track_caller]
pub fn check_cases(folder: impl AsRef<Path>) -> usize {
    let cases = Case::all_in(folder);
    let failure = |case: &Case| Some(format!("{}: {}", case.name, case.check().err()?));
    let failures: Vec<String> = cases.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "cases that fail:\n\n{}", failures.join("\n\n"));
    cases.len()
}

/// An `.mlir` file that starts with `// RUN: <flags>`, or `// RUN: not <flags>` if the run has to fail.
///
/// It runs through the driver within this process, with `%p` standing for its folder. What that prints
/// is compared with the `.out` file beside it, which is rewritten if `UPDATE_EXPECT` is set.
#[derive(Clone, Debug)]
pub struct Case {
    name: String,
    file: PathBuf,
}

impl Case {
    /// The cases under `folder`, but for those in folders called `inputs`, for a harness of your own.
    /// Panics if there are none, since a check of nothing would pass.
    #[track_caller]
    pub fn all_in(folder: impl AsRef<Path>) -> Vec<Case> {
        let folder = folder.as_ref();
        let mut files = Vec::new();
        if let Err(error) = collect(folder, &mut files) {
            panic!("cannot read '{}': {error}", folder.display());
        }
        assert!(!files.is_empty(), "there is no .mlir file under '{}'", folder.display());
        files.sort();
        let case = |file: PathBuf| {
            let name = file.strip_prefix(folder).unwrap_or(&file).with_extension("");
            Case { name: name.display().to_string(), file }
        };
        files.into_iter().map(case).collect()
    }

    /// Its path within the folder, without the extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs it, and says what is wrong if anything is.
    pub fn check(&self) -> Result<(), String> {
        let mut arguments = self.flags()?;
        let must_fail = arguments.first().is_some_and(|first| first == "not");
        arguments.drain(..usize::from(must_fail));
        arguments.push("--check-patterns".to_owned());
        arguments.push(self.file.display().to_string());

        let Output { status, stdout, stderr, .. } = driver::run(arguments, "");
        // Checked apart from the snapshot, so that refreshing cannot accept a broken case.
        if (status != Status::Success) != must_fail {
            return Err(format!("the run ended with {status:?}\n{stderr}"));
        }
        let has_output = stdout.lines().any(|line| !line.is_empty() && line != "// -----");
        let mut actual = if has_output { stdout } else { String::new() };
        if !stderr.is_empty() {
            actual += &format!("--- stderr\n{stderr}");
        }
        compare(&self.file.with_extension("out"), &actual)
    }

    fn flags(&self) -> Result<Vec<String>, String> {
        let text = read(&self.file)?;
        let flags = text.lines().next().and_then(|line| line.strip_prefix("// RUN:"));
        let flags = flags.ok_or("the first line must be `// RUN: <flags>`")?;
        let flags = shlex::split(flags).ok_or("the flags have unbalanced quotes")?;
        let folder = self.file.parent().unwrap_or(Path::new(".")).display().to_string();
        Ok(flags.iter().map(|flag| flag.replace("%p", &folder)).collect())
    }
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() && !path.ends_with(INPUTS) {
            collect(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            files.push(path);
        }
    }
    Ok(())
}

fn read(file: &Path) -> Result<String, String> {
    let text = fs::read_to_string(file);
    let text = text.map_err(|error| format!("cannot read '{}': {error}", file.display()))?;
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))
}

/// A run that prints nothing has no snapshot.
fn compare(snapshot: &Path, actual: &str) -> Result<(), String> {
    let expected = if snapshot.exists() { read(snapshot)? } else { String::new() };
    if expected == actual {
        return Ok(());
    }
    if std::env::var_os("UPDATE_EXPECT").is_none() {
        let diff = similar::TextDiff::from_lines(expected.as_str(), actual);
        let advice = "if the change is right, run again with UPDATE_EXPECT=1";
        return Err(format!("{} differs; {advice}\n{}", snapshot.display(), diff.unified_diff()));
    }
    let written =
        if actual.is_empty() { fs::remove_file(snapshot) } else { fs::write(snapshot, actual) };
    written.map_err(|error| format!("cannot write '{}': {error}", snapshot.display()))
}
