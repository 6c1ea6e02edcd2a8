"""Buffers with random offsets, strides and gaps. Each scalar is read, and must come from its own offset."""

import re
import struct

import pytest

import shadercc
from tests.support.generators.random_layouts import RandomLayout
from tests.support.native import spirv


@pytest.mark.parametrize("storage", ["Uniform", "StorageBuffer"])
@pytest.mark.parametrize("target", ["glsl450", "essl310"])
def test_floats(gl, target, storage):
    offsets = struct.pack("<16384f", *range(0, 65536, 4))
    for seed in range(60):
        layout = RandomLayout(seed, "%float", 4)
        leaves = [*layout.random.choices(layout.leaves, k=7), layout.leaves[-1]]
        found = gl.compute(layout.reader(storage, leaves), target, {0: bytes(32), 1: offsets})[0]
        assert list(struct.unpack("<8i", found)) == [offset for _, offset in leaves], seed


@pytest.mark.parametrize("storage", ["Uniform", "StorageBuffer"])
def test_floats_in_hlsl(verifier, storage):
    for seed in range(40):
        layout = RandomLayout(seed, "%float", 4)
        text = layout.reader(storage, [*layout.random.choices(layout.leaves, k=7), layout.leaves[-1]])
        # The inputs are a few eighths, so converting them to integers would hide most of their bits.
        module = shadercc.loads(text.replace(b"OpConvertFToS", b"OpBitcast"))
        assert str(verifier.verify(module, "hlsl51")) == "same", seed


def offset_in(members, path):
    """Returns the offset in a reflected block of the scalar at a GLSL path, such as `.a[1].b[0].y`."""
    offset, strides = 0, []
    for name, index in path:
        if member := next((each for each in members if each.name == name), None):
            offset, members, across = offset + member.offset, member.members, [member.matrix_stride, 2]
            strides = [
                *member.array_strides,
                *(across[:: -1 if member.row_major else 1] if across[0] else [2]),
            ]
        else:
            offset += strides.pop(0) * ("xyzw".index(name) if name else int(index))
    return offset


def test_halves_keep_their_offsets_through_glslang():
    """llvmpipe has no 16-bit types, so this asks glslang where the emitted expression points."""
    checked = 0
    for seed in range(40):
        layout = RandomLayout(seed, "%half", 2)
        text = layout.reader("StorageBuffer", layout.leaves[-1:], "%half = OpTypeFloat 16")
        code = shadercc.translate(shadercc.loads(text), "vkglsl").code
        if "words[" not in code:
            (expression,) = re.findall(r"int\(storage_buffer_0_1(\S+)\);", code)
            block = shadercc.translate(shadercc.loads(spirv(code)), "spirv").reflection.resources[1].block
            assert (
                offset_in(block.members, re.findall(r"\.(\w+)|\[(\d+)\]", expression)) == layout.leaves[-1][1]
            ), seed
            checked += 1
    assert checked > 30
