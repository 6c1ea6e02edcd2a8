"""Arrays of resources with no length, which MSL reads through tables of handles."""

import struct

import pytest

import shadercc
from shadercc.verify.runners.metal.binding import Bindings
from shadercc.verify.runners.metal.clang import Standard
from shadercc.verify.runners.metal.function import CompiledFunction
from shadercc.verify.runners.metal.stages import compute
from shadercc.verify.scenario import Key, Scenario
from tests.support.cases import case
from tests.support.runners.metal import (
    clang_and_runtime,
    module,
    msl,
)
from tests.support.samples.snippets import BINDLESS

TABLES = case("targets/msl/tables/every_kind.comp")


@pytest.mark.parametrize("argument_buffers", [False, True])
def test_tables_run_as_on_vulkan(verifier, argument_buffers):
    target = shadercc.Target("msl30", argument_buffers=argument_buffers)
    assert str(verifier.verify(module(TABLES), target)) == "same"


def test_each_table_takes_one_buffer_index():
    reflection = msl(TABLES).reflection
    slots = [slot for each in reflection.resources for slot in each.slots]
    assert {(each.register, each.count) for each in slots[1:]} == {("buffer", 0)}
    assert [(each.name, each.binding) for each in slots[1:3]] == [
        ("combined", 1),
        ("combined_sampler", 2),
    ]
    (sizes,) = reflection.host_values
    assert len({each.binding for each in (*slots, sizes)}) == len(slots) + 1
    assert (sizes.supplies, sizes.offset, sizes.type.array) == ("buffer_size", None, (0,))


def test_a_long_array_of_buffers_stays_whole_in_an_argument_buffer():
    source = f"""{BINDLESS} layout(binding = 0) buffer Root {{ uint pick; }};
    layout(binding = 1) buffer Many {{ uint n; }} many[100]; layout(binding = 2) buffer Last {{ uint last; }};
    void main() {{ pick = many[nonuniformEXT(pick)].n + last; }}"""
    result = msl(source, argument_buffers=True)
    buffers = {Key(0, 1, at): struct.pack("<I", 2 * at) for at in range(100)}
    buffers |= {Key(0, 0, 0): struct.pack("<I", 77), Key(0, 2, 0): struct.pack("<I", 1000)}
    bindings = Bindings(result.reflection, Scenario("compute", buffers))
    compute.dispatch(
        CompiledFunction(*clang_and_runtime(), result.code, "compute", "main0", Standard(300)),
        bindings,
        (1, 1, 1),
    )
    assert bindings.observed().buffers[Key(0, 0, 0)] == struct.pack("<I", 1154)
    assert "unused" not in result.code
