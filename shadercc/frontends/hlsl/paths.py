"""Encodes paths for DXC, which on Windows treats `/folder` and `//server/share` as relative."""

import re

_ROOTS = {"shadercc-share/": "//", "shadercc-root/": "/"}


def for_dxc(path: str) -> str:
    """Replaces a path's root with a placeholder, and puts `./` before a name that looks like a flag."""
    for stand_in, root in _ROOTS.items():
        if path.startswith(root):
            return stand_in + path.removeprefix(root)
    return f"./{path}" if path.startswith(("-", "@")) else path


def from_dxc(spelling: str) -> str:
    path = re.sub(r"^(\./)+", "", spelling.replace("\\", "/"))
    stand_in = next(filter(path.startswith, _ROOTS), None)
    return _ROOTS[stand_in] + path.removeprefix(stand_in) if stand_in else path
