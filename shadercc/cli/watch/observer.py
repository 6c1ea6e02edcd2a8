"""Reports which paths may have changed. They need not exist, nor need their folders.

Notifications make it quick. A sweep of the files' times finds what they miss: a network drive, a link that
was pointed elsewhere, a folder far above that was renamed, or a limit of the system.
"""

import os
import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Set
from pathlib import Path

import watchfiles

_STEP_MS = 4  # the quiet time before events are handed over
_DEBOUNCE_MS = 50  # the longest wait while events keep coming
_TICK_MS = 40
_SWEEP_SECONDS = 1.0
_Event = tuple[watchfiles.Change, str]


class Observer:
    def __init__(self) -> None:
        self._stamps: dict[str, object] = {}
        self._entries: dict[str, set[str]] = {}  # for each path, the entries that notifications name
        self._paths: dict[str, list[str]] = {}  # the other way round
        self._listed: dict[str, str] = {}  # by real path
        self._watched: set[str] = set()
        self._events: Generator[set[_Event], None, None] | None = None
        self._pending: set[str] = set()
        self._swept = time.monotonic()

    def follow(self, files: Set[str], folders: Set[str]) -> None:
        """Sets the paths to watch. A folder changes with its list of names.

        A new path is reported once, since nothing has watched it so far.
        """
        paths = {*files, *folders}
        self._pending = self._pending & paths | paths - self._stamps.keys()
        self._stamps = {each: self._stamps[each] if each in self._stamps else _stamp(each) for each in paths}
        self._entries = {each: self._entries.get(each) or set(_entries(each)) for each in paths}
        self._listed = {os.path.realpath(each): each for each in folders if Path(each).is_dir()}
        self._paths = defaultdict(list)
        for path, entries in self._entries.items():
            for entry in entries:
                self._paths[entry].append(path)
        needed = {*map(os.path.dirname, self._paths), *self._listed}
        if self._events is None or not needed <= self._watched:
            self.close()
            self._watched = needed
            # Not recursive: a project's folder may hold any amount that is not shaders.
            self._events = watchfiles.watch(
                *needed, watch_filter=None, debounce=_DEBOUNCE_MS, step=_STEP_MS, rust_timeout=_TICK_MS,
                yield_on_timeout=True, recursive=False, ignore_permission_denied=True,
            )  # fmt: skip
            self._notified()  # it starts only when it is asked
            self._pending |= paths if self._events else set()

    def wait(self) -> set[str]:
        """Waits for paths that may have changed. Call `follow` before each call."""
        while not (candidates := self.poll()):
            pass
        return candidates

    def poll(self) -> set[str]:
        """Returns the paths that may have changed, after no more than a short wait."""
        candidates, self._pending = self._pending or self._notified() or self._sweep(), set()
        for path in candidates:
            self._stamps[path] = _stamp(path)
            self._entries.pop(path, None)  # its folder may have come or gone
        return candidates

    def _notified(self) -> set[str]:
        if self._events is None:
            time.sleep(_TICK_MS / 1000)
            return set()
        try:
            events = next(self._events)
        except (OSError, RuntimeError, UnicodeError):  # a folder has just gone, or a name is not UTF-8
            self.close()
            return set()
        candidates: set[str] = set()
        for change, entry in events:
            candidates.update(self._paths.get(entry, ()))
            if change != watchfiles.Change.modified and entry in self._watched:
                self.close()  # a watch stays with the old folder, and not with its name
                return set(self._stamps)
            if change != watchfiles.Change.modified and (folder := os.path.split(entry)[0]) in self._listed:
                candidates.add(self._listed[folder])
        return candidates

    def _sweep(self) -> set[str]:
        if time.monotonic() < self._swept + _SWEEP_SECONDS:
            return set()
        missed = {path for path, stamp in self._stamps.items() if _stamp(path) != stamp}
        self._swept = time.monotonic()
        if missed:
            self.close()  # the watches may be on folders that have moved
        return missed

    def close(self) -> None:
        if self._events:
            self._events.close()
        self._events = None


def _entries(path: str) -> Iterator[str]:
    """Yields the directory entries whose notifications concern a path.

    They are the path itself and, for a link, its target; or else the first of their folders that is missing.
    """
    folder, name = os.path.split(path)
    for entry in {Path(os.path.realpath(folder), name), Path(os.path.realpath(path))}:
        while entry != entry.parent and not os.path.isdir(entry.parent):  # noqa: PTH112  # which never raises
            entry = entry.parent
        yield str(entry)


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116  # quicker, and there may be thousands
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
