"""For mypy alone. Under --strict an `ignore` that is not needed is an error, so each shows a mistake being caught."""

from transform_opt import Handle, Module, transform


def mistakes(module: Module) -> list[Handle]:
    tile, loops = transform.structured.tile_using_for(module.root, sizes=[4, [8], module.root])
    transform.apply_patterns(tile, patterns=[transform.apply_patterns.canonicalization()])
    transform.loop.unroll(loops, 2)  # type: ignore[arg-type]
    transform.loop.unroll(tile)  # type: ignore[call-arg]
    transform.structured.match(tile, interface="Linalg")  # type: ignore[arg-type]
    transform.structured.tile(tile)  # type: ignore[attr-defined]
    return loops
