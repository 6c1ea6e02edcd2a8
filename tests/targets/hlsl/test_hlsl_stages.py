"""Pipelines of every stage in HLSL: compiled by Slang, run on Vulkan, and linked by signature."""

import re

import pytest

from shadercc.verify.runners.hlsl_compilers import vulkan_binding
from tests.support.direct3d.signatures import link_errors
from tests.support.pipelines import glsl_programs, hlsl_programs, vulkan
from tests.support.pipelines.glsl_programs import GlslProgram, mesh_program, patch_program
from tests.support.pipelines.recompiled_hlsl import compiled
from tests.support.pipelines.translated import build as build_stages
from tests.support.pipelines.work import Shader
from tests.support.samples.snippets import NUMBERS, RESULTS, extensions
from tests.support.shaders import plain_and_optimised

pytestmark = pytest.mark.usefixtures("slang")


def build(shaders, target="hlsl68", **options):
    """Returns each stage's code and reflection. Graphics stages are built as a program."""
    return [each[1:] for each in build_stages(shaders, target, **options)]


def assert_same(shaders, work, target="hlsl68", reference=None, **options):
    options |= {"patch_vertices": work.patch_size} if work.patch_size else {}
    options |= {"allow": "payload_size"}  # optimisers remove a payload that a shader does not use
    expected, stages = vulkan.run(reference or shaders, work), build(shaders, target, **options)
    assert expected.picture.any() or expected.results.any()
    bindings = {
        resource["binding"]: (0, vulkan_binding(slot["register"], slot["binding"]))
        for _, reflection in stages
        for resource in reflection["resources"]
        for slot in resource["slots"]
    }
    again = [Shader(reflection["stage"], compiled(code, reflection, work)) for code, reflection in stages]
    seen = vulkan.run(again, work._replace(flipped=options.get("flip_y", False)), bindings)
    found = expected.differences(seen)
    assert not found, "\n".join([*found, *(code for code, _ in stages)])
    assert link_errors(stages) == []


FOR_DIRECT3D = {
    "state that is kept past barriers": patch_program(
        """float mine = next(tint[ID].x), list[2] = float[](ID, 7); hue[ID] = tint[ID + 1]; barrier();
        vec4 other = hue[(ID + 1) % 3]; list[ID & 1] += next(other.x); barrier();
        hue[ID] = other + mine + list[0] + count; if (ID == 1) extra.x = list[1]; barrier();
        if (ID != 2) return;
        extra.yzw = hue[0].xyz * extra.x + mine;""",
        "float count = 5; float next(float x) { return count += x; }",
    ),
    "an output that is read and then changed": patch_program(
        "hue[ID] = tint[ID]; barrier(); if (ID == 0) extra = hue[2]; barrier(); hue[ID] *= 3;"
    ),
    "writes that stay with the control point": patch_program(
        """results[4 * gl_PrimitiveID + ID] += 1 + ID; hue[ID] = vec4(results[4 * gl_PrimitiveID + ID]);
        barrier(); if (ID == 1) extra = hue[0] + hue[2];"""
    ),
    "float atomics": GlslProgram(
        {
            "comp": f"""{extensions("EXT_shader_atomic_float", "EXT_shader_atomic_float2")}{RESULTS}{NUMBERS}
            layout(local_size_x = 16) in;
            void main() {{
                uint i = gl_LocalInvocationIndex; atomicAdd(results[i % 3], numbers[i] / 4);
                atomicMin(results[3], 5 - numbers[i]); atomicMax(results[4], numbers[i]);
                results[8 + i] = atomicAdd(numbers[16 + i], -0.5);
            }}"""
        }
    ),
}


def without(name, pattern):
    program = glsl_programs.PROGRAMS[name]
    return program._replace(sources={at: re.sub(pattern, "", text) for at, text in program.sources.items()})


# The first three are refused. Slang cannot compile vectors of distances, and drops single ones.
NOT_RUN = ("mesh of points", "vertex positions", "patch outputs and barriers")
RUN = {
    name: each
    for name, each in (glsl_programs.PROGRAMS | FOR_DIRECT3D).items()
    if name not in NOT_RUN and not any("Distance" in text for text in each.sources.values())
}
RUN["barriers"] = without("patch outputs and barriers", r"results\[4.*")
RUN["mesh written in parts"] = without("mesh written in parts", r"\S+gl_ClipDistance\[0\] = [^;]*;")


@plain_and_optimised
@pytest.mark.parametrize("name", RUN)
def test_programs(name, prepare):
    assert_same(RUN[name].shaders(prepare), RUN[name].work)


@plain_and_optimised
def test_a_mesh_whose_size_is_set_in_several_places(prepare):
    """lavapipe draws stale primitives from such a shader, so an equivalent one gives the expected picture."""
    program = mesh_program(
        """if (group == 2) { SetMeshOutputsEXT(0, 0); return; }
        if (group == 0) SetMeshOutputsEXT(3, 1); else SetMeshOutputsEXT(4, 2);
        put(i, 3 + group);"""
    )
    reference = mesh_program("SetMeshOutputsEXT(3 + group, 1 + group); put(i, 3 + group);").shaders()
    assert_same(program.shaders(prepare), program.work, reference=reference)
    assert build(program.shaders(prepare))[0][0].count("SetMeshOutputCounts") == 1


FROM_HLSL = hlsl_programs.CLASSIC | {n: e for n, e in hlsl_programs.MODERN.items() if n != "pointers"}


@plain_and_optimised
@pytest.mark.parametrize(
    ("name", "front_end"),
    [
        *((each, "slang") for each in FROM_HLSL),
        *((each, "dxc") for each in FROM_HLSL if FROM_HLSL[each].language == "hlsl"),
    ],
)
def test_programs_from_hlsl(name, front_end, prepare):
    assert_same(FROM_HLSL[name].shaders(front_end, prepare), FROM_HLSL[name].work)


@pytest.mark.parametrize(
    ("name", "target"),
    [("all five stages", "hlsl50"), ("barriers", "hlsl51"), ("mesh of triangles", "hlsl65")],
)
def test_older_models_and_a_flipped_picture(name, target):
    assert_same(RUN[name].shaders(), RUN[name].work, target, flip_y=True)
