"""The nodes of a pack or a header, which is out of date unless it holds what SCons last recorded.

A script may have named the file before it calls the builder, and SCons has then made an ordinary File for it.
So what makes a bundle special is in a dependency and in its executor, which work with any File.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import SCons.Action
import SCons.Node
from SCons.Errors import UserError
from SCons.Executor import Executor
from SCons.Node.FS import File

from shadercc.engine.atomic_files import retry_while_open
from shadercc.scons.nodes import FilelessNode, do_nothing


class _BundleFile(File):  # type: ignore[misc]  # SCons has no type stubs
    __slots__ = ()

    def remove(self) -> Any:
        return retry_while_open(self.get_abspath(), super().remove)


def bundle_file(fs: Any, name: str) -> Any:
    """Returns the node of a bundle's file. A new one waits for an open file when SCons cleans it."""
    try:
        return fs.File(name, create=False)
    except UserError:
        return fs._lookup(name, None, _BundleFile)


class BundleContent(FilelessNode):
    """A dependency of a bundle, whose signature is the digest of the bundle's own file.

    SCons records it after the action. It therefore differs in the next build if the file was damaged, or was
    rewritten by a build that was killed before it saved its signatures.
    """

    def __init__(self, file: Any, env: Any) -> None:
        super().__init__(f"the content of {file.get_internal_path()}", env)
        self.has_failed = False
        self._file = file
        self._digests: dict[object, str] = {}  # by the file's status, since a pack may be large

    def get_csig(self) -> str:
        for node in () if self.has_failed else (self._file, self._file.rfile()):
            with suppress(OSError):
                return self._digest(Path(node.get_abspath()))
        return os.urandom(16).hex()  # matches no later build's, so that -i cannot record a failure as built

    def _digest(self, path: Path) -> str:
        status = path.stat()
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if stamp not in self._digests:
            with path.open("rb") as file:
                self._digests = {stamp: hashlib.file_digest(file, "sha256").hexdigest()[:32]}
        return self._digests[stamp]

    def get_ninfo(self) -> Any:
        ninfo = self.new_ninfo()
        ninfo.csig = self.get_csig()
        return ninfo

    def get_cachedir_csig(self) -> str:
        """Keeps the old content out of the key under which `CacheDir` has the new."""
        return ""

    visited = do_nothing


class BundleExecutor(Executor):  # type: ignore[misc]
    __slots__ = ()

    def prepare(self) -> None:
        """Removes a file that `CacheDir` is about to supply. SCons would copy into it, under its readers."""
        super().prepare()
        (node,) = self.get_all_targets()
        if node.get_state() != SCons.Node.executing or node.nocache or not SCons.Action.execute_actions:
            return
        cache = node.get_build_env().get_CacheDir()
        if cache.is_enabled() and Path(cache.cachepath(node)[1]).exists():
            try:
                Path(node.get_abspath()).unlink(missing_ok=True)
            except PermissionError:  # the action runs instead, and waits for the file if it has to change
                node.set_nocache()
