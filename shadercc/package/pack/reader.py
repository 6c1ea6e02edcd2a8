"""`shadercc.Pack`, the Python reader."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from shadercc.errors import ShaderError, SourceLocation
from shadercc.package.items import Item
from shadercc.package.pack.faults import UnreadableError
from shadercc.package.pack.format import ShaderRecord
from shadercc.package.pack.parser import ParsedProgram, parse_pack, read_pack
from shadercc.package.variant_text import variant_text

_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?")
_MOST_LISTED = 12
_DEEPEST_JSON = 600  # two levels for each of SPIR-V's 255 nested structs, and some more
_NOT_A_BRACKET = re.compile(r'"(?:[^"\\]+|\\.)*+"?|[^"\[\]{}]+')


class NotInPackError(ShaderError, LookupError):
    """Raised when a lookup finds nothing."""


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    stage: str
    variant: dict[str, str]  # has a value for every axis
    target: str
    format: str
    code: bytes = field(repr=False)
    reflection: dict[str, Any] = field(repr=False)


class Pack:
    """Looks up shaders by name, stage, variant and target.

    Opening a truncated, damaged or newer pack raises ShaderError.
    """

    def __init__(self, path_or_bytes: str | os.PathLike[str] | bytes | bytearray | memoryview, /) -> None:
        if isinstance(path_or_bytes, str | os.PathLike):
            self._location, data = SourceLocation(os.fspath(path_or_bytes)), read_pack(path_or_bytes)
        else:
            self._location, data = SourceLocation(), bytes(memoryview(path_or_bytes))
        self._programs: dict[str, dict[str, ParsedProgram]] = {}  # by name, then by target
        try:
            self._parsed = parse_pack(data)
        except UnreadableError as error:
            raise ShaderError(str(error), self._location) from None
        for program in self._parsed.programs:
            self._programs.setdefault(program.name, {})[program.target] = program
        self.names = tuple(self._programs)
        self.targets = tuple(sorted({target for each in self._programs.values() for target in each}))

    def axes(self, name: str, target: str | None = None) -> dict[str, tuple[str, ...]]:
        """Returns each axis's values, the default first.

        `target` is needed only if the targets' axes differ.
        """
        first, *others = self._named(name).values() if target is None else [self._program(name, target)]
        if any(each.axes != first.axes for each in others):
            raise NotInPackError(f"the axes of {name!r} differ between targets; name one", self._location)
        return dict(first.axes)

    def find(
        self,
        name: str,
        stage: str,
        variant: Mapping[str, bool | int | float | str] | None = None,
        target: str | None = None,
    ) -> Entry:
        """Returns one shader.

        Axes that `variant` leaves out take their defaults. `target` may be left out if the pack has only one.
        """
        if target is None and len(self.targets) > 1:
            raise NotInPackError(f"name one of the pack's targets: {_listed(self.targets)}", self._location)
        program = self._program(name, "".join(self.targets) if target is None else target)
        if stage not in program.stages:
            raise self._missing(repr(name), "stage", stage, program.stages)
        number = self._variant_number(program, {} if variant is None else variant)
        if (row := self._parsed.row_of(program.stages[stage], number)) is None:
            wanted = variant_text(program.variant(number))
            raise NotInPackError(f"{name!r} was not built in the variant {wanted}", self._location)
        return self._entry(stage, self._item(program, row))

    def __iter__(self) -> Iterator[Entry]:
        return (self._entry(stage, self._item(program, row)) for program, stage, row in self._keys())

    def __len__(self) -> int:
        return sum(len(rows) for program in self._parsed.programs for rows in program.stages.values())

    def _keys(self) -> Iterator[tuple[ParsedProgram, str, int]]:
        for program in self._parsed.programs:
            for stage, rows in program.stages.items():
                yield from ((program, stage, row) for row in rows)

    def _named(self, name: str) -> dict[str, ParsedProgram]:
        if name not in self._programs:
            raise self._missing("the pack", "name", name, self.names)
        return self._programs[name]

    def _program(self, name: str, target: str) -> ParsedProgram:
        by_target = self._named(name)
        if target not in by_target:
            raise self._missing(repr(name), "target", target, by_target)
        return by_target[target]

    def _variant_number(self, program: ParsedProgram, variant: Mapping[str, object]) -> int:
        if not isinstance(variant, Mapping):
            raise TypeError(f"a variant is a mapping, such as {{'LIGHTS': 4}}, not {variant!r}")
        given = {str(axis): value for axis, value in variant.items()}  # a constant's axis may be its id
        for axis in given:
            if axis not in program.axes:
                raise self._missing(repr(program.name), "axis", axis, program.axes)
        number = 0
        for axis, values in program.axes.items():
            digit = _position(values, given[axis]) if axis in given else 0
            if digit is None:
                raise self._missing(f"the axis {axis!r} of {program.name!r}", "value", given[axis], values)
            number = number * len(values) + digit
        return number

    def _item(self, program: ParsedProgram, row: int) -> Item:
        shader, (name, target, axes, _) = ShaderRecord(*self._parsed.shaders[row]), program
        try:
            code, reflection = self._parsed.blobs[shader.code], self._parsed.blobs[shader.reflection]
        except UnreadableError as error:
            raise ShaderError(str(error), self._location) from None
        format = self._parsed.strings[shader.format]
        return Item(name, target, axes, program.variant(shader.variant), format, code, reflection)

    def _entry(self, stage: str, item: Item) -> Entry:
        reflection = _parsed(item.reflection)
        if not isinstance(reflection, dict) or reflection.get("stage") != stage:
            shader = f"{item.name!r}, {stage!r}, for {item.target!r}"
            raise ShaderError(
                f"the pack is damaged: a shader's reflection is wrong ({shader})", self._location
            )
        return Entry(item.name, stage, dict(item.variant), item.target, item.format, item.code, reflection)

    def _missing(self, owner: str, kind: str, wanted: object, known: Collection[str]) -> NotInPackError:
        return NotInPackError(f"{owner} has no {kind} {wanted!r}; it has {_listed(known)}", self._location)


def items_of(pack: Pack) -> Iterator[tuple[str, Item]]:
    """Yields each shader's stage and the shader as the writer takes it, and checks its reflection."""
    checked = set()
    for program, stage, row in pack._keys():
        item, key = pack._item(program, row), (stage, ShaderRecord(*pack._parsed.shaders[row]).reflection)
        if key not in checked:
            pack._entry(stage, item)
            checked.add(key)
        yield stage, item


