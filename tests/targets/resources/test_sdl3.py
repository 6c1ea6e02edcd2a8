"""With `bindings="sdl3"`, a shader runs on SDL's default device, or is refused with the cause."""

import re
from dataclasses import astuple

import pytest

import shadercc
from shadercc.cli import main
from tests.support.cases import case
from tests.support.native import spirv, tool
from tests.support.runners.sdl3 import FETCHED, READ, SAMPLED, UNIFORM, WRITTEN_IMAGE

pytestmark = pytest.mark.usefixtures("shaderc")

TARGETS = ["spirv", "vkglsl", "hlsl60", "msl30"]
RESULTS = "layout(binding = 9) buffer Results { float results[]; };"
VOTING = f"""#extension GL_KHR_shader_subgroup_vote : require
{RESULTS}
void main() {{ results[0] = float(subgroupAll(results[1] > 0)); }}"""


def loaded(name):
    language = "opengl" if name.endswith((".vs", ".fs")) else None
    return shadercc.loads(case(f"targets/sdl3/{name}"), file=name, language=language)


def for_sdl3(name, target="spirv", **options):
    return shadercc.translate(loaded(name), target, bindings="sdl3", **options)


def inline(source, target="spirv", file="a.comp", **options):
    text = source if file.endswith((".hlsl", ".slang")) else f"#version 450\n{source}"
    return shadercc.translate(shadercc.loads(text, file=file), target, bindings="sdl3", **options)


@pytest.mark.parametrize(
    "options", [{}, {"optimize": True}, {"debug_info": True}, {"vulkan_version": 1.0}], ids=str
)
def test_read_only_images_are_read_as_textures(sdl3, options):
    result = for_sdl3("read_only_images.comp", **options)
    assert sdl3.dispatch(result)[:5] == [FETCHED + 9, FETCHED + 103, WRITTEN_IMAGE + 2, FETCHED + 201, 4]
    assert not result.warnings
    kinds = [slot.kind for each in result.reflection.resources for slot in each.slots]
    assert kinds == ["texture", "texture", "storage_image", "texture", "storage_buffer"]


def test_a_multisampled_image_keeps_its_sample_and_is_no_sampler():
    result = inline(
        f"{RESULTS} layout(binding = 0, r32f) readonly uniform image2DMS a;"
        "layout(binding = 1) uniform texture2DMS unused;"
        "void main() { results[0] = imageLoad(a, imageSize(a) - 1, imageSamples(a) - 1).x; }"
    )
    tool("spirv-val", "--target-env", "vulkan1.0", "-", stdin=result.code)
    assert re.search(rb"OpImageFetch .* Sample %", tool("spirv-dis", "-", stdin=result.code))
    assert astuple(result.reflection.sdl3)[:2] == (0, 2)
    assert not result.warnings


def test_a_parameter_cannot_take_both_kinds_of_image():
    source = case("targets/sdl3/read_only_images.comp").replace(", r32f) uniform", ") uniform")
    source = source.replace("imageLoad(written, ivec2(2, 0)).x", "outer(written)")
    with pytest.raises(shadercc.UnsupportedError, match=r"a\.comp:17.*one parameter cannot take both"):
        inline(source.partition("\n")[2])


def test_constants_have_their_defaults_or_the_values_given(sdl3):
    assert sdl3.dispatch(for_sdl3("constants.comp"))[:3] == [-2.5, 4, 1]
    assert sdl3.dispatch(for_sdl3("constants.comp", constants={"TAPS": 6, 5: 2}))[:3] == [-2.5, 7, 2]


