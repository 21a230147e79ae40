//! Ending what a wrapper script has started.
//!
//! A process group of its own would be simpler, but would shield `mlir-opt` from Ctrl-C.

use std::fs;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};

/// Kills `child` and every process that descends from it.
pub(super) fn kill_tree(child: &Child) {
    let mut pending = vec![Pid::from_child(child)];
    while let Some(process) = pending.pop() {
        // Once stopped, it starts no more. A signal fails only if the process has already ended.
        let _ = kill_process(process, Signal::STOP);
        pending.extend(all_processes().filter(|&other| parent_of(other) == Some(process)));
        let _ = kill_process(process, Signal::KILL);
    }
}

fn all_processes() -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

fn parent_of(process: Pid) -> Option<Pid> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.as_raw_nonzero())).ok()?;
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
    Pid::from_raw(parent.trim().parse().ok()?)
}
