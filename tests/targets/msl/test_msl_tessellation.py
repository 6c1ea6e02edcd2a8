"""Tessellation on Metal: two kernels and a post-tessellation function, against the original on Vulkan."""

import json
import re
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import shadercc
from shadercc.verify import translate_program
from shadercc.verify.failures import Rejected
from shadercc.verify.process import RunnerProcess
from shadercc.verify.runners.metal.stages.patches import PatchDraw
from shadercc.verify.scenario import Draw, Scenario
from tests.support.builds.projects import Project
from tests.support.cases import case
from tests.support.runners.metal import module, msl
from tests.support.runners.metal_patches import assert_same_patches, compiled

STAGES = ("vert", "tesc", "tese")
# Its last two vertices make no whole patch, and a control stage's threadgroup is not filled.
TWO_INSTANCES = Draw("patches", first_vertex=2, vertices=14, first_instance=1, instances=2, patch_size=4)
QUADS = {"DOMAIN": "quads", "QUADS": "true", "SPACING": "equal_spacing", "WINDING": "cw"}
TRIANGLES = {"DOMAIN": "triangles", "QUADS": "false", "SPACING": "fractional_odd_spacing", "WINDING": "ccw"}
CONTROL = "layout(vertices = 3) out; void main() { gl_TessLevelOuter[gl_InvocationID] = 1; }"
EVALUATION = "layout({}) in; void main() {{ gl_Position = gl_in[0].gl_Position; }}"


@pytest.fixture(scope="module")
def vulkan(verifier):
    with closing(RunnerProcess("vulkan", 60)) as process:
        yield process


def program(name, **words):
    def source(stage):
        text = case(f"targets/msl/tessellation/{name}.{stage}")
        for word, meaning in words.items():
            text = text.replace(word, meaning)
        return text

    return [shadercc.loads(source(each), file=f"{name}.{each}") for each in STAGES]


def buffers(result):
    return {each.role: each for each in result.reflection.tessellation.buffers}


@pytest.mark.parametrize("words", [QUADS, TRIANGLES], ids=["quads", "triangles"])
def test_a_displaced_patch_has_the_originals_control_points_factors_and_positions(words, vulkan):
    modules = program("terrain", **words)
    translations = translate_program(modules, "msl30")
    original, instances, patches, metal = assert_same_patches(vulkan, modules, translations, TWO_INSTANCES)
    assert {*zip(instances, patches, strict=True)} == {*np.ndindex(2, 3)}

    position = next(each for each in translations[1].reflection.outputs if each.builtin == "Position")
    points = metal.stored("control_points", position).view("f4").reshape(2, 3, 4, 4)
    expected = np.stack([original[f"user(locn{at})"] for at in range(3, 7)], axis=1)
    np.testing.assert_allclose(points[instances, patches], expected, atol=1e-5)

    edges, inside = (4, 2) if words is QUADS else (3, 1)
    levels = np.hstack([original["user(locn1)"][:, :edges], original["user(locn2)"][:, :inside]]).clip(1)
    excess = metal.factors()[instances, patches] / levels - 1
    assert excess.min() > -1e-6
    assert excess.max() < 2**-10


@pytest.mark.parametrize("index_size", [2, 4])
def test_an_indexed_draw(index_size, vulkan):
    """Its 88 threads need two threadgroups, and 32-bit indices use their high halves."""
    modules, offset = program("terrain", **QUADS), 70000 if index_size == 4 else 0
    indices = tuple(offset + each * 7 % 23 for each in range(88))
    draw = Draw("patches", 2 - offset, len(indices), patch_size=4, indices=indices)
    assert_same_patches(vulkan, modules, translate_program(modules, "msl30"), draw, index_size=index_size)


def test_lone_stages_agree_with_no_partner_and_only_the_last_flips(vulkan):
    modules = program("shared")
    options = {"vertex_for_tessellation": True, "tessellation_domain": "triangles", "control_points": 11}
    translations = [shadercc.translate(each, "msl21", flip_y=True, **options) for each in modules]
    assert_same_patches(vulkan, modules, translations, TWO_INSTANCES, y=-1, clip_distances=5)
    assert "point_size" not in translations[2].code


def test_invocations_share_their_outputs(vulkan):
    modules, target = program("shared"), shadercc.Target("msl32", argument_buffers=True, optimize=True)
    draw = TWO_INSTANCES._replace(patch_size=5, vertices=20)
    drawn = assert_same_patches(vulkan, modules, translate_program(modules, target), draw, clip_distances=5)
    # An invocation in a later SIMD-group writes this level, after the last barrier.
    assert drawn.metal.factors()[..., 3].tolist() == [[2.5, 3.5, 4.5, 5.5]] * 2


