"""Checks a builder's arguments and the construction variables, and turns them into what a plan needs."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import filterfalse
from pathlib import PurePath
from typing import Any

from SCons.Node.FS import Base, Dir
from SCons.Util import flatten

from shadercc.engine.progress import LONG_BUILD
from shadercc.engine.store.folder import STORE_FOLDER, STORE_SIZE
from shadercc.errors import ERROR_FORMATS, OptionError, suggestion
from shadercc.frontends.children.limits import (
    DEFAULT_MEMORY_LIMIT,
    DEFAULT_TIMEOUT,
    MEMORY_LIMITS,
    TIMEOUTS,
    is_memory_limit,
    is_timeout,
)
from shadercc.frontends.dispatch import checked_front_end
from shadercc.frontends.recipe import FRONT_ENDS, FrontEnd, front_end_for
from shadercc.targets.target import LANGUAGES, Target, as_target, over_shared_options, with_shared_options

OptionValues = Mapping[str, object]


MESSAGES = ("SHADERCOMSTR", "SHADERNATIVECOMSTR", "SHADERPACKCOMSTR", "SHADERHEADERCOMSTR")


def defaults() -> dict[str, object]:
    return {
        "SHADERTARGETS": ["spirv"],
        "SHADEROPTIONS": {},
        "SHADERDEFINES": {},
        "SHADERLANGUAGE": None,
        "SHADERFRONTENDS": {},
        "SHADERPATH": [],
        "SHADEROUT": "#build/shaders",
        "SHADERSTORE": os.environ.get("SHADERSTORE", STORE_FOLDER),
        "SHADERSTORESIZE": STORE_SIZE,
        "SHADERTIMEOUT": DEFAULT_TIMEOUT,
        "SHADERMEMORYLIMIT": DEFAULT_MEMORY_LIMIT,
        "SHADERCLUSTER": os.environ.get("SHADERCLUSTER"),
        "SHADERPROGRESS": LONG_BUILD,
        "SHADERERRORFORMAT": "msvc" if os.name == "nt" else "gcc",
    }


_VARIABLES = {each.removeprefix("SHADER") for each in (*defaults(), *MESSAGES)}


def warn_of_misspelt(variables: Iterable[str]) -> None:
    """Warns of variables that are nearly ours. It is no error, as a project may have variables of its own."""
    for name in variables:
        if name.startswith("SHADER") and (rest := name.removeprefix("SHADER")) not in _VARIABLES:
            hint = suggestion(rest, _VARIABLES, cutoff=0.8).replace(" '", " 'SHADER")
            if hint:
                sys.stderr.write(f"shadercc: warning: no builder reads {name}{hint}\n")


def check_variables(env: Any) -> None:
    """Checks the variables that are not read until the build runs."""
    if env["SHADERERRORFORMAT"] not in ERROR_FORMATS:
        raise OptionError(f"SHADERERRORFORMAT must be {' or '.join(map(repr, ERROR_FORMATS))}")
    if env["SHADERTIMEOUT"] is not None and not is_timeout(env["SHADERTIMEOUT"]):
        raise OptionError(f"SHADERTIMEOUT must be {TIMEOUTS}, or None, not {env['SHADERTIMEOUT']!r}")
    if (memory := env["SHADERMEMORYLIMIT"]) is not None and not is_memory_limit(memory):
        raise OptionError(f"SHADERMEMORYLIMIT must be {MEMORY_LIMITS}, or None, not {memory!r}")
    if not is_memory_limit(env["SHADERSTORESIZE"]):
        raise OptionError(f"SHADERSTORESIZE must be {MEMORY_LIMITS}, not {env['SHADERSTORESIZE']!r}")
    if not isinstance(env["SHADERSTORE"], str | PurePath | Dir | None):
        raise OptionError(f"SHADERSTORE must be a folder, or None, not {env['SHADERSTORE']!r}")
    if not isinstance(env["SHADERPROGRESS"], int | float | None):
        raise OptionError(f"SHADERPROGRESS must be a number of seconds, not {env['SHADERPROGRESS']!r}")
    if not isinstance(env["SHADERCLUSTER"], str | None):
        raise OptionError(f"SHADERCLUSTER must be a scheduler's address, not {env['SHADERCLUSTER']!r}")


def overridden(env: Any, overrides: Mapping[str, Any], keywords: Sequence[str]) -> Any:
    """Applies the keyword arguments that are not among a builder's `keywords` as construction variables."""
    for name in filterfalse(str.isupper, overrides):
        hint = suggestion(name, keywords) or f"; it takes {', '.join(keywords)}"
        if "options" in keywords and any(hasattr(each.options, name) for each in LANGUAGES.values()):
            hint = f"; give it as options={{'{name}': ...}}"
        raise OptionError(f"there is no argument '{name}'{hint}")
    warn_of_misspelt(overrides)
    return env.Override(overrides)


def file_nodes(env: Any, files: Any, factory: Callable[[str], Any] | None = None) -> list[Any]:
    paths = [os.fspath(each) if isinstance(each, PurePath) else each for each in flatten(files)]
    for each in paths:
        if isinstance(each, Dir) or not isinstance(each, str | Base):
            raise OptionError(f"{each} is not a file")
    try:
        return list(dict.fromkeys(env.arg2nodes(paths, factory or env.fs.File)))
    except TypeError as error:  # SCons raises this for a folder
        raise OptionError(f"{error} For the files in a folder, use Glob.") from None


def mapping(value: object, what: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise OptionError(f"{what} must be a dictionary, not {value!r}")
    return value


def chosen_targets(
    env: Any, wanted: Any, defines: object, options: OptionValues, target_options: Mapping[str, OptionValues]
) -> tuple[Target, ...]:
    """Returns a call's targets. Options are layered: the environment's, the target's, then the call's."""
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
    """Returns the front ends by language. The call's own choice applies to every language."""
    found = {}
    for language, value in mapping(env["SHADERFRONTENDS"], "SHADERFRONTENDS").items():
        if language not in FRONT_ENDS:
            raise OptionError(
                f"SHADERFRONTENDS names no language '{language}'{suggestion(language, FRONT_ENDS, cutoff=0)}"
            )
        found[language] = front_end_for(language, checked_front_end(value))
    own = checked_front_end(chosen)
    if isinstance(own, str) and not any(own in each for each in FRONT_ENDS.values()):
        raise OptionError(f"front_end must be 'shaderc', 'slang' or a command given as a list, not {own!r}")
    return dict.fromkeys(FRONT_ENDS, own) if own else found
