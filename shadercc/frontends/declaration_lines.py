"""Finds the line on which a source declares an input, an output or a resource. It serves only messages.

SPIR-V has no lines for declarations, so this searches the text. Where it finds none, or cannot choose between
several, the message names only the file.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from operator import eq, ge, gt, le, lt, ne
from typing import Literal, NamedTuple

from shadercc.errors import SourceLocation
from shadercc.frontends.preparing import prepared
from shadercc.frontends.recipe import GLSL_LANGUAGES, Recipe
from shadercc.sources.directives import directives, without_comments
from shadercc.sources.file_system import FileSystem
from shadercc.sources.includes import Includes
from shadercc.sources.limits import MAX_INCLUDE_DEPTH

Role = Literal["input", "output", "resource"]

_TERM = re.compile(r"(!?)\s*(defined\b)?[\s(]*(\w+)[\s)]*(?:([=!<>]=|[<>])\s*(\d{1,9})[\s)]*)?")
_COMPARISONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_INCLUDED_NAME = re.compile(r'"(.*)"|<(.*)>')
# Qualifiers with arguments, attributes and array sizes are matched whole, so that they can be skipped.
_TOKEN = re.compile(r"(?:layout|register|packoffset)\s*\([^()]*\)|\[+[^\[\]]*\]+|(\w+|[{}();,:=])")
_BLOCK_WORDS = {"struct", "uniform", "buffer", "cbuffer", "tbuffer", "in", "out"}
_NOT_VARYING_WORDS = {"uniform", "buffer", "struct", "parameter"}
_OUTPUT_WORDS = {"out", "inout"}


class _Token(NamedTuple):
    text: str
    location: SourceLocation


class _Declaration(NamedTuple):
    """A global variable, a block, a member, a parameter, or a function's result."""

    name: str
    location: SourceLocation
    words: frozenset[str]  # its type and qualifiers, and those of its block
    owner: str  # the name of its struct, block or function
    semantic: str  # in capitals, and with its index


def declaration_line(
    recipe: Recipe, files: FileSystem, role: Role, names: Sequence[str]
) -> SourceLocation | None:
    """Returns the one declaration that has one of these names or semantics, as the reflection has them."""
    recipe, data, files = prepared(recipe, files.content(recipe.file) or b"", files)
    reader = _LiveText(Includes(recipe.include_path, files), dict(recipe.defines))
    declared = list(_declarations(list(reader.tokens(recipe.file, data))))
    if role == "resource":
        declared = [each for each in declared if not each.owner]
    elif recipe.language in GLSL_LANGUAGES:
        opposite = {"out"} if role == "input" else {"in", "attribute"}
        declared = [each for each in declared if each.words.isdisjoint(opposite | _NOT_VARYING_WORDS)]
    else:
        declared = _of_entry_point(declared, recipe.entry_point or "main", role == "output")
    for name in filter(None, names):
        exact = (each for each in declared if name in (each.name, each.semantic))
        members = (
            each for each in declared if each.owner and name.endswith((f"_{each.name}", f".{each.name}"))
        )
        if found := {each.location for each in exact} or {each.location for each in members}:
            return found.pop() if len(found) == 1 else None
    return None


def _of_entry_point(declared: list[_Declaration], function: str, is_output: bool) -> list[_Declaration]:
    """Returns a function's inputs or its outputs, with the members of their structs."""
    found = [e for e in declared if e.owner == function and is_output != e.words.isdisjoint(_OUTPUT_WORDS)]
    for each in found:  # the list grows
        found += [e for e in declared if e.owner in each.words and "struct" in e.words and e not in found]
    return found


