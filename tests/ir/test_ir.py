"""The IR's dump and checker."""

import pytest

from shadercc.ir.check import check
from shadercc.ir.dump import dump
from shadercc.ir.nodes import InvalidIRError
from shadercc.ir.types import FLOAT
from shadercc.ir.values import constant
from shadercc.lift.entry import lift
from shadercc.lift.index import Index
from shadercc.spirv.reader import read_module
from tests.support.shaders import kernel


@pytest.fixture
def shader():
    body = """%x = OpLoad %int %at_0 %big = OpUGreaterThan %bool %x %int_2
    OpSelectionMerge %done None OpBranchConditional %big %then %done
    %then = OpLabel OpStore %at_1 %x OpBranch %done %done = OpLabel"""
    index = Index(read_module(kernel(body, annotations='OpName %data "data"').encode(), "a"))
    return lift(index, index.entry_point(None))


def test_dump(shader):
    assert dump(shader).splitlines() == [
        "compute shader main",
        "storage_buffer @data.0: struct",
        "function main() -> void",
        "  %1: int = access @data.0, 0, 0",
        "  %2: int = load %1",
        "  %3: uint = bitcast %2",
        "  %4: bool = gt %3, 2",
        "  if %4",
        "    then:",
        "      %5: int = access @data.0, 0, 1",
        "      store %5, %2",
        "  return",
    ]


def test_a_clone_shares_no_nodes(shader):
    clone = shader.clone()
    assert dump(clone) == dump(shader)
    assert {*clone.nodes(), *clone.globals}.isdisjoint({*shader.nodes(), *shader.globals})


def test_the_checker_finds_a_value_out_of_scope(shader):
    check(shader)
    shader.entry.body.insert(3, shader.entry.body.pop(1))
    with pytest.raises(InvalidIRError, match="out of scope"):
        check(shader)


def test_the_checker_finds_a_wrong_type(shader):
    shader.entry.body[3].args[1] = constant(FLOAT, 2)
    with pytest.raises(InvalidIRError, match="wrong types"):
        check(shader)
