"""Reading, printing and inspecting a module, and applying whole scripts and pipelines."""

import pickle

import pytest
from conftest import LAYER, MLIR_OPT, match
from transform_opt import (
    Attribute,
    Block,
    DefiniteFailure,
    InvalidIRError,
    Location,
    Module,
    SilenceableFailure,
    Type,
    transform,
)


def script(steps):
    return f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op) {{
        transform.annotate %root "my.seen" : !transform.any_op
        {steps}
        transform.yield
      }}
    }}"""


def test_text_reads_back(module):
    assert "linalg.matmul ins(%arg0, %arg1" in str(module)
    assert '"linalg.matmul"(' in module.text(generic=True)
    assert str(Module(module.text(generic=True, debug_info=True))) == str(module)


def test_it_knows_the_dialects_that_the_command_line_does():
    module = Module("func.func @f(%x: tensor<2xf32>) { %y = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32> return }")
    assert len(module.walk("tosa.abs")) == 1


def test_a_file_as_users_save_it(tmp_path, module):
    path = tmp_path / "läyer.mlir"
    path.write_bytes(b"\xef\xbb\xbf" + LAYER.replace("\n", "\r\n").strip().encode())
    loaded = Module.load(path)
    assert str(loaded) == str(module)
    assert loaded.walk("linalg.matmul")[0].location == Location(str(path), 2, 10)


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing.mlir"):
        Module.load(tmp_path / "missing.mlir")
    (tmp_path / "latin.mlir").write_bytes(b"\n// \xe9")
    with pytest.raises(InvalidIRError, match="line 2 is not valid UTF-8"):
        Module.load(tmp_path / "latin.mlir")


def test_a_parse_error_has_its_place_and_survives_pickling():
    with pytest.raises(InvalidIRError, match=r"bad.mlir:2:\d+: error: .*'%x'\n    return %x") as caught:
        Module("func.func @f() -> i32 {\n  return %x : i32\n}", name="bad.mlir")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert type(copy) is InvalidIRError
    assert copy.diagnostics == caught.value.diagnostics
    assert copy.diagnostics[0].location.line == 2


def test_walking_and_inspecting(module):
    [function], [matmul], [add] = (module.walk(name) for name in ["func.func", "linalg.matmul", "linalg.add"])
    assert module.walk()[:3] == [module.op, function, matmul]
    assert (matmul.parent, module.op.parent) == (function, None)
    [[body]] = function.regions
    assert [op.name for op in body.ops] == ["linalg.matmul", "linalg.add", "func.return"]
    assert matmul.operands == body.arguments
    assert isinstance(matmul.operands[0].owner, Block) and body.parent == function
    assert matmul.results[0].users == [add, add] and add.operands[0].owner == matmul
    ty = matmul.results[0].type
    assert (ty, ty.shape, ty.element_type.bit_width) == (Type("tensor<8x4xf32>"), (8, 4), 32)
    assert Type("memref<?x2xi8>").shape == (None, 2)
    assert len({matmul, module.walk("linalg.matmul")[0], Module(LAYER).walk("linalg.matmul")[0]}) == 2


def test_attributes_are_python_values():
    text = """"a.b"() {unit, n = -3 : i8, big = 18446744073709551615 : ui64, x = 0.5 : f32, s = "é", t = f32,
        list = [1, [false]], dense = array<i32: 1, 2>, dict = {k = 1}, symbol = @f} : () -> ()"""
    assert Module(text).walk("a.b")[0].attributes == {
        "unit": True,
        "n": -3,
        "big": 2**64 - 1,
        "x": 0.5,
        "s": "é",
        "t": Type("f32"),
        "list": [1, [False]],
        "dense": [1, 2],
        "dict": {"k": 1},
        "symbol": Attribute("@f"),
    }


def test_a_script_from_text_or_from_the_payload(module):
    module.apply(script(""))
    assert module.op.attributes == {"my.seen": True}
    both = Module(LAYER + script(""))
    both.apply()
    assert both.op.attributes == {"my.seen": True}


@pytest.mark.parametrize(
    ("steps", "failure"),
    [
        ("transform.match.operation_empty %root : !transform.any_op", SilenceableFailure),
        ('transform.cast %root : !transform.any_op to !transform.op<"scf.for">', DefiniteFailure),
    ],
)
def test_a_script_that_fails_changes_nothing(module, steps, failure):
    with pytest.raises(failure, match="mine.mlir:4:") as caught:
        module.apply(script(steps), name="mine.mlir")
    assert type(caught.value) is failure
    assert module.op.attributes == {}


@pytest.mark.parametrize("pipeline", ["linalg-generalize-named-ops", "builtin.module(linalg-generalize-named-ops)"])
def test_passes(module, pipeline):
    function = match(module, "func.func")
    module.run_passes(pipeline)
    assert len(function.ops[0].walk("linalg.generic")) == 2
    assert module.script().startswith(f'// Not included: the pipeline "{pipeline}", which ran after 1 of the steps.')


def test_an_unknown_pass(module):
    with pytest.raises(ValueError, match="did you mean 'cse'"):
        module.run_passes("func.func(csee)")


def test_limits(module, matmul):
    _, [loop] = transform.structured.tile_using_for(matmul, sizes=[1])
    module.set_limits(max_created_ops=5)
    with pytest.raises(SilenceableFailure, match="max-created-ops"):
        transform.loop.unroll(loop, 8)


def test_the_fallback_runs_what_is_not_native():
    def lower(module):
        transform.apply_registered_pass(module.root, "convert-func-to-llvm")
        return [op.name for op in module.walk()]

    text = "func.func @f() { return }"
    with pytest.raises(DefiniteFailure, match="fallback"):
        lower(Module(text))
    assert "llvm.func" in lower(Module(text, fallback_opt=MLIR_OPT))
