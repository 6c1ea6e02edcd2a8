"""`env.Shader` and `env.ShaderProgram`."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PurePath
from typing import Any

from SCons.Util import flatten

from shadercc.engine.plans.output_names import check_output_names, drive_as_folder
from shadercc.engine.plans.plan import (
    Input,
    Plan,
    checked_stages,
    file_inputs,
    mapped_program_inputs,
    program_inputs,
)
from shadercc.engine.plans.variants import Variants
from shadercc.errors import OptionError
from shadercc.frontends.recipe import checked_language
from shadercc.scons import registry
from shadercc.scons.housekeeping import Housekeeping
from shadercc.scons.selections import ShaderNodes, nodes_of
from shadercc.scons.settings import (
    OptionValues,
    check_variables,
    chosen_targets,
    file_nodes,
    front_ends,
    mapping,
    overridden,
)
from shadercc.scons.translation import Translation
from shadercc.scons.workspace import original, source_path

_KEYWORDS = ("targets", "options", "target_options", "defines", "variants", "language", "front_end")


def shader(
    env: Any,
    source: Any,
    *,
    entry_point: str | list[str] | None = None,
    stage: str | None = None,
    stages: str | list[str] | None = None,
    **settings: Any,
) -> ShaderNodes:
    """Translates each source by itself."""
    call, built = _Call(env, ("entry_point", "stage", "stages"), **settings), ShaderNodes()
    entry_points = flatten(entry_point)
    _check_names([stage, *entry_points])
    nodes = file_nodes(call.env, source)
    if not nodes and (folder := registry.register_output_folder(call.env)):
        folder.add_dependency([Housekeeping(f"the orphans in {folder}", call.env)])
    for node in nodes:
        inputs = file_inputs(source_path(node), stage, _stages(stages), entry_points)
        built += call.declare([node], inputs, None)
    return built


def shader_program(
    env: Any,
    name: str,
    source: Any,
    *,
    stages: str | list[str] | None = None,
    entry_points: Mapping[str, str] | None = None,
    **settings: Any,
) -> ShaderNodes:
    """Translates the stages of one pipeline together."""
    call = _Call(env, ("stages", "entry_points"), **settings)
    by_stage = mapping(entry_points or {}, "entry_points")
    _check_names(by_stage.values())
    if not isinstance(source, Mapping):
        nodes = file_nodes(call.env, source)
        inputs = program_inputs(name, list(map(source_path, nodes)), by_stage, _stages(stages))
        return call.declare(nodes, inputs, name)
    if stages is not None:
        raise OptionError("a mapping of sources gives the stages, so leave out the argument stages")
    held = [(stage, node) for stage, files in source.items() for node in file_nodes(call.env, files)]
    inputs = mapped_program_inputs(name, [(stage, source_path(node)) for stage, node in held], by_stage)
    return call.declare(list(dict.fromkeys(node for _, node in held)), inputs, name)


def _stages(stages: object) -> list[str]:
    if stages is None:
        return []
    names = stages.split() if isinstance(stages, str) else flatten(stages)
    _check_names(names)
    return checked_stages(names)


def _check_names(names: Iterable[object]) -> None:
    for name in names:
        if not isinstance(name, str | None):
            raise OptionError(f"{name!r} cannot name a stage or an entry point")


def _name_in_project(top: Any, node: Any) -> PurePath:
    is_on_same_drive = node.dir.root is top.root
    return PurePath(top.rel_path(node)) if is_on_same_drive else drive_as_folder(PurePath(node.get_abspath()))


class _Call:
    """The arguments that both builders take."""

    def __init__(
        self,
        env: Any,
        own_keywords: tuple[str, ...],
        /,
        targets: Any = None,
        options: OptionValues | None = None,
        target_options: Mapping[str, OptionValues] | None = None,
        defines: object = None,
        variants: Variants | None = None,
        language: str | None = None,
        front_end: object = None,
        **overrides: Any,
    ) -> None:
        if not isinstance(variants, Variants | None):
            raise OptionError(f"variants must be a shadercc.Variants, not {variants!r}")
        self.env = overridden(env, overrides, (*own_keywords, *_KEYWORDS))
        check_variables(self.env)
        self._targets = chosen_targets(self.env, targets, defines, options or {}, target_options or {})
        self._variants = variants
        language = self.env["SHADERLANGUAGE"] if language is None else language
        self._language = None if language is None else checked_language(language)
        self._front_ends = front_ends(self.env, front_end)

    @cached_property
    def _folder(self) -> Any:
        return registry.register_output_folder(self.env)

    def declare(self, sources: list[Any], inputs: list[Input], program: str | None) -> ShaderNodes:
        plan = Plan(tuple(inputs), self._targets, self._variants, program, self._front_ends, self._language)
        check_output_names(plan)
        if not plan.output_count:
            return ShaderNodes()
        names = {source_path(each): _name_in_project(self.env.fs.Top, original(each)) for each in sources}
        translation = Translation(self.env, plan, names)
        translation.declare_nodes(sources, self._folder)
        return ShaderNodes(nodes_of(translation))