@pytest.mark.parametrize("target", ["spirv", "vkglsl", "msl30"])
def test_constants_are_fixed_where_sdl_could_not_set_them(verifier, target):
    module = shadercc.loads(case("targets/sdl3/constants.comp"), file="a.comp")
    result = shadercc.translate(module, target, bindings="sdl3")
    assert not result.reflection.constants and not result.warnings
    code = tool("spirv-dis", "-", stdin=result.code).decode() if target == "spirv" else result.code
    assert not re.search("SpecId|constant_id|size_x_id|function_constant|SHADERCC_CONSTANT", code)
    assert str(verifier.verify(module, shadercc.Target(target, bindings="sdl3"))) == "same"
    assert len(shadercc.translate(module, target).reflection.constants) == 4


def test_a_uniform_buffer_may_fill_what_sdl_binds(sdl3):
    source = "layout(binding = 0) uniform U { mat4 m[64]; }; void main() { results[0] = m[63][3][3]; }"
    assert sdl3.dispatch(inline(RESULTS + source))[0] == UNIFORM + 1023


def test_an_hlsl_source_computes(sdl3, hlsl_front_end):
    module = shadercc.loads(
        case("targets/sdl3/every_class.cs.hlsl"), file="a.cs.hlsl", front_end=hlsl_front_end
    )
    result = shadercc.translate(module, "spirv", bindings="sdl3")
    assert sdl3.dispatch(result)[:5] == [UNIFORM + 1, FETCHED + 1, SAMPLED + 2, SAMPLED + 104, READ + 5]
    assert not result.warnings


def upper_half(file, **arguments):
    source = case("targets/sdl3/upper_half.hlsl")
    entry_points = ("vertex:vs_main", "fragment:ps_main")
    modules = (shadercc.loads(source, file=file, entry_point=each, **arguments) for each in entry_points)
    return [shadercc.translate(each, "spirv", bindings="sdl3") for each in modules]


def test_an_hlsl_source_draws_with_y_up_and_needs_no_draw_parameters(sdl3, hlsl_front_end):
    rows = sdl3.draw(*upper_half("a.hlsl", front_end=hlsl_front_end))
    assert rows == [[each] * 4 for each in (10.5, 11.5, 0, 0)]


@pytest.mark.usefixtures("slang")
def test_a_slang_source_draws(sdl3):
    assert sdl3.draw(*upper_half("a.slang")) == [[each] * 4 for each in (10.5, 11.5, 0, 0)]


def test_an_opengl_source_draws_the_rows_that_opengl_does(sdl3):
    base = 10 + SAMPLED + 1 + UNIFORM
    rows = sdl3.draw(for_sdl3("upper_half.vs"), for_sdl3("upper_half.fs"))
    assert rows == [[each] * 4 for each in (0, 0, base + 2.5, base + 3.5)]


@pytest.mark.parametrize("target", TARGETS[1:])
def test_an_opengl_source_has_its_y_negated_on_the_other_targets_too(target):
    assert re.search(r"\.y = -", for_sdl3("upper_half.vs", target).code)


def test_a_glsl_source_keeps_the_bases_that_it_reads():
    source = "#extension GL_ARB_shader_draw_parameters : require\n"
    result = inline(
        source + "void main() { gl_Position.x = gl_VertexIndex - gl_BaseVertexARB; }", file="a.vert"
    )
    tool("spirv-val", "--target-env", "vulkan1.0", "-", stdin=result.code)
    assert "needs shaderDrawParameters" in result.warnings[0]


@pytest.mark.usefixtures("dxc")
@pytest.mark.parametrize("target", ["hlsl51", "hlsl60"])
def test_direct3d_gets_raw_buffers_since_sdl_makes_no_other_view(target):
    result = for_sdl3("every_class.cs.hlsl", target)
    assert re.findall(r"(\w*Buffer)\S* \w+ : register\((\w+)", result.code) == [
        ("ByteAddressBuffer", "t3"),
        *(("RWByteAddressBuffer", f"u{each}") for each in range(3)),
    ]
    assert astuple(result.reflection.sdl3) == (2, 1, 1, 0, 3, 1)


