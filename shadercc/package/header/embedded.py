"""Embeds code in a header as C arrays, with tables of them indexed by variant key."""

import struct
from collections.abc import Mapping

from shadercc.package.header.c_text import string_literal
from shadercc.package.items import Item
from shadercc.targets.namer import Namer

CODE_TYPE = """

#ifndef SHADERCC_CODE
#define SHADERCC_CODE
/* Text ends in a NUL, which its size does not count. A variant that was not built has no data. */
typedef struct shadercc_code {
    const void *data;
    size_t size;
    const char *entry_point;
} shadercc_code;
#endif"""
_BYTES_IN_A_LINE = 32


class Embedder:
    def __init__(self, namer: Namer, lines: list[str]) -> None:
        self._namer = namer
        self._lines = lines

    def table(self, preferred_name: str, entries: Mapping[int, tuple[Item, str]], length: int) -> None:
        """Declares a table of code. `entries` maps each variant key to its item and entry point."""
        rows = ["{NULL, 0, NULL}"] * length
        for key, (item, entry_point) in entries.items():
            array = self._array(item, f"{preferred_name}_code")
            rows[key] = f"{{{array}, {len(item.code)}, {string_literal(entry_point)}}}"
        name = self._namer.name_global(object(), preferred_name, "")
        self._lines += [
            "",
            f"static const shadercc_code {name}[{length}] = {{",
            *(f"    {each}," for each in rows),
            "};",
        ]

    def _array(self, item: Item, preferred_name: str) -> str:
        """Declares an array of the item's code, once for identical code, and returns its name.

        The array holds numbers, since compilers limit the length of a string literal.
        """
        is_spirv = item.format == "spv"
        if name := self._namer.get((item.code, is_spirv)):
            return name
        name = self._namer.name_global((item.code, is_spirv), preferred_name, "")
        numbers = struct.unpack(f"<{len(item.code) // 4}I", item.code) if is_spirv else (*item.code, 0)
        step = _BYTES_IN_A_LINE // (4 if is_spirv else 1)
        rows = (
            ",".join(f"{each}{'u' * is_spirv}" for each in numbers[at : at + step])
            for at in range(0, len(numbers), step)
        )
        type = "uint32_t" if is_spirv else "unsigned char"
        self._lines += ["", f"static const {type} {name}[] = {{", *(f"    {each}," for each in rows), "};"]
        return name
