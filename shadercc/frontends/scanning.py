"""Finds every file that a source may include or import, under any defines, without compiling it.

It may find too many, which only costs a run that changes nothing. It never fails: the build reports mistakes.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from shadercc.spirv.includes import Includes
from shadercc.spirv.magic import is_binary

_MOST_COMBINATIONS = 4096
_COMMENT_OR_STRING = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*(?:"([^"\n]*)"|<([^>\n]*)>|[ \t](\w.*))')
_IMPORT = re.compile(r'\b(?:import|__import|__include|implementing)\s+(?:"([^"\n]*)"|([\w.\s]+?))\s*;')
_DEFINE = re.compile(r"#[ \t]*define[ \t]+((\w+).*)")
# Comments and strings are matched too, so that an #include inside one is passed over.
_IN_ASSEMBLY = re.compile(r';[^\n]*|#[ \t]*include\s*"([^"]*)"|"(?:[^"\\]|\\.)*+"', re.DOTALL)
_WORD = re.compile(r"\w+")


class _Mentions(NamedTuple):
    names: list[tuple[str, bool]]  # each with whether it is looked for beside its includer
    macros: list[str]  # expressions that stand for a name
    definitions: list[tuple[str, str]]  # each macro's whole definition, and its name


@lru_cache(4096)
def _mentions(data: bytes, is_assembly: bool) -> _Mentions:
    text = "" if is_binary(data) else os.fsdecode(data)
    if is_assembly:
        names = _IN_ASSEMBLY.findall(text) if "include" in text else []
        return _Mentions([(name, True) for name in names if name], [], [])
    text = _COMMENT_OR_STRING.sub(lambda match: match[1] or " ", re.sub(r"\\\r?\n", "", text))
    includes = _INCLUDE.findall(text)
    # Slang and DXC look beside the includer even for a name in angle brackets.
    found = [(quoted, True) for quoted, _, _ in includes if quoted]
    found += ((angled, beside) for _, angled, _ in includes if angled for beside in (True, False))
    found += (
        (name, True) for quoted, dotted in _IMPORT.findall(text) for name in _module_files(quoted, dotted)
    )
    return _Mentions(found, [macro.strip() for _, _, macro in includes if macro], _DEFINE.findall(text))


def _module_files(quoted: str, dotted: str) -> set[str]:
    stem = quoted.removesuffix(".slang") or re.sub(r"\s", "", dotted).replace(".", "/")
    return {
        each + suffix for each in (stem, stem.replace("_", "-")) for suffix in (".slang", ".slang-module")
    }


def reachable(
    file: str, language: str, includes: Includes, defines: Iterable[tuple[str, str]]
) -> dict[str, bytes | None]:
    """With the source itself, and with None for each place where one was looked for in vain."""
    files: dict[str, bytes | None] = {}
    definitions: dict[str, set[str]] = defaultdict(set)
    for name, value in defines:
        definitions[name.partition("(")[0]].add(f"{name} {value}")
    by_macro: list[tuple[str, str]] = []
    waiting = [iter([file])]  # for each name, the paths to try in turn
    while waiting:
        for path in waiting.pop():
            if path not in files and (content := files.setdefault(path, includes.read(path))) is not None:
                mentions = _mentions(content, language == "spirv")
                waiting += (
                    includes.candidates(name, path if beside else None) for name, beside in mentions.names
                )
                by_macro += ((macro, path) for macro in mentions.macros)
                for definition, name in mentions.definitions:
                    definitions[name].add(definition.strip())
            if files[path] is not None:
                break
        if not waiting:
            tries = (
                list(includes.candidates(name, path))
                for macro, path in by_macro
                for name in _values(macro, definitions)
            )
            waiting = [iter(paths) for paths in tries if _is_open(paths, files)]
    return files


def _is_open(paths: list[str], files: Mapping[str, bytes | None]) -> bool:
    """Whether trying these in turn would read a new one."""
    return next((path not in files for path in paths if files.get(path, b"") is not None), False)


def _values(expression: str, definitions: Mapping[str, set[str]]) -> Iterator[str]:
    """Under each choice among the definitions of the macros that it reaches."""
    from ply.cpp import Preprocessor

    names = [word for word in dict.fromkeys(_WORD.findall(expression)) if word in definitions]
    for name in names:
        words = _WORD.findall(" ".join(sorted(definitions[name])))
        names += [word for word in dict.fromkeys(words) if word in definitions and word not in names]
    for choice in islice(product(*(sorted(definitions[name]) for name in names)), _MOST_COMBINATIONS):
        preprocessor = Preprocessor(_lexer().clone())
        preprocessor.error = lambda *_: None
        with suppress(IndexError, AttributeError):  # how PLY fails on a macro that is not well formed
            for definition in choice:
                preprocessor.define(definition)
            tokens = preprocessor.expand_macros(preprocessor.tokenize(expression))
            if match := re.fullmatch(r'\s*["<](.+)[">]\s*', "".join(token.value for token in tokens)):
                yield match[1]


@cache
def _lexer() -> Any:
    from ply import cpp, lex

    return lex.lex(module=cpp, errorlog=lex.NullLogger())
