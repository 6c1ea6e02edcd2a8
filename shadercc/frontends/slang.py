"""Compiles HLSL with Slang's library, which the slangpy package carries."""

import ctypes
import tempfile
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_size_t, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from shadercc.errors import ShaderError

_BLOB_METHOD = ctypes.CFUNCTYPE(c_size_t, c_void_p)


@cache
def _load() -> tuple[ctypes.CDLL, c_void_p]:
    """The library and a session. Raises OSError if Slang is not installed."""
    package = find_spec("slangpy")
    found = Path(package.origin).parent.glob("*slang-compiler.*") if package and package.origin else iter(())
    if (path := next(found, None)) is None:
        raise OSError('Slang is not installed; run: pip install ".[slang]"')
    library = ctypes.CDLL(str(path))
    library.spCreateSession.restype = library.spCreateCompileRequest.restype = c_void_p
    library.spGetDiagnosticOutput.restype = c_char_p
    return library, c_void_p(library.spCreateSession(None))


def compile_hlsl(source: str, stage: str, arguments: Sequence[str]) -> bytes:
    """`arguments` are those of slangc, and name the target."""
    library, session = _load()
    request, blob = c_void_p(library.spCreateCompileRequest(session)), c_void_p()
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "shader.hlsl")
            file.write_text(source, encoding="utf-8")
            words = ["-lang", "hlsl", str(file), "-entry", "main", "-stage", stage, *arguments]
            argv = (c_char_p * len(words))(*(word.encode() for word in words))
            failed = library.spProcessCommandLineArguments(request, argv, len(argv)) or library.spCompile(
                request
            )
        if not failed and "spirv" in arguments:  # which is made for the whole program, not for an entry point
            failed = library.spGetTargetCodeBlob(request, 0, ctypes.byref(blob))
        elif not failed:
            failed = library.spGetEntryPointCodeBlob(request, 0, 0, ctypes.byref(blob))
        if failed:
            log = (library.spGetDiagnosticOutput(request) or b"").decode(errors="replace")
            raise ShaderError(log[max(log.find("error["), 0) :].strip() or "Slang gives no reason")
        return _take(blob)
    finally:
        library.spDestroyCompileRequest(request)


def _take(blob: c_void_p) -> bytes:
    """A blob is a COM object. After queryInterface and addRef come these three methods."""
    methods = ctypes.cast(blob, POINTER(POINTER(c_void_p)))[0]
    release, pointer, size = map(_BLOB_METHOD, methods[2:5])
    content = ctypes.string_at(pointer(blob), size(blob))
    release(blob)
    return content
