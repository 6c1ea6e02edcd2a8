"""Buffer device addresses in MSL, run on the stand-in for Metal's library."""

import re
import struct

import numpy as np
import pytest

import shadercc
from shadercc.verify.runners.metal.binding import memory
from tests.support.cases import case
from tests.support.generators.random_layouts import RandomLayout
from tests.support.runners.metal import (
    address,
    dispatched,
    floats,
    msl,
    msl_from_slang,
)
from tests.support.samples.snippets import DEVICE_ADDRESSES
from tests.support.shaders import plain_and_optimised


@plain_and_optimised
def test_a_list_is_followed_and_changed(prepare):
    source = case("targets/msl/device_addresses/linked_list.comp")
    last = memory(struct.pack("<QIf16x", 0, 10, 2))
    first = memory(address(last) + struct.pack("<If16x", 20, 0.5))
    assert dispatched(msl(source, prepare=prepare), {0: address(first) + bytes(16)})[2:].tolist() == [2.5] * 4
    assert struct.unpack("<8xI5f", first) == (26, 0.5, 0, 0.5, 1, 1.5)
    assert struct.unpack("<8xI5f", last) == (16, 2, 0, 2, 4, 6)


@pytest.mark.parametrize("qualifier", ["", "coherent"])
@pytest.mark.parametrize("target", ["msl30", "msl32"])
def test_a_block_that_is_aligned_only_as_its_scalars_keeps_its_layout(qualifier, target):
    source = f"""{DEVICE_ADDRESSES} struct Item {{ vec3 v; float f; vec2 w; }};
    layout(buffer_reference, scalar, buffer_reference_align = 4) {qualifier} buffer Far {{
        vec4 head; layout(row_major) mat2x3 m; Item items[];
    }};
    layout(binding = 0) buffer Root {{ Far far; vec2 got; }};
    void main() {{
        got = vec2(far.m[1].z, far.head.w);
        Item item = far.items[1]; item.v += far.m[0]; far.items[0] = item; far.head.yz = item.w;
    }}"""
    far, result = memory(np.arange(-1, 22, dtype="f4").tobytes()), msl(source, target=target)
    assert dispatched(result, {0: address(far, 4) + bytes(8)})[2:].tolist() == [9, 3]
    assert floats(far)[:17] == [-1, 0, 20, 21, 3, 4, 5, 6, 7, 8, 9, 20, 23, 26, 19, 20, 21]
    assert "packed_float4 head" in result.code
    assert "struct [[gnu::may_alias]] Far {" in result.code


@pytest.mark.parametrize("alignment", [4, 8, 16])
def test_random_layouts_at_an_address(alignment):
    offsets = memory(np.arange(-alignment, 65536, 4, "f4").tobytes())
    low, high = struct.unpack("<2I", address(offsets, alignment))
    words = f"%word = OpTypeInt 32 0 %words = OpTypeVector %word 2 %low = OpConstant %word {low} "
    words += f"%high = OpConstant %word {high} %address = OpConstantComposite %words %low %high"
    for seed in range(alignment * 100, alignment * 100 + 8):
        layout = RandomLayout(seed, "%float", 4)
        leaves = [*layout.random.choices(layout.leaves, k=7), layout.leaves[-1]]
        text = layout.reader("PhysicalStorageBuffer", leaves).decode()
        text = re.sub(r"%random = OpVariable \S+ \w+", words, text).replace(
            "OpDecorate %random Binding 1", ""
        )
        text = text.replace("%p0 =", "%random = OpBitcast %ptr_block %address %p0 =")
        text = re.sub(r"OpLoad %float %p\d", rf"\g<0> Aligned {alignment}", text)
        found = dispatched(shadercc.translate(shadercc.loads(text), "msl30"), {0: bytes(32)}, "i4")
        assert found.tolist() == [offset for _, offset in leaves], seed


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize("optimize", [False, True])
def test_slangs_pointers(optimize):
    source = case("targets/msl/device_addresses/pointers.slang")
    form = struct.Struct("<3fHBx2f")
    vertices = memory(b"".join(form.pack(n, n, n, 100 * n, n, 10 + n, 0) for n in range(4)))
    counts = memory(bytes(8))
    dispatched(msl_from_slang(source, "comp", optimize), {0: address(vertices) + address(counts)})
    assert list(form.iter_unpack(vertices))[2:] == [(3, 3, 3, 300, 4, 13, 0), (2, 13, 2, 200, 2, 12, 0)]
    assert counts.view("u4").tolist() == [0, 400]
