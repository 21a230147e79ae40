"""The package of a downstream crate."""

import my_ops
import pytest
import transform_opt
from conftest import LAYER
from my_ops import transform


def test_its_ops_work_beside_the_standard_ones():
    module = my_ops.Module(LAYER)
    matmul = transform.structured.match(module.root, ops=["linalg.matmul"])
    sizes = transform.my.pick_tile_sizes(matmul, limit=5, num_results=3)
    assert [size.params for size in sizes] == [[4], [4], [4]]
    _, loops = transform.structured.tile_using_for(matmul, sizes=sizes)
    assert transform.my.match_trip_count(loops[2], min=4).ops == loops[2].ops
    with pytest.raises(my_ops.SilenceableFailure, match="trip count 2 is below 4"):
        transform.my.match_trip_count(loops[0], min=4)
    assert "transform.my.pick_tile_sizes %0 upto 5" in module.script()


def test_its_docs_and_stub_are_generated_too():
    assert "min: The fewest iterations that match." in transform.my.match_trip_count.__doc__
    assert "def match_trip_count(self, target: Handle, min: int, *" in my_ops.type_stub()
    assert my_ops.Module.__module__ == "my_ops"


def test_two_packages_stay_apart(module):
    assert not hasattr(transform_opt.transform, "my")
    with pytest.raises(TypeError, match="expected a Handle"):
        transform.annotate(module.root, "mixed")
