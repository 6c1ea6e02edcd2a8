"""Turns a builder's arguments and the construction variables into a plan's targets and front ends."""

from collections.abc import Mapping
from typing import Any

from SCons.Util import flatten

from shadercc.errors import ERROR_FORMATS, OptionError, suggestion
from shadercc.frontends.dispatch import checked_front_end
from shadercc.frontends.recipe import FRONT_ENDS, FrontEnd, front_end_for
from shadercc.targets.target import Target, as_target, over_shared_options, with_shared_options

Options = Mapping[str, object]


def chosen_targets(
    env: Any, wanted: Any, defines: object, options: Options, target_options: Mapping[str, Options]
) -> tuple[Target, ...]:
    """With options in layers: the environment's, the target's, the shader's, and its own for the target."""
    if env["SHADERERRORFORMAT"] not in ERROR_FORMATS:
        raise OptionError(f"SHADERERRORFORMAT must be {' or '.join(map(repr, ERROR_FORMATS))}")
    for name in ("SHADERTIMEOUT", "SHADERPROGRESS"):
        if not isinstance(env[name], int | float | None):
            raise OptionError(f"{name} must be a number of seconds, not {env[name]!r}")
    if not isinstance(env["SHADERCLUSTER"], str | None):
        raise OptionError(f"SHADERCLUSTER must be a scheduler's address, not {env['SHADERCLUSTER']!r}")
    for name, value in (("SHADEROPTIONS", env["SHADEROPTIONS"]), ("options", options)):
        mapping(value, name)
    known = _by_name([as_target(each) for each in _listed(env["SHADERTARGETS"])])
    chosen = (
        list(known.values())
        if wanted is None
        else [known.get(each) or as_target(each) for each in _listed(wanted)]
    )
    names = {*known, *_by_name(chosen)}
    for name, own in mapping(target_options, "target_options").items():
        mapping(own, f"target_options['{name}']")
        if name not in names:
            raise OptionError(f"target_options names no target '{name}'{suggestion(name, names, cutoff=0)}")
    chosen = over_shared_options(chosen, env["SHADEROPTIONS"])
    chosen = over_shared_options(chosen, {"defines": env["SHADERDEFINES"]} if env["SHADERDEFINES"] else {})
    chosen = with_shared_options(
        with_shared_options(chosen, options), {"defines": defines} if defines else {}
    )
    return tuple(each.with_options(**target_options.get(each.name, {})) for each in chosen)


def mapping(value: object, what: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise OptionError(f"{what} must be a dictionary, not {value!r}")
    return value


def _listed(value: Any) -> list[Any]:
    return value.split() if isinstance(value, str) else list(flatten(value))


def _by_name(targets: list[Target]) -> dict[str, Target]:
    found: dict[str, Target] = {}
    for target in targets:
        if target.name.lower() in map(str.lower, found):  # some file systems ignore case
            raise OptionError(f"two targets are called '{target.name}'; give one another name with name=")
        found[target.name] = target
    return found


def front_ends(env: Any, chosen: object) -> dict[str, FrontEnd]:
    """By language. What the call chooses is for whichever languages its sources are in."""
    found = {}
    for language, value in mapping(env["SHADERFRONTENDS"], "SHADERFRONTENDS").items():
        if language not in FRONT_ENDS:
            raise OptionError(
                f"SHADERFRONTENDS names no language '{language}'{suggestion(language, FRONT_ENDS, cutoff=0)}"
            )
        found[language] = front_end_for(language, checked_front_end(value))
    own = checked_front_end(chosen)
    return dict.fromkeys(FRONT_ENDS, own) if own else found
