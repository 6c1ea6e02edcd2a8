"""Features whose nearest equivalent on a target differs slightly from Vulkan's."""

import re
from dataclasses import replace

import pytest

import shadercc
from tests.support import direct3d
from tests.support.native import spirv
from tests.support.runners.hlsl_sources import load
from tests.support.samples.snippets import ATOMICS

OUT = "layout(location = 0) out vec4 color;"
# Each is a declaration and a value that make a shader run for each sample.
PER_SAMPLE = {
    "number": ("", "gl_SampleID"),
    "input": ("layout(location = 0) sample in float x;", "x"),
    "flat input": ("layout(location = 0) flat sample in float x;", "x"),
}


def fragment(declaration, value):
    return shadercc.loads(spirv(f"{OUT} {declaration} void main() {{ color = vec4({value}); }}", "frag"))


@pytest.mark.parametrize("cause", PER_SAMPLE)
def test_a_sample_sees_only_its_own_bit_of_direct3ds_coverage(verifier, cause):
    declaration, value = PER_SAMPLE[cause]
    module = fragment(declaration, f"gl_SampleMaskIn[0], {value}, 0, 1")
    result = shadercc.translate(module, "hlsl60")
    # The code runs on Vulkan, so the other samples of the pixel are put in by hand.
    name = re.search(r"(\w+) : SV_Coverage", result.code)[1]
    code, count = re.subn(rf"stage_input\.{name}", r"(\g<0> | 14u)", result.code)
    assert count == 1
    assert str(verifier.verify(module, "hlsl60", translation=replace(result, code=code))) == "same"


@pytest.mark.parametrize("cause", PER_SAMPLE)
def test_direct3d_is_asked_for_the_position_of_the_sample(verifier, cause):
    declaration, value = PER_SAMPLE[cause]
    module = fragment(declaration, f"gl_FragCoord.xyz, {value}")
    assert "sample float4 position : SV_Position" in shadercc.translate(module, "hlsl60").code
    assert str(verifier.verify(module, "hlsl60")) == "same"


# These ask for samples with no use for the sample's number.
ONLY_ASKING = {"flat input": PER_SAMPLE["flat input"][0], "unused": "float x = 1; int unused = gl_SampleID;"}


@pytest.mark.parametrize("cause", ONLY_ASKING)
@pytest.mark.parametrize("target", ["glsl450", "essl320", "vkglsl", "hlsl60", "msl30"])
def test_asking_for_samples_moves_the_position_to_them(verifier, target, cause):
    module = fragment(ONLY_ASKING[cause], "fract(gl_FragCoord.xy), x, 1")
    assert str(verifier.verify(module, target)) == "same"
    at_centre = shadercc.translate(fragment("const float x = 1;", "fract(gl_FragCoord.xy), x, 1"), target)
    assert "component 0" in str(verifier.verify(module, target, translation=at_centre))


@pytest.mark.parametrize("cause", ONLY_ASKING)
def test_fxc_keeps_the_request_for_samples(cause):
    code = shadercc.translate(fragment(ONLY_ASKING[cause], "x"), "hlsl50").code
    assert "sample frequency" in direct3d.disassembled(direct3d.compiled(code, "fragment", "hlsl50"))


@pytest.mark.parametrize("target", ["glsl450", "hlsl60", "msl30"])
def test_an_hlsl_source_may_ask_for_samples_on_its_position(verifier, hlsl_front_end, target):
    text = "float4 main(sample float4 p : SV_Position) : SV_Target { return float4(frac(p.xy), 0, 1); }"
    assert str(verifier.verify(load(text, "fragment", hlsl_front_end), target)) == "same"


def test_an_array_of_inputs_is_verified_where_there_are_no_arrays_of_arrays(verifier):
    module = fragment("layout(location = 0) in float a[2];", "a[0], a[1], 0, 1")
    assert str(verifier.verify(module, "essl300")) == "same"


def test_a_pixel_keeps_its_centre_and_all_of_its_coverage():
    code = shadercc.translate(fragment("", "gl_FragCoord.xyz, gl_SampleMaskIn[0]"), "hlsl60").code
    assert not re.search(r"sample float4|SV_SampleIndex", code)


@pytest.mark.parametrize("target", ["vkglsl", "hlsl60", "msl30", "wgsl"])
def test_an_atomic_load_leaves_minus_zero_as_it_is(verifier, target):
    source = f"""{ATOMICS} layout(binding = 0) buffer B {{ float f; uint zero, first, second; }};
    void main() {{
        f = uintBitsToFloat(0x80000000u | zero >> 31 >> 1);
        first = floatBitsToUint(LOAD(f)); second = floatBitsToUint(LOAD(f));
    }}"""
    assert str(verifier.verify(shadercc.loads(spirv(source)), target)) == "same"


@pytest.mark.parametrize("target", ["glsl450", "vkglsl", "hlsl50", "hlsl60", "msl30", "wgsl"])
def test_an_atomic_load_from_a_read_only_buffer(verifier, target):
    source = f"""{ATOMICS} layout(binding = 0) readonly buffer A {{ uint u; int i[2]; }};
    layout(binding = 1) buffer B {{ ivec2 r; }};
    void main() {{ r = ivec2(LOAD(u), LOAD(i[1])); }}"""
    assert str(verifier.verify(shadercc.loads(spirv(source)), target)) == "same"


@pytest.mark.parametrize("target", ["vkglsl", "glsl450"])
def test_a_constant_index_into_an_array_of_computed_length(verifier, target):
    source = """layout(constant_id = 0) const int N = 3; layout(binding = 0) buffer Data { int d[4]; };
    void main() { int a[N * 2]; for (int i = 0; i < N * 2; i++) a[i] = d[0] + i; d[1] = a[4]; }"""
    assert str(verifier.verify(shadercc.loads(spirv(source)), target)) == "same"


def test_arrays_of_arrays_of_descriptors_are_refused():
    declarations = "layout(binding = 0) uniform sampler2D maps[2][3];"
    with pytest.raises(shadercc.ShaderError, match="an array of arrays of descriptors"):
        shadercc.translate(fragment(declarations, "texture(maps[1][2], vec2(0))"), "msl30")
