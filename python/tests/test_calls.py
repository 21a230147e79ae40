"""The generated functions, and the script that their calls make."""

import inspect
import subprocess
import typing

import numpy as np
import pytest
import transform_opt
from conftest import LAYER, MLIR_OPT, match
from transform_opt import (
    Attribute,
    DefiniteFailure,
    InvalidIRError,
    Module,
    SilenceableFailure,
    StaleError,
    TransformWarning,
    transform,
)

structured = transform.structured


def test_a_call_runs_at_once_and_its_script_replays(module, matmul, replay):
    tile, loops = structured.tile_using_for(matmul, sizes=[4, 0, 8])
    assert [loop.ops for loop in loops] == [[op] for op in module.walk("scf.for")]
    assert len(loops) == 2 and tile.ops[0].parent == loops[1].ops[0]
    assert structured.vectorize(tile) is None
    assert module.walk("vector.multi_reduction")
    replay(module)


def test_sizes_from_params_and_numpy(module, matmul, replay):
    two = transform.param.constant(2, module=module)
    assert two.params == [2] and str(two.type) == "!transform.param<i64>"
    tile, _ = structured.tile_using_for(matmul, sizes=[two, np.int32(2)], interchange=np.array([1, 0]))
    sizes = transform.merge_handles([two, two])
    structured.tile_using_forall(
        match(module, "linalg.add"), sizes=sizes, mapping=[Attribute("#gpu.block<y>"), Attribute("#gpu.block<x>")]
    )
    assert tile.ops[0].results[0].type.shape == (2, 2)
    replay(module)


def test_a_scalable_size(module, matmul):
    structured.tile_using_for(matmul, sizes=[0, [2]])
    assert "[0, [2]]" in module.script() and module.walk("vector.vscale")


def test_enums_types_and_dictionaries(module, replay):
    found = structured.match(module.root, interface="LinalgOp", filter_result_type="tensor<8x4xf32>")
    assert [handle.ops[0].name for handle in found.split()] == ["linalg.matmul", "linalg.add"]
    assert len(structured.match(module.root, op_attrs={"sym_name": "layer"})) == 1
    count = transform.num_associations(found)
    transform.match.param.cmpi(count, transform.param.constant(2, module=module), "eq")
    transform.annotate(found, "count", param=count)
    replay(module)


def test_a_handle_is_cast_to_the_type_that_an_op_wants(module, matmul, replay):
    _, [loop] = structured.tile_using_for(matmul, sizes=[3])
    main, rest = transform.loop.peel(loop)
    assert (len(main), len(rest), loop.is_valid) == (1, 1, False)
    replay(module)


def test_a_pass_gives_a_new_root(module, replay):
    old = module.root
    transform.apply_registered_pass(old, "canonicalize", options={"top-down": False})
    assert not old.is_valid and module.root.ops == [module.op]
    structured.generalize(match(module, "linalg.add"))
    replay(module)


def test_regions(module, replay):
    def tile(op):
        with pytest.raises(StaleError, match="belongs to a region"):
            len(op)
        _, [loop] = structured.tile_using_for(op, sizes=[4])
        return loop, transform.param.constant(7)

    def refuse(scope):
        transform.annotate(scope, "undone")
        transform.match.operation_empty(scope)

    loops, sevens = transform.foreach(structured.match(module.root, interface="LinalgOp"), body=tile)
    assert loops.ops == module.walk("scf.for") and sevens.params == [7, 7]
    function = match(module, "func.func")
    transform.apply_patterns(function, patterns=[transform.apply_patterns.canonicalization()], apply_cse=True)
    transform.alternatives(function, alternatives=[refuse, lambda scope: transform.annotate(scope, "kept")])
    assert "kept" in str(module) and "undone" not in str(module)
    replay(module)


def test_a_matcher_region(module, matmul, replay):
    def body(op):
        sizes = transform.match.structured.dim(op, [], is_all=True, num_results=1)
        return transform.match.structured.yield_([sizes])

    [sizes] = transform.match.structured(matmul, body=body)
    assert sizes.params == [8, 4, 16]
    replay(module)


