"""Tells SCons which files a shader includes."""

from typing import Any

from SCons.Node.FS import find_file
from SCons.Scanner import FindPathDirs, ScannerBase

from shadercc.spirv.includes import scan_includes

include_folders = FindPathDirs("SHADERPATH")


def _scan(node: Any, env: Any, folders: tuple[Any, ...]) -> list[Any]:
    """One level only: SCons recurses, and so builds a generated include before scanning it."""
    if not node.rexists():
        return []
    found = (find_file(name, (node.dir, *folders)) for name in scan_includes(node.rfile().get_contents()))
    return [each for each in found if each is not None]


INCLUDE_SCANNER = ScannerBase(_scan, "shadercc includes", path_function=include_folders, recursive=True)
