"""Variable pointers, which become indices into one array."""

import pytest

from tests.support.shaders import kernel_1_4, run_ints

VARIABLE = 'OpCapability VariablePointers OpExtension "SPV_KHR_variable_pointers"'
CHOSEN = """%first = OpLoad %int %at_0 %test = OpSLessThan %bool %first %int_2
%p = OpSelect %ptr_buffer %test %at_1 %at_3"""
POINTERS = {
    "select": (f"{CHOSEN} OpStore %at_0 %int_9 OpStore %p %int_10", [9, 10, 3, 4, 5, 6, 7, 8]),
    "step": (
        f"""{CHOSEN} %q = OpPtrAccessChain %ptr_buffer %p %int_4 %back = OpSNegate %int %first
        %r = OpPtrAccessChain %ptr_buffer %q %back OpStore %q %int_0 OpStore %r %int_10""",
        [1, 2, 3, 4, 10, 0, 7, 8],
    ),
    "equality and difference": (
        f"""{CHOSEN} %same = OpPtrEqual %bool %p %at_1 %other = OpPtrNotEqual %bool %p %at_1
        %a = OpSelect %int %same %int_9 %int_0 %b = OpSelect %int %other %int_9 %int_0
        %c = OpPtrDiff %int %p %at_6 OpStore %at_5 %a OpStore %at_6 %b OpStore %at_7 %c""",
        [1, 2, 3, 4, 5, 9, 0, -5],
    ),
    "phis that swap": (
        """OpBranch %head %head = OpLabel
        %p = OpPhi %ptr_buffer %at_0 %entry %q %body %q = OpPhi %ptr_buffer %at_4 %entry %next %body
        %more = OpPtrNotEqual %bool %p %at_2 OpLoopMerge %end %body None OpBranchConditional %more %body %end
        %body = OpLabel %next = OpPtrAccessChain %ptr_buffer %p %int_1 %old = OpLoad %int %p
        %new = OpIMul %int %old %int_10 OpStore %p %new OpBranch %head %end = OpLabel OpStore %q %int_0""",
        [10, 20, 3, 4, 50, 60, 0, 8],
    ),
}


@pytest.mark.parametrize("target", ["vkglsl", "glsl450", "essl310"])
@pytest.mark.parametrize("name", POINTERS)
def test_variable_pointers(gl, name, target):
    code, expected = POINTERS[name]
    binary = kernel_1_4(code, annotations="OpDecorate %ptr_buffer ArrayStride 4", capabilities=VARIABLE)
    assert run_ints(gl, binary, target, range(1, 9)) == expected
