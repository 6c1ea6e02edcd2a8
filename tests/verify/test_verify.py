"""The verifier itself: that it can fail, and says when it cannot tell."""

import io
import signal
from dataclasses import replace
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.support.native import assembled, spirv
from tests.support.shaders import kernel

COMPUTE = """layout(binding = 0) buffer Out { vec2 first; vec3 moved[2]; } result;
layout(binding = 1) uniform A { mat3 m; } a; layout(binding = 2) uniform B { mat3 m; } b;
void main() { result.moved[1] = a.m * result.moved[0] + b.m[0]; }"""
FRAGMENT = """layout(binding = 0) uniform sampler2D near; layout(binding = 1) uniform sampler2D far;
layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
void main() { color = texture(near, uv) + texture(far, uv) * 0.5; gl_FragDepth = fract(uv.x); }"""
VERTEX = """layout(location = 0) in vec3 at; layout(location = 1) in ivec2 ids;
layout(location = 0) out mat2 m;
layout(push_constant) uniform P { mat4 view; } p;
void main() { gl_Position = p.view * vec4(at, 1); m = mat2(ids, gl_VertexIndex, gl_InstanceIndex); }"""
SOURCES = {"comp": COMPUTE, "frag": FRAGMENT, "vert": VERTEX}


def edited(verifier, stage, target, old, new):
    module = shadercc.loads(spirv(SOURCES[stage], stage))
    result = shadercc.translate(module, target)
    assert str(verifier.verify(module, target, translation=result)) == "same"
    assert old in result.code
    return verifier.verify(module, target, translation=replace(result, code=result.code.replace(old, new)))


@pytest.mark.parametrize("target", ["glsl450", "essl310", "vkglsl"])
@pytest.mark.parametrize(
    ("stage", "old", "new", "found"),
    [
        ("comp", " + b.m", " - b.m", "result.moved[1]["),
        ("comp", "a.m * ", "transpose(a.m) * ", "result.moved[1]["),
        ("comp", "mat3 m;\n} a", "layout(row_major) mat3 m;\n} a", "result.moved[1]["),
        ("frag", "* 0.5", "* 0.501", "color (location 0) at ("),
        ("frag", "fract(uv.x)", "fract(uv.y)", "depth at ("),
        ("vert", "vec4(at, 1.0)", "vec4(at.yxz, 1.0)", "Position of vertex "),
        ("vert", "vec2(ids)", "vec2(ids.x, ids.y + 1)", "m (location 0) of vertex 0, component 1"),
        ("comp", "void main", "void mane", "the translation does not run"),
    ],
    ids=["operator", "transposed", "row-major", "colour", "depth", "position", "varying", "rejected"],
)
def test_a_changed_translation_is_different(verifier, target, stage, old, new, found):
    verdict = edited(verifier, stage, target, old, new)
    assert verdict.outcome == "different"
    assert verdict.detail.startswith(found)


@pytest.mark.parametrize(
    ("stage", "target"), [("comp", "glsl450"), ("comp", "vkglsl"), ("frag", "essl310"), ("frag", "vkglsl")]
)
def test_two_bindings_swapped_in_the_reflection_are_different(verifier, stage, target):
    module = shadercc.loads(spirv(SOURCES[stage], stage))
    result = shadercc.translate(module, target)
    *others, first, second = result.reflection.resources
    swapped = (*others, replace(first, slots=second.slots), replace(second, slots=first.slots))
    wrong = replace(result, reflection=replace(result.reflection, resources=swapped))
    assert verifier.verify(module, target, translation=wrong).outcome == "different"


@pytest.mark.parametrize("target", ["glsl450", "vkglsl"])
@pytest.mark.parametrize(
    ("type", "right", "wrong"),
    [
        ("sampler2DMSArray", "ivec3(1, 2, 2), 3", "ivec3(1, 2, 2), 2"),
        ("isampler2DMS", "ivec2(1, 2), 0", "ivec2(2, 1), 0"),
        ("sampler2DArray", "ivec3(1, 1, 2), 1", "ivec3(1, 1, 1), 1"),
        ("usampler3D", "ivec3(1, 0, 0), 2", "ivec3(1, 0, 0), 1"),
    ],
    ids=["sample", "texel", "layer", "level"],
)
def test_every_part_of_a_texture_is_distinct(verifier, target, type, right, wrong):
    source = f"""layout(binding = 0) uniform {type} t; layout(location = 0) out vec4 color;
    void main() {{ color = texelFetch(t, {right}); }}"""
    module, other = (shadercc.loads(spirv(each, "frag")) for each in (source, source.replace(right, wrong)))
    assert str(verifier.verify(module, target)) == "same"
    assert (
        verifier.verify(module, target, translation=shadercc.translate(other, target)).outcome == "different"
    )


def test_a_differing_image_comes_with_a_picture(verifier):
    verdict = edited(verifier, "frag", "glsl450", "* 0.5", "* (gl_FragCoord.x < 4.0 ? 0.5 : 0.0)")
    picture = pytest.importorskip("PIL.Image").open(io.BytesIO(verdict.picture))
    cell = picture.height // 8
    expected, actual, difference = (
        [picture.getpixel(((9 * panel + x) * cell, 0)) for x in range(8)] for panel in range(3)
    )
    assert expected[:4] == actual[:4]
    assert expected[4:] != actual[4:]
    assert difference == [(0, 0, 0)] * 4 + [(255, 0, 0)] * 4


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("void main() { int unseen = 1; }", "glsl450", "no observable output"),
        (
            "layout(binding = 0) buffer B { int x; }; void main() { x = x; }",
            "glsl450",
            "no observable output",
        ),
        (COMPUTE, "essl300", "cannot express compute shaders"),
        (
            "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
            "layout(binding = 0) buffer B { int16_t x; }; void main() { x += 9s; }",
            "glsl450",
            "the OpenGL driver lacks",
        ),
    ],
    ids=["no output", "nothing changed", "refused", "driver"],
)
def test_not_comparable(verifier, source, target, reason):
    verdict = verifier.verify(shadercc.loads(spirv(source)), target)
    assert verdict.outcome == "not comparable"
    assert reason in verdict.detail


