"""Calls and implements COM objects, which is how the libraries of DXC and Slang are used."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import CFUNCTYPE, POINTER, c_int32, c_size_t, c_void_p
from typing import Any

_RELEASE, _BLOB_POINTER, _BLOB_SIZE = 2, 3, 4  # indices in an object's vtable
_NO_INTERFACE = -0x7FFFBFFE


def call(instance: c_void_p, method: int, *arguments: Any, result: Any = c_int32) -> Any:
    """Calls a method by its index in the vtable. Each argument is a ctypes object, or None for NULL."""
    table = ctypes.cast(instance, POINTER(POINTER(c_void_p)))[0]
    return CFUNCTYPE(result)(table[method])(instance, *arguments)


def release(instance: c_void_p) -> None:
    call(instance, _RELEASE)


def take_blob(blob: c_void_p) -> bytes:
    """Returns a blob's content, and releases it."""
    if not blob:
        return b""
    size = call(blob, _BLOB_SIZE, result=c_size_t)
    content = ctypes.string_at(call(blob, _BLOB_POINTER, result=c_void_p), size) if size else b""
    release(blob)
    return content


def guid(text: str) -> "ctypes.Array[ctypes.c_char]":
    first, second, third, *rest = map(bytes.fromhex, text.split("-"))
    return ctypes.create_string_buffer(b"".join([first[::-1], second[::-1], third[::-1], *rest]), 16)


class Implementation:
    """A COM object that a library can call while Python holds it. `methods` are those after IUnknown's."""

    def __init__(self, methods: Sequence[Callable[..., Any]]) -> None:
        query_interface = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)(lambda *_: _NO_INTERFACE)
        count_references = CFUNCTYPE(c_int32, c_void_p)(lambda _: 1)
        self._methods: list[Any] = [query_interface, count_references, count_references, *methods]
        self._table = (c_void_p * len(self._methods))(*(ctypes.cast(e, c_void_p) for e in self._methods))
        self.pointer = ctypes.pointer(c_void_p(ctypes.addressof(self._table)))
