"""The kinds of SCons node that all the builders use: files of our own classes, and nodes that are no file."""

from functools import cache
from typing import Any

import SCons.Action
import SCons.Node
from SCons.Builder import Builder
from SCons.Executor import Executor
from SCons.Node.Alias import Alias
from SCons.Node.FS import File, _my_normcase

NO_WORK = Builder(action=SCons.Action.Action(lambda target, source, env: None, None), name="Shader")


def do_nothing(*_: object, **__: object) -> None:
    pass


def lookup_key(folder: Any, name: str) -> str:
    """Returns the key under which SCons finds a folder's entry."""
    key: str = _my_normcase(folder.entry_labspath(name))
    return key


def find_node(folder: Any, name: str) -> Any:
    """Returns the node that SCons has for a name under a folder, or None. It creates no node."""
    return folder.root._lookupDict.get(lookup_key(folder, name))


@cache
def subfolder(folder: Any, path: str) -> Any:
    """Returns the node of a folder under another. SCons would parse the path again for each file in it."""
    return folder.Dir(path)


def create_file(file_class: type, folder: Any, name: str) -> Any:
    """Creates the node of a folder's entry, as an instance of a subclass of File.

    `folder.File` takes no class. It would also parse the name and look at the disk, which doubles the time.
    """
    node, key = file_class(name, folder, folder.fs), lookup_key(folder, name)
    folder.root._lookupDict[key] = folder.entries[key.rpartition("/")[2]] = node
    folder.implicit = None
    return node


class NewFile(File):  # type: ignore[misc]  # SCons has no type stubs
    """A File for `create_file`. It is quick to make, since SCons finds the attributes that it looks for."""

    __slots__ = ()

    def __init__(self: Any, name: str, folder: Any, fs: Any) -> None:
        self.builder, self._local, self.released_target_info = None, False, False
        super().__init__(name, folder, fs)


class NoWorkExecutor(Executor):  # type: ignore[misc]
    """The executor of nodes that have no action of their own, and whose children may change in a build."""

    __slots__ = ()

    def get_all_targets(self) -> Any:
        return self.batches[0].targets

    def get_action_targets(self) -> Any:
        return self.get_all_targets()

    def get_all_children(self) -> Any:
        return self.get_all_targets()[0].children()

    def get_all_prerequisites(self) -> list[Any]:
        return []

    get_action_side_effects = get_all_prerequisites
    prepare = do_nothing


class FilelessNode(Alias):  # type: ignore[misc]
    """A node that is no file, and that is up to date when its children are."""

    def __init__(self, name: str, env: Any) -> None:
        super().__init__(name)
        self.builder, self.executor = NO_WORK, NoWorkExecutor([], env, [{}], [self], [])

    def children(self, scan: bool = True) -> list[Any]:
        return []

    def all_children(self, scan: bool = True) -> list[Any]:
        return self.children()

    def is_up_to_date(self) -> bool:
        return all(each.state <= SCons.Node.up_to_date for each in self.children())

    def get_csig(self) -> str:
        return ""

    explain = prepare = do_nothing
