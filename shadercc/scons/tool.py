"""Adds `env.Shader` and its construction variables to an environment."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from SCons.Builder import Builder
from SCons.Errors import UserError
from SCons.Node import NodeList
from SCons.Util import flatten

from shadercc.build.jobs import Request
from shadercc.errors import OptionError, suggestion
from shadercc.scons.action import TranslateAction
from shadercc.scons.scanner import INCLUDE_SCANNER
from shadercc.targets.target import Target, as_target, with_shared_options

_Options = Mapping[str, object]
_KEYWORDS = ("entry_point", "targets", "options", "target_options")


def add_builders(env: Any) -> None:
    env.SetDefault(
        SHADERTARGETS=["spirv"], SHADERPATH=[], SHADEROUT="#build/shaders", SHADERCOMSTR="Translating $SOURCE"
    )
    env.AddMethod(shader, "Shader")


def shader(
    env: Any,
    source: Any,
    *,
    entry_point: str | list[str] | None = None,
    targets: Any = None,
    options: _Options | None = None,
    target_options: Mapping[str, _Options] | None = None,
    **overrides: Any,
) -> Any:
    """Translates each source for each target. Returns the nodes of the code and of the reflection."""
    env = env.Override(overrides)
    try:
        for name in overrides:
            if not name.isupper():
                raise OptionError(f"there is no argument '{name}'{suggestion(name, _KEYWORDS, cutoff=0)}")
        chosen = _targets(env, targets, options or {}, target_options or {})
    except OptionError as error:
        raise UserError(f"env.Shader: {error.cause}") from None
    requests = [Request(target, entry) for target in chosen for entry in flatten(entry_point)]
    builder = Builder(action=TranslateAction(requests), source_scanner=INCLUDE_SCANNER, name="Shader")
    top, folder, built = env.Dir("#"), env.Dir(flatten(env["SHADEROUT"])[0]), NodeList()
    for node in env.arg2nodes(source, env.fs.File) if requests else ():
        original = node if node.has_builder() else node.srcnode()
        relative = PurePath(top.rel_path(original))
        outputs = [folder.File(str(path)) for request in requests for path in request.paths(relative)]
        built += builder(env, outputs, [node])
        env.Precious(outputs)  # SCons would delete them first, and so change the time of unchanged ones
    return built


def _targets(
    env: Any, wanted: Any, options: _Options, target_options: Mapping[str, _Options]
) -> list[Target]:
    listed = env["SHADERTARGETS"]
    known = _by_name(
        [as_target(each) for each in (listed.split() if isinstance(listed, str) else flatten(listed))]
    )
    chosen = list(known.values())
    if wanted is not None:
        chosen = [known.get(each) or as_target(each) for each in flatten(wanted)]
    names = {*known, *_by_name(chosen)}
    for name in target_options:
        if name not in names:
            raise OptionError(f"target_options names no target '{name}'{suggestion(name, names, cutoff=0)}")
    return [
        each.with_options(**target_options.get(each.name, {}))
        for each in with_shared_options(chosen, options)
    ]


def _by_name(targets: list[Target]) -> dict[str, Target]:
    found: dict[str, Target] = {}
    for target in targets:
        if target.name in found:
            raise OptionError(f"two targets are called '{target.name}'; give one another name with name=")
        found[target.name] = target
    return found
