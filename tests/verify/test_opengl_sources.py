"""GLSL for plain OpenGL: its translations do what the OpenGL driver does with the untouched source."""

from dataclasses import replace
from functools import cache

import pytest

import shadercc
from shadercc.cli import main
from tests.support.cases import CASES, case

FOLDER = CASES / "verify/opengl"
ON_EACH_API = ["spirv", "wgsl", "glsl330", "essl300"]


@cache
def loaded(name, **options):
    return shadercc.load(FOLDER / name, language="opengl", **options)


def program(names):
    return [loaded(each) for each in names.split()]


def translate_program(modules, target):
    return pytest.importorskip("shadercc.verify").translate_program(modules, target)


def verdicts(check, subject, targets):
    return {str(each): str(check(subject, each)) for each in targets}


def assert_all_same(check, subject, targets):
    assert verdicts(check, subject, targets) == {str(each): "same" for each in targets}


@pytest.mark.parametrize(
    ("names", "targets"),
    [
        ("orders.vert orders.frag", ON_EACH_API),
        ("uniforms.vert uniforms.frag", ON_EACH_API),
        ("plain.vert initial_values.frag", ON_EACH_API),
        ("blocks.vert blocks.frag", ON_EACH_API),
        ("meaning.vert meaning.frag", [*ON_EACH_API, "vkglsl", "hlsl50"]),
        ("screen.vert initial_values.frag", ["wgsl"]),
        ("legacy.vert shadows.frag", ON_EACH_API),
        ("points.vert points.frag", ["spirv", "glsl330", "essl300"]),
        ("sprites.vert sprites.geom sprites.frag", ["spirv", "hlsl50", "glsl330", "essl320"]),
        ("patches.vert patches.tesc patches.tese sprites.frag", ["spirv", "glsl450"]),
    ],
)
def test_a_program_draws_the_originals_picture(verifier, names, targets):
    assert_all_same(verifier.verify_program, program(names), targets)


@pytest.mark.parametrize("version", [100, 110, 120])
def test_old_versions_draw_the_originals_picture(verifier, version):
    modules = [loaded(each, glsl_version=version) for each in ("legacy.vert", "legacy.frag")]
    assert_all_same(verifier.verify_program, modules, ON_EACH_API)


def test_mediump_is_compared_at_the_precision_that_the_target_has(verifier):
    modules = [loaded("legacy.vert", glsl_version=100), loaded("mediump.frag")]
    assert_all_same(verifier.verify_program, modules, ON_EACH_API)


def test_flip_y_draws_the_picture_upright(verifier):
    targets = [shadercc.Target(each, flip_y=True) for each in ("vkglsl", "wgsl", "hlsl50", "glsl330")]
    assert_all_same(verifier.verify_program, program("meaning.vert meaning.frag"), targets[1:])
    assert_all_same(verifier.verify_program, program("points.vert points.frag"), targets[::3])
    assert "no loose uniform" in verifier.verify(loaded("meaning.frag"), targets[0]).detail
    assert_all_same(verifier.verify, loaded("meaning.vert"), targets[1::2])


@pytest.mark.parametrize(
    ("name", "targets"),
    [
        ("meaning.vert", ["wgsl", "msl30", "hlsl50", "glsl330"]),
        ("meaning.frag", ["spirv", "wgsl", "msl30", "hlsl50", "glsl330"]),
        ("points.frag", ["spirv", "msl30", "essl300"]),
        ("blocks.vert", ["wgsl", "glsl330"]),
        ("blocks.frag", ["spirv", "glsl330"]),
        ("orders.frag", ["spirv", "essl300"]),
        ("mediump.frag", ["spirv", "essl300"]),
        ("shared_blocks.comp", ["spirv", "glsl450"]),
        ("plain.vert", ["wgsl", "essl300"]),
        ("sums.comp", ["spirv", "wgsl", "glsl450", "essl310"]),
    ],
)
def test_a_lone_stage_does_what_the_original_does(verifier, name, targets):
    assert_all_same(verifier.verify, loaded(name), targets)


