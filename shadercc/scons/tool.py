"""Adds the builders and their construction variables to an environment."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from pathlib import PurePath
from typing import Any

from SCons.Util import flatten

from shadercc.build.plan import Input, Plan, code_suffix, input_of, program_inputs
from shadercc.build.progress import LONG_BUILD
from shadercc.build.variants import Variants
from shadercc.errors import OptionError, suggestion
from shadercc.frontends.dispatch import identity
from shadercc.frontends.recipe import checked_language, front_end_for, stage_named
from shadercc.garbage import collect_garbage_rarely
from shadercc.scons.actions import NativeAction, TranslateAction
from shadercc.scons.outputs import KINDS, Origin, ShaderNodes, origin_of
from shadercc.scons.pool import stop_on_signals
from shadercc.scons.progress import progress
from shadercc.scons.settings import Options, chosen_targets, front_ends, mapping
from shadercc.scons.user_errors import as_user_error
from shadercc.scons.workspace import command_environment, original, path_of, source_path

_KEYWORDS = ("targets", "options", "target_options", "defines", "variants", "front_end")


def add_builders(env: Any) -> None:
    env.SetDefault(
        SHADERTARGETS=["spirv"], SHADERPATH=[], SHADERDEFINES={}, SHADEROPTIONS={}, SHADERFRONTENDS={},
        SHADEROUT="#build/shaders", SHADERTIMEOUT=300, SHADERERRORFORMAT="msvc" if os.name == "nt" else "gcc",
        SHADERCLUSTER=os.environ.get("SHADERCLUSTER"), SHADERPROGRESS=LONG_BUILD,
    )  # fmt: skip
    env.AddMethod(shader, "Shader")
    env.AddMethod(shader_program, "ShaderProgram")
    env.AddMethod(_loaded_late("pack"), "ShaderPack")
    env.AddMethod(_loaded_late("header"), "ShaderHeader")
    env.AddMethod(has_front_end, "HasShaderFrontEnd")
    stop_on_signals()
    collect_garbage_rarely()


def _loaded_late(name: str) -> Callable[..., Any]:
    def builder(*arguments: Any, **keywords: Any) -> Any:
        return getattr(import_module(f"shadercc.scons.{name}"), f"shader_{name}")(*arguments, **keywords)

    return builder


def shader(
    env: Any,
    source: Any,
    *,
    entry_point: str | list[str] | None = None,
    stage: str | None = None,
    **settings: Any,
) -> ShaderNodes:
    """Translates each source by itself."""
    with as_user_error("Shader"):
        call, built = _Call(env, ("entry_point", "stage"), **settings), ShaderNodes()
        for node in call.nodes(source):
            inputs = [
                input_of(source_path(node), stage and stage_named(stage), each)
                for each in flatten(entry_point)
            ]
            built += call.build([node], inputs, None)
        return built


def shader_program(
    env: Any, name: str, source: Any, *, entry_points: Mapping[str, str] | None = None, **settings: Any
) -> ShaderNodes:
    """Translates the stages of one pipeline together."""
    with as_user_error("ShaderProgram"):
        call = _Call(env, ("entry_points",), **settings)
        nodes = call.nodes(source)
        return call.build(
            nodes,
            program_inputs(
                name, [source_path(each) for each in nodes], mapping(entry_points or {}, "entry_points")
            ),
            name,
        )


def has_front_end(env: Any, language: str) -> bool:
    with as_user_error("HasShaderFrontEnd"):
        tool = front_end_for(checked_language(language), front_ends(env, None).get(language))
        return not tool or identity(tool, command_environment(env)) is not None


class _Call:
    """The arguments that both builders take."""

    def __init__(
        self,
        env: Any,
        own_keywords: tuple[str, ...],
        /,
        targets: Any = None,
        options: Options | None = None,
        target_options: Mapping[str, Options] | None = None,
        defines: object = None,
        variants: Variants | None = None,
        front_end: object = None,
        **overrides: Any,
    ) -> None:
        for name in overrides:
            if not name.isupper():
                hint = suggestion(name, (*own_keywords, *_KEYWORDS), cutoff=0)
                raise OptionError(f"there is no argument '{name}'{hint}")
        if not isinstance(variants, Variants | None):
            raise OptionError(f"variants must be a shadercc.Variants, not {variants!r}")
        self._env = env.Override(overrides)
        self._targets = chosen_targets(self._env, targets, defines, options or {}, target_options or {})
        self._variants = variants
        self._front_ends = front_ends(self._env, front_end)
        self._subfolder = cache(self._env.Dir(flatten(self._env["SHADEROUT"])[0]).Dir)

    def nodes(self, source: Any) -> list[Any]:
        listed = (os.fspath(each) if isinstance(each, PurePath) else each for each in flatten(source))
        return list(dict.fromkeys(self._env.arg2nodes(list(listed), self._env.fs.File)))

    def build(self, sources: list[Any], inputs: list[Input], program: str | None) -> ShaderNodes:
        env, built, translated = self._env, ShaderNodes(), list[Any]()
        plan = Plan(tuple(inputs), self._targets, self._variants, program, self._front_ends)
        names = {source_path(each): PurePath(env.fs.Top.rel_path(original(each))) for each in sources}
        for output in plan.outputs():
            source, options = names[output.input.file], output.target.options
            folder, _, stem = plan.stem(output, source).rpartition("/")
            suffixes = [code_suffix(output.target), "json", *[options.native_suffix] * bool(options.native)]
            files = tuple(
                self._subfolder(folder).File(f"./{stem}.{each}" if stem[0] == "#" else f"{stem}.{each}")
                for each in suffixes
            )
            for kind, node in zip(KINDS, files, strict=False):
                if node.has_builder() or origin_of(node):
                    raise OptionError(
                        f"{node} would be made twice; give one call its own SHADEROUT, or use variants"
                    )
                node.attributes.shadercc = Origin(plan, output, kind, source, files)
            if options.native:
                NativeAction(options, path_of(files[0])).declare(env, [files[2]], list(files[:2]))
            built += files
            translated += files[:2]
        if translated:
            TranslateAction(plan, program or str(names[inputs[0].file]), progress(env)).declare(
                env, translated, sources
            )
        return built