class _LiveText:
    """Reads a source and its includes, without the branches of an #if that are surely not taken."""

    def __init__(self, includes: Includes, macros: Mapping[str, str]) -> None:
        self._includes = includes
        self._macros: dict[str, str | None] = dict(macros)  # None for one that may or may not be defined
        self._seen: set[str] = set()

    def tokens(self, file: str, data: bytes, depth: int = 0) -> Iterator[_Token]:
        self._seen.add(file)
        by_line = {each.line: each for each in directives(data)}
        chains: list[list[bool | None]] = []  # the conditions so far of each open #if; None if unknown
        is_continued = False
        for number, line in enumerate(without_comments(data).split("\n"), 1):
            directive = by_line.get(number)
            is_live = all(each[-1] is not False and True not in each[:-1] for each in chains)
            if directive and directive.name in ("if", "ifdef", "ifndef"):
                prefix = {"if": "", "ifdef": "defined ", "ifndef": "!defined "}[directive.name]
                chains.append([self._value(prefix + directive.text)])
            elif directive and directive.name in ("elif", "else") and chains:
                chains[-1].append(directive.name == "else" or self._value(directive.text))
            elif directive and directive.name == "endif":
                del chains[-1:]
            elif directive and is_live and directive.name == "include" and depth < MAX_INCLUDE_DEPTH:
                yield from self._included(directive.text, file, depth)
            elif directive and is_live and directive.name in ("define", "undef"):
                name = re.split(r"\W", directive.text)[0]
                is_sure = directive.name == "define" and all(None not in each for each in chains)
                self._macros[name] = directive.text[len(name) :].strip() if is_sure else None
            elif is_live and not directive and not is_continued:
                yield from (
                    _Token(each, SourceLocation(file, number)) for each in _TOKEN.findall(line) if each
                )
            is_continued = bool(directive or is_continued) and line.endswith("\\")

    def _included(self, text: str, includer: str, depth: int) -> Iterator[_Token]:
        name = _INCLUDED_NAME.match(text)
        found = name and self._includes.find(name[1] or name[2] or "", includer if name[1] else None)
        if found and found[0] not in self._seen:
            yield from self.tokens(*found, depth + 1)

    def _value(self, condition: str) -> bool | None:
        """Evaluates one test of a macro, or one comparison with a number. Anything else is unknown."""
        if not (term := _TERM.fullmatch(condition)):
            return None
        negation, is_defined, name, comparison, number = term.groups()
        is_built_in = name.startswith(("GL_", "__", "VULKAN"))
        text = name if name.isdecimal() else self._macros.get(name, None if is_built_in else "0")
        if text is None or (comparison and (negation or is_defined)):
            return None
        if is_defined:
            return (name in self._macros) != bool(negation)
        if not re.fullmatch(r"[0-9]{1,9}", text):
            return None
        return bool(_COMPARISONS[comparison or "!="](int(text), int(number or 0))) != bool(negation)


def _declarations(tokens: list[_Token]) -> Iterator[_Declaration]:
    """Yields what is declared outside the bodies of functions."""
    scopes: list[tuple[str, frozenset[str]]] = [("", frozenset())]  # each with its name and its words
    words: list[_Token] = []  # of the declaration so far
    shared: frozenset[str] = frozenset()  # the type and qualifiers before a comma
    rest, semantic, result = iter(tokens), "", list[_Token]()
    for token in rest:
        if token.text == ":":
            semantic = next(rest, token).text
            if semantic not in ("{", ";"):  # which follow a register, since that is skipped
                continue
            token, semantic = token._replace(text=semantic), ""
        if token.text not in "{}();,=":
            words.append(token)
            continue
        owner, inherited = scopes[-1]
        own = frozenset(each.text for each in words[:-1]) | shared
        semantic = semantic.upper() + "0" * (semantic[-1:] not in "0123456789")
        if result and len(scopes) == 1:  # the end of a function's signature
            types = frozenset(each.text for each in result[:-1]) | {"out", "parameter"}
            yield _Declaration("", result[-1].location, types, result[-1].text, semantic)
            _skip_to(rest, "}" if token.text == "{" else "")
            result = []
        elif token.text == "(" and len(scopes) == 1 and words:
            scopes.append((words[-1].text, frozenset({"parameter"})))
            result = words
        elif token.text == "(":
            _skip_to(rest, ")")
        elif token.text == "{" and own.isdisjoint(_BLOCK_WORDS):
            _skip_to(rest, "}")
        elif words:
            if token.text != "{" or "struct" not in own:
                yield _Declaration(words[-1].text, words[-1].location, own | inherited, owner, semantic)
            if token.text == "{":
                scopes.append((words[-1].text, own))
        if token.text == "=":
            _skip_to(rest, ",;)" if "parameter" not in inherited else "")
        if token.text in "})" and len(scopes) > 1:
            scopes.pop()
        shared = own if token.text == "," and "parameter" not in inherited else frozenset()
        words, semantic = [], ""


def _skip_to(tokens: Iterator[_Token], ends: str) -> None:
    """Skips past the first of these characters that is in no brackets."""
    depth = 0
    for token in tokens if ends else ():
        if not depth and token.text in ends:
            return
        depth += (token.text in "{(") - (token.text in "})")
