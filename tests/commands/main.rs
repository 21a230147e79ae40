//! Tests of the `transform-opt` binary and of the ops that it is built with.

mod command_line;
mod docs;
mod examples;
#[cfg(unix)]
mod fallback;
mod limits;
#[cfg(unix)]
mod output;
mod printing;
mod reference;
mod testing_kit;

use std::path::PathBuf;
use std::process::Command;

use {transform_ops_std as _, transform_tosa as _};

const PROGRAM: &str = env!("CARGO_BIN_EXE_transform-opt");

/// A folder to run the binary in.
struct Folder(tempfile::TempDir);

struct Finished {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn file_names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The folder is also the one for temporary files, so that tests see any that are left.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).current_dir(self.0.path()).env("TMPDIR", self.0.path());
        command
    }

    fn run(&self, arguments: &[&str]) -> Finished {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Finished { code: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Finished {
    #[track_caller]
    fn succeeded(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn failed(self, code: i32, phrase: &str) -> Self {
        assert!(
            self.code == code && self.stderr.contains(phrase),
            "exit {}\n{}",
            self.code,
            self.stderr
        );
        self
    }
}

/// A script whose entry point has `steps`, the first of them on line 2.
fn script(steps: &str) -> String {
    format!(
        "module attributes {{transform.with_named_sequence}} {{ \
         transform.named_sequence @__transform_main(%root: !transform.any_op) {{\n{}\ntransform.yield }} }}\n",
        steps.trim().replace("!op", "!transform.any_op")
    )
}