@pytest.mark.parametrize(
    ("spacing", "inside"), [("equal", -1), ("fractional_even", 0), ("fractional_odd", 3)]
)
def test_factors_cull_and_divide_as_the_levels_do(spacing, inside, vulkan):
    modules = program("levels", SPACING=f"{spacing}_spacing", INSIDE=str(inside))
    draw = Draw("patches", vertices=12, patch_size=1)
    drawn = assert_same_patches(vulkan, modules, translate_program(modules, "msl30"), draw)
    assert {*drawn.patches} == {*range(6, 12)}
    assert drawn.metal.factors()[0, 6].tolist() == [1, 2, 1, 1, max(inside, 0), 2 + 2**-9]


def test_an_opengl_source(vulkan):
    text = case("targets/msl/tessellation/opengl.glsl")
    modules = [shadercc.loads(text, stage=each, language="opengl") for each in STAGES]
    translations = translate_program(modules, "msl30")
    assert_same_patches(vulkan, modules, translations, Draw("patches", 2, 6, 0, 2, 3), y=-1)
    assert translations[2].reflection.tessellation.winding == "counter_clockwise"
    with pytest.raises(shadercc.UnsupportedError, match="build the stages as one program"):
        shadercc.translate(modules[0], "msl30", vertex_for_tessellation=True)


@pytest.mark.parametrize("is_program", [True, False], ids=["program", "lone"])
def test_hull_and_domain_shaders(is_program, vulkan, dxc):
    text = case("targets/msl/tessellation/hull_and_domain.hlsl")
    modules = [shadercc.loads(text, language="hlsl", entry_point=f"{each}:{each}") for each in STAGES]
    target = shadercc.Target("msl30", vertex_for_tessellation=True)
    lone = (shadercc.translate(each, target) for each in modules)
    translations = translate_program(modules, target) if is_program else list(lone)
    assert_same_patches(vulkan, modules, translations, Draw("patches", 2, 6, 0, 2, 3))


def test_verify_runs_a_lone_vertex_kernel(verifier):
    target = shadercc.Target("msl30", vertex_for_tessellation=True, flip_y=True)
    assert str(verifier.verify(program("shared")[0], target)) == "same"


@pytest.mark.parametrize(
    ("stage", "change", "complaint"),
    [
        (0, {"element_size": 112}, "writes more vertices than"),
        (1, {"binding": 20}, "puts no buffer at"),
    ],
)
def test_the_runner_notices_a_wrong_reflection(stage, change, complaint, vulkan):
    modules = program("terrain", **QUADS)
    translations = translate_program(modules, "msl30")
    reflection = translations[stage].reflection
    *others, last = reflection.tessellation.buffers
    facts = replace(reflection.tessellation, buffers=(*others, replace(last, **change)))
    translations[stage] = replace(translations[stage], reflection=replace(reflection, tessellation=facts))
    with pytest.raises(Rejected, match=complaint):
        assert_same_patches(vulkan, modules, translations, TWO_INSTANCES)


def test_the_reflection_of_a_program(shaderc):
    vertex, control, evaluation = translate_program(program("terrain", **QUADS), "msl30")
    assert json.loads(control.reflection.to_json())["tessellation"] == {
        "buffers": [
            {"role": "draw", "binding": 2, "access": "read", "element_size": 24},
            {"role": "vertices", "binding": 3, "access": "read", "element_size": 128},
            {"role": "control_points", "binding": 4, "access": "write", "element_size": 128},
            {"role": "patches", "binding": 5, "access": "write", "element_size": 32},
            {"role": "factors", "binding": 6, "access": "write", "element_size": 12},
        ],
        "patch_type": "quad",
        "control_points": 4,
        "partition_mode": "integer",
        "winding": "counter_clockwise",
    }
    assert [each.reflection.workgroup_size for each in (vertex, control, evaluation)] == [
        (64, 1, 1),
        (64, 1, 1),
        None,
    ]
    assert [*buffers(vertex)] == ["draw", "indices", "vertices"]
    assert {each.name for each in vertex.reflection.outputs} == {"gl_Position", "map_uv", "ids"}


