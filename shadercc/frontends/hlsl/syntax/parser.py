"""Reads the declarations of preprocessed HLSL. What it cannot read, it skips and leaves to the compiler."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from shadercc.errors import ShaderError
from shadercc.frontends.hlsl.syntax.source import HlslFunction, HlslType, HlslVariable, ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import PACKING, Token, closers

GLOBALS = "GlobalParams"  # Slang's names for the structs of the loose globals and of a cbuffer
GROUP = "SLANG_ParameterGroup_"

_MODIFIERS = re.compile(
    "static|const|uniform|extern|volatile|shared|groupshared|precise|inline|export|globallycoherent"
    "|in|out|inout|row_major|column_major|unorm|snorm|unsigned|nointerpolation|noperspective"
)
# These are names too, wherever no type follows.
_SOFT_MODIFIERS = re.compile(
    "linear|centroid|sample|point|line|triangle|lineadj|triangleadj|vertices|indices|primitives|payload"
)
_DEEPEST = 64


def parse(tokens: list[Token]) -> tuple[list[Token], ParsedHlsl]:
    """Returns the tokens without those of pragmas, and what they declare."""
    kept: list[Token] = []
    packings = [(0, False)]
    for each in tokens:
        if each.text.startswith(PACKING):
            packings.append((len(kept), each.text.endswith("row_major")))
        else:
            kept.append(each)
    parser = _Parser(kept, packings)
    parser.source.structs[GLOBALS] = []
    parser.scope(len(kept), parser.source.structs[GLOBALS], is_global=True)
    return kept, parser.source


class _Parser:
    def __init__(self, tokens: list[Token], packings: list[tuple[int, bool]]) -> None:
        self.source = ParsedHlsl()
        self._tokens = tokens
        self._closers = closers(tokens)
        self._packings = packings  # each pack_matrix pragma's token index, and whether it is row_major
        self._scopes: list[str] = []
        self._depth = 0
        self._at = 0

    def scope(self, end: int, members: list[HlslVariable], is_global: bool) -> None:
        """Reads declarations up to the token at `end`. Those that take room in a buffer go to `members`."""
        while self._at < end:
            start = self._at
            for each in self._declaration(end, members):
                if is_global:
                    self.source.globals.append(each)
                is_outside_buffer = each.type.is_resource or any(
                    name.startswith("vk::") for name in each.attributes
                )
                if each.is_external and not (
                    is_global and is_outside_buffer and "vk::offset" not in each.attributes
                ):
                    members.append(each)
            self._at = max(self._at, start + 1)

    def _text(self, ahead: int = 0) -> str:
        return self._tokens[self._at + ahead].text if self._at + ahead < len(self._tokens) else ""

    def _take(self, *texts: str) -> bool:
        is_there = self._text() in texts
        self._at += is_there
        return is_there

    def _skip(self) -> list[str]:
        """Skips one token, or a pair of brackets. Returns the tokens between the brackets."""
        start, self._at = self._at, self._closers.get(self._at, self._at) + 1
        return [each.text for each in self._tokens[start + 1 : self._at - 1]]

    def _skip_statement(self, end: int) -> None:
        while self._at < end:
            text = self._text()
            self._skip()
            if text in (";", "{"):
                return

    def _body(self, name: str, members: list[HlslVariable], is_global: bool) -> None:
        end = self._closers[self._at]
        self._descend()
        self._at += 1
        self._scopes += [name] * bool(name)
        self.scope(end, members, is_global)
        del self._scopes[len(self._scopes) - bool(name) :]
        self._at, self._depth = end + 1, self._depth - 1

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise ShaderError(
                f"declarations are nested more than {_DEEPEST} deep", self._tokens[self._at - 1].location
            )

    def _qualified(self, name: str) -> str:
        return ".".join([*self._scopes, name])

    def _declaration(self, end: int, members: list[HlslVariable]) -> Iterator[HlslVariable]:
        attributes, word = self._attributes(), self._text()
        if word == "namespace" and self._text(2) == "{":
            self._at += 2
            self._body(self._text(-1), members, is_global=True)
            return
        if word in ("cbuffer", "tbuffer") and self._text(1).isidentifier():
            self._buffer(attributes)
            return
        if word == "using" and self._text(2) == "=":
            name, self._at = self._qualified(self._text(1)), self._at + 3
            self.source.typedefs[name] = self._type(self._modifiers())
        elif word not in ("template", "enum", "using", ";"):
            is_typedef, modifiers = self._take("typedef"), self._modifiers()
            type = self._type(modifiers)
            while self._text().isidentifier():
                if self._text(1) == "(":
                    self._function(self._variable(type, modifiers, attributes))
                    break
                variable = self._variable(type, modifiers, attributes, is_typedef)
                if is_typedef:
                    self.source.typedefs[self._qualified(variable.name)] = variable.type
                else:
                    yield variable
                if not self._take(","):
                    break
        self._skip_statement(end)

    def _buffer(self, attributes: dict[str, list[str]]) -> None:
        struct = self._qualified(GROUP + self._text(1))
        self._at += 1
        self.source.globals.append(
            self._variable(HlslType(self._text(-1), element=HlslType(struct)), {}, attributes)
        )
        if self._text() == "{":
            self._body("", self.source.structs.setdefault(struct, []), is_global=True)

    def _function(self, result: HlslVariable) -> None:
        end, parameters = self._closers[self._at], []
        self._at += 1
        while self._at < end:
            attributes, modifiers = self._attributes(), self._modifiers()
            type = self._type(modifiers)
            if self._text().isidentifier():
                parameters.append(self._variable(type, modifiers, attributes))
            while self._at < end and not self._take(","):
                self._skip()
        self._at = end + 1
        self._annotations(result)
        self.source.functions.append(
            HlslFunction(result, parameters, self._at if self._text() == "{" else None)
        )

    def _attributes(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        while self._text() == "[":
            end = self._closers[self._at]
            self._at += 1
            while self._at < end:
                name = self._name("::")
                arguments = self._skip() if self._text() == "(" else []
                found |= {name: arguments} if name else {}
                self._at += not name
            self._at = end + 1
        return found

    def _name(self, separator: str) -> str:
        parts = []
        self._take("::")
        while self._text().isidentifier():
            parts.append(self._text())
            self._at += 1
            if not self._take("::"):
                break
        return separator.join(parts)

    def _modifiers(self) -> dict[str, int]:
        found = {}
        while _MODIFIERS.fullmatch(word := self._text()) or (
            _SOFT_MODIFIERS.fullmatch(word) and self._text(1).isidentifier()
        ):
            found[word], self._at = self._at, self._at + 1
        return found

    def _type(self, modifiers: dict[str, int]) -> HlslType:
        if self._take("struct", "class") and "{" in (self._text(), self._text(1), self._text(3)):
            return self._struct()
        name = self._name(".")
        type = HlslType(name)
        for depth in range(len(self._scopes), -1, -1):
            candidate = ".".join([*self._scopes[:depth], name])
            if candidate in self.source.typedefs or candidate in self.source.structs:
                type = self.source.typedefs.get(candidate, HlslType(candidate))
                break
        if self._take("<"):
            type = self._with_arguments(type)
        modifiers |= self._modifiers()
        has_order = "row_major" in modifiers or "column_major" in modifiers
        return replace(type, is_row_major="row_major" in modifiers) if has_order else type

    def _with_arguments(self, type: HlslType) -> HlslType:
        start = self._at
        self._descend()
        element = self._with_matrix_order(self._type(self._modifiers()))
        self._at, self._depth, depth = start, self._depth - 1, 1
        while depth > 0 and self._text() not in ("", ";"):
            depth += {"<": 1, ">": -1, ">>": -2}.get(self._text(), 0)
            self._skip()
        arguments = [each.text for each in self._tokens[start : self._at - 1]]
        arguments += [">"] * (self._text(-1) == ">>" and depth == 0)
        return replace(type, arguments=tuple(arguments), element=element)

    def _struct(self) -> HlslType:
        name = self._name(".") or f"unnamed{self._at}"
        type = HlslType(self._qualified(name))
        if self._take(":"):
            self.source.bases[type.name] = self._type({})
        if self._text() == "{":
            self._body(name, self.source.structs.setdefault(type.name, []), is_global=False)
        return type

    def _with_matrix_order(self, type: HlslType) -> HlslType:
        """Gives a matrix the order that #pragma pack_matrix sets at this point, unless it has its own."""
        packing = self._packings[bisect_right(self._packings, (self._at, True)) - 1][1]
        return replace(type, is_row_major=packing) if type.is_row_major is None else type

    def _variable(
        self,
        type: HlslType,
        modifiers: dict[str, int],
        attributes: dict[str, list[str]],
        is_typedef: bool = False,
    ) -> HlslVariable:
        token = self._tokens[self._at]
        self._at += 1
        while self._text() == "[":
            self._skip()
            type = replace(type, dimensions=type.dimensions + 1)
        variable = HlslVariable(
            token, type if is_typedef else self._with_matrix_order(type), modifiers, attributes
        )
        variable.scopes = tuple(self._scopes)
        self._annotations(variable)
        if self._text() == "=":
            start = self._at
            while self._text() not in ("", ",", ";", ")", "}"):
                self._skip()
            variable.initializer = range(start, self._at)
        return variable

    def _annotations(self, variable: HlslVariable) -> None:
        while self._text() == ":":
            start, word = self._at, self._text(1)
            self._at += 2
            if word.isdecimal():
                variable.attributes = variable.attributes | {"bit field": [word]}
            elif self._text() != "(":
                variable.semantic = word
            elif word.lower() in ("register", "packoffset"):
                (variable.register if word.lower() == "register" else variable.packoffset).extend(
                    self._skip()
                )
                variable.placement += range(start, self._at)
            else:
                self._skip()