def test_a_region_from_text():
    module = Module("func.func @f() -> i32 { %c = arith.constant 1 : i32  return %c : i32 }")
    structured.replace(match(module, "arith.constant"), body_region="arith.constant 2 : i32")
    assert module.run("f") == 2


def test_an_exception_in_a_region_leaves_no_trace(module, matmul):
    before, escaped = module.script(), []

    def body(op):
        escaped.append(transform.get_parent_op(op))
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        transform.foreach(matmul, body=body)
    assert module.script() == before and not escaped[0].is_valid
    transform.foreach(matmul, body=lambda op: escaped.append(transform.get_parent_op(op)))
    with pytest.raises(StaleError, match="belongs to a region"):
        transform.annotate(escaped[1], "late")


def test_named_sequences(module, replay):
    module.define("""module attributes {transform.with_named_sequence} {
      transform.named_sequence @is_add(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
        transform.match.operation_name %op ["linalg.add"] : !transform.any_op
        transform.yield %op : !transform.any_op
      }
    }""")

    def define_count():
        transform.named_sequence(
            "count",
            "(!transform.any_op) -> !transform.param<i64>",
            arg_attrs=[{"transform.readonly": Attribute("unit")}],
            body=lambda ops: transform.num_associations(ops),
            module=module,
        )

    define_count()
    with pytest.raises(InvalidIRError, match="redefinition"):
        define_count()
    [adds] = transform.collect_matching(module.root, "is_add")
    [count] = transform.include(adds, target="count", failure_propagation_mode="propagate")
    assert count.params == [1]
    replay(module)


def test_a_failure_names_its_line_and_changes_nothing(module):
    def state():
        return str(module), module.script()

    both = transform.merge_handles([match(module, "linalg.matmul"), match(module, "func.return")])
    before = state()
    line = inspect.currentframe().f_lineno + 2
    with pytest.raises(SilenceableFailure, match=f"test_calls.py:{line}: error:") as caught:
        structured.generalize(both)
    assert caught.value.diagnostics[0].location[:2] == (__file__, line)
    assert "return %twice" in str(caught.value) and not isinstance(caught.value, DefiniteFailure)
    assert state() == before and len(both) == 2
    with pytest.raises(DefiniteFailure, match="incompatible payload operation"):
        transform.cast(both, result_types=['!transform.op<"scf.for">'])


def test_stale_handles_and_ops_raise(module, matmul):
    [op], alias = matmul.ops, match(module, "linalg.matmul")
    value, [[block]] = op.results[0], op.regions
    line = inspect.currentframe().f_lineno + 1
    structured.vectorize(matmul)
    for use in [lambda: structured.vectorize(alias), lambda: matmul.ops]:
        with pytest.raises(StaleError, match=f"test_calls.py:{line}: note: invalidated by this transform op"):
            use()
    for use in [lambda: op.name, lambda: str(op), op.walk, lambda: value.type, lambda: block.ops]:
        with pytest.raises(StaleError, match="was erased"):
            use()
    assert (repr(op), repr(matmul), op.is_valid) == ("<Op, stale>", "<Handle, stale>", False)


def test_a_handle_that_loses_an_op_is_stale(replay):
    text = "func.func @f(%x: i32) -> i32 { %z = arith.constant 0 : i32 %y = arith.addi %x, %z : i32 return %y : i32 }"
    module = Module(text)
    add = match(module, "arith.addi")
    transform.apply_patterns(match(module, "func.func"))
    with pytest.raises(StaleError, match="replaced an op of the handle"):
        transform.annotate(add, "lost")
    replay(module, text)


