"""What a project wants built, as plain data. `shadercc watch` gets it from its flags, or from SCons."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from shadercc.engine.plans.plan import Plan
from shadercc.frontends.children.limits import Limits
from shadercc.package.header.options import HeaderOptions


class Call(NamedTuple):
    """A plan, with where its files are."""

    plan: Plan
    sources: Mapping[str, PurePath]  # each input's path in the project
    folder: str | None  # of its loose files
    include_path: tuple[str, ...]
    limits: Limits
    environment: Mapping[str, str] | None = None  # of commands
    commands_key: str = ""  # as a workspace has it
    real_paths: Mapping[
        str, str
    ] = {}  # of the files that are generated, or in a variant folder or repository
    real_folders: Mapping[str, tuple[str, ...]] = {}  # each input's include path, for a command
    known_paths: frozenset[str] = frozenset()  # those that SCons has looked up


class Bundle(NamedTuple):
    """A header, or else a pack."""

    path: str
    header: HeaderOptions | None
    parts: Sequence[tuple[int, Sequence[int]]]  # each a call's position, and some of its outputs


class Declarations(NamedTuple):
    calls: Sequence[Call] = ()
    bundles: Sequence[Bundle] = ()
    store: tuple[str, int] | None = None  # its folder and size
    scripts: str = ""  # as SCons's records have them
