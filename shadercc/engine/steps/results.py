"""The keys of the engine's steps, and their results as bytes for the store."""

import io
import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from shadercc.engine.store.fingerprint import fingerprint
from shadercc.package.pack.spool import digest_of

if TYPE_CHECKING:
    from shadercc.engine.store.database import Store


def key_of(*parts: object) -> bytes:
    """Takes values whose `repr` tells all about them."""
    return digest_of(ascii(parts).encode())


def files_key(files: Mapping[str, bytes | None]) -> bytes:
    return key_of(*sorted((path, content_digest(each)) for path, each in files.items() if each is not None))


content_digest = lru_cache(1024)(digest_of)  # many shaders include the same files


class Results:
    """What this build of shadercc has put in a store. With no store, it has and keeps nothing."""

    def __init__(self, store: "Store | None") -> None:
        self._store = store
        self._prefix = bytes.fromhex(fingerprint()) if store else b""
        self._unsaved: dict[bytes, bytes] = {}

    def __bool__(self) -> bool:
        return self._store is not None

    def get(self, keys: Iterable[bytes]) -> Iterator[tuple[bytes, Any]]:
        found = self._store.get(self._prefix + each for each in keys) if self._store else ()
        for key, value in found:
            try:
                yield key.removeprefix(self._prefix), _decoded(value)
            except pickle.UnpicklingError:
                continue

    def put(self, key: bytes, value: object) -> None:
        """Until `save`, it is only in memory."""
        if self._store:
            self._unsaved[self._prefix + key] = pickle.dumps(value)

    def save(self) -> None:
        if self._store:
            self._store.put(self._unsaved)
        self._unsaved = {}


class _DataUnpickler(pickle.Unpickler):
    """Makes only our own plain data, so that a store that came with a project cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name) if module in _MODULES_OF_DATA and "." not in name else None
        is_data = isinstance(found, type) and (issubclass(found, tuple) or is_dataclass(found))
        if not is_data or found.__module__ != module:
            raise pickle.UnpicklingError(name)
        return found


_MODULES_OF_DATA = {
    f"shadercc.{each}"
    for each in [
        "errors",
        "frontends.logs",
        "ir.shader",
        "ir.values",
        "reflect.linkage",
        "reflect.model",
        "spirv.hlsl_notes",
        "targets.survey",
    ]
}


@lru_cache(64)  # most variants have one survey
def _decoded(value: bytes) -> Any:
    return _DataUnpickler(io.BytesIO(value)).load()
