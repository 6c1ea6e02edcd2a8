"""Texture operations: run where llvmpipe has them, and otherwise given to glslang."""

import pytest

from tests.support.cases import case
from tests.support.native import assert_compiles, spirv, translated
from tests.support.shaders import plain_and_optimised

TEXELS = [[[x, y, 10 * y + x, 1] for x in range(4)] for y in range(2)]
SAMPLERLESS = "#extension GL_EXT_samplerless_texture_functions : require\n"


def shader(declarations, expression):
    return (
        f"{declarations}\nlayout(location = 0) out vec4 color; void main() {{ color = vec4({expression}); }}"
    )


def pixel(gl, target, declarations, expression, resources, **settings):
    binary = spirv(shader(declarations, expression), "frag")
    return gl.draw(binary, target, size=(1, 1), resources=resources, **settings)[0, 0].tolist()


@pytest.mark.parametrize("target", ["glsl330", "glsl450", "essl310", "vkglsl"])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("texture(t, vec2(0.6, 0.7))", [2, 1, 12, 1]),
        ("textureProj(t, vec4(1.2, 1.4, 9, 2))", [2, 1, 12, 1]),
        ("textureLodOffset(t, vec2(0.1), 0, ivec2(3, 1))", [3, 1, 13, 1]),
        ("textureGrad(t, vec2(0.3, 0.1), vec2(0), vec2(0))", [1, 0, 1, 1]),
        ("texelFetchOffset(t, ivec2(1, 0), 0, ivec2(1, 1))", [2, 1, 12, 1]),
        ("textureGather(t, vec2(0.5), 2)", [11, 12, 2, 1]),
        (
            "textureGatherOffsets(t, vec2(0.25, 0.5),"
            "ivec2[4](ivec2(0), ivec2(1), ivec2(2, 0), ivec2(3, 1)), 2)",
            [0, 11, 2, 13],
        ),
        ("textureSize(t, 0), 0, 0", [4, 2, 0, 0]),
    ],
    ids=["sample", "projective", "offset", "gradients", "fetch", "gather", "four offsets", "size"],
)
def test_forms(gl, target, expression, expected):
    assert (
        pixel(gl, target, "layout(binding = 0) uniform sampler2D t;", expression, {0: gl.texture(TEXELS)})
        == expected
    )


@pytest.mark.parametrize("target", ["glsl330", "essl300"])
def test_one_image_with_two_samplers_and_with_none(gl, target):
    declarations = f"""{SAMPLERLESS} layout(binding = 0) uniform texture2D t;
    layout(binding = 1) uniform sampler nearest; layout(binding = 2) uniform sampler linear;
    float at(texture2D image, sampler how) {{ return texture(sampler2D(image, how), vec2(0.3125, 0.25)).x;
    }}"""
    samplers = {binding: gl.context.sampler(filter=(0x25FF + binding,) * 2) for binding in (1, 2)}
    expression = "at(t, nearest), at(t, linear), texelFetch(t, ivec2(3, 0), 0).x, textureSize(t, 0).y"
    assert pixel(gl, target, declarations, expression, {0: gl.texture(TEXELS), **samplers}) == [1, 0.75, 3, 2]


@pytest.mark.parametrize("target", ["glsl450", "essl300"])
def test_depth_comparison_is_inferred_through_calls(gl, target):
    declarations = """layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;
    float lit(texture2D image, float depth) { return textureProj(sampler2DShadow(image, s), vec4(1, 1,
    depth, 2)); }"""
    depth = gl.context.depth_texture((1, 1), bytes.fromhex("0000003f"))  # 0.5
    resources = {0: depth, 1: gl.context.sampler(compare_func="<=", filter=(0x2600, 0x2600))}
    assert pixel(gl, target, declarations, "lit(t, 0.8), lit(t, 1.2), 0, 0", resources) == [1, 0, 0, 0]


