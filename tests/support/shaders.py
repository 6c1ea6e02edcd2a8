"""Small compute shaders in assembly, for code that no front end writes, and checks on their results."""

import struct

import pytest

import shadercc
from tests.support.native import assembled, optimised

COMPUTE_TARGETS = ("glsl450", "essl310", "vkglsl")

plain_and_optimised = pytest.mark.parametrize("prepare", [bytes, optimised], ids=["plain", "optimised"])
on_compute_targets = pytest.mark.parametrize("target", COMPUTE_TARGETS)


def kernel(body, declarations="", annotations="", functions="", interface="", capabilities=""):
    """Returns a compute shader with a buffer of eight ints, whose elements %at_0 to %at_7 point to."""
    numbers = "\n".join(f"%int_{n} = OpConstant %int {n}" for n in range(11))
    pointers = "\n".join(f"%at_{n} = OpAccessChain %ptr_buffer %data %int_0 %int_{n}" for n in range(8))
    variables, _, code = body.rpartition("; code")
    return f"""OpCapability Shader {capabilities}
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" {interface}
OpExecutionMode %main LocalSize 1 1 1
{annotations}
OpDecorate %ints ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
{numbers}
%ints = OpTypeArray %int %int_8
%Data = OpTypeStruct %ints
%ptr_data = OpTypePointer StorageBuffer %Data
%ptr_buffer = OpTypePointer StorageBuffer %int
%ptr_local = OpTypePointer Function %int
%data = OpVariable %ptr_data StorageBuffer
{declarations}
{functions}
%main = OpFunction %void None %fn
%entry = OpLabel
{variables}
{pointers}
{code}
OpReturn
OpFunctionEnd
"""


def kernel_1_4(*parts, **named):
    """Assembles a `kernel` as SPIR-V 1.4, the first version that can compare pointers."""
    return assembled("; Version: 1.4\n" + kernel(*parts, interface="%data", **named))


def run_ints(gl, binary, target, numbers, **options):
    """Runs a shader on eight ints, the first of which are given."""
    data = struct.pack("<8I", *(each % 2**32 for each in [*numbers, *[0] * (8 - len(numbers))]))
    return list(struct.unpack("<8i", gl.compute(binary, target, {0: data}, **options)[0]))


def float_bits(number):
    return struct.unpack("<i", struct.pack("<f", number))[0]


def assert_same(verifier, binary, target):
    verdict = str(verifier.verify(shadercc.loads(binary), target))
    assert verdict == "same", verdict
