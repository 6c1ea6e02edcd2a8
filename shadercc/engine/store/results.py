"""Serialises the results of the engine's steps to and from the store."""

import io
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from shadercc.engine.store.fingerprint import fingerprint

if TYPE_CHECKING:
    from shadercc.engine.store.database import Store


class StoredResults:
    """The results that this version of shadercc has stored. With no store, it finds and keeps nothing."""

    def __init__(self, store: "Store | None") -> None:
        self._store = store
        self._unsaved: dict[bytes, bytes] = {}

    @cached_property
    def _prefix(self) -> bytes:
        return bytes.fromhex(fingerprint())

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
        """Buffers a result in memory, until `save` is called."""
        if self._store:
            self._unsaved[self._prefix + key] = pickle.dumps(value)

    def save(self) -> None:
        if self._store:
            self._store.put(self._unsaved)
        self._unsaved = {}


class _DataUnpickler(pickle.Unpickler):
    """Creates only our own plain data, so that a store that came with a project cannot run code."""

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


@lru_cache(64)  # most variants have the same survey
def _decoded(value: bytes) -> Any:
    return _DataUnpickler(io.BytesIO(value)).load()
