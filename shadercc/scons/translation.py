"""The steps of `env.Shader` and `env.ShaderProgram`: a translation, and one for each native compiler."""

from contextlib import nullcontext, suppress
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.products import CODE, NATIVE, REFLECTION, NewProducts
from shadercc.engine.store.fingerprint import fingerprint
from shadercc.errors import ShaderError
from shadercc.frontends.dispatch import identity
from shadercc.frontends.recipe import FrontEnd
from shadercc.scons.context import build_context, progress
from shadercc.scons.steps import Step
from shadercc.scons.workspace import ActionWorkspace, NodeWorkspace, command_environment
from shadercc.targets.target import Target, without_native

if TYPE_CHECKING:
    from shadercc.engine.engine import BuildResult


class Translation(Step):
    """The step from a plan's sources to its code and reflection."""

    def __init__(self, env: Any, plan: Plan, sources: dict[str, PurePath]) -> None:
        self.name = plan.program or str(sources[plan.inputs[0].file])
        outputs, kinds = range(plan.output_count), (CODE, REFLECTION)
        super().__init__(env, "SHADERCOMSTR", f"Translating {self.name}", plan, sources, outputs, kinds)
        self.native_steps = {
            at: NativeStep(self, at) for at, each in enumerate(plan.targets) if each.options.native
        }
        self.workspace: ActionWorkspace | None = None  # from the last scan, until the step has finished
        self._description = ""
        self._knows_all_inputs = True

    def declare_nodes(self, sources: list[Any], folder: Any) -> None:
        progress(self.env).expect(self.plan)
        super().declare_nodes(sources, folder)
        for each in self.native_steps.values():
            each.declare_nodes([self.node], folder)

    def dependencies(self) -> list[Any]:
        plan, env = self.plan, self.env
        workspace = self.workspace = ActionWorkspace(env, self.node)
        workspace.seconds, workspace.memory = env["SHADERTIMEOUT"], env["SHADERMEMORYLIMIT"]
        if self.has_commands():
            workspace.environment = command_environment(env)
        parts = [f"{each.file}:{each.stage or ''}:{each.entry_point or ''}" for each in plan.inputs]
        parts += [f"language {plan.language}"] * (plan.language is not None)
        parts += map(_target, plan.targets)
        parts += [repr(plan.variants)] * (plan.variants is not None)
        parts += (f"-I{each}" for each in workspace.include_path)
        nodes, self._knows_all_inputs = list[Any](), False
        with suppress(ShaderError, OSError):  # the engine will report it
            parts += dict.fromkeys(_tool(tool, workspace) for tool in plan.tools(workspace.read) if tool)
            nodes, contents, self._knows_all_inputs = workspace.dependencies(plan, self.node.ignore)
            parts += contents
        self._description = f"shadercc {fingerprint()}: {', '.join(parts)}"
        return nodes

    def describe(self) -> str:
        if not self._description:
            self.dependencies()
        return self._description

    def has_commands(self) -> bool:
        return any(isinstance(each, tuple) for each in self.plan.front_ends.values())

    def knows_all_inputs(self) -> bool:
        return self._knows_all_inputs

    def run(self) -> "BuildResult":
        from shadercc.engine.engine import build_plan  # a build with nothing to do never needs it

        if self.workspace is None:
            self.dependencies()
        assert self.workspace
        self.workspace.begin(self.node)
        self.workspace.commands_key = self.commands_key()
        return build_plan(self.plan, self.workspace, build_context(self.env), with_native=False)

    def finish(self, has_built: bool) -> None:
        progress(self.env).finish(self.plan, has_built)
        self.workspace = None


def _tool(tool: FrontEnd, workspace: Workspace) -> str:
    return f"{list(tool) if isinstance(tool, tuple) else tool} {identity(tool, workspace.environment)}"


@lru_cache(256)
def _target(target: Target) -> str:
    return repr(without_native(target))


class NativeStep(Step):
    """Runs one target's native compiler. It is separate, so that a build of only the code needs none."""

    def __init__(self, translation: Translation, target: int) -> None:
        plan, env = translation.plan, translation.env
        subject, outputs = (
            f"Compiling {translation.name} for {plan.targets[target].name}",
            plan.outputs_of(target),
        )
        super().__init__(env, "SHADERNATIVECOMSTR", subject, plan, translation.sources, outputs, (NATIVE,))
        self.translation = translation
        self._target = target
        self._options = plan.targets[target].options
        self._workspace: Workspace | None = None  # holds the scan of the command's files

    def dependencies(self) -> list[Any]:
        self._workspace = None  # SCons scans again whenever a dependency has been built
        return list(NodeWorkspace(self.env, self.node).generated_among(self._options.native).values())

    def _command_workspace(self) -> Workspace:
        """Returns one workspace for the signature and the action, so that both see the same files."""
        if self._workspace is None:
            self._workspace = Workspace((), command_environment(self.env), self.env["SHADERTIMEOUT"])
        return self._workspace

    def describe(self) -> str:
        from shadercc.engine.steps.native import native_identity

        translated = self.translation.digest(self._target, (CODE, REFLECTION))
        tool = native_identity(self._options, self._command_workspace())
        parts = (tool, self._options.native_suffix, repr(self.plan.variants), translated)
        return ", ".join(parts)

    def failures(self) -> list[Any]:
        return [each.failure for each in (self.translation, self) if each.errors] or [self.failure]

    def displayed_files(self) -> tuple[list[Any], list[Any]]:
        code = self.translation.files[2 * self.outputs.start : 2 * self.outputs.stop : 2]
        return (self.files, code) if code else super().displayed_files()

    def run(self) -> "BuildResult":
        from shadercc.engine.engine import build_native

        translation, workspace = self.translation, self._command_workspace()
        workspace.commands_key = self.commands_key()

        def code_path(output: int) -> str | None:
            return translation.files[2 * output].rfile().get_internal_path() if translation.files else None

        outputs = [each for each in self.outputs if each not in translation.failed]
        # A translation that has failed as a whole has no record to open.
        with translation.opened() if outputs else nullcontext(NewProducts(0)) as translated:
            return build_native(self.plan, workspace, build_context(self.env), outputs, translated, code_path)

    def finish(self, has_built: bool) -> None:
        progress(self.env).finish(self.plan, has_built)
