#!/usr/bin/env python3
"""Times `cargo build -p my-ops` after an edit to one op, as it is and with 200 more ops.

The example's lib.rs is edited in place and restored. With --baseline, a copy of that ODS and C++
project is rebuilt with `make` after each of our builds.
"""

import argparse
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "examples/my-ops/src/lib.rs"
BUILD = ["cargo", "build", "--quiet", "-p", "my-ops"]
EDITED = "`atleast`"
ROUNDS = 5

OP = """
/// Marks the targets.
#[transform_op(name = "bench.opN", payload = modifies,
    format = "$target (`by` $factor^)? attr-dict `:` functional-type(operands, results)")]
pub struct OpN { #[consumes] target: OpHandle, #[attr(default = 1)] factor: i64, #[produces] result: OpHandle }

impl ApplyToEach for OpN {
    fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome<Op> {
        rw.set_attr(op, "bench.opN", Attr::i64(self.factor));
        Ok(op)
    }
}
"""

Timing = tuple[float, float]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], folder: Path) -> Timing:
    """The wall-clock and CPU seconds that a command takes."""
    wall, cpu = time.perf_counter(), cpu_seconds()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - wall, cpu_seconds() - cpu


def report(label: str, timings: list[Timing]) -> None:
    wall, cpu = (statistics.median(column) for column in zip(*timings))
    print(f"{label:<12} {wall:5.2f} s wall {cpu:5.2f} s CPU")


def measure(label: str, text: str, baseline: Path | None) -> None:
    SOURCE.write_text(text)
    timed(BUILD, ROOT)
    ours: list[Timing] = []
    theirs: list[Timing] = []
    for number in range(ROUNDS):
        SOURCE.write_text(text.replace(EDITED, f"`atleast{number}`"))
        ours.append(timed(BUILD, ROOT))
        if baseline:
            (baseline / "MyOps.td").touch()
            theirs.append(timed(["make"], baseline))
    report(label, ours)
    if theirs:
        report("ODS and C++", theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="a folder with MyOps.td and a Makefile")
    baseline = parser.parse_args().baseline
    original = SOURCE.read_text()
    if EDITED not in original:
        parser.error(f"{SOURCE} no longer has the keyword {EDITED} to edit")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(baseline, Path(scratch) / "baseline") if baseline else None
            measure("my-ops", original, copy)
        measure("200 more ops", original + "".join(OP.replace("N", str(n)) for n in range(200)), None)
    finally:
        SOURCE.write_text(original)


if __name__ == "__main__":
    main()
