"""Whole pipelines of every stage: the original on lavapipe, against its translation."""

import pytest

from tests.support.shaders import plain_and_optimised

pytest.importorskip("shadercc.verify.runners.opengl", exc_type=ImportError)
pytest.importorskip("shadercc.verify.runners.vulkan", exc_type=(ImportError, OSError))

from tests.support.pipelines import hlsl_programs, vulkan
from tests.support.pipelines.glsl_programs import GEOMETRY, MESH, PROGRAMS, TESSELLATION, program_from
from tests.support.pipelines.translated import assert_same, build, run

pytestmark = pytest.mark.usefixtures("shaderc", "gl")

CLASSIC = GEOMETRY | TESSELLATION


@plain_and_optimised
@pytest.mark.parametrize("name", PROGRAMS)
def test_on_vulkan(name, prepare):
    assert_same(PROGRAMS[name].shaders(prepare), PROGRAMS[name].work, "vkglsl")


@plain_and_optimised
@pytest.mark.parametrize("target", ["glsl450", "essl310", "essl320"])
@pytest.mark.parametrize("name", CLASSIC)
def test_on_opengl(name, target, prepare):
    assert_same(CLASSIC[name].shaders(prepare), CLASSIC[name].work, target)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        *((name, "vkglsl") for name in MESH),
        *(
            (name, target)
            for name in ("strips, invocations and layers", "triangles, odd, ccw", "all five stages")
            for target in ("vkglsl", "glsl450")
        ),
    ],
)
def test_the_last_stage_alone_flips_y(name, target):
    assert_same(PROGRAMS[name].shaders(), PROGRAMS[name].work, target, flip_y=True)


@plain_and_optimised
@pytest.mark.parametrize("target", ["vkglsl", "glsl450", "essl320"])
@pytest.mark.parametrize("front_end", ["dxc", "slang"])
@pytest.mark.parametrize("name", hlsl_programs.CLASSIC)
def test_hlsl(slang, name, front_end, target, prepare):
    program = hlsl_programs.CLASSIC[name]
    original = program.shaders(front_end)
    translations = build(program.shaders(front_end, prepare), target)
    expected = vulkan.run(original, program.work)
    assert expected.picture.any()
    assert not expected.differences(run(translations, program.work))


@plain_and_optimised
@pytest.mark.parametrize("name", hlsl_programs.MODERN)
def test_newer_stages_from_slang(slang, name, prepare):
    assert_same(
        hlsl_programs.MODERN[name].shaders("slang", prepare), hlsl_programs.MODERN[name].work, "vkglsl"
    )


_POINTS = {"topology": "point_list", "captures": True}
CAPTURED = {
    "from vertices": program_from(
        "transform_feedback/vertices.vert", "transform_feedback/vertices.frag", **_POINTS
    ),
    "from two streams": program_from(
        "corners.vert", "transform_feedback/streams.geom", "transform_feedback/streams.frag", **_POINTS
    ),
}


@plain_and_optimised
@pytest.mark.parametrize("target", ["vkglsl", "glsl450"])
@pytest.mark.parametrize("name", CAPTURED)
def test_transform_feedback(name, target, prepare):
    program = CAPTURED[name]
    if target == "glsl450":  # llvmpipe captures no member of gl_PerVertex, whoever wrote the shader
        sources = {
            suffix: text.replace("layout(xfb_offset = 16)", "") for suffix, text in program.sources.items()
        }
        program = program._replace(sources=sources)
    seen = assert_same(program.shaders(prepare), program.work, target)
    assert seen.captured.any(axis=1).all()


@pytest.mark.parametrize(
    ("name", "target", "right", "wrong"),
    [
        ("triangles, equal, cw", "glsl450", "ccw", "cw"),
        ("triangles, equal, cw", "vkglsl", "cw", "ccw"),
        ("quads, even, cw", "essl320", "fractional_even", "equal"),
        ("quads, equal, ccw", "vkglsl", "gl_TessLevelInner[1]", "gl_TessLevelInner[0]"),
        ("patch outputs and barriers", "glsl450", "[2 - i]", "[i]"),
        ("strips, invocations and layers", "vkglsl", "EndPrimitive();", ""),
        ("clip and cull distances", "glsl450", "0.5 -", "1.5 -"),
        ("task payload and primitive outputs", "vkglsl", "= true", "= false"),
        ("committed hits", "vkglsl", "ObjectToWorld", "WorldToObject"),
        ("hits and misses", "vkglsl", "terminateRayEXT", "return"),
    ],
)
def test_a_wrong_translation_is_noticed(name, target, right, wrong):
    shaders, work = PROGRAMS[name].shaders(), PROGRAMS[name].work
    mutated = [each._replace(code=each.code.replace(right, wrong)) for each in build(shaders, target)]
    assert vulkan.run(shaders, work).differences(run(mutated, work))
