"""Cleans up after earlier runs of SCons, before the first step of this one is built.

It removes orphans, which are outputs that nothing declares any more. After a killed run, it also removes
temporary files, and has SCons rebuild whatever was made from shaders.
"""

import atexit
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import SCons.Action
from SCons.Node.FS import Dir
from SCons.Script import GetOption

from shadercc.engine.atomic_files import remove_stale_temporaries, retry_while_open
from shadercc.engine.store.folder import STORE_FOLDER, make_store_folder
from shadercc.garbage import making_lasting_objects
from shadercc.scons import registry
from shadercc.scons.nodes import FilelessNode, find_node
from shadercc.scons.records import read_heading, short_digest

# The digests that earlier records give for each file that is still declared, by its folder and name.
# Spaces separate them, since the cycle collector would have to walk a list for each file.
written_before: dict[Any, dict[str, str]] = defaultdict(dict)


class Housekeeping(FilelessNode):
    """Triggers the clean-up of an output folder whose builder call has no sources left, and so no step."""

    def children(self, scan: bool = True) -> list[Any]:
        begin_build(self.executor.env.fs)
        return []


@cache
@making_lasting_objects()
def begin_build(fs: Any) -> None:
    """Runs once, when the scripts have been read and SCons first visits one of our nodes."""
    for action in registry.actions:
        action.finish_declaring()
    if not SCons.Action.execute_actions or GetOption("question"):
        return
    home = Path(fs.Top.get_abspath(), STORE_FOLDER)
    _remove_orphans(home / "records")
    unfinished = list(home.glob("running-*"))
    for folder in _folders_written() if unfinished or GetOption("clean") else ():
        remove_stale_temporaries(folder.get_abspath())
    if not GetOption("clean"):
        make_store_folder(home)
        (own := home / f"running-{os.urandom(6).hex()}").touch()
        if unfinished:
            _invalidate_dependents(fs)
        atexit.register(_remove, [own, *unfinished])  # SCons has saved its signatures by then


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            retry_while_open(str(path), path.unlink)


def _files_written() -> Iterator[Any]:
    return (node for action in registry.actions for node in (action.node, *action.files))


def _folders_written() -> set[Any]:
    return {each.dir for each in _files_written()}


def _remove_orphans(records: Path) -> None:
    """Removes the files that earlier runs wrote in this run's output folders, if nothing declares them."""
    own = {each.node.name for each in registry.actions}
    for file in _record_names(records):
        record = read_heading(f"{records}/{file}")
        if (
            record
            and record.scripts == registry.scripts()
            and (folder := registry.output_folders.get(record.folder))
        ):
            earlier = written_before[folder]
            for name, digests in record.written.items():
                if (node := find_node(folder, name)) and node.has_builder():
                    earlier[name] = " ".join([*digests, earlier.get(name, "")])
                else:
                    _remove_orphan(Path(folder.get_abspath()), name, digests)
            if file not in own:
                _remove([records / file])


def _record_names(records: Path) -> list[str]:
    with suppress(OSError):
        return [each for each in os.listdir(records) if not each.endswith(".tmp")]  # noqa: PTH208  # quicker
    return []


def _remove_orphan(top: Path, name: str, digests: Sequence[str]) -> None:
    """Removes a file, unless someone has changed it, and then the folders that this leaves empty."""
    path = Path(os.path.normpath(top / name))
    if path.is_relative_to(top) and path.is_file() and short_digest(path.read_bytes()) in digests:
        _remove([path])
        with suppress(OSError):  # at the first folder that is not empty
            for each in path.relative_to(top).parents[:-1]:
                (top / each).rmdir()


def _invalidate_dependents(fs: Any) -> None:
    """Has SCons rebuild all that depends on our outputs.

    A killed run saved no signatures, so it may have built anything from shaders that have since been
    reverted.
    """
    dependents = defaultdict(list)
    for node in [each for root in set(fs.Root.values()) for each in root._lookupDict.values()]:
        if not isinstance(node, Dir) and node.has_builder() and not hasattr(node.attributes, "step"):
            with suppress(KeyError):  # it has never been built
                stored = node.dir.sconsign().get_entry(node.name).binfo
                for field in ("bsources", "bdepends", "bimplicit"):
                    for each in getattr(stored, field, ()):
                        dependents[str(each)].append(node)
    reached = list({*_files_written(), *(e for each in _folders_written() for e in each.get_path_elements())})
    for each in reached:  # the list grows in the loop
        for node in dependents.pop(each.get_internal_path(), ()):
            entry = node.dir.sconsign().get_entry(node.name)
            entry.binfo.bactsig = ""
            node.dir.sconsign().set_entry(node.name, entry)
            reached.append(node)
