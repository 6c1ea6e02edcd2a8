"""Where a plan's files and programs are."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from shadercc.engine.plans.plan import Input, Plan
from shadercc.engine.steps.command_files import CommandFiles, files_of_command
from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.programs.commands import Command, Environment
from shadercc.frontends.recipe import language_of
from shadercc.frontends.scanning import reachable
from shadercc.sources.file_system import FileSystem, read_disk
from shadercc.sources.includes import Includes


@dataclass
class Workspace:
    """The disk. A build system may lay other folders over it, so that a path is not where its file is.

    It scans each source once, so that all the steps of a build see the same files.
    """

    include_path: tuple[str, ...] = ()
    environment: Environment = None  # of commands
    seconds: float | None = None  # for each job or command
    memory: int | None = None  # MiB, for each job
    commands_key: str = ""  # of what else the build knows that its commands depend on
    _scans: dict[str, Mapping[str, bytes | None]] = field(default_factory=dict, init=False)
    _command_scans: dict[str, CommandFiles] = field(default_factory=dict, init=False)

    @property
    def limits(self) -> Limits:
        return Limits(self.seconds, self.memory)

    @property
    def files(self) -> FileSystem:
        return FileSystem(self.read)

    def read(self, path: str) -> bytes | None:
        return read_disk(path)

    def real_path(self, path: str) -> str:
        return path

    def real_folders(self, file: str) -> tuple[str, ...]:
        """The include path for a command that compiles a file."""
        return self.include_path

    def files_of(self, plan: Plan, input: Input) -> Mapping[str, bytes | None]:
        if input.file not in self._scans:
            includes = Includes(self.include_path, self.files)
            language = language_of(input.file, includes.files.content(input.file) or b"")
            self._scans[input.file] = reachable(input.file, language, includes, plan.possible_defines())
        return self._scans[input.file]

    def files_of_command(self, plan: Plan, input: Input, command: Command) -> CommandFiles:
        """A command sees the disk and no more, so it may find others."""
        if input.file not in self._command_scans:
            file, folders = self.real_path(input.file), self.real_folders(input.file)
            found = files_of_command(command, file, folders, plan.possible_defines(), self.environment)
            self._command_scans[input.file] = found
        return self._command_scans[input.file]

    @property
    def scanned(self) -> dict[str, bytes | None]:
        """All that it has looked at. None stands where there was no file."""
        scans = (*self._scans.values(), *(each.files for each in self._command_scans.values()))
        return {path: content for each in scans for path, content in each.items()}


def changed_during_build(path: str) -> ShaderError:
    return ShaderError("this file changed during the build; run it again", SourceLocation(path))
