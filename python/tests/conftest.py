"""These tests need `transform_opt` and `my_ops` to be installed, and `mlir-opt` 22. `.ci/check-python` runs them."""

import os
import subprocess

import pytest
from transform_opt import Module, transform

LAYER = """\
func.func @layer(%a: tensor<8x16xf32>, %b: tensor<16x4xf32>, %c: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %sum = linalg.matmul ins(%a, %b : tensor<8x16xf32>, tensor<16x4xf32>) outs(%c : tensor<8x4xf32>) -> tensor<8x4xf32>
  %twice = linalg.add ins(%sum, %sum : tensor<8x4xf32>, tensor<8x4xf32>) outs(%c : tensor<8x4xf32>) -> tensor<8x4xf32>
  return %twice : tensor<8x4xf32>
}
"""
MLIR_OPT = os.environ.get("MLIR_OPT", "mlir-opt-22")


def match(module, name):
    return transform.structured.match(module.root, ops=[name])


@pytest.fixture
def module():
    return Module(LAYER)


@pytest.fixture
def matmul(module):
    return match(module, "linalg.matmul")


@pytest.fixture
def replay(tmp_path):
    """Checks that a module's script turns `payload` into that module, here and in mlir-opt."""

    def clean(module):
        with module.trial():
            module.run_passes("canonicalize,cse")
            return str(module)

    def check(module, payload=LAYER):
        again = Module(payload)
        again.apply(module.script())
        assert str(again) == str(module)
        script = tmp_path / "script.mlir"
        script.write_text(module.script())
        library = f"--transform-preload-library=transform-library-paths={script}"
        command = [MLIR_OPT, library, "--transform-interpreter"]
        run = subprocess.run(command, input=payload, capture_output=True, text=True, check=False)
        assert run.returncode == 0, run.stderr
        assert clean(Module(run.stdout)) == clean(module)

    return check
