"""Writes one C header for any number of programs.

Unless it embeds the code, an edit to a body changes it only by changing what the host must set.
"""

import json
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple, TypeVar

from shadercc.errors import OptionError
from shadercc.package.header.c_structs import CType, StructWriter, can_merge, is_runtime_array
from shadercc.package.header.c_text import RESERVED, joined, string_literal
from shadercc.package.header.constants import Json, block_name, constants, is_structured
from shadercc.package.header.embedded import CODE_TYPE, Embedder
from shadercc.package.header.hlsl_terms import in_source_terms
from shadercc.package.header.host_constants import host_constants
from shadercc.package.header.initial_values import holds_loose_uniforms, initial_value_function
from shadercc.package.header.interfaces import INTERFACE_TYPES, interface_function
from shadercc.package.header.member_parts import Member
from shadercc.package.header.options import HeaderOptions
from shadercc.package.items import Item
from shadercc.package.variant_text import variant_text
from shadercc.passes.memory.packings import round_up
from shadercc.targets.namer import Namer

_Definition = TypeVar("_Definition")

_ASSERTION = """
#ifndef SHADERCC_ASSERT
#if defined(__cplusplus) && __cplusplus >= 201103L
#define SHADERCC_ASSERT(condition) static_assert(condition, #condition)
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define SHADERCC_ASSERT(condition) _Static_assert(condition, #condition)
#else
#define SHADERCC_ASSERT(condition) extern char shadercc_assertion[(condition) ? 1 : -1]
#endif
#endif"""


def c_header(items: Iterable[Item], options: HeaderOptions) -> bytes:
    lines = ["#include <stddef.h>", "#include <stdint.h>", "#include <string.h>"]
    lines += (f"#include {each}" if each[0] == "<" else f'#include "{each}"' for each in options.includes)
    lines += (_ASSERTION + INTERFACE_TYPES + CODE_TYPE * options.embed).splitlines()
    namer = Namer(RESERVED)
    embedder = Embedder(namer, lines)
    groups = groupby(sorted(items, key=attrgetter("name")), attrgetter("name"))
    programs = [_ProgramWriter(list(own), options, namer, lines) for _, own in groups]
    for program in programs:
        program.write()
        if options.embed:
            program.embed(embedder)
    for program in programs:  # last, so that what depends on a body never takes a declaration's name
        program.write_host_facts()
    body = "\n".join(lines)
    guard = f"SHADERCC_HEADER_{zlib.crc32(body.encode()):08X}"
    opening = f"/* Made by shadercc. Do not edit. */\n#ifndef {guard}\n#define {guard}"
    return f"{opening}\n\n{body}\n\n#endif\n".encode()


class _Origin(NamedTuple):
    """The translations that a constant or a block comes from, which have one target and one reflection."""

    items: list[tuple[int, Item]]  # each with its index in the program's order
    stage: str


