"""Runs a compiler that the user names, as a list of arguments with placeholders. No shell sees them."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from shadercc.errors import MissingToolError, OptionError, ShaderError, SourceLocation, suggestion
from shadercc.frontends.libraries.identity import checksum
from shadercc.frontends.logs import Compiled, outcome
from shadercc.frontends.preparing import prepared
from shadercc.frontends.recipe import STAGES, Recipe
from shadercc.sources.file_system import FileSystem, Reader
from shadercc.spirv.magic import is_binary

Command = tuple[str, ...]
Environment = Mapping[str, str] | None  # None means this process's environment

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PROGRAM_SUFFIXES = (".exe", ".bat", ".cmd", "") if sys.platform == "win32" else ("",)
_STAGE_PLACEHOLDERS = ("stage", "suffix", "profile")
_COMMON_PLACEHOLDERS = ("source", "output", "entry", *_STAGE_PLACEHOLDERS)
NATIVE_PLACEHOLDERS = (*_COMMON_PLACEHOLDERS, "flag")
FRONT_END_PLACEHOLDERS = (*_COMMON_PLACEHOLDERS, "define", "include")


def checked_command(value: object, placeholders: Sequence[str], what: str) -> Command:
    words: list[Any] = list(map(_word, value)) if isinstance(value, list | tuple) else [None]
    if not all(isinstance(each, str | os.PathLike) for each in words):
        raise OptionError(f"{what} must be a list of arguments, such as ['dxc', '{{source}}'], not {value!r}")
    command = tuple(map(os.fspath, words))
    named = _PLACEHOLDER.findall(" ".join(command))
    for name in named:
        if name not in placeholders:
            raise OptionError(
                f"{what} has no placeholder {{{name}}}{suggestion(name, placeholders, cutoff=0)}"
            )
    if command and not {"source", "output"} <= set(named):
        raise OptionError(f"{what} must pass both {{source}} and {{output}}")
    return command


def _word(value: Any) -> Any:
    """Returns an SCons node's path, since its `str` depends on the running script. Other values stay."""
    try:
        return getattr(value, "relpath", value)
    except ValueError:  # it is on another drive
        return value.abspath


def program_of(command: Command, environment: Environment) -> str:
    import shutil  # imported late, for a quick start

    # Python 3.11 adds no suffix to a name that has a folder.
    names = (_with_native_separators(command[0]) + suffix for suffix in _PROGRAM_SUFFIXES)
    found = (shutil.which(name, path=(environment or os.environ).get("PATH")) for name in names)
    if (path := next(filter(None, found), None)) is None:
        raise MissingToolError(f"the program '{command[0]}' was not found; install it, or put it on PATH")
    return path


def _with_native_separators(path: str) -> str:
    """Uses backslashes on Windows, where many programs take a slash for the start of a flag."""
    return path.replace("/", os.sep)


def identity(command: Command, environment: Environment) -> str:
    """Returns a checksum of the program, and of any file among its arguments, such as a script."""
    scripts = (each for each in command[1:] if os.path.isfile(each))  # noqa: PTH113  # which never raises
    return checksum(program_of(command, environment), *scripts)


def stage_values(stage: str | None) -> dict[str, list[str]]:
    return (
        {"stage": [stage], "suffix": [STAGES[stage].suffix], "profile": [STAGES[stage].profile]}
        if stage
        else {}
    )


def run(
    command: Command,
    values: Mapping[str, Sequence[str]],
    suffix: str,
    environment: Environment,
    seconds: float | None,
) -> tuple[bytes | None, str]:
    """Runs a command. Returns the file that it wrote, or None if it failed, and its log."""
    import tempfile  # imported late, for a quick start

    from shadercc.frontends.programs import processes

    paths = {name: list(map(_with_native_separators, values.get(name, ()))) for name in ("source", "include")}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a virus scanner may be in it
        output = Path(folder, f"output.{suffix}")
        arguments = [
            program_of(command, environment),
            *_expanded(command[1:], {**values, **paths, "output": [str(output)]}),
        ]
        try:
            status, log = processes.run(arguments, environment, seconds)
        except processes.TimeoutExpired:
            return None, f"{command[0]} gave no result in {seconds:g} s"
        except OSError as error:
            raise MissingToolError(
                f"the program '{command[0]}' cannot be started: {error.strerror}"
            ) from None
        if status or not output.is_file():
            return None, log or f"{command[0]} wrote nothing, and ended with status {status}"
        return output.read_bytes(), log


def _expanded(arguments: Sequence[str], values: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Fills in the placeholders. An argument is repeated for each define or folder that it names."""
    for argument in arguments:
        choices = [values[name] for name in _PLACEHOLDER.findall(argument)]
        for choice in map(iter, product(*choices)):
            yield _PLACEHOLDER.sub(partial(_next_value, choice), argument)


def _next_value(values: Iterator[str], _: re.Match[str]) -> str:
    return next(values)


def compile_source(
    recipe: Recipe, read: Reader, environment: Environment = None, seconds: float | None = None
) -> Compiled:
    """Runs a front end that is a command. The recipe's paths must be real paths on the disk."""
    command, location = recipe.front_end, SourceLocation(recipe.file)
    assert isinstance(command, tuple)
    data = read(recipe.file) or b""
    recipe, text, _ = prepared(recipe, data, FileSystem(read))
    if text != data:
        cause = "a command reads the file itself, so it takes neither '#pragma stage' nor glsl_version"
        raise OptionError(cause, location)
    values = {
        "source": [recipe.file],
        "entry": [recipe.entry_point or "main"],
        "define": [f"{name}={value}" for name, value in recipe.defines],
        "include": list(recipe.include_path),
        **stage_values(recipe.compiled_stage),
    }
    named = _PLACEHOLDER.findall(" ".join(command))
    if recipe.compiled_stage is None and not set(named).isdisjoint(_STAGE_PLACEHOLDERS):
        raise OptionError("the name does not tell the stage, which the front end's command needs", location)
    if recipe.defines and "define" not in named:
        raise OptionError(
            "there are defines, but the front end's command has no {define} to pass them", location
        )
    compiled = outcome(*run(command, values, "spv", environment, seconds), recipe.file, read)
    if not is_binary(compiled.binary):
        raise ShaderError(f"{command[0]} wrote something other than a SPIR-V binary", location)
    return compiled
