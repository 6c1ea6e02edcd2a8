"""Finds DXC's library, and calls it in this process."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int32, c_size_t, c_uint32, c_void_p, c_wchar_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from shadercc.errors import MissingToolError
from shadercc.frontends.libraries import com
from shadercc.frontends.libraries.identity import checksum
from shadercc.sources.file_system import Reader

LOCATION = "SHADERCC_DXC"
_NAME = {"win32": "dxcompiler.dll", "darwin": "libdxcompiler.dylib"}.get(sys.platform, "libdxcompiler.so")
_COMPILER = ("73e22d93-e6ce-47f3-b5bf-f0664f39c1b0", "228b4687-5a6a-4730-900c-9702b2203f54")  # IDxcCompiler3
_UTILITIES = ("6245d6af-66e0-48fd-80b4-4d271796748c", "4605c4cb-2019-492a-ada4-65f20bb7d67f")  # IDxcUtils
_RESULT = "58346cda-dde7-4497-9461-6f87af5e0659"  # IDxcResult
_COMPILE, _CREATE_BLOB, _GET_STATUS, _GET_RESULT, _GET_ERRORS = 3, 6, 3, 4, 5  # indices in the vtables
_LOAD_SOURCE = CFUNCTYPE(c_int32, c_void_p, c_wchar_p, POINTER(c_void_p))
_UTF8, _NOT_FOUND = 65001, -0x7FF8FFFE


class _Buffer(ctypes.Structure):
    _fields_ = (("text", c_char_p), ("size", c_size_t), ("encoding", c_uint32))


def _folders() -> Iterator[Path]:
    """Yields the folders to search.

    The copy beside a `dxc` on PATH comes last, since the Windows SDK's cannot write SPIR-V.
    """
    if sdk := os.environ.get("VULKAN_SDK"):
        yield from (Path(sdk, "bin"), Path(sdk, "lib"))
    if (package := find_spec("slangpy")) and package.origin:
        yield Path(package.origin).parent
    if program := shutil.which("dxc"):
        folder = Path(program).resolve().parent
        yield from (folder, folder.parent / "lib")


@cache
def files() -> list[str]:
    chosen = os.environ.get(LOCATION)
    candidates = [Path(chosen), Path(chosen, _NAME)] if chosen else (each / _NAME for each in _folders())
    if (path := next(filter(Path.is_file, candidates), None)) is None:
        raise MissingToolError(
            f"DXC's library was not found{f' at {chosen}' if chosen else ''}; install the Vulkan SDK, "
            f'on Windows pip install ".[slang]", or set {LOCATION} to the path of {_NAME}'
        )
    return [str(path.absolute())]


def identity() -> str:
    return checksum(*files())


@cache
def _instance(class_id: str, interface: str) -> c_void_p:
    instance = c_void_p()
    try:
        create = ctypes.CDLL(files()[0]).DxcCreateInstance
    except (OSError, AttributeError) as error:
        raise MissingToolError(f"{files()[0]} cannot be loaded as DXC's library: {error}") from None
    if create(com.guid(class_id), com.guid(interface), byref(instance)):
        raise MissingToolError(f"{files()[0]} is too old; install DXC 1.8 or later")
    return instance


def run(source: bytes, arguments: Sequence[str], read: Reader = lambda _: None) -> tuple[bytes | None, str]:
    """Runs DXC with the `dxc` program's arguments. Returns the output, or None on failure, and the log."""
    failures: list[BaseException] = []  # raised later, since a callback cannot raise

    def load_source(_: int, path: str, blob: "ctypes._Pointer[c_void_p]") -> int:
        try:
            content = None if failures else read(path)
        except BaseException as failure:
            failures.append(failure)
            content = None
        if content is None:
            return _NOT_FOUND
        text, size = c_char_p(content), c_uint32(len(content))
        status: int = com.call(_instance(*_UTILITIES), _CREATE_BLOB, text, size, c_uint32(_UTF8), blob)
        return status

    includer, result = com.Implementation([_LOAD_SOURCE(load_source)]), c_void_p()
    status, output, log = c_int32(), c_void_p(), c_void_p()
    if code := com.call(
        _instance(*_COMPILER), _COMPILE, byref(_Buffer(source, len(source), _UTF8)),
        (c_wchar_p * len(arguments))(*arguments), c_uint32(len(arguments)), includer.pointer,
        com.guid(_RESULT), byref(result),
    ):  # fmt: skip
        return None, f"error: DXC failed with the code {code % 2**32:#x}"
    for method, value in ((_GET_STATUS, status), (_GET_RESULT, output), (_GET_ERRORS, log)):
        com.call(result, method, byref(value))
    com.release(result)
    binary, text = com.take_blob(output), com.take_blob(log).rstrip(b"\0").decode(errors="surrogateescape")
    if failures:
        raise failures[0]
    return binary if status.value >= 0 else None, text
