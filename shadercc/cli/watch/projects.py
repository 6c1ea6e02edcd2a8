"""Gives `watch` its declarations: from its own flags, or from the SConstruct."""

import argparse
import os
import pickle
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from shadercc.cli.common.building import store_named
from shadercc.cli.common.plans import make_plans, make_workspace
from shadercc.cli.common.sources import SourceSet, is_dot_net
from shadercc.cli.compile import sources_of
from shadercc.cli.watch.files import WatchedFiles
from shadercc.engine.plans.declarations import BuildDeclarations, PlanDeclaration
from shadercc.engine.plans.output_names import check_output_names
from shadercc.errors import Message, OptionError
from shadercc.frontends.children.start import python_command
from shadercc.frontends.programs import processes
from shadercc.sources.file_system import clean_path

_NANOSECONDS_TO_START = 20_000_000  # before which SCons surely reads nothing


class WatchedProject(ABC):
    is_from_scons = False

    def __init__(self, files: WatchedFiles) -> None:
        self.declarations = BuildDeclarations()
        self.followed: set[str] = set()  # the files that decide the declarations
        self.listed: set[str] = set()  # the folders whose listings do
        self.errors: list[Message] = []  # why the declarations could not be updated
        self.needs_update = False  # even if no file has changed
        self._files = files

    @abstractmethod
    def load(self) -> None:
        """Finds the first declarations. A failure here is a mistake in the call, so it is raised."""

    @abstractmethod
    def find_changes(self, candidates: Set[str]) -> set[str]:
        """Returns those of the candidates that have been changed, added or removed."""

    @abstractmethod
    def update(self, changed: Set[str]) -> None:
        """Brings the declarations up to date."""

    def note_paths(self, call: PlanDeclaration, paths: Set[str]) -> None:
        """Takes the paths that a build has looked up. A new one may be of a generated or relocated file."""
        return  # only SCons has such files


class ProjectFromFlags(WatchedProject):
    def __init__(self, arguments: argparse.Namespace, files: WatchedFiles) -> None:
        super().__init__(files)
        self._arguments = arguments
        self._sources = SourceSet({}, {}, [])
        self._found: set[str] = set()
        self._calls: dict[tuple[str, ...], PlanDeclaration] = {}

    def load(self) -> None:
        self._sources = sources_of(self._arguments, self._arguments.output)
        self._found, self.listed = self._sources.search()
        self._declare()

    def find_changes(self, candidates: Set[str]) -> set[str]:
        before, files = self._found, candidates - self.listed
        if files != candidates:
            found, self.listed = self._sources.search()
            self._found = before | found  # one that is missing may be in the middle of a save
        changed = self._files.refresh(files | self._found - before)
        self._found = {each for each in self._found if self._files.content(each) is not None}
        self._found -= {each for each in changed if is_dot_net(each)}  # it may have been empty when found
        return changed | before ^ self._found

    def update(self, changed: Set[str]) -> None:
        self.errors = []
        try:
            self._declare()
        except (OptionError, OSError) as error:
            self.errors = [Message("error", str(error).removeprefix("error: "))]

    def _declare(self) -> None:
        files = self._sources.with_files(self._found)
        groups = [tuple(files)] if files and self._arguments.program else [(each,) for each in files]
        new = [each for each in groups if each not in self._calls]
        calls = self._calls | dict(zip(new, self._new_calls(new), strict=True))
        self._calls = {each: calls[each] for each in groups}
        self.declarations = BuildDeclarations(list(self._calls.values()), (), store_named(self._arguments))

    def _new_calls(self, groups: Sequence[tuple[str, ...]]) -> Iterator[PlanDeclaration]:
        arguments, workspace = self._arguments, make_workspace(self._arguments)
        files = [Path(each) for group in groups for each in group]
        for plan in make_plans(arguments, files, arguments.targets) if files or not self._calls else ():
            check_output_names(plan)
            names = {each.file: self._sources.name(each.file) for each in plan.inputs}
            yield PlanDeclaration(
                plan, names, clean_path(arguments.output), workspace.include_path, workspace.limits
            )


class ProjectFromScripts(WatchedProject):
    """Has SCons read the scripts, in a process of its own, and build the generated includes."""

    is_from_scons = True

    def __init__(self, arguments: argparse.Namespace, files: WatchedFiles) -> None:
        super().__init__(files)
        self._arguments = arguments.scons_arguments
        self._names: dict[str, set[str]] = {}  # in each listed folder

    def load(self) -> None:
        self.needs_update = True
        self.update(set())
        if self.errors:
            raise OptionError(self.errors[0].cause)

    def find_changes(self, candidates: Set[str]) -> set[str]:
        self.needs_update |= bool(self._relist(self.listed & candidates))
        return self._files.refresh(candidates - self.listed)

    def _relist(self, folders: Set[str]) -> set[str]:
        """Lists the folders again, and returns those whose names have changed."""
        before = dict(self._names)
        self._names |= {each: _names_in(each) for each in folders}
        return {each for each in folders if self._names[each] != before.get(each)}

    def note_paths(self, call: PlanDeclaration, paths: Set[str]) -> None:
        self.needs_update |= not paths <= call.known_paths

    def update(self, changed: Set[str]) -> None:
        if not self.needs_update and self.followed.isdisjoint(changed):
            return
        began = time.time_ns() + _NANOSECONDS_TO_START
        with TemporaryDirectory(prefix="shadercc-") as folder:
            file = Path(folder, "declarations")
            command = python_command("shadercc.scons.export_declarations", str(file), *self._arguments)
            _, log = processes.run(command, None, None)
            declarations, followed, listed = (
                pickle.loads(file.read_bytes()) if file.exists() else (None, (), ())
            )
        # A script that has failed half way has not read all that it would.
        self.followed = {*followed, *(self.followed if declarations is None else ())}
        self.listed = {*listed, *(self.listed if declarations is None else ())}
        self.errors = [] if declarations else [Message("error", f"SCons has failed:\n{log}")]
        self.declarations = declarations or self.declarations
        if declarations and log:
            print(log, file=sys.stderr)
        differing = self._files.refresh(self.followed) | self._relist(self.listed)
        self.needs_update = any(
            _changed_since(each, began) for each in differing
        )  # perhaps after SCons read it


def _changed_since(path: str, time_ns: int) -> bool:
    with suppress(OSError):
        status = Path(path).stat()
        return time_ns <= max(status.st_mtime_ns, status.st_ctime_ns) <= time.time_ns()
    return False


def _names_in(folder: str) -> set[str]:
    """Returns the names in a folder, except those that editors and Python make."""
    with suppress(OSError):
        names = os.listdir(folder)  # noqa: PTH208
        return {each for each in names if not each.startswith((".", "#", "__pycache__")) and each[-1] != "~"}
    return set()
