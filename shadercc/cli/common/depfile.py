"""Writes a depfile, which lists what a command has read for Make, Ninja or CMake."""

import argparse
import glob
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from shadercc.cli.common.arguments import write_output
from shadercc.cli.common.loose_files import ProtectedInputs
from shadercc.errors import OptionError
from shadercc.sources.file_system import clean_path

_UNESCAPABLE = re.compile(r"[;|\t\n\r]|\)$|\\(?=[ #:]|$)")


def check_depfile(arguments: argparse.Namespace, inputs: ProtectedInputs, has_files: bool) -> None:
    if arguments.depfile and not has_files:
        raise OptionError("--depfile needs the output to be a file or a folder, named with -o")
    if arguments.stamp and (not arguments.depfile or arguments.depfile_target or arguments.restat):
        raise OptionError("--stamp needs --depfile, and goes with neither --depfile-target nor --restat")
    inputs.check_output(arguments.depfile)
    inputs.check_output(arguments.stamp)


def write_depfile(arguments: argparse.Namespace, written: Sequence[Path], read: Iterable[str]) -> None:
    """Writes the depfile, if one is wanted. `read` has folders too: a new file changes a folder's time."""
    if not arguments.depfile:
        return
    if arguments.stamp:
        # The stamp depends on the outputs, so that the command runs again if one is deleted or edited.
        rules = _depfile([arguments.stamp], [*read, *map(clean_path, written)])
        write_output(arguments.depfile, rules, written)
        write_output(arguments.stamp, b"", [*written, arguments.depfile])
        arguments.stamp.touch()
        return
    write_output(arguments.depfile, _depfile(arguments.depfile_target or written, read), written)
    for path in () if arguments.restat else written:
        path.touch()  # or it would stay older than an input whose edit made no difference


def _depfile(outputs: Sequence[Path], read: Iterable[str]) -> bytes:
    """Returns the rules. Each input is also a target, so that Make goes on when an include is deleted."""
    targets = [_escaped(clean_path(each)) for each in outputs]
    inputs = sorted(map(_escaped, read), key=lambda each: ("=" in each, each))
    # Make takes a list for an assignment if its first name has "=", and Ninja knows no escape for that.
    if "=" in inputs[0]:
        inputs.insert(0, _escaped(clean_path(__file__)))
    rules = [each for each in inputs if "=" not in each]
    if "MAKELEVEL" in os.environ:
        targets = [each.replace("=", "?") for each in targets]
        rules += (f"$(strip {each})" for each in inputs if "=" in each)
    lines = [f"{' '.join(targets)}: {' '.join(inputs)}", *(f"{each}:" for each in rules)]
    return os.fsencode("".join(f"{line}\n" for line in lines))


def _escaped(path: str) -> str:
    """Escapes a path. A character with no escape becomes a wildcard, for which Ninja always rebuilds."""
    if "[" in path and glob.glob(path):  # noqa: PTH207  # Make would take that other file
        path = path.replace("[", "?")
    drive, rest = os.path.splitdrive(_UNESCAPABLE.sub("?", path))
    return drive + re.sub(r"([ #:])", r"\\\1", rest).replace("$", "$$")
