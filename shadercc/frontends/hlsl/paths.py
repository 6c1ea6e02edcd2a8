"""Spells paths for DXC, which on Windows takes `/folder` and `//server/share` for relative ones."""

import re

_ROOTS = {"shadercc-share/": "//", "shadercc-root/": "/"}


def for_dxc(path: str) -> str:
    """A name that starts like a flag gets a folder, too."""
    for stand_in, root in _ROOTS.items():
        if path.startswith(root):
            return stand_in + path.removeprefix(root)
    return f"./{path}" if path.startswith(("-", "@")) else path


def from_dxc(spelling: str) -> str:
    path = re.sub(r"^(\./)+", "", spelling.replace("\\", "/"))
    stand_in = next(filter(path.startswith, _ROOTS), None)
    return _ROOTS[stand_in] + path.removeprefix(stand_in) if stand_in else path
