"""Running functions on NumPy arrays, and comparing versions."""

import numpy as np
import pytest
from conftest import LAYER
from transform_opt import EvaluationError, Module, transform

STORE = """func.func @store(%from: memref<?xi32>, %to: memref<?xi32>, %at: index) {
  %x = memref.load %from[%at] : memref<?xi32>
  memref.store %x, %to[%at] : memref<?xi32>
  return
}"""


def identity(ty):
    return Module(f"func.func @f(%x: {ty}) -> {ty} {{ return %x : {ty} }}")


def test_a_layer_before_and_after_a_schedule(module, matmul):
    random = np.random.default_rng(0)
    a, b, c = (random.random(shape, np.float32) for shape in [(8, 16), (4, 16), (8, 4)])
    before = module.snapshot()
    transform.structured.vectorize(transform.structured.tile_using_for(matmul, sizes=[4, 2, 8])[0])
    for version in [before, module]:
        np.testing.assert_allclose(version.run("layer", a, b.T, c), 2 * (a @ b.T + c), rtol=1e-5)
    comparison = before.compare(module, inputs=2)
    assert comparison and comparison.checked == 1 and str(comparison) == "checked 1 of 1 functions"


def test_a_difference_and_a_function_that_is_not_compared(module):
    wrong = module.snapshot().compare(Module(LAYER.replace("linalg.add", "linalg.mul")).snapshot())
    assert not wrong and "@layer" in wrong.differences[0].message
    missing = module.snapshot().compare(Module(""))
    assert not missing and not missing.differences and "skipped @layer" in missing.warnings[0].message


@pytest.mark.parametrize(
    ("ty", "value"),
    [
        ("i1", np.True_),
        ("i8", np.int8(-3)),
        ("index", np.int64(2**40)),
        ("f16", np.float16(0.1)),
        ("complex<f32>", np.complex64(1 - 2j)),
        ("tensor<f64>", np.array(0.1)),
        ("tensor<2xui16>", np.array([1, 65535], np.uint16)),
        ("tensor<?x2xi1>", np.array([[True, False]])),
        ("tensor<?xcomplex<f64>>", np.array([1j, 2])),
        ("tensor<?xf32>", np.zeros(0, np.float32)),
        ("tensor<*xi32>", np.ones((1, 2), np.int32)),
        ("vector<2xf32>", np.array([np.inf, -0.0], np.float32)),
    ],
)
def test_values_come_back_as_they_went(ty, value):
    for given in [value, value.tolist()]:
        result = identity(ty).run("f", given)
        assert (type(result), result.dtype, result.shape) == (type(value), value.dtype, value.shape)
        assert result.tobytes() == value.tobytes()


def test_memrefs_are_updated_in_place():
    source, target = np.array([5, 6], np.int32), np.zeros(4, np.int32)
    source.flags.writeable = False
    assert Module(STORE).run("store", source, target[::2], 1) is None
    assert target.tolist() == [0, 0, 6, 0]
    with pytest.raises(ValueError, match="0 and 1 overlap"):
        Module(STORE).run("store", target, target[1:], 1)


@pytest.mark.parametrize(
    ("ty", "arguments", "kind", "message"),
    [
        ("tensor<2xf32>", [np.zeros(2)], TypeError, "argument 0: .*float32, not float64"),
        ("tensor<2xf32>", [[1, 2, 3]], ValueError, r"shape \(3,\)"),
        ("i32", [1.5], TypeError, "int32, not float64"),
        ("i32", ["1"], TypeError, "int32"),
        ("i8", [300], OverflowError, "300"),
        ("i4", [1], TypeError, "no dtype for 'i4'"),
        ("i32", [], TypeError, "takes 1 arguments"),
        ("memref<1xi32>", [[1]], TypeError, "a NumPy array"),
        ("tensor<?xi8>", [np.broadcast_to(np.int8(0), 2**40)], ValueError, "max_run_memory"),
    ],
)
def test_arguments_that_do_not_fit(ty, arguments, kind, message):
    with pytest.raises(kind, match=message):
        identity(ty).run("f", *arguments)


def test_faults(module):
    with pytest.raises(EvaluationError, match="<payload>:2:8: error: .*out of bounds"):
        Module(STORE).run("store", np.zeros(1, np.int32), np.zeros(1, np.int32), 1)
    unset = Module("func.func @f() -> tensor<2xf32> { %e = tensor.empty() : tensor<2xf32> return %e : tensor<2xf32> }")
    with pytest.raises(EvaluationError, match="undefined"):
        unset.run("f")
    with pytest.raises(ValueError, match="nothing"):
        module.run("nothing")
    zeros = [np.zeros(shape, np.float32) for shape in [(8, 16), (16, 4), (8, 4)]]
    with pytest.raises(EvaluationError, match="limit of 10 steps"):
        module.snapshot(max_run_steps=10).run("layer", *zeros)
