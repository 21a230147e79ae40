//! What `-o` does to the file that it names.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::command_line::SUM;
use crate::{Folder, PROGRAM};

fn with_files() -> Folder {
    let folder = Folder::new();
    folder.write("in.mlir", SUM).write("out.mlir", "old");
    folder
}

impl Folder {
    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap();
    }

    fn holds_output(&self, name: &str) -> bool {
        self.read(name) == self.run(&["in.mlir"]).stdout
    }
}

#[test]
fn a_failed_run_leaves_the_file_alone() {
    let folder = with_files();
    folder.write("in.mlir", format!("{SUM}// -----\nnonsense"));
    folder
        .run(&["--split-input-file", "in.mlir", "-o", "out.mlir"])
        .failed(1, "in.mlir:7:1: error");
    assert_eq!(folder.read("out.mlir"), "old");
    assert_eq!(folder.file_names(), ["in.mlir", "out.mlir"]);
}

#[test]
fn the_file_keeps_its_link_and_its_permissions() {
    let folder = with_files();
    folder.set_mode("out.mlir", 0o640);
    symlink("out.mlir", folder.path("link.mlir")).unwrap();
    folder.run(&["in.mlir", "-o=link.mlir"]).succeeded();
    assert!(folder.path("link.mlir").is_symlink() && folder.holds_output("out.mlir"));
    assert_eq!(fs::metadata(folder.path("out.mlir")).unwrap().mode() & 0o777, 0o640);
}

#[test]
fn the_file_keeps_its_other_names() {
    let folder = with_files();
    folder.write("out.mlir", "longer than the output\n".repeat(50));
    fs::hard_link(folder.path("out.mlir"), folder.path("twin.mlir")).unwrap();
    folder.run(&["in.mlir", "-o=out.mlir"]).succeeded();
    assert!(folder.holds_output("twin.mlir"));
}

#[test]
fn a_dangling_link_is_written_through() {
    let folder = with_files();
    fs::create_dir(folder.path("sub")).unwrap();
    symlink("../new.mlir", folder.path("sub/link.mlir")).unwrap();
    folder.run(&["in.mlir", "-o=sub/link.mlir"]).succeeded();
    assert!(folder.path("sub/link.mlir").is_symlink() && folder.holds_output("new.mlir"));

    symlink("circle", folder.path("circle")).unwrap();
    folder.run(&["in.mlir", "-o=circle"]).failed(1, "too many levels");
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = with_files();
    folder.set_mode("out.mlir", 0o444);
    folder.run(&["in.mlir", "-o=out.mlir"]).failed(1, "cannot write 'out.mlir'");
    assert_eq!(folder.read("out.mlir"), "old");
}

#[test]
fn a_writable_file_in_a_read_only_folder_is_written() {
    const NOBODY: u32 = 65534;
    let folder = with_files();
    let mut command = Command::new(PROGRAM);
    // No folder is read-only to the superuser, and nobody else may be able to reach the binary.
    if fs::metadata(folder.path("in.mlir")).unwrap().uid() == 0 {
        assert!(
            Command::new("cp").arg(PROGRAM).arg(folder.path("opt")).status().unwrap().success()
        );
        command = Command::new(folder.path("opt"));
        command.uid(NOBODY).gid(NOBODY);
    }
    folder.set_mode("out.mlir", 0o666);
    folder.set_mode(".", 0o555);
    let status = command.args(["in.mlir", "-o=out.mlir"]).current_dir(folder.path(".")).status();
    folder.set_mode(".", 0o755);
    assert!(status.unwrap().success() && folder.holds_output("out.mlir"));
}

#[test]
fn the_file_behind_standard_output_is_added_to() {
    let folder = with_files();
    let printed = folder.run(&["in.mlir"]).stdout;
    for name in ["/dev/stdout", "/dev/fd/1"] {
        let mut log = File::create(folder.path("log")).unwrap();
        writeln!(log, "before").unwrap();
        let mut command = folder.command(&["in.mlir", "-o", name]);
        assert!(command.stdout(log.try_clone().unwrap()).status().unwrap().success());
        writeln!(log, "after").unwrap();
        assert_eq!(folder.read("log"), format!("before\n{printed}after\n"));
    }
}
