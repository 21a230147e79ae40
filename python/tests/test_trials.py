"""Undoing, and what a long search costs."""

import itertools
import subprocess
import sys

import pytest
from conftest import LAYER, match
from transform_opt import SilenceableFailure, StaleError, transform

tile_using_for = transform.structured.tile_using_for


def test_leaving_undoes_the_payload_the_handles_and_the_script(module, matmul):
    before, [op] = (str(module), module.script()), matmul.ops
    with module.trial():
        tile, _ = tile_using_for(matmul, sizes=[2])
        [new] = tile.ops
        assert not matmul.is_valid and not op.is_valid
    assert (str(module), module.script()) == before
    assert matmul.ops == [op] and op.name == "linalg.matmul"
    for use in [lambda: tile.ops, lambda: transform.structured.vectorize(tile), lambda: new.name]:
        with pytest.raises(StaleError, match="undone"):
            use()


def test_an_exception_undoes_too(module, matmul):
    before = str(module)
    with pytest.raises(SilenceableFailure), module.trial():
        _, [loop] = tile_using_for(matmul, sizes=[2])
        module.run_passes("cse")
        transform.structured.generalize(loop)
    assert str(module) == before and "Not included" not in module.script()


def test_keeping_and_nesting(module, matmul, replay):
    with module.trial():
        with module.trial() as inner:
            tile_using_for(matmul, sizes=[2])
            inner.keep()
        assert len(module.walk("scf.for")) == 1
    assert not module.walk("scf.for")
    with module.trial() as outer:
        tile, _ = tile_using_for(matmul, sizes=[4])
        with module.trial():
            tile_using_for(tile, sizes=[1, 1])
        outer.keep()
    tile_using_for(tile, sizes=[0, 2])
    assert len(module.walk("scf.for")) == 2
    replay(module)


def test_misuse(module, matmul):
    outer, inner = module.trial(), module.trial()
    with pytest.raises(RuntimeError, match="not open"):
        outer.keep()
    outer.__enter__().keep()
    inner.__enter__()
    tile_using_for(matmul, sizes=[2])
    outer.__exit__(None, None, None)
    with pytest.raises(RuntimeError, match="has ended before it"):
        inner.__exit__(None, None, None)
    assert matmul.is_valid


def test_a_trial_that_ends_within_a_region(module, matmul):
    trial = module.trial().__enter__()
    with pytest.raises(RuntimeError, match="has ended before it"):
        transform.foreach(matmul, body=lambda op: trial.__exit__(None, None, None))
    tile_using_for(matmul, sizes=[2])
    assert "foreach" not in module.script() and module.walk("scf.for")


def test_what_was_undone_stays_stale_once_its_memory_is_reused(module, matmul, replay):
    undone = []
    for number, sizes in zip(range(300), itertools.cycle(itertools.product([1, 2, 4], repeat=3))):
        with module.trial():
            tile, _ = tile_using_for(matmul, sizes=sizes)
            assert not any(old.is_valid for old in undone[-10:])
            undone += [tile, tile.ops[0], tile.ops[0].results[0]]
        if number % 50 == 0:
            transform.annotate(match(module, "func.func"), f"kept{number}")
    tile_using_for(matmul, sizes=[2, 2, 2])
    assert not any(old.is_valid for old in undone)
    replay(module)


SEARCH = """
import re, sys
from transform_opt import Module, transform

module = Module(sys.stdin.read())
for trials in [300, 1500]:
    for number in range(trials):
        with module.trial():
            matmul = transform.structured.match(module.root, ops=["linalg.matmul"])
            tile, _ = transform.structured.tile_using_for(matmul, sizes=[1 + number % 8, 2, 2])
    print(re.search("RssAnon:(.*)kB", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_stays_flat():
    """It runs in a process of its own, which has no memory that other tests have freed."""
    run = subprocess.run([sys.executable, "-c", SEARCH], input=LAYER, capture_output=True, text=True, check=True)
    early, late = map(int, run.stdout.split())
    assert late < 1.05 * early
