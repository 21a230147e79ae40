#!/usr/bin/env python3
"""Time scripts whose steps run in the fallback, beside mlir-opt 22 running the whole script.

Times are the best whole-process wall time of the runs. A workload counts only if it cannot run
without the fallback, and both print the same program.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from compare import MLIR_OPT, same_program
from workloads import OP, loop_function, loop_functions, match, script

MOST_RATIO = 3
OPS_PER_LOOP = 8


def delegated(target: str) -> str:
    """A step that costs mlir-opt next to nothing, so that what is left is the way there and back."""
    return f'transform.apply_registered_pass "control-flow-sink" to {target} : ({OP}) -> {OP}\n'


def step(scale: int) -> str:
    """One step on a function of 80,000 ops."""
    return loop_function(0, scale * 80_000 // OPS_PER_LOOP) + script(match("%f", "func.func") + delegated("%f"))


def wide(scale: int) -> str:
    """The same, while a handle to 30,000 of those ops goes there and back."""
    patterns = f"transform.apply_patterns to %f {{ transform.apply_patterns.gpu.gpu_rewrite_patterns }} : {OP}\n"
    steps = match("%f", "func.func") + match("%products", "arith.mulf") + patterns
    return loop_function(0, scale * 80_000 // OPS_PER_LOOP) + script(
        steps + f'transform.annotate %products "seen" : {OP}'
    )


def foreach(scale: int) -> str:
    """A loop over 300 functions."""
    loop = f"transform.foreach %all : {OP} {{\n^bb0(%f: {OP}):\n{delegated('%f')}}}"
    return loop_functions(scale * 300) + script(match("%all", "func.func") + loop)


WORKLOADS: dict[str, Callable[[int], str]] = {"step": step, "wide": wide, "foreach": foreach}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(WORKLOADS)}")
    parser.add_argument("--opt", default="target/release/transform-opt")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--scale", type=int, default=1, help="how many times as large to make each input")
    options = parser.parse_args()

    ratios: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        source, ours, theirs = (Path(scratch) / f"{name}.mlir" for name in ("in", "ours", "theirs"))
        flags = ["--transform-interpreter", str(source), "-o"]
        for name in options.names or WORKLOADS:
            source.write_text(WORKLOADS[name](options.scale))
            native = [options.opt, *flags, str(ours)]
            if subprocess.run(native, capture_output=True, check=False).returncode == 0:
                sys.exit(f"{name}: runs without the fallback")
            commands = [*native, f"--fallback-opt={MLIR_OPT}"], [MLIR_OPT, *flags, str(theirs)]
            runs = [[seconds(command) for command in commands] for _ in range(options.runs)]
            if not same_program(ours, theirs):
                sys.exit(f"{name}: the two outputs differ")
            our_time, their_time = map(min, zip(*runs))
            ratios.append(our_time / their_time)
            print(f"{name:8} ours {our_time:6.3f} s   mlir-opt {their_time:6.3f} s   x{ratios[-1]:.2f}")
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
