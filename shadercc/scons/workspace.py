"""A project's files as SCons sees them: through variant folders and repositories, and generated too.

Paths always name the source folder and not the variant folder, so that `..` leads where the author meant.
"""

import os
import posixpath
import threading
from collections.abc import Container, Iterator
from typing import Any

from SCons.Node.FS import Dir, File
from SCons.Scanner import FindPathDirs

from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.store.keys import content_digest
from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.programs.commands import Command
from shadercc.scons.nodes import subfolder
from shadercc.sources.file_system import clean_path, read_disk

_include_folders = FindPathDirs("SHADERPATH")
_LOOKUP = threading.Lock()  # actions run in threads, and looking a path up makes nodes


def path_of(node: Any) -> str:
    """Returns a node's path from the top of the project, where actions run."""
    return clean_path(node.get_internal_path())


def original(node: Any) -> Any:
    """Returns the source that a node in a variant folder stands for, or the node if it is built there."""
    return node if node.is_derived() else node.srcnode().disambiguate()


def source_path(node: Any) -> str:
    """Returns a node's path among the sources, or the one that it would have if it were not generated."""
    return path_of(node.srcnode())


def command_environment(env: Any) -> dict[str, str]:
    """Returns the environment for commands. SCons's own PATH is nearly empty, so the user's follows it."""
    own = {
        name: os.pathsep.join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in env["ENV"].items()
    }
    return {
        **os.environ,
        **own,
        "PATH": os.pathsep.join(filter(None, (own.get("PATH"), os.environ.get("PATH")))),
    }


def variables_set_by_script(env: Any) -> list[str]:
    """Returns the script's own settings in `ENV`, for a signature.

    The shell's variables are left out, since they differ between terminals. So is PATH, since the program
    that it finds is in the signature already.
    """
    own = command_environment(env).items()
    return sorted(
        f"{name}={value}" for name, value in own if name != "PATH" and os.environ.get(name) != value
    )


def _variant_roots(folder: Any) -> Iterator[Any]:
    while isinstance(folder, Dir):
        yield from [folder] * (folder.srcdir is not None)
        folder = folder.up()


def _source_folder(folder: Any) -> Any:
    return (folder.srcdir_list() or [folder])[0]


def _file_in(folder: Any, name: str, may_be_source: bool) -> Any:
    """Finds a file's node. It asks the disk, since SCons would remember that a new file was missing."""
    node = folder.entries.get(os.path.normcase(name))
    if node is not None and not isinstance(node, Dir) and node.is_derived():
        return node.disambiguate()
    paths = (each.entry_abspath(name) for each in folder.get_all_rdirs())
    if not (may_be_source and any(map(os.path.isfile, paths))):
        return None
    return node if isinstance(node, File) else folder.File(name)


