"""The run-time swizzle, against Vulkan image views with the same mappings."""

import re

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import spirv, translated

TARGETS = ["msl30", "essl310", "wgsl"]
OUT = "layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;"
# The verifier's mappings go through all seven values in each channel, from one texture to the next.
EVERY_VALUE = """layout(binding = 2) uniform {prefix}sampler2D t[7];
layout(binding = 0) buffer Results {{ vec2 uv; {prefix}vec4 r[7][7]; }};
{prefix}vec4 through_a_call({prefix}sampler2D image) {{ return textureGatherOffset(image, uv, ivec2(1), 2); }}
#define READ(i) r[i][0] = {sample}; r[i][1] = texelFetch(t[i], ivec2(3, 1), 1); \\
    r[i][2] = textureGather(t[i], uv, 0); r[i][3] = textureGather(t[i], uv, 1); \\
    r[i][4] = textureGather(t[i], uv, 2); r[i][5] = textureGather(t[i], uv, 3); \\
    r[i][6] = through_a_call(t[i]);
void main() {{ uv += 0.01; READ(0) READ(1) READ(2) READ(3) READ(4) READ(5) READ(6) }}"""


def verdict(verifier, binary, target, **options):
    target = shadercc.Target(target, swizzle_textures=True, **options)
    return str(verifier.verify(shadercc.loads(binary), target))


def test_seven_textures_get_every_value_in_every_channel():
    inputs = pytest.importorskip("shadercc.verify.inputs", exc_type=ImportError)
    reflection = translated(EVERY_VALUE.format(prefix="", sample="vec4(0)"), "spirv").reflection
    textures = inputs.Inputs(0, False, swizzles=True).scenario(reflection, (), False).textures.values()
    for channel in range(4):
        assert {each.swizzle >> 8 * channel & 0xFF for each in textures} == set(range(7))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("prefix", "sample"), [("", "textureLod(t[i], uv, 1)"), ("i", "ivec4(0)"), ("u", "uvec4(0)")]
)
def test_every_value_in_every_channel(verifier, target, prefix, sample):
    assert verdict(verifier, spirv(EVERY_VALUE.format(prefix=prefix, sample=sample)), target) == "same"


@pytest.mark.parametrize("target", TARGETS)
def test_a_translation_without_it_is_different(verifier, target):
    module = shadercc.loads(spirv(EVERY_VALUE.format(prefix="", sample="vec4(0)")))
    swizzled, plain = shadercc.Target(target, swizzle_textures=True), shadercc.translate(module, target)
    assert str(verifier.verify(module, swizzled, translation=plain)).startswith("different: Results.r[0]")


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("msl30", {"swizzle_buffer_index": 0}),
        ("msl30", {"argument_buffers": True}),
        ("essl320", {}),
        ("wgsl", {}),
    ],
    ids=str,
)
def test_an_index_at_run_time_and_several_sets(verifier, target, options):
    source = case("targets/swizzle/run_time_index.comp")
    assert verdict(verifier, spirv(source), target, **options) == "same"


@pytest.mark.parametrize("target", [*TARGETS, "essl300"])
def test_fragments(verifier, target):
    source = f"""{OUT} layout(binding = 0) uniform sampler2D t; layout(binding = 1) uniform sampler2DArray u;
    layout(binding = 2, input_attachment_index = 0) uniform subpassInput unmapped;
    void main() {{ color = textureProj(t, at + 5) + 2 * texture(u, at.xyz) + subpassLoad(unmapped); }}"""
    assert verdict(verifier, spirv(source, "frag"), target) == "same"


@pytest.mark.parametrize(
    ("red", "sampled", "gathered"),
    [(0, 1, 1), (1, 0, 0), (2, 1, 1), (3, 1, 1), (4, 0, 0), (5, 0, 0), (6, 1, 0)],
)
def test_depth_comparisons_follow_moltenvk(gl, red, sampled, gathered):
    """The first of each pair passes its comparison, and the second fails."""
    source = """layout(binding = 0) uniform sampler2DShadow t; layout(location = 0) out vec4 color;
    void main() {
        vec2 uv = vec2(0.5);
        color.xy = vec2(texture(t, vec3(uv, 0.25)), texture(t, vec3(uv, 0.75)));
        color.zw = vec2(textureGather(t, uv, 0.25).x, textureGather(t, uv, 0.75).y);
    }"""
    depth = gl.context.depth_texture((1, 1), bytes.fromhex("0000003f"))  # 0.5
    depth.compare_func = "<="
    pixels = gl.draw(
        spirv(source, "frag"), "essl310", size=(1, 1), resources={0: depth},
        options={"swizzle_textures": True}, host={"texture_swizzle": red | 0x02020200},
    )  # fmt: skip
    is_constant = red not in (0, 3)
    assert pixels[0, 0].tolist() == [sampled, sampled * is_constant, gathered, gathered * is_constant]


def test_the_buffer_is_moltenvks_and_is_reported_only_where_it_is_used():
    source = f"{OUT} layout(binding = 5) uniform sampler2D t; void main() {{ color = texture(t, at.xy); }}"
    result = translated(source, "msl21", "frag", swizzle_textures=True)
    assert "constant uint* spvSwizzleConstants [[buffer(30)]]" in result.code
    assert re.findall(r"spvSwizzleConstants\[(\d+)\]", result.code) == ["5"]
    assert [(each.supplies, each.binding) for each in result.reflection.host_values] == [
        ("texture_swizzles", 30)
    ]
    unused = translated(f"{OUT} void main() {{ color = at; }}", "msl21", "frag", swizzle_textures=True)
    assert unused.reflection.host_values == ()
