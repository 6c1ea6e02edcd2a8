"""What a project declares, as plain data. `shadercc watch` gets it from its flags, or from SCons."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from shadercc.engine.plans.plan import Plan
from shadercc.frontends.children.limits import Limits
from shadercc.package.header.options import HeaderOptions


class PlanDeclaration(NamedTuple):
    """A plan, with the locations of its sources and outputs, and the settings that it is built with."""

    plan: Plan
    sources: Mapping[str, PurePath]  # each input's path in the project
    folder: str | None  # for its loose files
    include_path: tuple[str, ...]
    limits: Limits
    environment: Mapping[str, str] | None = None  # for commands
    commands_key: str = ""  # see Workspace
    real_paths: Mapping[str, str] = {}  # where files are if generated, or in a variant folder or repository
    real_folders: Mapping[str, tuple[str, ...]] = {}  # each input's include path, for a command
    known_paths: frozenset[str] = frozenset()  # the paths that SCons has looked up


class BundleDeclaration(NamedTuple):
    """A header if it has options for one, or else a pack."""

    path: str
    header: HeaderOptions | None
    parts: Sequence[tuple[int, Sequence[int]]]  # each is an index into `calls`, and some output numbers
    compress: bool  # of a pack


class BuildDeclarations(NamedTuple):
    calls: Sequence[PlanDeclaration] = ()
    bundles: Sequence[BundleDeclaration] = ()
    store: tuple[str, int] | None = None  # its folder and size
    scripts: str = ""  # the scripts that SCons was given, as in its records
