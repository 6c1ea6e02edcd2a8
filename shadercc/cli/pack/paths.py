"""Relative paths for a pack's shaders that are safe on any file system, whatever their names."""

import re
from collections import Counter

from shadercc.engine.plans.output_names import WINDOWS_DEVICE
from shadercc.engine.plans.variants import Variant
from shadercc.package.items import Item

_LONGEST_PART = 40  # characters, of up to four bytes each
_MOST_FOLDERS = 8


class FileNames:
    def __init__(self) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._attempts = Counter[str]()

    def claim(self, stage: str, item: Item) -> tuple[str, str]:
        """Returns unused paths for a shader's code and reflection. Of two that clash, the later gets `~2`."""
        path = ""
        for part in (item.target, *item.name.split("/", _MOST_FOLDERS - 1)):
            path += _safe(part)
            path += "~" * (path.casefold() in self._files)
            self._folders.add(path.casefold())
            path += "/"
        stem = path + ".".join(filter(None, (_safe(stage[:16]), Variant(tuple(item.variant.items())).name)))
        suffix = _safe(item.format[:16])
        suffix += "_" * (suffix.casefold() == "json")
        while True:
            self._attempts[stem.casefold()] += 1
            attempt = self._attempts[stem.casefold()]
            numbered = f"{stem}~{attempt}" if attempt > 1 else stem
            paths = f"{numbered}.{suffix}", f"{numbered}.json"
            keys = {each.casefold() for each in paths}
            if keys.isdisjoint(self._files) and keys.isdisjoint(self._folders):
                self._files |= keys
                return paths


def _safe(part: str) -> str:
    safe = re.sub(r"[^\w.+-]|^\.|\.\Z", "_", part[:_LONGEST_PART]) or "_"
    return f"_{safe}" if WINDOWS_DEVICE.match(safe) else safe
