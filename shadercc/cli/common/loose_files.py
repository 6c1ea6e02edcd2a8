"""Writes a command's outputs, and never over a file that it reads."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple, Self

from shadercc.engine.atomic_files import write_if_changed
from shadercc.engine.engine import Save
from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.errors import OptionError, ShaderError


class ProtectedInputs(NamedTuple):
    """The files that no output may overwrite. It recognises a file by any of its names."""

    identities: frozenset[tuple[int, int]]

    @classmethod
    def of(cls, paths: Iterable[str | PurePath]) -> Self:
        return cls(frozenset(filter(None, map(_identity, paths))))

    def check_output(self, output: str | PurePath | None) -> None:
        if output is not None and _identity(output) in self.identities:
            raise OptionError(f"the output would overwrite the input {output}")


def _identity(path: str | PurePath) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(path)  # noqa: PTH116  # quicker, and there may be thousands
        return status.st_dev, status.st_ino
    return None


def files_read_by(plans: Sequence[Plan], workspace: Workspace) -> set[str]:
    """Returns all the files that the plans may read, which scans find before any of them is built."""
    for plan in plans:
        with suppress(ShaderError, OSError):  # the engine will report it
            for input, tool in zip(plan.inputs, plan.tools(workspace.read), strict=True):
                workspace.files_of(plan, input)
                if isinstance(tool, tuple):
                    workspace.files_of_command(plan, input, tool)
    commands = {each.options.native for plan in plans for each in plan.targets} - {()}
    named = (path for each in commands for path in workspace.files_of_native_command(each))
    return {*workspace.scanned, *named, *(each.file for plan in plans for each in plan.inputs)}


def saver(
    plan: Plan,
    folder: str,
    sources: Mapping[str, PurePath],
    inputs: ProtectedInputs,
    on_saved: Callable[[str, int, str, bytes, bool], object],
) -> Save:
    """Returns a function that writes a plan's files into a folder.

    `on_saved` gets each file's path, output, kind and content, and whether it has changed.
    """
    start = "" if folder == "." else f"{folder.rstrip('/')}/"

    def save(output: int, kinds: Sequence[str], contents: Sequence[bytes]) -> str:
        paths = [start + each for each in plan.file_names(output, kinds, sources)]
        for path, kind, content in zip(paths, kinds, contents, strict=True):
            inputs.check_output(path)
            on_saved(path, output, kind, content, write_if_changed(path, content))
        return paths[0]

    return save
