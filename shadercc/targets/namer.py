"""Makes the source's names legal and distinct."""

import re
from collections.abc import Callable, Hashable

_LONGEST = 120


class Namer:
    """Names things as they are first asked for, so whatever the host looks up should be asked for first."""

    def __init__(self, is_reserved: Callable[[str], object], reserved_prefix: str) -> None:
        self._is_reserved = is_reserved
        self._reserved_prefix = re.compile(reserved_prefix)
        self._names: dict[Hashable, str] = {}
        self._global: set[str] = set()
        self._local: set[str] = set()
        self._everywhere: set[str] = set()
        self._suffixes: dict[str, int] = {}

    def get(self, thing: Hashable) -> str | None:
        return self._names.get(thing)

    def fix(self, thing: Hashable, name: str) -> None:
        """For the target's own names, which are taken as they are."""
        self._names[thing] = name

    def name_global(self, thing: Hashable, wish: str, fallback: str) -> str:
        # Globals are also named late, so they avoid the locals of every function so far.
        name = self._name(thing, wish, fallback, self._everywhere)
        self._global.add(name)
        return name

    def enter_function(self) -> None:
        self._local.clear()
        self._suffixes.clear()

    def name_local(self, thing: Hashable, wish: str, fallback: str) -> str:
        name = self._name(thing, wish, fallback, self._local)
        self._local.add(name)
        return name

    def _name(self, thing: Hashable, wish: str, fallback: str, taken: set[str]) -> str:
        wanted = self._legal(wish)
        name = wanted or (fallback if len(fallback) > 1 else "")  # one letter is always numbered
        stem = f"{name.rstrip('_')}_" if name else fallback
        while not name or name in taken or name in self._global or self._is_reserved(name):
            self._suffixes[stem] = self._suffixes.get(stem, 0) + 1
            name = f"{stem}{self._suffixes[stem]}"
        self._everywhere.add(name)
        self._names[thing] = name
        return name

    def _legal(self, wish: str) -> str:
        name = re.sub(r"[\W_]+", "_", wish[:_LONGEST], flags=re.ASCII)
        if not name.strip("_"):
            return ""
        return f"_{name}" if name[0].isdigit() or self._reserved_prefix.match(name) else name
