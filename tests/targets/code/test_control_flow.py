"""Control flow, phis and the order of effects, checked by running them."""

import pytest

from tests.support.cases import case
from tests.support.native import assembled, assert_compiles, spirv, translated
from tests.support.samples.control_flow import FROM_ASSEMBLY, FROM_GLSL
from tests.support.samples.snippets import BUFFER
from tests.support.shaders import kernel, on_compute_targets, plain_and_optimised, run_ints


def padded(numbers):
    return [*numbers, *[0] * (8 - len(numbers))]


@on_compute_targets
@plain_and_optimised
@pytest.mark.parametrize("name", FROM_GLSL)
def test_compiled(gl, name, prepare, target):
    source, before, after = FROM_GLSL[name]
    assert run_ints(gl, prepare(spirv(BUFFER + source)), target, before) == padded(after)


@on_compute_targets
@pytest.mark.parametrize("name", FROM_ASSEMBLY)
def test_assembled(gl, name, target):
    """These are not optimised, since spirv-opt miscompiles arms that meet before their merge."""
    body, before, after = FROM_ASSEMBLY[name]
    assert run_ints(gl, assembled(kernel(body)), target, before) == padded(after)


@on_compute_targets
def test_pointer_arguments_alias(gl, target):
    text = kernel(
        """%x = OpVariable %ptr_local Function %int_1 ; code
        %both = OpFunctionCall %int %set_then_get %x %x OpStore %at_0 %both
        %global = OpFunctionCall %int %set_then_get_global %g OpStore %at_1 %global""",
        declarations="""%ptr_private = OpTypePointer Private %int %g = OpVariable %ptr_private Private %int_2
        %fn_2 = OpTypeFunction %int %ptr_local %ptr_local %fn_1 = OpTypeFunction %int %ptr_private""",
        functions="""%set_then_get = OpFunction %int None %fn_2
        %a = OpFunctionParameter %ptr_local %b = OpFunctionParameter %ptr_local %l1 = OpLabel
        OpStore %a %int_7 %got = OpLoad %int %b OpReturnValue %got OpFunctionEnd
        %set_then_get_global = OpFunction %int None %fn_1 %p = OpFunctionParameter %ptr_private %l2 = OpLabel
        OpStore %p %int_9 %seen = OpLoad %int %g OpReturnValue %seen OpFunctionEnd""",
    )
    assert run_ints(gl, assembled(text), target, []) == padded([7, 9])


@on_compute_targets
@plain_and_optimised
def test_workgroup_memory_barriers_and_atomics(gl, prepare, target):
    source = case("targets/control_flow/workgroup_memory.comp")
    assert run_ints(gl, prepare(spirv(source)), target, [1, -2, 3, 4]) == [4, 3, -2, 1, 6, -2, -2, 1]


def test_deep_nesting():
    """This is only compiled, since llvmpipe ignores conditions that are nested this deep."""
    source = "void main() {" + "".join(f"if (d[0] > {n}) {{ d[1]++;" for n in range(300)) + "}" * 301
    result = translated(BUFFER + source, "glsl450")
    assert result.code.count("if (") == 300
    assert_compiles(result)
