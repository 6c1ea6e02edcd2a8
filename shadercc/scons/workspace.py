"""A project's files as SCons sees them: through variant folders and repositories, and generated too."""

import os
import posixpath
import threading
from pathlib import Path
from typing import Any

from SCons.Node.FS import File
from SCons.Scanner import FindPathDirs
from SCons.Util import hash_signature

from shadercc.build.plan import Plan
from shadercc.build.workspace import Workspace
from shadercc.errors import Place, ShaderError
from shadercc.spirv.includes import clean_path, read_disk

_include_folders = FindPathDirs("SHADERPATH")
_LOOKUP = threading.Lock()  # actions run in threads, and looking a path up makes nodes


def path_of(node: Any) -> str:
    """From the top of the project, where actions run."""
    return clean_path(node.get_internal_path())


def original(node: Any) -> Any:
    """What a node in a variant folder stands for, unless it is built there."""
    return node if node.is_derived() else node.srcnode().disambiguate()


def command_environment(env: Any) -> dict[str, str]:
    """SCons's own PATH is nearly empty, so the user's follows it."""
    own = {
        name: os.pathsep.join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in env["ENV"].items()
    }
    return {
        **os.environ,
        **own,
        "PATH": os.pathsep.join(filter(None, (own.get("PATH"), os.environ.get("PATH")))),
    }


class NodeWorkspace(Workspace):
    def __init__(self, env: Any, folder: Any) -> None:
        """`folder` is that of the SConscript, from which SHADERPATH counts."""
        self._top = env.fs.Top
        self._folders = _include_folders(env, folder)
        super().__init__(tuple(map(path_of, self._folders)))

    def node(self, path: str) -> Any:
        folder, name = posixpath.split(path)
        with _LOOKUP:
            try:
                found = self._top.Dir(
                    f"./{folder}" if folder.startswith("#") else folder or "."
                ).srcdir_find_file(name)[0]
            except TypeError:  # the folder is a file
                return None
            return found if found is None or not isinstance(found.disambiguate(), File) else original(found)

    def read(self, path: str) -> bytes | None:
        node = self.node(path)
        if not isinstance(node, File):
            return None
        if node.is_derived():  # and so perhaps not yet built, but there is no looking further
            return read_disk(node.rfile().get_abspath()) or b""
        if "shadercc" not in node._memo:  # which SCons clears whenever it forgets the node's state
            node._memo["shadercc"] = read_disk(node.rfile().get_abspath())
        content: bytes | None = node._memo["shadercc"]
        return content

    def real_path(self, path: str) -> str:
        node = self.node(path)
        return path_of(node.rfile()) if isinstance(node, File) else path

    def real_folders(self, file: str) -> tuple[str, ...]:
        own = self._top.Dir(
            f"./{posixpath.dirname(file)}" if not Path(file).is_absolute() else posixpath.dirname(file)
        )
        overlaid = [own] if own.srcdir_list() else []
        for folder in overlaid:
            Path(folder.get_abspath()).mkdir(parents=True, exist_ok=True)  # or no `..` could lead out of it
        layers = (each for folder in (*overlaid, *self._folders) for each in _layers(folder))
        return tuple(dict.fromkeys(map(path_of, layers)))

    def dependencies(self, plan: Plan) -> list[Any]:
        files = {path: content for each in plan.inputs for path, content in self.files_of(plan, each).items()}
        return list(dict.fromkeys(self.node(path) for path in sorted(files) if files[path] is not None))


def _layers(folder: Any) -> list[Any]:
    """Copies in a variant folder may be old, so its sources come first."""
    return [*folder.srcdir_list(), folder]


class ActionWorkspace(NodeWorkspace):
    """Gives out only files that the outputs' signature covers, as it covers them."""

    def __init__(self, env: Any, output: Any) -> None:
        super().__init__(env, output.cwd)
        self._children = {original(each) for each in output.children() if isinstance(each, File)}

    def read(self, path: str) -> bytes | None:
        content, node = super().read(path), self.node(path)
        if content is not None and node not in self._children:
            cause = "this file is included in a way that cannot be foreseen; name it with env.Depends"
            raise ShaderError(cause, Place(path))
        if content is not None and hash_signature(content) != node.get_csig():
            raise ShaderError("this file changed during the build; run it again", Place(path))
        return content
