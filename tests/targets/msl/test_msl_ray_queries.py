"""Ray queries in MSL, run on the stand-in for Metal's library and compared with lavapipe."""

import struct
from functools import cache

import numpy as np
import pytest

import shadercc
from shadercc.verify.runners.metal import scenes
from tests.support.cases import case, expanded_case
from tests.support.native import spirv
from tests.support.pipelines import vulkan
from tests.support.pipelines.work import Shader, Work
from tests.support.runners.metal import (
    dispatched,
    msl,
    msl_from_slang,
)
from tests.support.samples.snippets import BINDLESS, extensions
from tests.support.shaders import plain_and_optimised

COLOR = "layout(location = 0) out vec4 color;"


@cache
def scene():
    """Returns the scene that lavapipe is given, in the form that the stand-in takes."""
    built, build = [], vulkan._Pipeline.structure

    def record(pipeline, level, parts):
        built.append((parts, made := build(pipeline, level, parts)))
        return made

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vulkan._Pipeline, "structure", record)
        vulkan._scene.__wrapped__()
    *bottom, ([(_, instances, _, _)], _) = built
    geometries = {
        at: [
            scenes.Geometry(np.frombuffer(data, "f4").reshape(count, -1, 3), is_opaque)
            for _, data, count, is_opaque in parts
        ]
        for parts, (_, at) in bottom
    }
    return scenes.scene(
        [
            scenes.Instance(geometries[at], np.reshape(rows, (3, 4)), word >> 24, word & 0xFFFFFF)
            for *rows, word, _, at in struct.iter_unpack("<12f2IQ", instances)
        ]
    )


def assert_same_rays(original, result):
    expected = vulkan.run([Shader("compute", original)], Work()).results
    got = dispatched(result, {0: bytes(expected.nbytes), 2: scene()})
    assert expected.any()
    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4)


# No result of these depends on the order of the candidates.
QUERIES = {
    "committed": "committed_hits.comp",
    "candidates": "candidates.comp",
    "flags": "flags.comp",
    "boxes and early ends": "boxes_and_early_ends.comp",
}


@plain_and_optimised
@pytest.mark.parametrize("name", QUERIES)
def test_ray_queries_find_what_lavapipe_does(name, prepare):
    source = expanded_case(f"targets/msl/ray_queries/{QUERIES[name]}")
    original = prepare(spirv(f"#version 460\n{source}"))
    assert_same_rays(original, shadercc.translate(shadercc.loads(original), "msl24"))


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize("optimize", [False, True])
def test_slangs_ray_queries(optimize):
    source = case("targets/msl/ray_queries/triangles.slang")
    assert_same_rays(
        msl_from_slang(source, "comp", optimize, "spirv").code, msl_from_slang(source, "comp", optimize)
    )


@pytest.mark.parametrize("argument_buffers", [False, True])
@pytest.mark.parametrize("length", ["", "3"])
def test_arrays_of_scenes(assert_accepted, length, argument_buffers):
    source = f"""{BINDLESS}{extensions("EXT_ray_query")}{COLOR} layout(location = 0) flat in int i;
    layout(binding = 2) uniform accelerationStructureEXT all[{length}]; rayQueryEXT q[2];
    void start() {{ rayQueryInitializeEXT(q[i], all[nonuniformEXT(i)], 0, 1, vec3(0), 0, vec3(1), 9); }}
    void main() {{ start(); color = vec4(rayQueryProceedEXT(q[1])); }}"""
    assert_accepted(result := msl(source, "frag", argument_buffers=argument_buffers))
    first = 0 if argument_buffers else 2
    slots = {(each.register, each.binding, each.count) for each in result.reflection.resources[0].slots}
    assert slots == ({("buffer", first + at, 1) for at in range(3)} if length else {("buffer", first, 0)})
