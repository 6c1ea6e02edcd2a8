"""Compiles GLSL and HLSL with libshaderc, in this process: starting glslang costs more than compiling."""

import ctypes
import sys
from collections.abc import Mapping
from contextlib import suppress
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_void_p
from functools import cache

from shadercc.errors import ShaderError

# As the Vulkan SDK, conda-forge and Debian name it.
_LIBRARIES = {"win32": ["shaderc_shared.dll"], "darwin": ["libshaderc_shared.dylib"]}.get(
    sys.platform, ["libshaderc_shared.so.1", "libshaderc.so", "libshaderc.so.1"]
)
_KINDS = {"vertex": 0, "fragment": 1, "compute": 2}
_HLSL = 1
_UNIFORM_KINDS = {"s": (1,), "t": (2,), "b": (3,), "u": (0, 4, 5)}  # by register
_VULKAN_1_2 = 1 << 22 | 2 << 12
_PROTOTYPES: dict[str, tuple[type | None, list[type]]] = {
    "compiler_initialize": (c_void_p, []),
    "compile_options_initialize": (c_void_p, []),
    "compile_options_set_target_env": (None, [c_void_p, c_int, c_int]),
    "compile_options_set_source_language": (None, [c_void_p, c_int]),
    "compile_options_set_hlsl_io_mapping": (None, [c_void_p, c_bool]),
    "compile_options_set_binding_base": (None, [c_void_p, c_int, c_int]),
    "compile_options_release": (None, [c_void_p]),
    "compile_into_spv": (c_void_p, [c_void_p, c_char_p, c_size_t, c_int, c_char_p, c_char_p, c_void_p]),
    "result_get_compilation_status": (c_int, [c_void_p]),
    "result_get_error_message": (c_char_p, [c_void_p]),
    "result_get_bytes": (c_void_p, [c_void_p]),
    "result_get_length": (c_size_t, [c_void_p]),
    "result_release": (None, [c_void_p]),
}


def _open() -> ctypes.CDLL:
    for name in _LIBRARIES:
        with suppress(OSError):
            return ctypes.CDLL(name)
    raise OSError(f"libshaderc is not installed; looked for {', '.join(_LIBRARIES)}")


@cache
def _load() -> tuple[ctypes.CDLL, int]:
    """The library and a compiler. Raises OSError if the library is not installed."""
    library = _open()
    for name, (result, arguments) in _PROTOTYPES.items():
        function = getattr(library, f"shaderc_{name}")
        function.restype, function.argtypes = result, arguments
    return library, library.shaderc_compiler_initialize()


def compile_glsl(source: str, stage: str) -> bytes:
    return _compile(source, stage, _load()[0].shaderc_compile_options_initialize())


def compile_hlsl(source: str, stage: str, shifts: Mapping[str, int]) -> bytes:
    """`shifts` gives the binding of register 0 of each class."""
    library, _ = _load()
    options = library.shaderc_compile_options_initialize()
    library.shaderc_compile_options_set_source_language(options, _HLSL)
    library.shaderc_compile_options_set_hlsl_io_mapping(options, True)
    for register, shift in shifts.items():
        for kind in _UNIFORM_KINDS[register]:
            library.shaderc_compile_options_set_binding_base(options, kind, shift)
    return _compile(source, stage, options)


def _compile(source: str, stage: str, options: int) -> bytes:
    (library, compiler), text = _load(), source.encode()
    library.shaderc_compile_options_set_target_env(options, 0, _VULKAN_1_2)
    result = library.shaderc_compile_into_spv(
        compiler, text, len(text), _KINDS[stage], b"shader", b"main", options
    )
    try:
        if library.shaderc_result_get_compilation_status(result):
            raise ShaderError(
                library.shaderc_result_get_error_message(result).decode(errors="replace").strip()
            )
        return ctypes.string_at(
            library.shaderc_result_get_bytes(result), library.shaderc_result_get_length(result)
        )
    finally:
        library.shaderc_result_release(result)
        library.shaderc_compile_options_release(options)
