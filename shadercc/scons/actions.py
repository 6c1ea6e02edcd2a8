"""The base class of all our builders' actions."""

import sys
from abc import abstractmethod
from typing import Any

from SCons.Action import FunctionAction, _ActionAction
from SCons.Builder import BuilderBase
from SCons.Errors import BuildError
from SCons.Scanner import ScannerBase

from shadercc.errors import Interrupted, ShaderError, messages_of
from shadercc.garbage import collecting_rarely

_NO_INCLUDES = ScannerBase(lambda *_: [], "no includes")  # or SCons would choose a scanner by the suffix
_DEPENDENCIES = ScannerBase(lambda node, *_: node.attributes.action.dependencies(), "shadercc includes")


class ShaderAction(FunctionAction):  # type: ignore[misc]  # SCons has no type stubs
    """An action with one target. Its signature is the same in any checkout, and --debug=explain shows it."""

    def __init__(self, env: Any, message: str, subject: str) -> None:
        _ActionAction.__init__(self, cmdstr=message)  # FunctionAction would hash the function, which is slow
        self.execfunction = self._execute
        self.env = env
        self.subject = subject
        self.node: Any = None  # its target, once it is declared
        self.files: list[Any] = []  # the nodes of further files that it writes

    def builder(self) -> Any:
        return BuilderBase(self, source_scanner=_NO_INCLUDES, target_scanner=_DEPENDENCIES, name="Shader")

    def declare(self, node: Any, sources: list[Any]) -> None:
        (self.node,) = self.builder()(self.env, [node], sources)
        node.attributes.action = self
        node.set_precious()  # SCons would delete it first, and so change the time of an unchanged one

    def finish_declaring(self) -> None:
        """Applies what the scripts have set on its nodes, once all of them have been read."""

    def dependencies(self) -> list[Any]:
        """Returns the nodes that it depends on besides its sources."""
        return []

    @abstractmethod
    def describe(self) -> str:
        """Returns the action's signature."""

    @abstractmethod
    def make(self) -> None: ...

    def displayed_files(self) -> tuple[list[Any], list[Any]]:
        """Returns $TARGETS and $SOURCES for the line that is printed."""
        return [self.node], self.node.sources

    def genstring(self, *_: object, **__: object) -> str:
        return self.describe()

    def get_presig(self, *_: object, **__: object) -> bytes:
        return self.describe().encode(errors="surrogateescape")

    def strfunction(self, target: Any, source: Any, env: Any, executor: Any = None) -> str:
        chosen = env.get(self.cmdstr)
        return str(env.subst(chosen, 1, *self.displayed_files())) if chosen else self.subject

    @collecting_rarely()
    def _execute(self, target: list[Any], source: list[Any], env: Any) -> Any:
        try:
            self.make()
        except Interrupted:
            return BuildError(errstr="Build interrupted.", status=2, exitstatus=2)
        except ShaderError as error:
            sys.stderr.writelines(f"{each.text(env['SHADERERRORFORMAT'])}\n" for each in messages_of(error))
            return BuildError(errstr=f"{self.subject} failed")
        return 0
