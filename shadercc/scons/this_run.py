"""All the steps that a run of SCons declares, and what is put right before the first of them is built."""

import atexit
import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import SCons.Action
from SCons.Node.FS import Dir
from SCons.Script import GetOption
from SCons.Util import flatten

from shadercc.engine.files import remove_old_drafts, retry_while_open
from shadercc.engine.steps.results import key_of
from shadercc.engine.store.folder import STORE_FOLDER, make_store_folder
from shadercc.scons.records import read_heading, short_digest
from shadercc.scons.workspace import lookup_key
from shadercc.targets.target import Target

if TYPE_CHECKING:
    from shadercc.scons.bundles import BundleAction
    from shadercc.scons.steps import Step

steps: "list[Step]" = []
bundles: "list[BundleAction]" = []
written_before: dict[tuple[Any, str], list[str]] = {}  # as records have it, by folder and name
_folders: dict[str | None, Any] = {}
_named = Counter[Hashable]()


def output_folder(env: Any) -> Any:
    folder = None if env["SHADEROUT"] is None else env.Dir(flatten(env["SHADEROUT"])[0])
    _folders[folder and folder.get_internal_path()] = folder
    return folder


@cache
def scripts() -> str:
    return " ".join(GetOption("file") or ())


def unique_name(start: str, identity: Hashable, targets: Iterable[Target]) -> str:
    """For a record. It stays while options and variants change."""
    identity = (identity, scripts(), *(each.name for each in targets))
    _named[identity] += 1
    return f"{start[:40]}.{key_of(identity, _named[identity]).hex()[:16]}"


@cache
def begin(fs: Any) -> None:
    for step in steps:  # `SideEffect` is about the work, which is the record's
        for node in (each for each in step.files if each.side_effects):
            step.node.side_effects += [
                each for each in node.side_effects if each not in step.node.side_effects
            ]
            node.side_effects = []
    if not SCons.Action.execute_actions or GetOption("question"):
        return
    home = Path(fs.Top.get_abspath(), STORE_FOLDER)
    _remove_orphans(home / "records")
    unfinished = list(home.glob("running-*"))
    for folder in _folders_written() if unfinished or GetOption("clean") else ():
        remove_old_drafts(folder.get_abspath())
    if not GetOption("clean"):
        make_store_folder(home)
        (own := home / f"running-{os.urandom(6).hex()}").touch()
        if unfinished:
            _distrust_dependents(fs)
        atexit.register(_remove, [own, *unfinished])  # SCons has saved its signatures by then


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            retry_while_open(str(path), path.unlink)


def _files_written() -> Iterator[Any]:
    yield from (node for step in steps for node in (step.node, *step.files))
    yield from (each.node for each in bundles)


def _folders_written() -> set[Any]:
    return {each.dir for each in _files_written()}


def _remove_orphans(records: Path) -> None:
    """The files that earlier runs wrote in this run's output folders, and that nothing declares any more."""
    own = {step.node.name for step in steps}
    for path in (each for each in records.glob("*") if each.suffix != ".tmp"):
        record = read_heading(str(path))
        if record and record.scripts == scripts() and (folder := _folders.get(record.folder)):
            for name, digests in record.written.items():
                if (node := folder.root._lookupDict.get(lookup_key(folder, name))) and node.has_builder():
                    written_before[folder, name] = digests + written_before.get((folder, name), [])
                else:
                    _remove_orphan(Path(folder.get_abspath()), name, digests)
            _remove([] if path.name in own else [path])


def _remove_orphan(top: Path, name: str, digests: Sequence[str]) -> None:
    """Unless someone has changed it."""
    path = Path(os.path.normpath(top / name))
    if path.is_relative_to(top) and path.is_file() and short_digest(path.read_bytes()) in digests:
        _remove([path])
        with suppress(OSError):  # at the first folder that is not empty
            for each in path.relative_to(top).parents[:-1]:
                (top / each).rmdir()


def _distrust_dependents(fs: Any) -> None:
    """A killed run saved no signatures, so it may have made anything from shaders that are since reverted."""
    dependents = defaultdict(list)
    for node in [each for root in set(fs.Root.values()) for each in root._lookupDict.values()]:
        if not isinstance(node, Dir) and node.has_builder() and not hasattr(node.attributes, "step"):
            with suppress(KeyError):  # it has never been built
                stored = node.dir.sconsign().get_entry(node.name).binfo
                for field in ("bsources", "bdepends", "bimplicit"):
                    for each in getattr(stored, field, ()):
                        dependents[str(each)].append(node)
    reached = list({*_files_written(), *(e for each in _folders_written() for e in each.get_path_elements())})
    for each in reached:  # which grows
        for node in dependents.pop(each.get_internal_path(), ()):
            entry = node.dir.sconsign().get_entry(node.name)
            entry.binfo.bactsig = ""
            node.dir.sconsign().set_entry(node.name, entry)
            reached.append(node)
