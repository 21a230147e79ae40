"""Searches tile sizes for a dense layer, checks that the best schedule keeps its meaning, and prints its script.

The script goes to standard output, and the report to standard error.
"""

import itertools
import math
import sys

from transform_opt import Module, Op, SilenceableFailure, Value, transform

LAYER = """
func.func @layer(%input: tensor<24x32xf32>, %weights: tensor<32x48xf32>, %bias: tensor<24x48xf32>)
    -> tensor<24x48xf32> {
  %zero = arith.constant 0.0 : f32
  %sum = linalg.matmul ins(%input, %weights : tensor<24x32xf32>, tensor<32x48xf32>)
                       outs(%bias : tensor<24x48xf32>) -> tensor<24x48xf32>
  %empty = tensor.empty() : tensor<24x48xf32>
  %relu = linalg.max ins(%sum, %zero : tensor<24x48xf32>, f32) outs(%empty : tensor<24x48xf32>) -> tensor<24x48xf32>
  return %relu : tensor<24x48xf32>
}
"""
SIZES = [1, 2, 4, 5, 8, 16]

# The machine of the cost model.
LANES = 8
REGISTERS = 16
CYCLES_PER_TRANSFER = 2
CYCLES_PER_SPILL = 6


def schedule(module: Module, sizes: tuple[int, ...]) -> None:
    """Tiles the matmul, vectorizes the tile, and keeps its sum in registers across the innermost loop."""
    function = transform.structured.match(module.root, ops=["func.func"])
    matmul = transform.structured.match(function, ops=["linalg.matmul"])
    tile, _ = transform.structured.tile_using_for(matmul, sizes=sizes)
    transform.structured.vectorize(tile, create_named_contraction=True)
    patterns = [
        transform.apply_patterns.canonicalization(),
        transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers(),
    ]
    transform.apply_patterns(function, patterns=patterns, apply_cse=True)
    transform.loop.hoist_loop_invariant_subsets(transform.structured.match(function, ops=["scf.for"]))


def constant(value: Value) -> int:
    assert isinstance(value.owner, Op) and value.owner.name == "arith.constant"
    return int(value.owner.attributes["value"])


def executions(op: Op) -> int:
    """How often `op` runs."""
    parent = op.parent
    if parent is None:
        return 1
    if parent.name != "scf.for":
        return executions(parent)
    lower, upper, step = map(constant, parent.operands[:3])
    return math.ceil((upper - lower) / step) * executions(parent)


def registers(vector: Value) -> int:
    """How many registers `vector` takes. Each row starts a new one."""
    *rows, columns = (size or 1 for size in vector.type.shape or [1])
    return math.prod(rows) * math.ceil(columns / LANES)


def cycles(op: Op) -> int:
    """The cost of running `op` once."""
    if op.name == "vector.transfer_read":
        return CYCLES_PER_TRANSFER * registers(op.results[0])
    if op.name == "vector.transfer_write":
        return CYCLES_PER_TRANSFER * registers(op.operands[0])
    if op.name == "vector.contract":
        left, _, total = op.operands
        depth = (left.type.shape or [1])[-1] or 1
        spills = max(0, sum(map(registers, op.operands)) - REGISTERS)
        return depth * registers(total) + CYCLES_PER_SPILL * spills
    return int(op.name == "scf.yield")


def main() -> int:
    module = Module(LAYER)
    original = module.snapshot()

    costs = {}
    candidates = list(itertools.product(SIZES, repeat=3))
    for sizes in candidates:
        with module.trial():
            try:
                schedule(module, sizes)
            except SilenceableFailure:
                continue
            costs[sizes] = sum(cycles(op) * executions(op) for op in module.walk())

    best = min(costs, key=costs.__getitem__)
    print(f"{len(costs)} of {len(candidates)} candidates apply", file=sys.stderr)
    print(f"tiles of {best} take {costs[best]} cycles, and the worst {max(costs.values())}", file=sys.stderr)

    schedule(module, best)
    comparison = original.compare(module, inputs=4)
    print(comparison, file=sys.stderr)
    if not comparison:
        return 1
    print(module.script())
    return 0


if __name__ == "__main__":
    sys.exit(main())