class _ProgramWriter:
    def __init__(self, items: list[Item], options: HeaderOptions, namer: Namer, lines: list[str]) -> None:
        self._name, self._axes = items[0].name, items[0].axes
        self._prefix = joined(options.prefix, self._name) or "shader"
        self._namer = namer
        self._lines = lines
        self._structs = StructWriter(namer, self._prefix, dict(options.types), lines)
        for item in items:
            if item.axes != self._axes:
                raise OptionError(f"two shaders are called '{self._name}', and have other variants")
        self._key_count = math.prod(map(len, self._axes.values()))
        self._key_parts = {
            axis: {value: at * self._stride(axis) for at, value in enumerate(values)}
            for axis, values in self._axes.items()
        }
        texts = list({item.reflection for item in items})
        reflections = dict(zip(texts, in_source_terms([json.loads(each) for each in texts]), strict=True))
        described = ((each, reflections[each.reflection]) for each in items)
        self._items = sorted(
            described, key=lambda each: (self._key(each[0]), each[0].target, each[1]["stage"])
        )

    def _stride(self, axis: str) -> int:
        return math.prod(len(values) for name, values in self._axes.items() if name > axis)

    def _key(self, item: Item) -> int:
        return sum(self._key_parts[axis][value] for axis, value in item.variant.items())

    def _define(self, value: object, *parts: str) -> None:
        name = self._namer.name_global(object(), joined(self._prefix, *parts).upper(), "")
        self._lines.append(f"#define {name} {value}")

    def _origins(self) -> Iterator[tuple[_Origin, Item, Json]]:
        groups: dict[tuple[str, bytes], list[tuple[int, Item]]] = defaultdict(list)
        for at, (item, _) in enumerate(self._items):
            groups[item.target, item.reflection].append((at, item))
        for items in groups.values():
            item, reflection = self._items[items[0][0]]
            yield _Origin(items, reflection["stage"]), item, reflection

    def write(self) -> None:
        self._lines += ["", f"/* {self._prefix} */", ""]
        self._define(string_literal(self._name), "name")
        self._define(self._key_count, "key_count")
        for axis, values in self._axes.items():
            for at, value in enumerate(values):
                self._define(at * self._stride(axis), "key", axis, _value_name(value))
                self._define(
                    string_literal(variant_text({axis: value}) + ","), "variant", axis, _value_name(value)
                )
        numbers: dict[tuple[str, ...], list[tuple[_Origin, int | str]]] = defaultdict(list)
        blocks: dict[str, list[tuple[_Origin, Json]]] = defaultdict(list)
        for origin, item, reflection in self._origins():
            for parts, number in constants(item, reflection):
                numbers[parts].append((origin, number))
            for resource in reflection["resources"]:
                if resource["block"]:
                    blocks[block_name(resource)].append((origin, resource))
            if record := reflection["shader_record"]:
                blocks[f"{reflection['stage']}_record"].append(
                    (origin, {"block": record, "kind": "shader_record"})
                )
        for parts in sorted(numbers):
            for suffix, number in _by_suffix(numbers[parts]).items():
                self._define(number, *parts, suffix)
        # A struct that has two layouts keeps its plain name for the one in a structured buffer.
        for name in sorted(blocks, key=lambda name: (not is_structured(blocks[name][0][1]), name)):
            self._block(name, blocks[name])

    def _block(self, name: str, declarations: list[tuple[_Origin, Json]]) -> None:
        """Declares the structs of a block. Stages and variants that declare parts of it share one struct."""
        layouts: list[list[Member]] = []
        chosen = []
        aliases: dict[str, list[tuple[_Origin, int]]] = defaultdict(list)
        for origin, resource in declarations:
            own = resource["block"]["members"]
            at = next((at for at, each in enumerate(layouts) if can_merge(each, own)), len(layouts))
            layouts += [[]] * (at == len(layouts))
            layouts[at] = layouts[at] + [
                each for each in own if all(each["offset"] != e["offset"] for e in layouts[at])
            ]
            chosen.append((origin, at))
            aliases[joined(resource.get("alias", ""))].append((origin, at))
        types: dict[int, CType] = {}
        is_uniform = any(each["kind"] == "uniform_buffer" for _, each in declarations)
        for suffix, at in _by_suffix(chosen).items():
            fixed = [each for each in layouts[at] if not is_runtime_array(each)]
            size = max((each["offset"] + each["size"] for each in fixed), default=0)
            if fixed:
                size = round_up(size, 16 if is_uniform else 4)
                type = self._structs.declare(joined(self._prefix, name, suffix), fixed, size)
                types.setdefault(at, type)
                if holds_loose_uniforms(declarations[0][1]):
                    function = self._namer.name_global(object(), f"{type.name}_initial", "")
                    self._lines += initial_value_function(function, type.name, fixed)
            for member in filter(is_runtime_array, layouts[at]):
                self._structs.declare_element(
                    joined(self._prefix, name, suffix, member["name"] or "element"), member
                )
                if not is_structured(declarations[0][1]):
                    self._define(member["offset"], name, suffix, member["name"], "offset")
        for alias in sorted(aliases.keys() - {"", name}):
            for suffix, at in _by_suffix(aliases[alias]).items():
                if at in types:
                    self._structs.declare_alias(joined(self._prefix, alias, suffix), types[at])

    def write_host_facts(self) -> None:
        self._lines += ["", f"/* What the host sets for {self._prefix} */", ""]
        values: dict[tuple[str, ...], list[tuple[_Origin, int | str]]] = defaultdict(list)
        for origin, item, reflection in self._origins():
            for parts, value in host_constants(item.target, reflection):
                values[parts] += [] if value is None else [(origin, value)]
        for parts in sorted(values):
            # OpenGL finds nothing under an empty name, just as under that of an inactive uniform.
            for suffix, value in (_by_suffix(values[parts]) if values[parts] else {"": '""'}).items():
                self._define(value, *parts, suffix)
        stages: dict[str, dict[int, list[Json]]] = defaultdict(lambda: defaultdict(list))
        for item, reflection in self._items:
            stages[item.target][self._key(item)].append(reflection)
        for target in sorted(stages):
            name = self._namer.name_global(object(), joined(self._prefix, target, "interface"), "")
            self._lines += interface_function(name, stages[target], self._key_count)

    def embed(self, embedder: Embedder) -> None:
        tables: dict[tuple[str, str], dict[int, tuple[Item, str]]] = defaultdict(dict)
        for item, reflection in self._items:
            tables[item.target, reflection["stage"]][self._key(item)] = item, reflection["entry_point"]
        for parts in sorted(tables):
            embedder.table(joined(self._prefix, *parts), tables[parts], self._key_count)


def _value_name(value: str) -> str:
    return re.sub(r"^-", "minus_", value)


def _by_suffix(definitions: Sequence[tuple[_Origin, _Definition]]) -> dict[str, _Definition]:
    """Maps name suffixes to the definitions that one name has in different translations.

    The first has the empty suffix. If they differ, each also gets a suffix made of the fewest variant axes,
    target and stage that determine it.
    """
    distinct = list(dict.fromkeys(definition for _, definition in definitions))
    if len(distinct) == 1:
        return {"": distinct[0]}
    cases = [
        (at, item, stage, definition) for (items, stage), definition in definitions for at, item in items
    ]
    names, suffix_of = list(cases[0][1].variant), cache(lambda axis, value: f"{axis}_{_value_name(value)}")
    rows = [
        ((*(suffix_of(axis, item.variant[axis]) for axis in names), item.target, stage), definition)
        for _, item, stage, definition in sorted(cases, key=itemgetter(0))
    ]
    axes = range(len(rows[0][0]))
    for chosen in (each for count in range(1, len(axes) + 1) for each in combinations(axes, count)):
        named = dict.fromkeys(
            ("_".join(row[axis] for axis in chosen), definition) for row, definition in rows
        )
        if len(named) == len(dict(named.keys())):
            return {"": distinct[0], **dict(named.keys())}
    return {
        str(at + 1) if at else "": definition for at, definition in enumerate(distinct)
    }  # they differ in one stage