def reader_folder() -> str:
    """Returns the folder that holds shadercc_pack.h and shadercc_pack.js."""
    return str(Path(__file__).absolute().with_name("readers"))


def _parsed(reflection: bytes) -> object:
    """Parses reflection, or returns None if it is not JSON or is nested too deeply.

    Python's parser recurses, so deep nesting could overflow the C stack.
    """
    try:
        text = reflection.decode()
        if text.count("[") + text.count("{") > _DEEPEST_JSON:
            steps = (1 if each in "[{" else -1 for each in _NOT_A_BRACKET.sub("", text))
            if any(depth > _DEEPEST_JSON for depth in accumulate(steps)):
                return None
        return json.loads(text)
    except ValueError:
        return None


def _position(values: tuple[str, ...], value: object) -> int | None:
    text = str(int(value) if isinstance(value, bool) else value)
    if text in values:
        return values.index(text)
    # 1 finds "1.0", as it must in JavaScript, which cannot tell them apart.
    equal = (index for index, each in enumerate(values) if _DECIMAL.fullmatch(each) and float(each) == value)
    return next(equal, None)


def _listed(names: Collection[str]) -> str:
    more = " and more" * (len(names) > _MOST_LISTED)
    return ", ".join(map(repr, islice(names, _MOST_LISTED))) + more or "none"
