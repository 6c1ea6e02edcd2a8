"""What the scripts of this run of SCons have declared: our actions, and their output folders."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cache
from typing import Any

from SCons.Script import GetOption
from SCons.Util import flatten

from shadercc.engine.store.keys import key_of
from shadercc.scons.actions import ShaderAction
from shadercc.targets.target import Target

actions: list[ShaderAction] = []
output_folders: dict[str | None, Any] = {}  # nodes, by their path from the top of the project
_name_counts = Counter[Hashable]()


def register_output_folder(env: Any) -> Any:
    """Returns the node of SHADEROUT, or None if there are to be no loose files."""
    folder = None if env["SHADEROUT"] is None else env.Dir(flatten(env["SHADEROUT"])[0])
    output_folders[folder and folder.get_internal_path()] = folder
    return folder


@cache
def scripts() -> str:
    """Returns the scripts that SCons was given with `-f`, since several projects may share a folder."""
    return " ".join(GetOption("file") or ())


def new_record_name(start: str, identity: Hashable, targets: Iterable[Target]) -> str:
    """Returns a unique name for a step's record, which stays the same when options and variants change."""
    identity = (identity, scripts(), *(each.name for each in targets))
    _name_counts[identity] += 1
    return f"{start[:40]}.{key_of(identity, _name_counts[identity]).hex()[:16]}"
