"""What a version lacks but can express in another way gives the original's results."""

import re

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import assert_compiles, spirv, translated
from tests.support.shaders import assert_same, plain_and_optimised


def source(name):
    return case(f"targets/adapted/{name}")


@plain_and_optimised
@pytest.mark.parametrize(
    ("name", "target"),
    [
        *(("nested_arrays.frag", each) for each in ("essl300", "glsl330")),
        *(("resource_arrays.frag", each) for each in ("essl300", "essl310", "glsl330", "hlsl50")),
        *(("nonuniform_samplers.frag", each) for each in ("essl300", "glsl450", "hlsl50")),
        *(("shared_locations.frag", each) for each in ("essl300", "glsl410")),
        ("gathers.frag", "essl300"),
        ("precise.frag", "essl300"),
        ("precise.frag", "wgsl"),
    ],
)
def test_the_translation_gives_the_originals_results(verifier, name, target, prepare):
    binary = prepare(spirv(source(name), "frag"))
    assert_same(verifier, binary, target)
    if target.startswith(("essl", "glsl")):
        result = shadercc.translate(shadercc.loads(binary), target)
        assert_compiles(result)
        assert (result.reflection.extensions, result.warnings) == ((), [])


@pytest.mark.parametrize("target", ["essl300", "wgsl"])
def test_the_driver_reorders_precise_arithmetic_once_that_is_allowed(verifier, target):
    module = shadercc.loads(spirv(source("precise.frag"), "frag"))
    assert verifier.verify(module, shadercc.Target(target, allow=["fused_arithmetic"])).outcome == "different"


def test_a_precise_position_is_invariant_where_there_is_no_precise():
    vertex = "layout(location = 0) in vec4 p; void main() { precise vec4 q = p * p + p; gl_Position = q; }"
    assert "invariant gl_Position;" in translated(vertex, "essl300", "vert").code


@pytest.mark.parametrize("target", ["msl30", "hlsl60"])
def test_a_counter_wraps_only_where_it_can_overflow(verifier, target):
    assert_same(verifier, spirv(source("counters.comp")), target)
    code = translated(source("counters.comp"), target).code
    assert set(re.findall(r"(\w+) = int\(uint\(\1\) [-+] \d+u\)", code)) == {"last", "stride", "twice"}
