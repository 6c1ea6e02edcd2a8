"""Finds the structs, entry points and attributes in MSL. The rest of the language is left to clang."""

import re
from collections.abc import Iterator
from typing import NamedTuple

ATTRIBUTES = re.compile(r"\[\[((?:[^\[\]])*)\]\]")
OPERATOR = re.compile(r"\boperator\b")
THREADGROUP_STAGES = ("kernel", "object", "mesh")
LOG_FORMAT = re.compile(r'(?<=\.log)\w*\(\s*"((?:[^"\\\n]|\\.)*)"')
_IGNORED = re.compile(r"//[^\n]*|/\*.*?\*/|^[ \t]*#(?:\\\n|[^\n])*", re.DOTALL | re.MULTILINE)
_DECORATION = re.compile(rf"{ATTRIBUTES.pattern}|\b(?:coherent|alignas)\s*\(\w+\)")
_ATTRIBUTE = re.compile(r"([\w:]+)\s*(?:\(((?:[^()]|\([^()]*\))*)\))?")
_DECLARATION = re.compile(r"\s*(.*?[\s*&>])\s*(\w+)\s*((?:\[[^\]]*\]\s*)*)", re.DOTALL)
_STRUCT = re.compile(r"\b(?:struct|class)\s+(\w+)[^(){};=]*$")
_ENTRY_POINT = re.compile(r"\b(kernel|vertex|fragment)\s+([^(){};]*?)\s*\b(\w+)\s*\(")
_FUNCTION = re.compile(r"()\b(\w+)\s+(\w+)\s*\(")
_MESH = re.compile(r"(?:metal::)?mesh<\s*(\w+),\s*(\w+),\s*(\d+),\s*(\d+),.*?(\w+)\s*>")


class MeshType(NamedTuple):
    """The arguments of a `mesh` type."""

    vertex: str
    primitive: str
    vertices: int
    primitives: int
    topology: str


class MslDeclaration(NamedTuple):
    """A parameter, a member or a variable."""

    type: str
    name: str
    dimensions: str
    attributes: dict[str, str]  # each with its argument, or ""
    at: int

    def number(self, attribute: str) -> int | None:
        """An attribute's argument as a number, or None if it is absent or is not a plain number."""
        digits = self.attributes.get(attribute, "").rstrip("uU")
        return int(digits) if digits.isdigit() else None

    @property
    def elements(self) -> int:
        length = re.search(r"\barray<.*,\s*(\d+)[uU]?\s*>|\[(\d+)[uU]?\]", self.type + self.dimensions)
        return int(length[1] or length[2]) if length else 1

    @property
    def mesh(self) -> MeshType | None:
        found = _MESH.fullmatch(self.type)
        return found and MeshType(found[1], found[2], int(found[3]), int(found[4]), found[5])

    @property
    def is_indirect(self) -> bool:
        return "*" in self.type or "&" in self.type

    @property
    def base_type(self) -> str:
        """The name of its type or template, without qualifiers and looking through `array`."""
        spaces = "device|constant|threadgroup|thread|object_data"
        qualifiers = rf"\b(const|volatile|coherent|{spaces}|metal|raytracing|array)\b"
        return next(iter(re.findall(r"\w+", re.sub(qualifiers, "", self.type))), "")


class MslEntryPoint(NamedTuple):
    stage: str  # "kernel", "vertex", "fragment", "object" or "mesh"
    result: str
    name: str
    attributes: dict[str, str]
    parameters: list[MslDeclaration]
    at: int
    body: range


class Statement(NamedTuple):
    """A declaration or definition at program scope. `head` is the text before its first brace."""

    head: str
    at: int
    body: range | None


