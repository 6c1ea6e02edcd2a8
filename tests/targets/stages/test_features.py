"""Features whose pixels and buffers must match Vulkan's."""

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import assembled, spirv
from tests.support.shaders import assert_same, plain_and_optimised

HEAD = """#extension GL_EXT_samplerless_texture_functions : require
#extension GL_ARB_sparse_texture2 : require
layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;
"""
TARGETS = ["vkglsl", "glsl450", "essl310", "hlsl68", "msl31", "wgsl"]


@pytest.mark.parametrize("target", [*TARGETS, "essl300"])
def test_sparse_residency(verifier, target):
    source = case("targets/features/sparse_residency.frag")
    module = shadercc.loads(spirv(source, "frag"))
    verdict = str(verifier.verify(module, target))
    assert verdict == "same" or (target == "glsl450" and "GL_ARB_sparse_texture2' unsupported" in verdict)


@pytest.mark.parametrize("target", TARGETS)
def test_queries_on_separate_images(verifier, target):
    source = """layout(binding = 0) uniform texture2DArray t; layout(binding = 1) uniform texture2DMS m;
    void main() {
        color.xyz = vec3(textureSize(t, int(gl_FragCoord.x) % 3)) + 10 * textureQueryLevels(t);
        color.w = textureSize(m).x + 10 * textureSamples(m) + texelFetch(m, ivec2(1), 2).x;
    }"""
    assert_same(verifier, spirv(HEAD + source, "frag"), target)


@plain_and_optimised
@pytest.mark.parametrize("target", [*TARGETS, "essl300"])
def test_loop_phis_fed_by_a_sample_in_the_continue_block(verifier, prepare, target):
    source = case("targets/features/sample_in_continue_block.frag")
    assert_same(verifier, prepare(spirv(source, "frag")), target)


FORMS = {
    "1D": (
        "sampler1D",
        "texture(t, at.x) + textureProj(t, at.xy + 5) + textureLod(t, at.z, 1) + texelFetch(t, 2, 1)",
    ),
    "1D array": (
        "sampler1DArray",
        "textureOffset(t, at.xy, 1) + texelFetch(t, ivec2(1, 2), 1) + textureSize(t, 1).xyxy",
    ),
    "2D": ("sampler2D", "texture(t, at.xy, 1) + textureProjLod(t, at + 5, 2) + textureGather(t, at.zw, 3)"),
    "2D array": (
        "sampler2DArray",
        "textureGrad(t, at.xyz, at.ww, at.xy) + textureGatherOffset(t, at.xyz, ivec2(1, -1))",
    ),
    "3D": ("sampler3D", "texture(t, at.xyz) + textureProj(t, at + 5) + texelFetch(t, ivec3(3, 2, 4), 0)"),
    "cube": ("samplerCube", "texture(t, at.xyz) + textureLod(t, at.zyx, 1) + textureGather(t, at.xyz, 1)"),
    "cube array": ("samplerCubeArray", "textureLod(t, at, 1) + textureGather(t, at, 2)"),
    "buffer": ("samplerBuffer", "texelFetch(t, int(gl_FragCoord.x)) + textureSize(t)"),
    "integer": ("isampler2D", "texture(t, at.xy) + textureGather(t, at.zw, 1)"),
    "1D shadow": (
        "sampler1DShadow",
        "texture(t, vec3(at.xy, fract(at.z))), textureProj(t, vec4(at.xy, 1, 2)), 0, 0",
    ),
    "2D shadow": (
        "sampler2DShadow",
        "textureProj(t, vec4(at.xy, 1, 2)) + textureLod(t, vec3(at.zw, 0.5), 1)"
        " + textureGather(t, at.xy, 0.5)",
    ),
    "2D array shadow": (
        "sampler2DArrayShadow",
        "texture(t, vec4(at.xyz, 0.5)) + textureGather(t, at.xyz, fract(at.w))",
    ),
    "cube shadow": ("samplerCubeShadow", "texture(t, vec4(at.xyz, 0.5)) + textureGather(t, at.xyz, 0.25)"),
    "cube array shadow": ("samplerCubeArrayShadow", "texture(t, at, 0.5) + textureGather(t, at, 0.75)"),
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", FORMS)
def test_sample_fetch_and_gather(verifier, name, target):
    type, expression = FORMS[name]
    source = f"layout(binding = 0) uniform {type} t; void main() {{ color = vec4({expression}); }}"
    if target == "wgsl" and name in ("integer", "2D shadow"):  # the latter is at level 1
        with pytest.raises(shadercc.UnsupportedError):
            shadercc.translate(shadercc.loads(spirv(HEAD + source, "frag")), target)
    else:
        assert_same(verifier, spirv(HEAD + source, "frag"), target)


@pytest.mark.parametrize("target", TARGETS)
def test_sample_masks(verifier, target):
    source = """void main() {
        color = at; gl_SampleMask[0] = int(gl_FragCoord.x + 3 * gl_FragCoord.y) & gl_SampleMaskIn[0];
    }"""
    assert_same(verifier, spirv(HEAD + source, "frag"), target)
    assert_same(verifier, assembled(case("targets/varyings/sample_mask.spvasm")), target)


@pytest.mark.parametrize("target", TARGETS)
def test_arrays_of_separate_images_and_samplers(verifier, target):
    source = """layout(binding = 0) uniform texture2D t[2]; layout(set = 1, binding = 0) uniform sampler s[3];
    layout(set = 2, binding = 0, input_attachment_index = 0) uniform subpassInput below;
    void main() {
        color = texture(sampler2D(t[1], s[0]), at.xy) + texture(sampler2D(t[0], s[2]), at.zw);
        color *= subpassLoad(below);
    }"""
    assert_same(verifier, spirv(HEAD + source, "frag"), target)


@pytest.mark.parametrize("target", TARGETS[:-1])  # WGSL has no atomics on images
def test_storage_images(verifier, target):
    source = case("targets/features/storage_images.comp")
    assert_same(verifier, spirv(source), target)


@pytest.mark.parametrize("target", TARGETS)
def test_logic_in_specialisation_constants(verifier, target):
    source = """layout(constant_id = 0) const int A = -7; layout(constant_id = 1) const int B = 3;
    const bool ABOVE = A > B, APART = (A ^ B) < 0; const bool EITHER = ABOVE || APART;
    const int REST = -A % B;
    layout(binding = 0) buffer Data { int d[2]; };
    void main() { d[0] = EITHER ? 10 : 20; d[1] = REST - 5; }"""
    assert_same(verifier, spirv(source), target)


@pytest.mark.parametrize("target", ["vkglsl", "glsl450", "essl300", "msl21"])
def test_point_coordinates(verifier, target):
    assert_same(verifier, spirv(HEAD + "void main() { color = at + gl_PointCoord.xyxy; }", "frag"), target)