@pytest.mark.parametrize(
    ("names", "old", "new", "found"),
    [
        ("orders.vert orders.frag", "turn * apple, zebra", "turn * zebra, apple", "colour"),
        ("uniforms.vert uniforms.frag", "if (lit)", "if (true)", "colour"),
        ("uniforms.vert uniforms.frag", "lights[1].shadow", "lights[0].shadow", "colour"),
        ("plain.vert initial_values.frag", "gain = 1.5", "gain = 1.25", "in the second run"),
        ("plain.vert initial_values.frag", "gain = 1.5", "gain", "in the second run"),
        ("plain.vert initial_values.frag", "vec3 unset", "vec3 unset = vec3(1.0)", "in the second run"),
        ("plain.vert initial_values.frag", "unset", "other", "a uniform that the reflection lacks: 'unset'"),
        (
            "legacy.vert legacy.frag",
            "texture2DProj(texture, vec3(uv, 2.0))",
            "texture2D(texture, uv)",
            "gl_Frag",
        ),
        ("legacy.vert legacy.frag", "coordinate", "other", "an attribute that the reflection lacks"),
        (
            "meaning.vert meaning.frag",
            "1.0);",
            "1.0); gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;",
            "",
        ),
        ("meaning.vert meaning.frag", "= gl_FragCoord", "= abs(vec4(0, 32, 0, 0) - gl_FragCoord)", "window"),
        ("meaning.vert meaning.frag", "dFdy", "-dFdy", "rest"),
        ("meaning.vert meaning.frag", "gl_FrontFacing", "!gl_FrontFacing", "rest"),
        ("meaning.vert meaning.frag", "gl_InstanceID", "gl_InstanceID + 1", "rest"),
        ("meaning.vert meaning.frag", "gl_VertexID", "gl_VertexID - 2", "rest"),
        ("points.vert points.frag", "gl_PointCoord", "gl_PointCoord.x, 1.0 - gl_PointCoord.y", "colour"),
        ("meaning.frag", "gl_FrontFacing", "true", "in the second run"),
        ("meaning.vert", "gl_InstanceID", "gl_InstanceID + 3", "ids"),
        ("sums.comp", "binding = 2", "binding = 3", "'Terms' has the binding 2"),
        ("sums.comp", "std430, binding", "std140, binding", "sums"),
        ("shared_blocks.comp", "scales[1]", "scales[0]", "cells"),
        ("sums.comp", "0.75", "0.5", "in the second run"),
    ],
)
def test_a_fault_in_the_front_end_is_different(verifier, monkeypatch, names, old, new, found):
    """The front end is given an edited source, so that only the driver can disagree with it."""
    from shadercc.frontends.children import isolated

    compile_source = isolated.compile_source

    def misreading(recipe, data, *rest):
        return compile_source(recipe, data.replace(old.encode(), new.encode()), *rest)

    monkeypatch.setattr(isolated, "compile_source", misreading)
    modules = [shadercc.load(FOLDER / each, language="opengl") for each in names.split()]
    verdict = verifier.verify_program(modules, "spirv") if modules[1:] else verifier.verify(*modules, "spirv")
    assert verdict.outcome == "different"
    assert found in verdict.detail


def with_members(result, change):
    block, *others = result.reflection.resources
    block = replace(block, block=replace(block.block, members=tuple(map(change, block.block.members))))
    return replace(result, reflection=replace(result.reflection, resources=(block, *others)))


@pytest.mark.parametrize(
    ("name", "changes"),
    [("unset", {"offset": 4}), ("gain", {"initial_value": (2.0,)})],
    ids=["offset", "value"],
)
def test_a_wrong_reflection_of_a_uniform_is_different(verifier, name, changes):
    module = loaded("initial_values.frag")
    right = shadercc.translate(module, "wgsl")
    wrong = with_members(right, lambda each: replace(each, **changes) if each.name == name else each)
    assert verifier.verify(module, "wgsl", translation=right).outcome == "same"
    assert verifier.verify(module, "wgsl", translation=wrong).outcome == "different"


@pytest.mark.parametrize(
    ("target", "old", "new"),
    [("glsl330", "= 1.5", "= 1.75"), ("wgsl", "* 0.5f", "* 0.51f")],
    ids=["value", "depth"],
)
def test_an_edited_stage_of_a_program_is_different(verifier, target, old, new):
    modules = program("plain.vert initial_values.frag")
    stages = translate_program(modules, target)
    assert any(old in each.code for each in stages)
    edited = [replace(each, code=each.code.replace(old, new)) for each in stages]
    verdict = verifier.verify_program(modules, target, translations=edited)
    assert verdict.outcome == "different"
    assert verdict.picture


def test_a_source_that_the_driver_rejects_is_not_comparable(verifier):
    source = case("verify/opengl/shadows.frag").replace("gl_FragData[1] =", "gl_FragDepthEXT = 0.5; //")
    verdict = verifier.verify(shadercc.loads(source, file="a.frag"), "spirv")
    assert verdict.outcome == "not comparable"
    assert verdict.detail.startswith("the original does not run")


@pytest.mark.usefixtures("verifier")
def test_the_command_gives_the_driver_sections_includes_and_defines(capfd):
    words = ["--language", "opengl", "--stages", "vertex,fragment", "-DGAIN=2.5", "--program", "p", "-tspirv"]
    assert main(["verify", str(FOLDER / "stages.glsl"), *words, "--strict"]) == 0
    assert capfd.readouterr().out == "p: spirv: same\n"