def test_1d_textures_become_2d_in_es(gl):
    expression = "textureProj(t, vec2(1.25, 2)).x, texelFetch(t, 3, 0).x, textureSize(t, 0), 0"
    resources = {0: gl.texture(TEXELS[:1], smooth=True)}
    assert pixel(gl, "essl300", "layout(binding = 0) uniform sampler1D t;", expression, resources) == [
        2,
        3,
        4,
        0,
    ]


def test_subpass_inputs_are_read_at_the_fragments_pixel(gl):
    source = shader(
        "layout(binding = 0, input_attachment_index = 0) uniform subpassInput t;", "subpassLoad(t)"
    )
    assert (
        gl.draw(spirv(source, "frag"), "essl300", size=(4, 2), resources={0: gl.texture(TEXELS)}).tolist()
        == TEXELS
    )


@pytest.mark.parametrize(
    ("target", "host"), [("glsl450", {}), ("essl310", {"texture_levels": 3, "texture_samples": 4})]
)
def test_queries_on_separate_images(gl, target, host):
    declarations = (
        f"{SAMPLERLESS} layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform texture2DMS m;"
    )
    expression = "textureSize(t, 1).x, textureQueryLevels(t), textureSize(m).y, textureSamples(m)"
    resources = {0: gl.texture(TEXELS), 1: gl.context.texture((3, 5), 4, samples=4)}
    resources[0].build_mipmaps()
    assert pixel(gl, target, declarations, expression, resources, host=host) == [2, 3, 5, 4]


@plain_and_optimised
@pytest.mark.parametrize("target", ["glsl450", "essl300"])
def test_a_sample_in_the_continue_block_feeds_the_next_iteration(gl, prepare, target):
    source = case("targets/textures/sample_in_continue_block.frag")
    pixels = gl.draw(prepare(spirv(source, "frag")), target, size=(1, 1), resources={0: gl.texture(TEXELS)})
    assert pixels[0, 0].tolist() == [102, 102, 122, 102]


SPARSE = """#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D t; vec4 texel;
bool resident() { return sparseTexelsResidentARB(sparseTextureARB(t, vec2(0.6, 0.7), texel)); }"""


def test_without_sparse_feedback_every_texel_is_resident(gl):
    assert pixel(gl, "essl300", SPARSE, "resident() ? texel : vec4(-1)", {0: gl.texture(TEXELS)}) == [
        2,
        1,
        12,
        1,
    ]
    (warning,) = translated(shader(SPARSE, "resident()"), "essl300", "frag").warnings
    assert "every texel counts as resident" in warning


@pytest.mark.parametrize("target", ["glsl450", "vkglsl"])
def test_sparse_feedback(target):
    result = translated(shader(SPARSE, "resident()"), target, "frag")
    assert "sparseTexelsResidentARB(" in result.code
    assert (result.warnings, result.reflection.extensions) == ([], ("GL_ARB_sparse_texture2",))
    assert_compiles(result)


@pytest.mark.parametrize("target", ["glsl420", "essl310", "vkglsl"])
def test_shadow_forms_compile(target):
    kinds = ["1DShadow", "1DArrayShadow", "2DArrayShadow", "CubeShadow", "CubeArrayShadow"]
    declarations = "".join(
        f"layout(binding = {n}) uniform sampler{kind} t{n};" for n, kind in enumerate(kinds)
    )
    expression = """textureProjLod(t0, vec4(1), 1) + texture(t1, vec3(1)), texture(t2,
    vec4(1)) + texture(t3, vec4(1)),
    texture(t4, vec4(1), 1), textureGather(t4, vec4(1), 1).x + textureGatherOffset(t2, vec3(1), 1,
    ivec2(1)).x"""
    assert_compiles(translated(shader(declarations, expression), target, "frag"))


def test_non_uniform_descriptor_indices_stay_marked():
    declarations = """#extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform texture2D t[]; layout(binding = 1) uniform sampler s;"""
    source = shader(declarations, "texture(nonuniformEXT(sampler2D(t[int(gl_FragCoord.x)], s)), vec2(0))")
    result = translated(source, "vkglsl", "frag")
    assert "nonuniformEXT(sampler2D(" in result.code
    assert_compiles(result)
