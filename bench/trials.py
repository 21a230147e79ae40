#!/usr/bin/env python3
"""Count the trials a second that the Python package makes, beside starting mlir-opt for each, and watch its memory.

A trial tiles the matmul of one layer in a module of many, vectorizes the tile, prints the function and undoes it all.
The rates count only if both print the same functions. It needs a release build of the package to be installed.
"""

import argparse
import contextlib
import io
import itertools
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from transform_opt import Module, transform
from workloads import layer_function

LEAST_SPEEDUP = 100
MOST_GROWTH = 1.5
SIZES = [2, 4, 8, 16, 32]

# The number of a layer, and its tile sizes.
Candidate = tuple[int, list[int]]


def candidates(layers: int) -> Iterator[Candidate]:
    chance = random.Random(0)
    while True:
        yield chance.randrange(layers), chance.choices(SIZES, k=3)


class Search:
    def __init__(self, text: str) -> None:
        self.module = Module(text)
        self.functions = transform.structured.match(self.module.root, ops=["func.func"]).split()

    def schedule(self, candidate: Candidate) -> None:
        layer, sizes = candidate
        matmul = transform.structured.match(self.functions[layer], ops=["linalg.matmul"])
        tile, _ = transform.structured.tile_using_for(matmul, sizes=sizes)
        transform.structured.vectorize(tile)

    def trial(self, candidate: Candidate) -> str:
        with self.module.trial():
            self.schedule(candidate)
            return str(self.functions[candidate[0]].ops[0])

    def script(self, candidate: Candidate) -> str:
        with self.module.trial():
            self.schedule(candidate)
            transform.print(self.functions[candidate[0]], use_local_scope=True)
            return self.module.script()


def rates(work: Callable[[], int]) -> tuple[float, float]:
    """The trials that `work` makes in a second of wall-clock time, and in a second of CPU time, children's included."""

    def cpu() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, start_cpu = time.perf_counter(), cpu()
    count = work()
    return count / (time.perf_counter() - start), count / (cpu() - start_cpu)


def resident_mib() -> float:
    """The process's own memory. The pages of its libraries would hide growth, and come and go."""
    _, resident, shared, *_ = map(int, Path("/proc/self/statm").read_text().split())
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE") / 2**20


def run_all(search: Search, chosen: Iterable[Candidate]) -> int:
    return sum(bool(search.trial(candidate)) for candidate in chosen)


def compare_with(opt: str, search: Search, text: str, chosen: list[Candidate]) -> tuple[float, float]:
    """The rates of `opt`. Its scripts are written beforehand, and its payload is already in a file."""
    with contextlib.redirect_stdout(io.StringIO()):
        scripts = [search.script(candidate) for candidate in chosen]
    printed: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        payload = Path(folder, "payload.mlir")
        payload.write_text(text)
        paths = [Path(folder, f"{number}.mlir") for number in range(len(scripts))]
        for path, script in zip(paths, scripts):
            path.write_text(script)

        def work() -> int:
            for path in paths:
                library = f"--transform-preload-library=transform-library-paths={path}"
                command = [opt, str(payload), library, "--transform-interpreter", "-o", os.devnull]
                printed.append(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
            return len(paths)

        measured = rates(work)
    for candidate, theirs in zip(chosen, printed):
        if canonical(theirs.partition("]]]")[2]) != canonical(search.trial(candidate)):
            sys.exit(f"{opt} prints another function for {candidate}")
    return measured


def canonical(function: str) -> str:
    module = Module(function)
    module.run_passes("canonicalize,cse")
    return str(module)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--layers", type=int, default=100)
    parser.add_argument("--trials", type=int, default=100_000, help="ours, after the first 1,000")
    parser.add_argument("--processes", type=int, default=50, help="the trials of mlir-opt")
    options = parser.parse_args()
    text = "".join(map(layer_function, range(options.layers)))
    search, stream = Search(text), candidates(options.layers)

    run_all(search, itertools.islice(stream, 1000))
    early = resident_mib()
    ours = rates(lambda: run_all(search, itertools.islice(stream, options.trials)))
    late = resident_mib()
    theirs = compare_with(options.mlir_opt, search, text, list(itertools.islice(stream, options.processes)))

    print(
        f"memory: {early:.1f} MiB after 1,000 trials, {late:.1f} MiB after {options.trials:,} more, {late / early:.2f}x"
    )
    for clock, our_rate, their_rate in zip(["wall clock", "CPU time"], ours, theirs):
        print(f"{clock}: {our_rate:,.0f} trials a second, mlir-opt {their_rate:.1f}, {our_rate / their_rate:.0f}x")
    is_fast = all(our_rate >= LEAST_SPEEDUP * their_rate for our_rate, their_rate in zip(ours, theirs))
    return int(not is_fast or late > MOST_GROWTH * early)


if __name__ == "__main__":
    sys.exit(main())