@pytest.mark.usefixtures("dxc")
def test_direct3d_gets_the_semantics_that_sdl_gives_attributes():
    source = "float4 main(float4 p : POSITION, float2x2 m : MODEL, float2 uv : TEXCOORD0) : SV_Position"
    result = inline(source + "{ return p + mul(m, uv).xyxy; }", "hlsl60", "a.vs.hlsl")
    inputs = [(each.location, each.semantic) for each in result.reflection.inputs]
    assert inputs == [(each, f"TEXCOORD{each}") for each in range(4)]
    assert re.findall(r" : (\w+);", result.code)[:4] == [semantic for _, semantic in inputs]
    assert result.reflection.inputs[0].source_semantic == "POSITION"


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("declaration", "use", "cause"),
    [
        (
            "uniform Bones { mat4 m[64]; float f; }",
            "f",
            "4,096 bytes of a uniform buffer, and 'Bones' has 4,100",
        ),
        ("writeonly uniform image2DArray a", "imageSize(a).x", "one layer or face of a texture for writing"),
        ("writeonly uniform imageCube a", "imageSize(a).x", "one layer or face of a texture for writing"),
        ("uniform sampler2DMS a", "texelFetch(a, ivec2(0), 1).x", "declare 'a' as a texture2DMS"),
        ("uniform sampler2D a[2]", "textureLod(a[1], vec2(0), 0).x", "binds no arrays"),
    ],
    ids=["size", "layers", "faces", "samples", "array"],
)
def test_what_sdl_cannot_bind_is_refused(target, declaration, use, cause):
    with pytest.raises(shadercc.UnsupportedError, match=cause) as raised:
        inline(
            f"{RESULTS}\nlayout(binding = 0) {declaration};\nvoid main() {{ results[0] = {use}; }}", target
        )
    assert (raised.value.file, raised.value.line) == ("a.comp", 3)


@pytest.mark.parametrize(
    ("declaration", "use", "cause"),
    [
        (") uniform sampler1D a", "textureLod(a, 0.5, 0).x", "no 1D textures"),
        (", r32f) readonly uniform imageCube a", "imageLoad(a, ivec3(0)).x", "as a cube texture"),
    ],
    ids=["1D", "cube"],
)
def test_what_only_metal_can_be_given_is_refused_elsewhere(declaration, use, cause):
    source = f"{RESULTS} layout(binding = 0{declaration}; void main() {{ results[0] = {use}; }}"
    for target in TARGETS[:3]:
        with pytest.raises(shadercc.UnsupportedError, match=cause):
            inline(source, target)
    assert sum(astuple(inline(source, "msl30").reflection.sdl3)) == 2


@pytest.mark.parametrize("target", TARGETS)
def test_aliases_share_a_slot_unless_only_one_is_read_only(verifier, target):
    source = RESULTS + "layout(binding = 9) %s buffer B { uint b[]; }; void main() { results[0] = b[5]; }"
    assert astuple(inline(source % "", target).reflection.sdl3) == (0, 0, 0, 0, 1, 0)
    module = shadercc.loads("#version 450\n" + source % "", file="a.comp")
    assert str(verifier.verify(module, shadercc.Target(target, bindings="sdl3"))) == "same"
    with pytest.raises(shadercc.UnsupportedError, match="'B' and 'Results' have one binding"):
        inline(source % "readonly", target)


@pytest.mark.parametrize("target", ["spirv", "vkglsl", "msl30"])
def test_device_addresses_are_refused(target):
    source = "#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) buffer R { float x; };"
    with pytest.raises(shadercc.UnsupportedError, match="no device addresses"):
        inline(source + "layout(push_constant) uniform P { R r; }; void main() { r.x = 1; }", target)


@pytest.mark.usefixtures("dxc")
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", ["every_class.cs.hlsl", "upper_half.fs", "read_only_images.comp"])
def test_verify_binds_and_draws_as_sdl_does(verifier, name, target):
    assert str(verifier.verify(loaded(name), shadercc.Target(target, bindings="sdl3"))) == "same"


