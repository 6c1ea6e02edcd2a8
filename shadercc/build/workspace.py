"""Where a plan's files and programs are."""

from dataclasses import dataclass

from shadercc.build.plan import Input, Plan
from shadercc.frontends.commands import Environment
from shadercc.frontends.recipe import language_of
from shadercc.frontends.scanning import reachable
from shadercc.spirv.includes import Includes, read_disk


@dataclass
class Workspace:
    """The disk. A build system may lay other folders over it, so that a path is not where its file is."""

    include_path: tuple[str, ...] = ()
    environment: Environment = None  # of commands
    seconds: float | None = None  # for each job or command

    def read(self, path: str) -> bytes | None:
        return read_disk(path)

    def real_path(self, path: str) -> str:
        return path

    def real_folders(self, file: str) -> tuple[str, ...]:
        """The include path for a command that compiles a file."""
        return self.include_path

    def files_of(self, plan: Plan, input: Input) -> dict[str, bytes | None]:
        language = language_of(input.file, self.read(input.file) or b"")
        return reachable(
            input.file, language, Includes(self.include_path, self.read), plan.possible_defines()
        )
