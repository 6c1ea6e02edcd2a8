"""Code as C arrays, and tables of it by variant key."""

import struct
from collections.abc import Mapping

from shadercc.package.header.c_text import string_literal
from shadercc.package.items import Item
from shadercc.targets.printing.namer import Namer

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

    def table(self, wish: str, entries: Mapping[int, tuple[Item, str]], length: int) -> None:
        """`entries` has each key's item and entry point."""
        rows = ["{NULL, 0, NULL}"] * length
        for key, (item, entry_point) in entries.items():
            rows[key] = (
                f"{{{self._array(item, f'{wish}_code')}, {len(item.code)}, {string_literal(entry_point)}}}"
            )
        name = self._namer.name_global(object(), wish, "")
        self._lines += [
            "",
            f"static const shadercc_code {name}[{length}] = {{",
            *(f"    {each}," for each in rows),
            "};",
        ]

    def _array(self, item: Item, wish: str) -> str:
        """Identical code is there once. Numbers, since compilers limit the length of a string."""
        is_spirv = item.format == "spv"
        if name := self._namer.get((item.code, is_spirv)):
            return name
        name = self._namer.name_global((item.code, is_spirv), wish, "")
        numbers = struct.unpack(f"<{len(item.code) // 4}I", item.code) if is_spirv else (*item.code, 0)
        step = _BYTES_IN_A_LINE // (4 if is_spirv else 1)
        rows = (
            ",".join(f"{each}{'u' * is_spirv}" for each in numbers[at : at + step])
            for at in range(0, len(numbers), step)
        )
        type = "uint32_t" if is_spirv else "unsigned char"
        self._lines += ["", f"static const {type} {name}[] = {{", *(f"    {each}," for each in rows), "};"]
        return name