def test_wrong_arguments(module, matmul):
    endless = []
    endless.append(endless)
    tile = structured.tile_using_for
    mistakes = [
        (TypeError, "'target' .*expected a Handle", lambda: tile(matmul.ops[0])),
        (TypeError, "unexpected keyword", lambda: tile(matmul, tile_size=[1])),
        (TypeError, "'sizes' .*expected a list", lambda: tile(matmul, sizes=4)),
        (TypeError, "'sizes' .*got 1.5", lambda: tile(matmul, sizes=[1.5])),
        (TypeError, "'sizes' .*64-bit", lambda: tile(matmul, sizes=[2**70])),
        (TypeError, "'sizes'", lambda: structured.tile_using_forall(matmul, sizes=[[4]])),
        (TypeError, "'ops' .*string array", lambda: structured.match(matmul, ops="linalg.add")),
        (TypeError, "one of LinalgOp", lambda: structured.match(matmul, interface="Linalg")),
        (TypeError, "needs a handle or `module=`", lambda: transform.param.constant(1)),
        (TypeError, "holds ops", lambda: matmul.params),
        (ValueError, "nested more than", lambda: transform.param.constant(endless, module=module)),
        (ValueError, "another module", lambda: transform.merge_handles([matmul, Module(LAYER).root])),
        (ValueError, "result_types", lambda: transform.get_parent_op(matmul, result_types=[])),
        (InvalidIRError, "nth_parent", lambda: transform.get_parent_op(matmul, nth_parent=0)),
        (InvalidIRError, "operand #0", lambda: transform.get_defining_op(matmul)),
        (DefiniteFailure, "more than", lambda: transform.split_handle(matmul, num_results=2**60)),
    ]
    before = module.script()
    for kind, message, mistake in mistakes:
        with pytest.raises(kind, match=message):
            mistake()
    assert module.script() == before


def test_output_goes_to_pythons_streams(module, matmul, capsys):
    transform.print(matmul, name="look")
    transform.debug.emit_remark_at(matmul, "here")
    captured = capsys.readouterr()
    assert "look" in captured.out and "linalg.matmul ins" in captured.out
    assert captured.err.startswith("<payload>:2:10: remark: here")
    with pytest.warns(TransformWarning, match="did you mean 'linalg.matmul'") as caught:
        structured.match(module.root, ops=["linalg.matmull"])
    assert caught[0].filename == __file__


def functions(namespace=transform):
    for name in dir(namespace):
        if not name.startswith("_"):
            member = getattr(namespace, name)
            yield from [member] if callable(member) else []
            yield from [] if inspect.ismethod(member) else functions(member)


def test_every_op_has_a_docstring_that_lists_its_parameters():
    assert len(list(functions())) == transform_opt.type_stub().partition("class _transform")[2].count("    def ") > 200
    for function in functions():
        docs = inspect.getdoc(function)
        assert not docs.startswith("Args"), function
        assert all(f"\n    {name}" in docs for name in inspect.signature(function).parameters), function
    assert "target: " in structured.vectorize.__doc__ and "Consumed." in structured.vectorize.__doc__


@pytest.mark.filterwarnings("ignore:.*is not consumed in the body")
def test_the_inferred_result_types_suit_every_step(module):
    """Each is put in a sequence that never runs. Some verifiers want more than these arguments, or a parent op."""
    samples = {"int": 1, "str": "name", "_AttributeLike": 1, "Sequence[int]": [0], "Sequence[str]": ["name"]}

    def sample(annotation, handle):
        if annotation.startswith("Literal"):
            return typing.get_args(eval(annotation, vars(typing)))[0]
        return handle if annotation.startswith("Handle") else samples.get(annotation, [])

    def build(function, number, ty):
        parameters = inspect.signature(function).parameters.values()
        required = [it for it in parameters if it.default is it.empty or it.name in ("targets", "handles")]

        def body(handle):
            function(**{parameter.name: sample(parameter.annotation, handle) for parameter in required})

        marks = [{"transform.consumed": Attribute("unit")}]
        transform.named_sequence(f"s{number}", f"({ty}) -> ()", arg_attrs=marks, body=body, module=module)

    built = 0
    for number, function in enumerate(functions()):
        if inspect.signature(function).return_annotation == "PendingOp":
            continue
        for ty in ["!transform.any_op", "!transform.any_value", "!transform.param<i64>"]:
            try:
                build(function, number, ty)
            except (InvalidIRError, TypeError) as error:
                assert "result #" not in str(error)
            else:
                built += 1
                break
    assert built > 80
    checked = subprocess.run([MLIR_OPT], input=module.script(), capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stderr
