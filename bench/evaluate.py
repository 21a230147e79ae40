#!/usr/bin/env python3
"""Time `--run` on a matmul in several forms, beside compiling it with mlir-opt and running it in mlir-runner.

A workload counts only if both print the same sum. Times are the least CPU time of the runs.
"""

import argparse
import resource
import shutil
import subprocess
import sys
from pathlib import Path

LOWERING = [
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--convert-linalg-to-loops",
    "--convert-vector-to-scf=full-unroll",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
TILE = 32


def loops(names: str, upper: str, step: str, body: str, carried: str = "") -> str:
    """A loop for each letter of `names` around `body`. With a type in `carried`, they pass %c on to %r."""
    if not names:
        return body
    name, inner = names[0], loops(names[1:], upper, step, body, carried)
    head = f"scf.for %{name} = %c0 to {upper} step {step}"
    if not carried:
        return f"{head} {{\n{inner}\n}}"
    inner = inner.replace("%c_", f"%c{name}_")
    return f"%r = {head} iter_args(%c{name}_ = %c_) -> {carried} {{\n{inner}\nscf.yield %r : {carried}\n}}"


def tiled(body: str, carried: str = "") -> str:
    """Six loops around `body`, which has the point as %i, %j and %k."""
    indices = "".join(f"%{x} = arith.addi %{x.upper()}, %{y} : index\n" for x, y in zip("ijk", "xyz"))
    return loops("IJK", "%n", "%tile", loops("xyz", "%tile", "%c1", indices + body, carried), carried)


def kernels(n: int) -> dict[str, tuple[str, float]]:
    """For each form, the ops that compute %r from %a, %b and %c_, and the seconds that it may take."""
    t, m, v = f"tensor<{n}x{n}xf32>", f"memref<{n}x{n}xf32>", "vector<8x8xf32>"
    update = "%product = arith.mulf %u, %v : f32\n%sum = arith.addf %w, %product : f32\n"
    operands = [("u", "a", "%i, %k"), ("v", "b", "%k, %j"), ("w", "c_", "%i, %j")]

    def reads(op: str, suffix: str, rest: str) -> str:
        return "".join(f"%{x} = {op} %{source}{suffix}[{at}]{rest}\n" for x, source, at in operands)

    copies = "".join(
        f"%{x}m = memref.alloc() : {m}\n"
        f"bufferization.materialize_in_destination %{x} in writable %{x}m : ({t}, {m}) -> ()\n"
        for x in ("a", "b", "c_")
    )
    on_buffers = tiled(reads("memref.load", "m", f" : {m}") + update + f"memref.store %sum, %c_m[%i, %j] : {m}")
    on_tensors = reads("tensor.extract", "", f" : {t}") + update + f"%r = tensor.insert %sum into %c_[%i, %j] : {t}"
    maps = ", ".join(f"affine_map<(i, j, k) -> ({at.replace('%', '')})>" for _, _, at in operands)
    on_vectors = (
        reads("vector.transfer_read", "", f", %zero {{in_bounds = [true, true]}} : {t}, {v}")
        + f'%sum = vector.contract {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", "reduction"]}}'
        + f" %u, %v, %w : {v}, {v} into {v}\n"
        + f"%r = vector.transfer_write %sum, %c_[%i, %j] {{in_bounds = [true, true]}} : {v}, {t}"
    )
    return {
        "linalg": (f"%r = linalg.matmul ins(%a, %b : {t}, {t}) outs(%c_ : {t}) -> {t}", 1),
        "loops-on-buffers": (f"{copies}{on_buffers}\n%r = bufferization.to_tensor %c_m restrict : {m} to {t}", 10),
        "loops-on-tensors": (tiled(on_tensors, t), 10),
        "vectors": (loops("ijk", "%n", "%c8", on_vectors, t), 10),
    }


def program(kernel: str, n: int) -> str:
    t = f"tensor<{n}x{n}xf32>"
    constants = {"c0": 0, "c1": 1, "c8": 8, "tile": TILE, "n": n}
    inputs = "".join(
        f"""%{name} = tensor.generate {{
            ^bb0(%i: index, %j: index):
              %k = affine.apply affine_map<(i, j) -> ((i * {factor} + j) mod 5)>(%i, %j)
              %w = arith.index_cast %k : index to i32
              %x = arith.sitofp %w : i32 to f32
              tensor.yield %x : f32
            }} : {t}\n"""
        for name, factor in (("a", 2), ("b", 3), ("c_", 4))
    )
    return f"""func.func @main() -> i64 {{
        {"".join(f"%{name} = arith.constant {value} : index{chr(10)}" for name, value in constants.items())}
        %zero = arith.constant 0.0 : f32
        {inputs}{kernel}
        %none = arith.constant dense<0> : tensor<i64>
        %total = linalg.reduce ins(%r : {t}) outs(%none : tensor<i64>) dimensions = [0, 1] (%x: f32, %s: i64) {{
          %w = arith.fptosi %x : f32 to i64
          %t = arith.addi %s, %w : i64
          linalg.yield %t : i64
        }}
        %result = tensor.extract %total[] : tensor<i64>
        return %result : i64
    }}"""


def measure(commands: list[list[str]], text: str) -> tuple[float, str]:
    """The CPU seconds and the output of a pipeline."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    for command in commands:
        text = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    return used() - start, text.strip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opt", default="target/release/transform-opt")
    parser.add_argument("--size", type=int, default=256, help=f"a multiple of {TILE}")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    opt, runner = shutil.which("mlir-opt-22"), shutil.which("mlir-runner-22")
    if not opt or not runner:
        sys.exit("apt-get install mlir-22-tools")
    library = min((Path(runner).resolve().parents[1] / "lib").glob("libmlir_c_runner_utils.so*"))
    compiled = [[opt, *LOWERING], [runner, "--entry-point-result=i64", f"--shared-libs={library}"]]
    has_failed = False
    for name, (kernel, allowed) in kernels(options.size).items():
        text = program(kernel, options.size)
        ours, printed = min(measure([[options.opt, "--run=main"]], text) for _ in range(options.runs))
        theirs, expected = min(measure(compiled, text) for _ in range(options.runs))
        problem = f"prints {printed}, not {expected}" if printed != expected else ""
        problem = problem or (f"over {allowed} s" if ours > allowed else "")
        has_failed |= bool(problem)
        print(f"{name:18} {ours:6.2f} s, {ours / theirs:5.1f} times the {theirs:.2f} s with LLVM  {problem}")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
