#!/usr/bin/env python3
"""Measure --trace-html on 1,000 steps and 10,000 ops: the cost of recording, the page's size and its time to open.

Times are the least of the runs. Opening is the whole life of a headless Chromium that draws the page, less that of one
that draws an empty page.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

LOOPS = 1000
ROUNDS = 333
OPS_IN_A_LOOP = 8
RUNS = 3


def loop(number: int) -> str:
    """Ten ops, with the loop and its terminator."""
    chain = "".join(
        f"    %v{step + 1} = arith.{'mulf' if step % 2 else 'addf'} %v{step}, %x : f32\n" for step in range(OPS_IN_A_LOOP)
    )
    return (
        f"  %r{number} = scf.for %i = %c0 to %c64 step %c1 iter_args(%v0 = %x) -> f32 {{\n"
        f"{chain}    scf.yield %v{OPS_IN_A_LOOP} : f32\n  }} {{id = {number}}}\n"
    )


def large_run(folder: Path, functions: int) -> list[str]:
    """Writes a payload of loops and a script that finds, tags and unrolls a third of them. Gives the arguments."""
    constants = "".join(f"  %c{value} = arith.constant {value} : index\n" for value in [0, 1, 64])
    each = LOOPS // functions
    payload = "".join(
        f"func.func @f{first}(%x: f32) {{\n{constants}{''.join(map(loop, range(first, first + each)))}  return\n}}\n"
        for first in range(0, LOOPS, each)
    )
    steps = "".join(
        f"%loop{n} = transform.structured.match attributes {{id = {3 * n}}} in %root : (!op) -> !op\n"
        f'transform.annotate %loop{n} "unrolled" : !op\n'
        f"transform.loop.unroll %loop{n} {{factor = 4}} : !op\n"
        for n in range(ROUNDS)
    )
    (folder / "payload.mlir").write_text(payload)
    (folder / "script.mlir").write_text(
        "!op = !transform.any_op\nmodule attributes {transform.with_named_sequence} {\n"
        f"transform.named_sequence @__transform_main(%root: !op) {{\n{steps}"
        '%all = transform.structured.match ops{["arith.addf"]} in %root : (!op) -> !op\ntransform.yield\n}\n}\n'
    )
    return [str(folder / "payload.mlir"), f"--transform={folder / 'script.mlir'}"]


def seconds(command: list[str]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def seconds_to_draw(page: Path) -> float:
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), "--disable-sync", "--window-size=1280,800"]
    command += [f"--user-data-dir={page.parent / 'profile'}", f"--screenshot={page.with_suffix('.png')}"]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    return seconds([*command, page.as_uri()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opt", default="target/release/transform-opt")
    program = parser.parse_args().opt
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        page = folder / "run.html"
        page.write_text("")
        empty = seconds_to_draw(page)
        print(f"{'functions':>9} {'run s':>8} {'recorded s':>11} {'page MB':>8} {'opens in s':>11}")
        for functions in [1, 100]:
            command = [program, *large_run(folder, functions)]
            plain = seconds(command)
            recorded = seconds([*command, f"--trace-html={page}"])
            opening = seconds_to_draw(page) - empty
            print(f"{functions:9} {plain:8.3f} {recorded:11.3f} {page.stat().st_size / 1e6:8.2f} {opening:11.2f}")


if __name__ == "__main__":
    main()
