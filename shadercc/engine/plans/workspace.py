"""Locates and scans the files that a plan reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from shadercc.engine.plans.command_files import CommandFiles, files_of_command, files_of_native_command
from shadercc.engine.plans.plan import Input, Plan
from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.programs.commands import Command, Environment
from shadercc.frontends.recipe import chosen_language
from shadercc.frontends.scanning import reachable
from shadercc.sources.file_system import FileSystem, read_disk
from shadercc.sources.includes import Includes


@dataclass
class Workspace:
    """A plan's files on the disk, with the settings for its commands and jobs.

    A subclass may lay other folders over the disk, so that a path is not where its file is. Each source and
    command is scanned once, so that all the steps of a build see the same files.
    """

    include_path: tuple[str, ...] = ()
    environment: Environment = None  # for commands
    seconds: float | None = None  # for each job or command
    memory: int | None = None  # MiB, for each job
    commands_key: str = ""  # covers whatever else the caller knows that its commands depend on
    _scans: dict[str, Mapping[str, bytes | None]] = field(default_factory=dict, init=False)
    _command_scans: dict[str, CommandFiles] = field(default_factory=dict, init=False)
    _native_scans: dict[Command, Mapping[str, bytes | None]] = field(default_factory=dict, init=False)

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
        """Returns the include path for a command that compiles this file."""
        return self.include_path

    def files_of(self, plan: Plan, input: Input) -> Mapping[str, bytes | None]:
        """Returns the source and all that it may include, with None for each path that has no file."""
        if input.file not in self._scans:
            includes = Includes(self.include_path, self.files)
            language = chosen_language(input.file, includes.files.content(input.file) or b"", plan.language)
            self._scans[input.file] = reachable(input.file, language, includes, plan.possible_defines())
        return self._scans[input.file]

    def files_of_command(self, plan: Plan, input: Input, command: Command) -> CommandFiles:
        """Returns the files that a front end's command may read.

        It sees only the disk, so they may differ.
        """
        if input.file not in self._command_scans:
            file, folders = self.real_path(input.file), self.real_folders(input.file)
            found = files_of_command(
                command, file, plan.language, folders, plan.possible_defines(), self.environment
            )
            self._command_scans[input.file] = found
        return self._command_scans[input.file]

    def files_of_native_command(self, command: Command) -> Mapping[str, bytes | None]:
        if command not in self._native_scans:
            self._native_scans.setdefault(command, files_of_native_command(command, self.environment))
        return self._native_scans[command]

    @property
    def scanned(self) -> dict[str, bytes | None]:
        """Every path that the scans of sources have tried, with None where there was no file."""
        scans = (*self._scans.values(), *(each.files for each in self._command_scans.values()))
        return {path: content for each in scans for path, content in each.items()}


def changed_during_build(path: str) -> ShaderError:
    return ShaderError("this file changed during the build; run it again", SourceLocation(path))