class MslSource:
    """An MSL file and its declarations at program scope.

    `code` is `text` with comments, directives and log formats blanked, so every `at` is an offset in both.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.code = _IGNORED.sub(lambda match: blank(match[0]), LOG_FORMAT.sub(_without_format, text))
        self.structs: dict[str, list[MslDeclaration]] = {}
        self.entry_points: list[MslEntryPoint] = []
        self.others: list[Statement] = []
        self._bare = _DECORATION.sub(lambda match: blank(match[0]), self.code)
        for statement in self._statements(0, len(text)):
            self._add(statement)

    def line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def declaration(self, start: int, end: int) -> MslDeclaration | None:
        match = _DECLARATION.fullmatch(self._bare[start:end].partition("=")[0])
        if not match:
            return None
        type, found = " ".join(match[1].split()), attributes(self.code[start:end])
        return MslDeclaration(type, match[2], match[3].strip(), dict(found), start + match.start(2))

    def closing(self, at: int) -> int:
        """The offset of the bracket that closes the one at `at`."""
        depth, opener = 0, self.code[at]
        for bracket in re.compile("[()]" if opener == "(" else "[{}]").finditer(self.code, at):
            depth += 1 if bracket[0] == opener else -1
            if not depth:
                return bracket.start()
        return len(self.code)

    def _statements(self, start: int, end: int) -> Iterator[Statement]:
        while stop := re.compile("[;{]").search(self._bare, start, end):
            head, after = self._bare[start : stop.start()], stop.end()
            if stop[0] == ";":
                yield Statement(head, start, None)
            else:
                body = range(stop.end(), self.closing(stop.start()))
                after = body.stop + 1
                if re.match(r"\s*namespace\b", head):
                    yield from self._statements(body.start, body.stop)
                else:
                    yield Statement(head, start, body)
                if "=" in head and not head.rstrip().endswith(")") and not OPERATOR.search(head):
                    after = self._bare.find(";", body.stop, end) + 1 or end  # the rest of an initialiser
            start = after

    def _add(self, statement: Statement) -> None:
        head, at, body = statement
        if body is not None and (struct := _STRUCT.search(head)):
            fields = (each for each in self._statements(body.start, body.stop) if "(" not in each.head)
            members = (self.declaration(each.at, each.at + len(each.head)) for each in fields)
            self.structs[struct[1]] = [each for each in members if each]
        elif body is not None and (entry := self._entry_point(head, at, body)):
            self.entry_points.append(entry)
        elif head.strip():
            self.others.append(statement)

    def _entry_point(self, head: str, at: int, body: range) -> MslEntryPoint | None:
        """Parses a function's head if it is an entry point.

        Object and mesh functions have an attribute where the other stages have a keyword.
        """
        if not (found := _ENTRY_POINT.search(head) or _FUNCTION.search(head)):
            return None
        own = dict(attributes(self.code[at : at + found.end()]))
        if not (stage := found[1] or next((each for each in ("object", "mesh") if each in own), "")):
            return None
        parameters = list(self._parameters(at + found.end() - 1))
        return MslEntryPoint(stage, found[2], found[3], own, parameters, at + found.start(3), body)

    def _parameters(self, opening: int) -> Iterator[MslDeclaration]:
        start, end, depth = opening + 1, self.closing(opening), 0
        for mark in re.compile("[,<>()]").finditer(self._bare, start, end + 1):
            depth += (mark[0] in "<(") - (mark[0] in ">)")
            if (mark[0] == "," and not depth) or mark.start() == end:
                if parameter := self.declaration(start, mark.start()):
                    yield parameter
                start = mark.end()


def attributes(code: str) -> list[tuple[str, str]]:
    found = (each for group in ATTRIBUTES.findall(code) for each in _ATTRIBUTE.findall(group))
    return [(name, argument.strip()) for name, argument in found]


def _without_format(call: re.Match[str]) -> str:
    """Blanks the format string of a log call, which could otherwise be mistaken for code."""
    return call[0][: call.start(1) - call.start()] + blank(call[1]) + '"'


def blank(text: str) -> str:
    """Replaces text with spaces, so that offsets and line numbers do not change."""
    return "\n".join(" " * len(line) for line in text.split("\n"))