@pytest.mark.parametrize("target", TARGETS[:2])
def test_verify_takes_an_opengl_position_as_sdl_does(verifier, target):
    module = shadercc.loads("#version 120\nattribute vec4 p; void main() { gl_Position = p; }", file="a.vert")
    assert str(verifier.verify(module, shadercc.Target(target, bindings="sdl3"))).startswith("same")


@pytest.mark.usefixtures("dxc")
def test_verify_blames_no_translation_for_bases_that_sdl_forbids(verifier):
    module = shadercc.loads(
        "#version 450\nvoid main() { gl_Position = vec4(gl_InstanceIndex); }", file="a.vert"
    )
    verdict = verifier.verify(module, shadercc.Target("hlsl60", bindings="sdl3"))
    assert str(verdict).startswith("not comparable: the draw has a first vertex")


@pytest.mark.parametrize("target", TARGETS)
def test_there_are_sixteen_attributes(target):
    source = "layout(location = {}) in mat4 m; void main() {{ gl_Position = m[3]; }}"
    assert inline(source.format(12), target, "a.vert").code
    with pytest.raises(shadercc.UnsupportedError, match="16 vertex attributes"):
        inline(source.format(13), target, "a.vert")


def test_options_that_sdl_cannot_serve_are_refused():
    with pytest.raises(shadercc.OptionError, match=r"no Direct3D 11 back end.*hlsl51"):
        shadercc.Target("hlsl50", bindings="sdl3")
    with pytest.raises(shadercc.OptionError, match="swizzle_textures"):
        inline("void main() {}", "msl30", swizzle_textures=True)


def test_what_needs_a_later_vulkan_is_refused_until_the_option_names_that(tmp_path):
    with pytest.raises(
        shadercc.UnsupportedError, match=r"a\.comp:4.*OpGroupNonUniformAll.*vulkan_version=1\.1"
    ):
        inline(VOTING)
    module = shadercc.loads(spirv(VOTING))
    with pytest.raises(shadercc.UnsupportedError, match=r"SPIR-V 1\.5 needs Vulkan 1\.2, and SDL3 uses 1\.1"):
        shadercc.translate(module, "spirv", bindings="sdl3", vulkan_version=1.1)

    (tmp_path / "a.comp").write_text(f"#version 450\n{VOTING}")
    call = ["compile", str(tmp_path / "a.comp"), "-t", "spirv", "-o", str(tmp_path / "a.spv")]
    call += ["--store", str(tmp_path / "store"), "--option", "bindings=sdl3"]
    assert main([*call, "--option", "vulkan_version=1.1"]) == 0
    tool("spirv-val", "--target-env", "vulkan1.1", tmp_path / "a.spv")
    assert main(call) == 1


@pytest.mark.usefixtures("dxc")
@pytest.mark.parametrize(
    ("declaration", "statement", "need"),
    [
        ("RWTexture2D<float4> a;", "a[uint2(0, 0)] = 1", "shaderStorageImageWriteWithoutFormat"),
        ("cbuffer C { float a; float3 b; };", "r[0] = b.y", "VK_KHR_relaxed_block_layout for 'C'"),
        ("StructuredBuffer<float3> a;", "r[0] = a[1].y", "scalarBlockLayout"),
    ],
    ids=["format", "relaxed", "scalar"],
)
def test_what_the_default_device_lacks_is_named(declaration, statement, need):
    source = (
        f"{declaration} RWStructuredBuffer<float> r; [numthreads(1, 1, 1)] void main() {{ {statement}; }}"
    )
    (warning,) = inline(source, file="a.cs.hlsl").warnings
    assert f"needs {need}, which SDL3 enables only through SDL_GPUVulkanOptions" in warning
    assert not inline(source, file="a.cs.hlsl", vulkan_version=1.2).warnings
