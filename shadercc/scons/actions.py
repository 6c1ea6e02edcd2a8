"""The actions that translate a plan and run a native compiler. Their text is also their signature."""

import os
import sys
from pathlib import Path
from typing import Any

from SCons.Action import FunctionAction
from SCons.Builder import Builder
from SCons.Errors import BuildError
from SCons.Scanner import ScannerBase

from shadercc.build.files import write_if_changed
from shadercc.build.fingerprint import fingerprint
from shadercc.build.making import Making
from shadercc.build.native import compile_natively
from shadercc.build.plan import Plan
from shadercc.build.report import Report
from shadercc.build.workspace import Workspace
from shadercc.errors import Interrupted, ShaderError
from shadercc.frontends.dispatch import identity
from shadercc.frontends.recipe import FrontEnd
from shadercc.scons.pool import pool
from shadercc.scons.workspace import ActionWorkspace, NodeWorkspace, command_environment
from shadercc.targets.options import Options
from shadercc.targets.target import without_native

_NO_SCAN = ScannerBase(lambda *_: [], "nothing")  # or SCons would choose one by a source's suffix


class ShaderAction(FunctionAction):  # type: ignore[misc]  # SCons has no type stubs
    """The signature is the same in any checkout, and readable under --debug=explain."""

    def __init__(self, message: str, subject: str) -> None:
        super().__init__(self._execute, {"cmdstr": message})
        self._subject = subject
        self._signature = ""

    def declare(self, env: Any, target: list[Any], source: list[Any]) -> Any:
        scanner = ScannerBase(self._scan, "shadercc includes")
        builder = Builder(action=self, target_scanner=scanner, source_scanner=_NO_SCAN, name="Shader")
        return builder(env, target, source)

    def _scan(self, node: Any, env: Any, _: object) -> list[Any]:
        """The targets share what is found for the first."""
        if node is not node.get_executor().batches[0].targets[0]:
            return []
        self._signature = ""
        return self.dependencies(env, node)

    def dependencies(self, env: Any, target: Any) -> list[Any]:
        """Besides the sources."""
        return []

    def describe(self, env: Any, target: list[Any]) -> str:
        raise NotImplementedError

    def make(self, env: Any, target: list[Any], source: list[Any]) -> list[bytes] | None:
        """The content of each target, or None once it has said why not."""
        raise NotImplementedError

    def genstring(self, target: Any, source: Any, env: Any, executor: Any = None) -> str:
        targets = executor.get_all_targets() if executor else target
        self._signature = self._signature or self.describe(env, targets)
        return self._signature

    def get_presig(self, target: Any, source: Any, env: Any, executor: Any = None) -> bytes:
        return self.genstring(target, source, env, executor).encode(errors="surrogateescape")

    def strfunction(self, target: Any, source: Any, env: Any, executor: Any = None) -> str:
        chosen = env.get(self.cmdstr)
        return str(env.subst(chosen, 1, target, source, executor=executor)) if chosen else self._subject

    def _execute(self, target: list[Any], source: list[Any], env: Any) -> Any:
        try:
            contents = self.make(env, target, source)
        except Interrupted:
            return BuildError(errstr="Build interrupted.", status=2, exitstatus=2)
        except ShaderError as error:
            report = Report(Workspace())
            report.fail(error)
            self.say(report, env)
            contents = None
        if contents is None:
            return BuildError(errstr=f"{self._subject} failed")
        for node, content in zip(target, contents, strict=True):
            write_if_changed(Path(node.get_abspath()), content)
        return 0

    def say(self, report: Report, env: Any) -> None:
        sys.stderr.write(report.text(env["SHADERERRORFORMAT"]))


def _tool(tool: FrontEnd, env: Any) -> str:
    is_command = isinstance(tool, tuple)
    version = identity(tool, command_environment(env) if is_command else None)
    return f"{list(tool) if is_command else tool} {version}"


def _with_settings(workspace: Workspace, env: Any) -> Workspace:
    workspace.environment, workspace.seconds = command_environment(env), env["SHADERTIMEOUT"]
    return workspace


class TranslateAction(ShaderAction):
    """Its targets are the code and the reflection of each of the plan's outputs in turn."""

    def __init__(self, plan: Plan, subject: str) -> None:
        super().__init__("SHADERCOMSTR", f"Translating {subject}")
        self._plan = plan
        self._found: list[str] = []

    def dependencies(self, env: Any, target: Any) -> list[Any]:
        found = NodeWorkspace(env, target).dependencies(self._plan)
        # SCons compares only their contents. A file in a repository has a path that is not the project's.
        self._found = [path for path in found if not os.path.isabs(path)]  # noqa: PTH117
        return list(dict.fromkeys(found.values()))

    def describe(self, env: Any, target: list[Any]) -> str:
        plan, workspace = self._plan, NodeWorkspace(env, target[0])
        parts = [f"{each.file}:{each.stage or ''}:{each.entry_point or ''}" for each in plan.inputs]
        parts += (repr(without_native(each)) for each in plan.targets)
        parts += [repr(plan.variants)] * (plan.variants is not None)
        parts += (f"-I{each}" for each in workspace.include_path)
        parts += dict.fromkeys(_tool(tool, env) for tool in plan.tools(workspace.read) if tool)
        parts += self._found
        return f"shadercc {fingerprint()}: {', '.join(parts)}"

    def make(self, env: Any, target: list[Any], source: list[Any]) -> list[bytes] | None:
        making = Making(self._plan, _with_settings(ActionWorkspace(env, target[0]), env), pool())
        self.say(making.report, env)
        if making.report.status:
            return None
        return [file for output in self._plan.outputs() for file in making.products[output][:2]]


class NativeAction(ShaderAction):
    """Its sources are a translation and its reflection."""

    def __init__(self, options: Options, subject: str) -> None:
        super().__init__("SHADERNATIVECOMSTR", f"Compiling {subject}")
        self._options = options

    def dependencies(self, env: Any, target: Any) -> list[Any]:
        return list(NodeWorkspace(env, target).generated_among(self._options.native).values())

    def describe(self, env: Any, target: list[Any]) -> str:
        return _tool(self._options.native, env)

    def make(self, env: Any, target: list[Any], source: list[Any]) -> list[bytes] | None:
        workspace, (code, reflection) = _with_settings(Workspace(), env), source
        binary, warnings, _ = compile_natively(
            self._options, code.get_internal_path(), reflection.get_contents(), workspace
        )
        report = Report(workspace)
        report.add(warnings)
        self.say(report, env)
        return [binary]