def test_the_header_has_what_the_host_needs(shaderc, tmp_path):
    def built():
        project.scons()
        return dict(
            re.findall(r"LAND_(?:MSL30_)?TESSELLATION_(\w+)[ =]+(\d+)", (tmp_path / "land.h").read_text())
        )

    project, sources = (
        Project(tmp_path),
        {f"a.{e}": case(f"targets/msl/tessellation/shared.{e}") for e in STAGES},
    )
    for name, text in sources.items():
        project.write(name, text)
    project.script(
        f'env.ShaderHeader("land.h", env.ShaderProgram("land", {[*sources]}))', '["msl30", "spirv"]'
    )
    numbers = built()
    expected = {
        "CONTROL_FACTORS_BINDING": "6",
        "CONTROL_FACTORS_ELEMENT_SIZE": "8",
        "CONTROL_WORKGROUP_SIZE_X": "11",
        "EVALUATION_CONTROL_POINTS": "11",
        "EVALUATION_PARTITION_MODE": "1",  # MTLTessellationPartitionModeInteger
        "EVALUATION_WINDING": "1",  # MTLWindingCounterClockwise
    }
    assert {name: numbers.get(name) for name in expected} == expected
    project.write("a.tesc", sources["a.tesc"].replace("barrier();", ""))
    assert built() == numbers | {"CONTROL_WORKGROUP_SIZE_X": "55"}


def test_a_vertex_shader_before_the_rasteriser_stays_a_vertex_function(shaderc):
    sources = {"a.vert": "void main() { gl_Position = vec4(1); }", "a.frag": "void main() {}"}
    modules = [shadercc.loads(f"#version 460\n{text}", file=name) for name, text in sources.items()]
    vertex, _ = translate_program(modules, shadercc.Target("msl30", vertex_for_tessellation=True))
    assert vertex.reflection.tessellation is None
    assert "vertex StageOutput main0(" in vertex.code


def test_an_invariant_position_in_a_kernel_gets_safe_math(shaderc):
    source = "invariant gl_Position; layout(location = 0) in vec4 a; void main() { gl_Position = a * a + a; }"
    assert msl(source, "vert", vertex_for_tessellation=True).reflection.compiler_flags == ("-fno-fast-math",)


def test_narrow_varyings_pass_through_both_buffers(verifier):
    """The values are stated, since lavapipe crashes on these shaders."""
    sources = {
        "vert": "layout(location = 0) out f16vec2 a; void main() { a = f16vec2(-0.25 * gl_VertexIndex, 3); }",
        "tesc": """layout(vertices = 1) out; layout(location = 0) in f16vec2 a[];
            layout(location = 0) patch out i16vec2 b; void main() { b = i16vec2(4 * vec2(a[1])); }""",
        "tese": """layout(quads) in; layout(location = 0) patch in i16vec2 b;
            void main() { gl_Position = vec4(b, gl_TessCoord.xy); }""",
    }
    header = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    *kernels, last = translate_program(
        [module(header + text, each) for each, text in sources.items()], "msl30"
    )
    metal = PatchDraw(Scenario("fragment", draw=Draw("patches", vertices=4, patch_size=2)))
    for each in kernels:
        metal.run_kernel(compiled(each), each.reflection)
    outputs = metal.evaluate(compiled(last), last.reflection, [(0, 1, np.array([0.5, 1]))])
    assert outputs["position"].view("f4").tolist() == [[-3, 12, 0.5, 1]]


_FILLED = "".join(f"layout(binding = {at}) buffer B{at} {{ float b{at}; }};" for at in range(28))
REFUSED = {
    "isolines": ("tese", EVALUATION.format("isolines"), {}, "tessellation into isolines"),
    "point mode": ("tese", EVALUATION.format("quads, point_mode"), {}, "tessellation in point mode"),
    "point mode by option": ("tesc", CONTROL, {"tessellation_point_mode": True}, "in point mode"),
    "no domain": ("tesc", CONTROL, {}, "set 'tessellation_domain'"),
    "no size": ("tese", EVALUATION.format("quads"), {}, "set 'control_points'"),
    "too large": ("tese", EVALUATION.format("quads"), {"control_points": 33}, "1 to 32 control points"),
    "SDL3": ("vert", "void main() {}", {"vertex_for_tessellation": True, "bindings": "sdl3"}, "SDL3 has no"),
    "no index left": (
        "tesc",
        _FILLED + CONTROL,
        {"tessellation_domain": "quads"},
        "buffers for tessellation past",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_have_a_place(name, shaderc):
    stage, source, options, cause = REFUSED[name]
    loaded = shadercc.loads(f"#version 460\n{source}", file=f"a.{stage}")
    with pytest.raises(shadercc.UnsupportedError, match=cause) as refusal:
        shadercc.translate(loaded, "msl30", **options)
    assert str(refusal.value).startswith(f"a.{stage}:2")