def test_agreeing_on_undefined_values_alone_is_not_same(verifier):
    module = shadercc.loads(spirv("void main() { vec4 unset; gl_Position = unset; }", "vert"))
    assert "depend on uninitialised values" in verifier.verify(module, "vkglsl").detail
    assert verifier.verify(module, "vkglsl").outcome == "not comparable"


def test_undefined_results_are_left_out_but_do_not_hide_others(verifier):
    module = shadercc.loads(assembled(kernel("%x = OpUndef %int OpStore %at_0 %x OpStore %at_1 %int_9")))
    result = shadercc.translate(module, "glsl450")
    undefined = replace(result, code=result.code.replace("] = 0;", "] = 55;"))
    assert "uninitialised" in verifier.verify(module, "glsl450", translation=undefined).detail
    wrong = replace(result, code=undefined.code.replace("] = 9;", "] = 8;"))
    assert str(verifier.verify(module, "glsl450", translation=wrong)).endswith("[1] is 8, not 9")


def test_a_reference_that_is_not_repeatable(verifier, monkeypatch):
    """No driver here can be made to race on demand, so each run's answer is disturbed on its way back."""
    from shadercc.verify.process import RunnerProcess

    real_run, noise = RunnerProcess.run, iter(range(100, 200))

    def run(*arguments):
        observed = real_run(*arguments)
        return replace(
            observed, buffers={key: bytes([next(noise)]) + data[1:] for key, data in observed.buffers.items()}
        )

    monkeypatch.setattr(RunnerProcess, "run", run)
    verdict = verifier.verify(shadercc.loads(kernel("OpStore %at_0 %int_7")), "glsl450")
    assert str(verdict) == "not comparable: the original gives different results from run to run"


@pytest.mark.usefixtures("verifier")
def test_a_driver_that_hangs_or_crashes_costs_only_that_shader():
    from shadercc.verify import Verifier

    module = shadercc.loads(kernel("OpStore %at_0 %int_7"))
    with Verifier(timeout=5) as verifier:
        for fault, reason in ((signal.SIGSTOP, "no result in 5 s"), (signal.SIGSEGV, "the driver crashed")):
            assert str(verifier.verify(module, "glsl450")) == "same"
            verifier._processes["opengl"]._child.send_signal(fault)
            assert (
                str(verifier.verify(module, "glsl450"))
                == f"different: the translation does not run: {reason}"
            )
        assert str(verifier.verify(module, "glsl450")) == "same"


@pytest.mark.parametrize(
    "options",
    [
        {"flip_y": True, "flip_fragment_y": True, "remap_depth": True},
        {"strip_names": True, "push_constant_binding": 0},
    ],
    ids=["clip space", "names and push constants"],
)
@pytest.mark.parametrize("stage", ["vert", "frag"])
def test_options_are_followed(verifier, stage, options):
    source = SOURCES[stage].replace("* 0.5", "* vec4(gl_FragCoord.yz, dFdy(uv.x), gl_FrontFacing)")
    module = shadercc.loads(spirv(source, stage))
    assert str(verifier.verify(module, shadercc.Target("essl300", **options))) == "same"


@pytest.mark.usefixtures("verifier")
def test_the_command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("a.spv").write_bytes(spirv(COMPUTE))
    Path("b.spv").write_bytes(
        spirv("layout(location = 0) out vec4 c; void main() { c = gl_FragCoord; }", "frag")
    )
    assert main(["verify", "a.spv", "b.spv", "-t", "essl300", "-t", "glsl450"]) == 0
    assert capfd.readouterr().out.splitlines()[1:] == [
        "a.spv: glsl450: same",
        "b.spv: essl300: same",
        "b.spv: glsl450: same",
        "3 same, 0 different, 1 not comparable",
    ]
    assert main(["verify", "a.spv", "-t", "essl300", "--strict"]) == 1
    assert main(["verify", "b.spv", "-t", "glsl450", "--option", "flip_y=true"]) == 1
    assert "at (0, 0), component 1 is 7.5, not 0.5" in capfd.readouterr().out
    assert Path("differences/glsl450/b.spv.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("target", ["hlsl60", "glsl450"])
def test_only_the_channels_that_an_hlsl_texture_declares_are_compared(verifier, hlsl_front_end, target):
    source = """RWTexture2D<float2> pairs; RWTexture2D<uint> words;
    [numthreads(1, 1, 1)] void main() { pairs[uint2(0, 0)] = float2(7, 9); words[uint2(1, 0)] = 5; }"""
    module = shadercc.loads(source, file="a.cs.hlsl", front_end=hlsl_front_end)
    assert str(verifier.verify(module, target)) == "same"
    right = shadercc.translate(module, target)
    wrong = replace(right, code=right.code.replace("9.0", "8.0"))
    assert "channel 1 is 8.0, not 9.0" in verifier.verify(module, target, translation=wrong).detail
