"""Finds every file that a source may include or import, under any defines, without compiling it.

It may find too many, which only costs a run that changes nothing. It fails only on a file that it cannot
read, and past a limit: the build reports mistakes.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from shadercc.errors import ShaderError, SourceLocation
from shadercc.sources.includes import Includes, Tally
from shadercc.sources.limits import MAX_SCANNED_PATHS
from shadercc.sources.reading import text_of
from shadercc.spirv.magic import is_binary

# An unterminated comment or name still matches, or the search would go over the same text again and again.
_COMMENT_OR_STRING = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*(?:"([^"\n]*)"|<([^>\n]*)>?|[ \t](\w.*))')
_IMPORT = re.compile(r'\b(?:import|__import|__include|implementing)\s+(?:"([^"\n]*)"\s*|([\w.\s]+))(;?)')
_DEFINE = re.compile(r"#[ \t]*define[ \t]+((\w+).*)")

_TOO_MANY = f"its includes name more than {MAX_SCANNED_PATHS:,} files"


class _Mentions(NamedTuple):
    """The includes, imports and macro definitions in one file."""

    names: list[tuple[str, bool]]  # each with whether it is looked for beside its includer
    macros: list[str]  # expressions that stand for a name
    definitions: list[tuple[str, str]]  # each macro's whole definition, and its name


@lru_cache(4096)
def _mentions(data: bytes, is_assembly: bool) -> _Mentions:
    try:
        text = text_of(data, "")
    except ShaderError:  # a binary, which no front end reads as text
        return _Mentions([], [], [])
    if is_assembly:
        return _Mentions(
            [(name, True) for name in _assembly_includes(data)] if "include" in text else [], [], []
        )
    text = _COMMENT_OR_STRING.sub(lambda match: match[1] or " ", re.sub(r"\\\r?\n", "", text))
    includes = dict.fromkeys(_INCLUDE.findall(text))
    imports = dict.fromkeys((quoted, dotted) for quoted, dotted, end in _IMPORT.findall(text) if end)
    # Slang and DXC look beside the includer even for a name in angle brackets.
    found = [(quoted, True) for quoted, _, _ in includes if quoted]
    found += ((angled, beside) for _, angled, _ in includes if angled for beside in (True, False))
    found += ((name, True) for each in imports for name in _module_files(*each))
    return _Mentions(found, [macro.strip() for _, _, macro in includes if macro], _DEFINE.findall(text))


def _assembly_includes(data: bytes) -> Iterable[str]:
    from shadercc.spirv.assembly.text import AssemblyText  # other sources need not pay for its patterns

    return dict.fromkeys(directive[1][1:-1] for directive in AssemblyText(data, "").includes())


def _module_files(quoted: str, dotted: str) -> set[str]:
    stem = quoted.removesuffix(".slang") or re.sub(r"\s", "", dotted).replace(".", "/")
    return {
        each + suffix for each in (stem, stem.replace("_", "-")) for suffix in (".slang", ".slang-module")
    }


def reachable(
    file: str,
    language: str,
    includes: Includes,
    defines: Iterable[tuple[str, str]],
    absent: set[str] | None = None,
    also: Iterable[str] = (),
) -> dict[str, bytes | None]:
    """Returns the content of the source and of every file that it may include, by path.

    A path that was tried and has no file maps to None. Given a set `absent`, the scan reads every file that
    a name may mean, not only the first, and adds to the set the names that match no file. `also` lists files
    that the compiler reads without an #include.
    """
    if language == "spirv" and not also and is_binary(binary := includes.files.content(file) or b""):
        return {file: binary}
    files: dict[str, bytes | None] = {}
    definitions: dict[str, set[str]] = defaultdict(set)
    for name, value in defines:
        definitions[name.partition("(")[0]].add(f"{name} {value}")
    by_macro: list[tuple[str, str]] = []
    quoted: list[tuple[str, str]] = []  # names, each with its includer
    tally, macros = Tally(0), None
    waiting = [iter([each]) for each in (*also, file)]  # for each name, the paths to try in turn
    named: list[tuple[str, str]] = []  # as `quoted`, for every language
    while waiting:
        for path in waiting.pop():
            if (
                path not in files
                and (content := files.setdefault(path, includes.files.content(path))) is not None
            ):
                mentions = _mentions(content, language == "spirv")
                if excess := tally.add(len(content)):
                    raise ShaderError(excess, SourceLocation(file))
                if len(files) + len(waiting) + len(mentions.names) > MAX_SCANNED_PATHS:
                    raise ShaderError(_TOO_MANY, SourceLocation(file))
                waiting += (
                    includes.candidates(name, path if beside else None) for name, beside in mentions.names
                )
                quoted += ((name, path) for name, _ in mentions.names if language == "hlsl")
                named += ((name, path) for name, _ in mentions.names if absent is not None)
                by_macro += ((macro, path) for macro in mentions.macros)
                for definition, name in mentions.definitions:
                    definitions[name].add(definition.strip())
            if files[path] is not None and absent is None:
                break
        if by_macro and not waiting:
            from shadercc.frontends.macro_names import MacroNames  # which loads PLY

            macros = macros or MacroNames(definitions)
            names = list(macros.names(by_macro))
            quoted += names if language == "hlsl" else ()
            named += names if absent is not None else ()
            tries = [list(includes.candidates(name, path)) for name, path in names]
            tries = tries if absent is None else [[path] for paths in tries for path in paths]
            waiting = [iter(paths) for paths in tries if _has_unread_path(paths, files)]
        if quoted and not waiting:
            waiting = [
                iter([path]) for path in sorted(_beside_outer_files(quoted, files)) if path not in files
            ]
            if len(files) + len(waiting) > MAX_SCANNED_PATHS:
                raise ShaderError(_TOO_MANY, SourceLocation(file))
    if absent is not None:
        absent |= _unresolved_names(named, includes, files)
        absent.update(macro for macro, path in by_macro if macros and not any(macros.names([(macro, path)])))
    return files


def _unresolved_names(
    named: Iterable[tuple[str, str]], includes: Includes, files: Mapping[str, bytes | None]
) -> set[str]:
    """Returns the names that match no file. A Slang module is found if any of its spellings is."""

    def module(name: str) -> str:
        return name.removesuffix("-module").replace("_", "-") if ".slang" in name else name

    paths = {(name, path): includes.candidates(name, path) for name, path in named}
    found = {
        (module(name), path)
        for (name, path), each in paths.items()
        if any(files.get(e) is not None for e in each)
    }
    return {name for name, path in paths if (module(name), path) not in found}


def _beside_outer_files(quoted: Iterable[tuple[str, str]], files: Mapping[str, bytes | None]) -> set[str]:
    """Returns further paths to try, since Direct3D's compilers look beside each file of the include chain."""
    beside = Includes()
    outer = {posixpath.dirname(path): path for path, content in files.items() if content is not None}
    absent = {
        name for name, path in set(quoted) if all(files.get(e) is None for e in beside.candidates(name, path))
    }
    return {each for name in absent for path in outer.values() for each in beside.candidates(name, path)}


def _has_unread_path(paths: list[str], files: Mapping[str, bytes | None]) -> bool:
    """Whether trying these paths in turn would reach one that has not been read."""
    return next((path not in files for path in paths if files.get(path, b"") is not None), False)
