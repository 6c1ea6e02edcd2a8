"""Packs of made-up items, and the three readers behind one interface.

A reader takes packs and lookups. For each pack it gives the kind of error that opening it gave, or a list
with each lookup's kind of error or `Found`.
"""

import json
import re
import shutil
import struct
import zlib
from itertools import product
from pathlib import Path
from typing import NamedTuple

import shadercc
from shadercc.package.items import Item
from shadercc.package.pack.writer import pack_bytes
from shadercc.package.variant_text import variant_text
from tests.support.native import require_zlib, tool

FOLDER = Path(__file__).with_name("pack_readers")
STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic")
SANITIZED = ("-g", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")

_KINDS = {
    "not a pack": "not a shader pack",
    "newer": "newer",
    "cut": "cut short",
    "compressed": "is compressed; use",
    "limit": "over the limit",
    "memory": "not enough memory",
    "reflection": "reflection is wrong",
    "damaged": "is damaged",
    "target needed": "name one",
    "malformed": "each axis once",
    "not built": "not built",
    **{kind: f"has no (such )?{kind}" for kind in ("name", "target", "stage", "axis", "value")},
}


class Lookup(NamedTuple):
    name: str
    stage: str
    variant: dict | str | None = None  # text only for C
    target: str | None = None


class Found(NamedTuple):
    format: str
    code: bytes
    reflection: dict | None


def item(name, stage="vertex", target="spirv", axes=None, variant=None, code=b"code", format="spv"):
    reflection = json.dumps({"version": 1, "stage": stage}, indent=2) + "\n"
    return Item(name, target, axes or {}, variant or {}, format, code, reflection.encode())


def every_variant(name, axes, **settings):
    """Returns an item for each combination of the axes, whose code is the text of its values."""
    variants = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    return [
        item(name, axes=axes, variant=each, code=" ".join(each.values()).encode(), **settings)
        for each in variants
    ]


def packed(items, compress=True):
    return pack_bytes(((f"item {index}", each) for index, each in enumerate(items)), compress)


def with_checksum(pack):
    return bytes(pack[:12]) + struct.pack("<I", zlib.crc32(pack[16:])) + bytes(pack[16:])


def kind_of(message):
    return next(kind for kind, pattern in _KINDS.items() if re.search(pattern, message))


def read_in_python(packs, lookups):
    def find(pack, lookup):
        try:
            entry = pack.find(*lookup)
        except shadercc.ShaderError as error:
            assert isinstance(error, LookupError) == ("damaged" not in error.cause)
            return kind_of(error.cause)
        return Found(entry.format, entry.code, entry.reflection)

    def answers(data):
        try:
            pack = shadercc.Pack(data)
        except shadercc.ShaderError as error:
            return kind_of(error.cause)
        return [find(pack, each) for each in lookups]

    return [answers(each) for each in packs]


def agreed_answers(packs, lookups, c, javascript):
    """Returns Python's answers, once the other readers have given the same."""
    expected = read_in_python(packs, lookups)
    for pack, ours, in_javascript, in_c in zip(
        packs, expected, javascript(packs, lookups), c(packs, lookups), strict=True
    ):
        assert in_javascript == ours, pack.hex()
        if isinstance(ours, list) and isinstance(in_c, list):  # C hands reflection over unread
            pairs = zip(ours, in_c, strict=True)
            in_c = [
                each if each == "reflection" and isinstance(other, Found) else other for each, other in pairs
            ]
        assert in_c == ours, pack.hex()
    return expected


class JavaScriptReader:
    def __init__(self, folder):
        # Older versions of node take only this suffix for a module.
        shutil.copy(Path(shadercc.reader_folder(), "shadercc_pack.js"), folder / "shadercc_pack.mjs")
        self._driver = shutil.copy(FOLDER / "driver.mjs", folder)

    def __call__(self, packs, lookups, opener="open", method="load"):
        hexadecimal = [each.hex() for each in packs]
        request = json.dumps({"packs": hexadecimal, "lookups": lookups, "opener": opener, "method": method})
        return [
            kind_of(answers) if isinstance(answers, str) else [self._answer(each) for each in answers]
            for answers in json.loads(tool("node", self._driver, stdin=request.encode()))
        ]

    def _answer(self, answer):
        if isinstance(answer, str):
            return kind_of(answer)
        return Found(answer[0], bytes.fromhex(answer[1]), answer[2])


class CReader:
    def __init__(self, folder, compiler, *flags):
        self._driver = str(folder / "driver")
        require_zlib(compiler)
        tool(compiler, *flags, "-I", shadercc.reader_folder(), FOLDER / "driver.c", "-o", self._driver, "-lz")

    def __call__(self, packs, lookups, opener="open_with", method="load"):
        finds = [self.line(method, each) for each in lookups]
        lines = iter(self.run(line for each in packs for line in (f"{opener} x{each.hex()}", *finds)))
        results = []
        for opened in lines:
            answers = [self._answer(next(lines)) for _ in lookups]
            assert opened == "no error" or set(answers) <= {"name"}
            results.append(answers if opened == "no error" else kind_of(opened))
        return results

    def run(self, lines):
        return tool(self._driver, stdin="".join(f"{each}\n" for each in lines).encode()).decode().splitlines()

    def line(self, method, lookup):
        return " ".join([method, *map(self._word, lookup)])

    def _word(self, text):
        if isinstance(text, dict):
            text = variant_text({axis: str(value) for axis, value in text.items()})
        return "-" if text is None else f"x{text.encode().hex()}"

    def _answer(self, line):
        if not line.startswith("found"):
            return kind_of(line)
        format, code, reflection = (bytes.fromhex(each[1:]) for each in line.split()[1:])
        try:
            return Found(format.decode(), code, json.loads(reflection.decode()))
        except ValueError:
            return Found(format.decode(), code, None)
