"""Writes the function that gives an OpenGL source's loose uniforms their initial values.

It copies bit patterns, since no literal suits every type of the user's, and C99 has none for a NaN.
"""

import math
import struct
from collections.abc import Iterator, Sequence
from itertools import product

from shadercc.package.header.c_text import joined
from shadercc.package.header.constants import Json
from shadercc.package.header.member_parts import Member
from shadercc.spirv.opengl_notes import DEFAULT_BLOCK_NAMES

_FORMATS = {"float32": "<f", "float64": "<d", "int32": "<i", "uint32": "<I"}
_WORDS_IN_LINE = 8


def holds_loose_uniforms(resource: Json) -> bool:
    name = resource["block"]["name"]
    return name in DEFAULT_BLOCK_NAMES and resource.get("name") == name.lower()


def initial_value_function(name: str, struct_name: str, members: Sequence[Member]) -> Iterator[str]:
    """Yields the lines of a function that returns the struct. As on OpenGL, all else in it is zero."""
    yield from ("", f"static inline {struct_name} {name}(void) {{", f"    {struct_name} block;")
    yield "    memset((void *)&block, 0, sizeof block);"
    for member in (each for each in members if each.get("initial_value")):
        words = [f"0x{word:08X}" for (word,) in struct.iter_unpack("<I", _initial_bytes(member))]
        rows = (", ".join(words[at : at + _WORDS_IN_LINE]) for at in range(0, len(words), _WORDS_IN_LINE))
        yield f"    {{ /* {joined(member['name'])} */"
        yield "        static const uint32_t words[] = {" + ",\n            ".join(rows) + "};"
        yield f"        memcpy((char *)&block + {member['offset']}, words, sizeof words);"
        yield "    }"
    yield from ("    return block;", "}")


def _initial_bytes(member: Member) -> bytearray:
    data = bytearray(member["size"])
    for (offset, format), value in zip(_scalars(member, 0), member["initial_value"], strict=True):
        struct.pack_into(format, data, offset, float(value) if isinstance(value, str) else value)
    return data


def _scalars(member: Member, start: int) -> Iterator[tuple[int, str]]:
    """Yields the offset and the format of each scalar, in the order of `initial_value`."""
    type = member["type"]
    for indices in product(*map(range, type["array"])):
        element = start + sum(map(math.prod, zip(indices, member["array_strides"], strict=True)))
        if type["scalar"] == "struct":
            for each in member["members"]:
                yield from _scalars(each, element + each["offset"])
            continue
        format = _FORMATS[type["scalar"]]
        for column, row in product(range(type["columns"]), range(type["components"])):
            yield element + column * (member["matrix_stride"] or 0) + row * struct.calcsize(format), format
