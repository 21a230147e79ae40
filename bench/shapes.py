#!/usr/bin/env python3
"""Inputs that are large in one direction only: `shapes.py NAME [SCALE]` prints one.

At scale 10 each has the size in its description.
"""

from collections.abc import Callable

from workloads import OP, loop_function, main, match, patterns, script, tiled

CLEAN_UP = (
    match("%f", "func.func")
    + f"""transform.apply_patterns to %f {{ transform.apply_patterns.canonicalization }} : {OP}
transform.apply_cse to %f : {OP}"""
)


def function(body: str, result: str) -> str:
    return f"func.func @f(%v0: i32, %x: i32) -> i32 {{\n{body}return {result} : i32\n}}\n"


def long_block(scale: float) -> str:
    """One block of a million ops."""
    count = int(100_000 * scale)
    body = "".join(f"%v{i + 1} = arith.muli %v{i}, %v{i} : i32\n" for i in range(count))
    return function(body, f"%v{count}") + script(CLEAN_UP)


def many_uses(scale: float) -> str:
    """A value with 100,000 uses, half of them by ops that CSE removes."""
    count = int(5_000 * scale)
    body = "".join(
        f"%p{i} = arith.muli %x, %v0 : i32\n%q{i} = arith.muli %v{i}, %x : i32\n"
        f"%v{i + 1} = arith.addi %q{i}, %p{i} : i32\n"
        for i in range(count)
    )
    return function(body, f"%v{count}") + script(CLEAN_UP)


def symbols(scale: float) -> str:
    """100,000 functions, each of which calls the next."""
    count = int(10_000 * scale)
    functions = "".join(
        f"func.func @f{i}() {{\ncall @f{(i + 1) % count}() : () -> ()\nreturn\n}}\n" for i in range(count)
    )
    return functions + script(match("%f", "func.func") + f"transform.verify %f : {OP}")


def handles(scale: float) -> str:
    """10,000 live handles, consumed one by one."""
    count = int(1_000 * scale)
    steps = match("%all", "scf.for")
    steps += f"%h:{count} = transform.split_handle %all : ({OP}) -> ({', '.join([OP] * count)})\n"
    steps += "".join(f"transform.loop.unroll %h#{i} {{factor = 2}} : {OP}\n" for i in range(count))
    return loop_function(0, loops=count) + script(steps)


def steps(scale: float) -> str:
    """A script of 10,000 steps."""
    body = "".join(
        match(f"%h{i}", "func.func", "%payload") + f'transform.annotate %h{i} "seen" : {OP}\n'
        for i in range(int(500 * scale))
    )
    return function("", "%x") + script(match("%payload", "func.func") + body)


def nesting(scale: float) -> str:
    """100 nested sequences."""
    depth = int(10 * scale)
    opening = "".join(
        f"transform.sequence %h{i} : {OP} failures(propagate) {{\n^bb0(%h{i + 1}: {OP}):\n" for i in range(depth)
    )
    innermost = f'transform.annotate %h{depth} "seen" : {OP}\n'
    return function("", "%x") + script(match("%h0", "func.func") + opening + innermost + "}\n" * depth)


def model(layers: int, batch: str) -> str:
    """One function of layers, each with a residual connection."""
    rows = f"tensor<{batch}x64xf32>"
    size = "%size{i}" if batch == "?" else ""
    layer = f"""%size{{i}} = tensor.dim %x{{i}}, %c0 : {rows}
%empty{{i}} = tensor.empty({size}) : {rows}
%zeros{{i}} = linalg.fill ins(%zero : f32) outs(%empty{{i}} : {rows}) -> {rows}
%product{{i}} = linalg.matmul ins(%x{{i}}, %w : {rows}, tensor<64x64xf32>) outs(%zeros{{i}} : {rows}) -> {rows}
%x{{next}} = linalg.add ins(%product{{i}}, %x{{i}} : {rows}, {rows}) outs(%empty{{i}} : {rows}) -> {rows}
"""
    body = "".join(layer.format(i=i, next=i + 1) for i in range(layers))
    return (
        f"func.func @f(%x0: {rows}, %w: tensor<64x64xf32>) -> {rows} {{\n%c0 = arith.constant 0 : index\n"
        f"%zero = arith.constant 0.0 : f32\n{body}return %x{layers} : {rows}\n}}\n"
    )


TILE_LAYERS = tiled("%tile", "linalg.matmul", [8, 16, 16]) + match("%fs", "func.func") + patterns("canonicalization")


def layers(scale: float) -> str:
    """A function of 3,000 layers, tiled and cleaned up."""
    return model(int(300 * scale), "32") + script(TILE_LAYERS)


def batched(scale: float) -> str:
    """The same with a dynamic batch size."""
    return model(int(300 * scale), "?") + script(TILE_LAYERS)


def sizes(scale: float) -> str:
    """The batch size of each of 10,000 layers, resolved."""
    resolve = patterns("memref.resolve_ranked_shaped_type_result_dims")
    return model(int(1000 * scale), "?") + script(match("%fs", "func.func") + resolve)


SHAPES: dict[str, Callable[[float], str]] = {
    f.__name__: f for f in (long_block, many_uses, symbols, handles, steps, nesting, layers, batched, sizes)
}

if __name__ == "__main__":
    main(SHAPES)
