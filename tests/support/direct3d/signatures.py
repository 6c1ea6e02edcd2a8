"""Reads the signatures in FXC's and DXC's bytecode, and links stages by them as Direct3D does."""

import struct
from itertools import pairwise
from typing import NamedTuple

from tests.support import direct3d

# For each part of a container: its kind, the size of an element, and whether that starts with a stream.
_PARTS = {
    b"ISGN": ("inputs", 24, False), b"ISG1": ("inputs", 32, True),
    b"OSGN": ("outputs", 24, False), b"OSG5": ("outputs", 28, True), b"OSG1": ("outputs", 32, True),
    b"PCSG": ("patch", 24, False), b"PSG1": ("patch", 32, True),
}  # fmt: skip
_NO_REGISTER = 0xFFFFFFFF  # marks a value that no stage passes on
# The rasteriser supplies these to a pixel shader where the stage before it does not.
_GENERATED = (
    "SV_PRIMITIVEID", "SV_ISFRONTFACE", "SV_SAMPLEINDEX", "SV_COVERAGE", "SV_BARYCENTRICS",
    "SV_RENDERTARGETARRAYINDEX", "SV_VIEWPORTARRAYINDEX", "SV_SHADINGRATE",
)  # fmt: skip


class Element(NamedTuple):
    register: int
    mask: int
    type: int


def parts(bytecode):
    (count,) = struct.unpack_from("<I", bytecode, 28)
    for start in struct.unpack_from(f"<{count}I", bytecode, 32):
        name, size = struct.unpack_from("<4sI", bytecode, start)
        yield name, bytecode[start + 8 : start + 8 + size]


def signatures(bytecode):
    """Returns the elements of the first stream, by kind of signature, and then by semantic and index."""
    found = {"inputs": {}, "outputs": {}, "patch": {}}
    for name, content in parts(bytecode):
        kind, size, has_stream = _PARTS.get(name, (None, 0, False))
        count, first = struct.unpack_from("<2I", content) if kind else (0, 0)
        for at in (first + each * size for each in range(count)):
            text, index, _, type, register, mask = struct.unpack_from("<5IB", content, at + 4 * has_stream)
            if not (has_stream and content[at]):
                semantic = content[text:].partition(b"\0")[0].decode().upper()
                found[kind][semantic, index] = Element(register, mask, type)
    return found


def link_errors(stages):
    """Lists the mismatches between stages, each given as its code and reflection, in pipeline order."""
    compiled = [
        (
            each["stage"],
            signatures(direct3d.compiled(code, each["stage"], each["target"], *each["compiler_flags"])),
        )
        for code, each in stages
    ]
    errors = []
    for (writer, written), (reader, read) in pairwise(compiled):
        # A mesh's outputs, of vertices and of primitives, link by name alone.
        outputs = written["outputs"] | (written["patch"] if writer == "mesh" else {})
        for key, element in read["inputs"].items():
            is_generated = reader == "fragment" and key[0] in _GENERATED
            if key not in outputs and (is_generated or element.register == _NO_REGISTER):
                continue
            if key not in outputs or not _fits(element, outputs[key], writer == "mesh"):
                errors.append(f"the {reader} shader reads {key} as {element}, not as {outputs.get(key)}")
        if reader == "tessellation_evaluation" and read["patch"] != written["patch"]:
            errors.append(f"the patch constants are {written['patch']}, but are read as {read['patch']}")
    return errors


def _fits(read, written, is_by_name):
    is_there = is_by_name or (read.register == written.register and not read.mask & ~written.mask)
    return is_there and read.type == written.type
