"""Blocks that keep their layout, and struct types that equal one another."""

import shadercc
from tests.support.native import assembled
from tests.support.shaders import kernel, on_compute_targets, run_ints


@on_compute_targets
def test_a_block_is_loaded_and_stored_whole(gl, target):
    body = """%old = OpLoad %Data %data %third = OpCompositeExtract %int %old 0 2
    %new = OpCompositeInsert %Data %third %old 0 0 OpStore %data %new OpStore %at_1 %int_9"""
    assert run_ints(gl, assembled(kernel(body)), target, [1, 2, 3, 4]) == [3, 9, 3, 4, 0, 0, 0, 0]


def test_equal_structs_of_one_module_stay_two_in_every_module():
    names = 'OpName %A "Pair" OpName %B "Pair" OpName %a "a" OpName %b "b"'
    types = """%A = OpTypeStruct %int %int %ptr_a = OpTypePointer Private %A %a = OpVariable %ptr_a Private
    %B = OpTypeStruct %int %int %ptr_b = OpTypePointer Private %B %b = OpVariable %ptr_b Private"""
    body = """%x = OpLoad %A %a %x0 = OpCompositeExtract %int %x 0 OpStore %at_0 %x0
    %y = OpLoad %B %b %y0 = OpCompositeExtract %int %y 0 OpStore %at_1 %y0"""
    for _ in range(2):
        code = shadercc.translate(shadercc.loads(kernel(body, types, names)), "glsl450").code
        assert "\nPair a;\nPair_1 b;\n" in code
