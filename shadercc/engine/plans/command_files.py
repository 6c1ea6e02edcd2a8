"""Finds the files that a command may read besides its source: flag files, and includes in its own folders.

Each compiler spells its flags in its own way, so any word that names a file or a folder counts.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from shadercc.errors import MissingToolError, ShaderError
from shadercc.frontends.programs.commands import Command, Environment, program_of
from shadercc.frontends.recipe import chosen_language
from shadercc.frontends.scanning import reachable
from shadercc.sources.file_system import DISK, clean_path, read_disk
from shadercc.sources.includes import Includes

# Unlike Path's methods, the functions of os.path never raise, whatever the word.
# ruff: noqa: PTH110, PTH112, PTH113, PTH202

_WORD = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])+""")
_FLAG = re.compile(r"@|-[\w-]+=|[-/](?:FI|I)|-(?:isystem|iquote|include)")
_PLACEHOLDER = re.compile(r"\{\w+\}")
_VARIABLE = re.compile(r"[$%`]")
_DEFINE = re.compile(r"(?:[-/]D)?(\w+)=(.+)")
# These search no folder that their arguments do not name. A wrapper may.
_COMPILERS = ("dxc", "glslang", "glslangValidator", "glslc", "slangc")
_LARGEST_FLAG_FILE = 1 << 16


class CommandArguments(NamedTuple):
    """The files, folders and defines that a command's arguments name."""

    files: dict[str, bytes | None]
    folders: list[str]
    defines: list[tuple[str, str]]
    unknown: list[str]  # paths that hold a variable, and flag files that are too large or not UTF-8


class CommandFiles(NamedTuple):
    files: dict[str, bytes | None]  # None for a path that has no file
    is_complete: bool  # false if the command may find includes in places that the scan does not know


def files_named_by(command: Command, environment: Environment) -> CommandArguments:
    """Scans a command's arguments. A script is read like a flag file, for the flags that it passes on."""
    named = CommandArguments({}, [], [], [])
    # Each word comes with whether it is surely an argument.
    words = [(each, True) for each in command[1:] if not _PLACEHOLDER.search(each)]
    with suppress(MissingToolError):
        words += _arguments_in(program_of(command, environment), is_flag_file=False)
    for word, is_argument in words:  # the list grows by the words of each file
        if define := _DEFINE.fullmatch(word):
            named.defines.append((define[1], define[2]))
        flag = _FLAG.match(word)
        paths = [word] * is_argument + ([word[flag.end() :]] if flag else [])
        for path in map(clean_path, filter(None, paths)):
            if _VARIABLE.search(path) and not os.path.exists(path):
                named.unknown.extend([path] * (word not in command))
            elif os.path.isdir(path):
                named.folders.append(path)
            elif path not in named.files and (more := _arguments_in(path, is_flag_file=word[0] == "@")):
                named.files[path] = read_disk(path)
                words += more
            elif word[0] == "@" and path != clean_path(word) and path not in named.files:
                named.files[path] = content = DISK.content(path)
                named.unknown.extend([path] * bool(content and content.strip()))
    return named


def _arguments_in(path: str, is_flag_file: bool) -> list[tuple[str, bool]]:
    """Returns a file's words, each with whether it is surely an argument, as one after a flag is."""
    words = _words_in(path)
    return [(word, is_flag_file or bool(_FLAG.fullmatch(before))) for before, word in pairwise(["", *words])]


def _words_in(path: str) -> list[str]:
    """Returns the words of a small text file, and none for any other file."""
    with suppress(OSError, ShaderError):
        if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FLAG_FILE:
            text = os.fsdecode(read_disk(path) or b"").lstrip("\ufeff")
            return [] if "\0" in text else [e for word in _WORD.findall(text) for e in _spellings(word)]
    return []


def _spellings(word: str) -> Iterator[str]:
    """Yields a word's possible readings: quotes may be the flag file's, or part of a macro's value."""
    yield re.sub(r"[\"']", "", word)
    yield from [word.replace("\\", "").strip("'")] * ("=" in word and '"' in word)


def files_of_command(
    command: Command,
    file: str,
    language: str | None,
    folders: tuple[str, ...],
    defines: Iterable[tuple[str, str]],
    environment: Environment,
) -> CommandFiles:
    named, absent = files_named_by(command, environment), set[str]()
    language = chosen_language(file, DISK.content(file) or b"", language)
    includes = Includes((*named.folders, *folders))
    # The command's search order is unknown, so every file of an included name counts.
    files = reachable(file, language, includes, [*defines, *named.defines], absent, also=named.files)
    may_know_more = absent and PurePath(command[0]).stem not in _COMPILERS
    return CommandFiles(files, not (may_know_more or named.unknown))


def files_of_native_command(command: Command, environment: Environment) -> dict[str, bytes | None]:
    """Returns the files that a native command names, and their includes. A translation includes nothing."""
    named = files_named_by(command, environment)
    if not named.files:
        return {}
    first, *others = named.files
    return reachable(first, "hlsl", Includes(named.folders), named.defines, set(), also=others)
