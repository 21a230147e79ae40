"""Other threads run during a long call, and Ctrl-C ends it."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import match
from transform_opt import Module, transform

LOOP = """func.func @spin(%start: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 1000000000000000 : index
  %last = scf.for %i = %c0 to %end step %c1 iter_args(%x = %start) -> i64 {
    %next = arith.muli %x, %x : i64
    scf.yield %next : i64
  }
  return %last : i64
}"""


def evaluate(module):
    module.snapshot(max_run_steps=2**60).run("spin", 1)


def compare(module):
    module.snapshot(max_run_steps=2**60).compare(module)


def one_large_step(module):
    with module.trial():
        transform.loop.unroll(match(module, "scf.for"), 10**7)


def many_steps_that_only_read(module):
    def nest(depth):
        return lambda op: transform.foreach(ops, body=nest(depth - 1)) if depth else None

    with module.trial():
        ops = transform.structured.match(module.root)
        transform.foreach(ops, body=nest(12))


@pytest.mark.parametrize("endless", [evaluate, compare, one_large_step, many_steps_that_only_read])
def test_ctrl_c_from_another_thread(endless):
    """The timer needs the GIL to send the signal, so this shows that the call has released it."""
    module = Module(LOOP)
    module.set_limits(max_created_ops=10**8, max_steps=2**60, max_seconds=60)
    before = str(module), module.script()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        endless(module)
    signal.signal(signal.SIGINT, previous)
    assert (str(module), module.script()) == before
    transform.loop.unroll(match(module, "scf.for"), 2)
    assert len(module.walk("arith.muli")) == 2


def test_a_signal_handler_that_uses_the_module_does_not_wait_for_ever():
    module = Module(LOOP)
    module.set_limits(max_steps=2**60, max_seconds=60)
    previous = signal.signal(signal.SIGINT, lambda *_: str(module))
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(RuntimeError, match="in the middle of another call"):
        many_steps_that_only_read(module)
    signal.signal(signal.SIGINT, previous)


def test_threads_take_turns_on_one_module(module, matmul):
    def work(number):
        transform.annotate(matmul, f"n{number}")
        return str(module)

    with ThreadPoolExecutor(4) as pool:
        assert all(f"n{number}" in text for number, text in enumerate(pool.map(work, range(40))))
    assert module.script().count("transform.annotate") == 40


def test_another_thread_cannot_add_to_a_region(module, matmul):
    def body(_):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(transform.annotate, matmul, "intruder").result()

    with pytest.raises(RuntimeError, match="another thread"):
        transform.foreach(matmul, body=body)
