"""A malformed module gives a ShaderError that names the cause and the location."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shadercc
from shadercc import ShaderError
from tests.mutations import count_translations, damaged, seed_modules
from tests.support.generators.large_modules import descriptor_array
from tests.support.shaders import kernel

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

HERE = "; here\n"
VECTORS = """%v2 = OpTypeVector %float 2 %v4 = OpTypeVector %float 4 %one = OpConstant %float 1
%ones = OpConstantComposite %v2 %one %one %true = OpConstantTrue %bool\n"""
IMAGE = f"""{VECTORS} %Image = OpTypeImage %float 2D 0 0 0 1 Unknown %Both = OpTypeSampledImage %Image
%ptr_both = OpTypePointer UniformConstant %Both %both = OpVariable %ptr_both UniformConstant"""
LOADED = "%t = OpLoad %Both %both\n"
TAKES_INT = """%fn_int = OpTypeFunction %int %int %f = OpFunction %int None %fn_int
%p = OpFunctionParameter %int %l = OpLabel\n"""


def buffer_of(member, annotations):
    return kernel(
        "%p = OpCopyObject %ptr_more %more %w = OpLoad %More %p OpStore %p %w",
        f"%More = OpTypeStruct {member} %ptr_more = OpTypePointer StorageBuffer %More\n"
        f"%more = OpVariable %ptr_more StorageBuffer {HERE}",
        f"OpDecorate %More Block {annotations}",
    )


def with_input(type, annotations):
    declarations = f"{VECTORS} %ptr_in = OpTypePointer Input {type}\n%in = OpVariable %ptr_in Input {HERE}"
    return kernel("", declarations, annotations, interface="%in")


CASES = {
    "%nothing is never defined": kernel(f"OpStore %at_0 %nothing {HERE}"),
    "%int_1 is already defined": kernel(f"%int_1 = OpCopyObject %int %int_2 {HERE}"),
    "OpIAdd cannot give int from int and float": kernel(f"%x = OpIAdd %int %int_1 %one {HERE}", VECTORS),
    "OpFAdd needs a value, not the result of OpTypeInt": kernel(
        f"%x = OpFAdd %float %int %one {HERE}", VECTORS
    ),
    "Cross cannot give vec2<float> from": kernel(
        f"%x = OpExtInst %v2 %glsl Cross %ones %ones {HERE}", VECTORS
    ),
    "OpIAddCarry cannot give int": kernel(f"%x = OpIAddCarry %int %int_1 %int_1 {HERE}"),
    "cannot give the bits of vec2<float> as int": kernel(f"%x = OpBitcast %int %ones {HERE}", VECTORS),
    "vec4<float> has 4 parts, and OpCompositeConstruct gives it 3": kernel(
        f"%x = OpCompositeConstruct %v4 %ones %one {HERE}", VECTORS
    ),
    "the result type of OpCompositeExtract must be float, not int": kernel(
        f"%x = OpCompositeExtract %int %ones 0 {HERE}", VECTORS
    ),
    "OpSelect cannot give int from int and float": kernel(
        f"%x = OpSelect %int %true %int_1 %one {HERE}", VECTORS
    ),
    "an index of OpAccessChain must be an integer": kernel(
        f"%x = OpAccessChain %ptr_buffer %data %int_0 %one {HERE}", VECTORS
    ),
    "the value of OpAtomicIAdd must be int, not uint": kernel(
        f"%u = OpBitcast %uint %int_1\n%x = OpAtomicIAdd %uint %at_0 %int_1 %int_0 %u {HERE}"
    ),
    "needs the operand Lod or Grad": kernel(
        f"{LOADED} %x = OpImageSampleExplicitLod %v4 %t %ones None {HERE}", IMAGE
    ),
    "needs float for its lod, not int": kernel(
        f"{LOADED} %x = OpImageSampleExplicitLod %v4 %t %ones Lod %int_0 {HERE}", IMAGE
    ),
    "OpImageWrite does not apply to this kind of image": kernel(
        f"{LOADED} OpImageWrite %t %ones %one {HERE}", IMAGE
    ),
    "needs an image with a sampler": kernel(
        f"{LOADED} %i = OpLoad %Image %alone\n%x = OpImageSampleExplicitLod %v4 %i %ones Lod %one {HERE}",
        f"{IMAGE} %ptr_image = OpTypePointer UniformConstant %Image\n"
        "%alone = OpVariable %ptr_image UniformConstant",
    ),
    "OpTypeStruct depends on itself": kernel(
        "%x = OpUndef %A", f"%A = OpTypeStruct %B {HERE} %B = OpTypeArray %A %int_2"
    ),
    "OpConstantTrue cannot give int": kernel("OpStore %at_0 %k", f"%k = OpConstantTrue %int {HERE}"),
    "this call is recursive": kernel(
        "%x = OpFunctionCall %int %f %int_1",
        functions=f"{TAKES_INT} %r = OpFunctionCall %int %f %p {HERE} OpReturnValue %r OpFunctionEnd",
    ),
    "an argument of OpFunctionCall must be int, not float": kernel(
        f"%x = OpFunctionCall %int %f %one {HERE}",
        VECTORS,
        functions=f"{TAKES_INT} OpReturnValue %p OpFunctionEnd",
    ),
    "the value of OpReturn must be int, not void": kernel(
        "%x = OpFunctionCall %int %f %int_1", functions=f"{TAKES_INT} OpReturn {HERE} OpFunctionEnd"
    ),
    "each value of OpPhi must be int, not float": kernel(
        f"OpBranch %next %next = OpLabel\n%x = OpPhi %int %one %entry {HERE}", VECTORS
    ),
    "control flow is not structured": kernel(
        f"OpBranch %a\n%a = OpLabel {HERE} OpBranch %b %b = OpLabel OpBranch %a %end = OpLabel"
    ),
    "a compute shader cannot have this OpKill": kernel(f"OpKill {HERE} %end = OpLabel"),
    "is an OpenCL kernel": kernel("").replace('GLCompute %main "main"', f'Kernel %main "main" {HERE}'),
    "lacks an Offset": buffer_of("%int", ""),
    "is not aligned to the size of int": buffer_of("%int", "OpMemberDecorate %More 0 Offset 2"),
    "is a boolean, which has no layout": buffer_of("%bool", "OpMemberDecorate %More 0 Offset 0"),
    "the type variable pointer is not translated": with_input("%ptr_local", "OpDecorate %in Location 0"),
    "has neither a Location nor a BuiltIn": with_input("%float", ""),
    "reaches past location 4095": with_input("%float", "OpDecorate %in Location 4000000000"),
    "has the built-in WorkgroupId with a wrong type": with_input("%v2", "OpDecorate %in BuiltIn WorkgroupId"),
}


@pytest.mark.parametrize("cause", CASES)
def test_an_error_has_its_cause_and_its_line(cause):
    with pytest.raises(ShaderError) as raised:
        shadercc.translate(shadercc.loads(CASES[cause], file="a.spvasm"), "vkglsl")
    assert cause in raised.value.cause
    assert raised.value.file == "a.spvasm"
    assert CASES[cause].splitlines()[raised.value.line - 1].endswith(HERE.strip())


def binary():
    return shadercc.translate(shadercc.loads(kernel("OpStore %at_0 %int_7")), "spirv").code


@pytest.mark.parametrize(
    ("word", "value", "cause"),
    [
        (3, 2**32 - 1, "the bound on ids is 4,294,967,295, and the limit is 4,194,303"),
        (3, 5, "the id 6 is not above 0 and below the bound, 5"),
        (5, 17, "OpCapability cannot have a word count of 0"),
        (5, 0xFFFF0011, "the module is cut short"),
        (5, 0x0002FFFE, "65534 is not an opcode"),
    ],
)
def test_a_wrong_word_is_named(word, value, cause):
    data = bytearray(binary())
    struct.pack_into("<I", data, 4 * word, value)
    with pytest.raises(ShaderError, match=f"a.spv: error: {cause}"):
        shadercc.loads(bytes(data), file="a.spv")


def test_no_truncated_module_is_translated():
    data = binary()
    assert [end for end in range(len(data) + 1) if count_translations(data[:end], ["wgsl"])] == [len(data)]


def test_a_refusal_of_a_resource_names_its_line():
    text = descriptor_array(4)
    with pytest.raises(ShaderError, match="SDL3 binds no arrays") as raised:
        shadercc.translate(shadercc.loads(text), "spirv", bindings="sdl3")
    assert "%more = OpVariable" in text.splitlines()[raised.value.line - 1]


@pytest.mark.usefixtures("shaderc")
@seeded
@given(st.integers(0, 2**32))
def test_a_mutated_module_gives_a_translation_or_an_error_with_a_location(seed):
    count_translations(damaged(seed, seed_modules()))


@seeded
@given(
    st.lists(
        st.integers(0, 400) | st.builds(lambda a, b: a << 16 | b, st.integers(1, 5), st.integers(0, 400))
    )
)
def test_random_words_after_a_header_give_an_error(words):
    assert count_translations(binary()[:20] + struct.pack(f"<{len(words)}I", *words), ["wgsl"]) == 0