class NodeWorkspace(Workspace):
    """A workspace that finds files through SCons's nodes. It lasts for one scan, or one action."""

    def __init__(self, env: Any, output: Any) -> None:
        self._top = env.fs.Top
        folders = _include_folders(env, output.cwd)  # SHADERPATH counts from the SConscript's folder
        super().__init__(tuple(dict.fromkeys(path_of(_source_folder(each)) for each in folders)))
        used = (*(each.dir for each in output.sources), *folders)
        self._roots = list(dict.fromkeys(root for each in used for root in _variant_roots(each)))
        self._nodes: dict[str, Any] = {}

    def node(self, path: str) -> Any:
        if path not in self._nodes:
            with _LOOKUP:
                try:
                    self._nodes[path] = self._find(*posixpath.split(path))
                except TypeError:  # one of the folders is a file
                    self._nodes[path] = None
        return self._nodes[path]

    def _find(self, path: str, name: str) -> Any:
        folder = self._folder(path)
        overlays, sources = self._overlays(folder), folder.srcdir_list()
        if not overlays and not sources:
            return _file_in(folder, name, True)
        tries = [(each, False) for each in (*overlays, folder)]
        tries += ((each, True) for each in sources or [folder])
        # A file written at configure time. Where sources are copied, it would be an old copy.
        tries += ((each, not each.duplicate) for each in (*overlays, folder))
        return next(filter(None, (_file_in(each, name, is_source) for each, is_source in tries)), None)

    def _folder(self, path: str) -> Any:
        return subfolder(self._top, f"./{path}" if path.startswith("#") else path or ".")

    def _overlays(self, folder: Any) -> list[Any]:
        roots = (each for each in self._roots if folder.is_under(each.srcdir) and not folder.is_under(each))
        return [each.Dir(f"./{each.srcdir.rel_path(folder)}") for each in roots]

    def read(self, path: str) -> bytes | None:
        node = self.node(path)
        if node is None:
            return None
        if node.is_derived():  # it may not be built yet, but it still ends the search
            return read_disk(node.rfile().get_abspath()) or b""
        if "shadercc" not in node._memo:  # SCons clears this whenever it forgets the node's state
            node._memo["shadercc"] = read_disk(node.rfile().get_abspath())
        content: bytes | None = node._memo["shadercc"]
        return content

    def real_path(self, path: str) -> str:
        node = self.node(path)
        return path_of(node.rfile()) if node else path

    def real_folders(self, file: str) -> tuple[str, ...]:
        with _LOOKUP:
            own, *listed = map(self._folder, (posixpath.dirname(file), *self.include_path))
            folders = [own, *listed] if self._overlays(own) or own.getRepositories() else listed
            # Copies in a variant folder may be old, so its sources come first.
            layers = [layer for each in folders for layer in (each, *self._overlays(each))]
            real = [each for layer in layers for each in layer.get_all_rdirs()]
        for layer in set(layers) - set(folders):
            os.makedirs(layer.get_abspath(), exist_ok=True)  # noqa: PTH103  # or no `..` could lead out of it
        return tuple(dict.fromkeys(map(path_of, real)))

    def dependencies(self, plan: Plan, ignored: Container[Any]) -> tuple[list[Any], list[str], bool]:
        """Returns the nodes that a plan reads, each one's path and digest, and whether those are all."""
        found: dict[str, tuple[Any, bytes]] = {}
        generated, is_complete = list[Any](), True
        for input, tool in zip(plan.inputs, plan.tools(self.read), strict=True):
            files = self.files_of(plan, input).items()
            found |= {path: (self.node(path), content) for path, content in files if content is not None}
            if isinstance(tool, tuple):
                seen = self.files_of_command(plan, input, tool)
                is_complete &= seen.is_complete
                for path, content in seen.files.items():
                    found |= {} if content is None else {f"{path} on disk": (self._on_disk(path), content)}
                generated += self.generated_among(tool).values()
        # One in a repository has a path that is not the project's.
        contents = [
            f"{'' if os.path.isabs(path) else path} {content_digest(content).hex()}"  # noqa: PTH117
            for path, (node, content) in sorted(found.items())
            if node not in ignored
        ]
        return (
            list(dict.fromkeys([*(found[each][0] for each in sorted(found)), *generated])),
            contents,
            is_complete,
        )

    def generated_among(self, command: Command) -> dict[str, Any]:
        """Returns the programs, scripts and flag files in a command that this build generates."""
        words = (each.removeprefix("@") for each in command if "{" not in each)
        nodes = {each: self.node(clean_path(each)) for each in words}
        return {path: node for path, node in nodes.items() if node and node.is_derived()}

    def _on_disk(self, path: str) -> Any:
        folder, name = posixpath.split(path)
        with _LOOKUP:
            return self._folder(folder).File(name)


class ActionWorkspace(NodeWorkspace):
    """A workspace that, once its action has begun, refuses files that the signature does not cover."""

    def __init__(self, env: Any, output: Any) -> None:
        super().__init__(env, output)
        self._children: set[Any] | None = None

    def begin(self, output: Any) -> None:
        files = [each for each in output.all_children() if isinstance(each, File)]
        self._children = {*files, *map(original, files)}

    def read(self, path: str) -> bytes | None:
        content = super().read(path)
        if self._children is not None and content is not None and self.node(path) not in self._children:
            cause = "this file is included in a way that cannot be foreseen; name it with env.Depends"
            raise ShaderError(cause, SourceLocation(path))
        return content
