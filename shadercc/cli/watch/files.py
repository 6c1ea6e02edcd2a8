"""Caches the contents that were built from. A file has changed only if its content on the disk differs."""

import time
from collections.abc import Iterable, Set

from shadercc.cli.watch.observer import Observer
from shadercc.engine.plans.command_files import CommandFiles
from shadercc.engine.plans.declarations import PlanDeclaration
from shadercc.engine.plans.plan import Input, Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.programs.commands import Command
from shadercc.sources.file_system import read_disk

_SAVE_SECONDS = 0.2  # for an editor to fill a file that it has emptied, moved away or locked
_Content = bytes | str | None  # a str is the reason why it cannot be read


class WatchedFiles(Observer):
    def __init__(self) -> None:
        super().__init__()
        self._contents: dict[str, _Content] = {}

    def content(self, path: str) -> _Content:
        if path not in self._contents:
            self._contents.setdefault(path, _on_disk(path))  # of two threads, the first decides
        return self._contents[path]

    def note(self, path: str, content: bytes | None) -> None:
        """Records the content of a file that something else has read from the disk."""
        self._contents.setdefault(path, content)

    def follow(self, files: Set[str], folders: Set[str]) -> None:
        self._contents = {each: self.content(each) for each in files}
        super().follow(files, folders)

    def refresh(self, paths: Iterable[str]) -> set[str]:
        """Reads the files again, and returns those that have changed."""
        old = {each: self._contents.get(each) for each in paths}
        unsettled, deadline = list(old), time.monotonic() + _SAVE_SECONDS
        while True:
            self._contents |= {each: _on_disk(each) for each in unsettled}
            changed = (each for each in unsettled if self._contents[each] != old[each])
            unsettled = [each for each in changed if not _is_saved(self._contents[each])]
            if not unsettled or time.monotonic() > deadline:
                return {each for each in old if self._contents[each] != old[each]}
            time.sleep(0.003)


def _is_saved(content: _Content) -> bool:
    return isinstance(content, bytes) and content != b""


def _on_disk(path: str) -> _Content:
    try:
        return read_disk(path)
    except FileNotFoundError:
        return None
    except OSError as error:
        return error.strerror or str(error)
    except ShaderError as error:
        return error.cause


class WatchedWorkspace(Workspace):
    """Records every path that one plan tries, including those where a new file would shadow an include."""

    def __init__(self, call: PlanDeclaration, files: WatchedFiles) -> None:
        super().__init__(call.include_path, call.environment, *call.limits, call.commands_key)
        self._call = call
        self._watched = files
        self._tried: set[str] = set()

    @property
    def tried(self) -> set[str]:
        return self._tried.union(map(self.real_path, self.scanned))

    def real_path(self, path: str) -> str:
        return self._call.real_paths.get(path, path)

    def real_folders(self, file: str) -> tuple[str, ...]:
        return self._call.real_folders.get(file, self.include_path)

    def read(self, path: str) -> bytes | None:
        path = self.real_path(path)
        self._tried.add(path)
        content = self._watched.content(path)
        if isinstance(content, str):
            raise ShaderError(content, SourceLocation(path))
        return content

    def files_of_command(self, plan: Plan, input: Input, command: Command) -> CommandFiles:
        found = super().files_of_command(plan, input, command)
        for path, content in found.files.items():
            self._watched.note(path, content)
        return found
