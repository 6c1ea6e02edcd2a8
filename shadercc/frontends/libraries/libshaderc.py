"""Finds and loads libshaderc. It imports little, so that a child process can start the library first."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_void_p
from threading import Thread

# pathlib and shutil are slow to import.
# ruff: noqa: PTH112, PTH113, PTH118, PTH120

LOCATION = "SHADERCC_LIBSHADERC"
# As the Vulkan SDK, conda-forge and Debian name it.
_NAMES = {
    "win32": ["shaderc_shared.dll", "shaderc.dll"],
    "darwin": ["libshaderc_shared.1.dylib", "libshaderc_shared.dylib", "libshaderc.dylib"],
}.get(sys.platform, ["libshaderc_shared.so.1", "libshaderc.so.1", "libshaderc.so"])
_GLSLC = "glslc.exe" if sys.platform == "win32" else "glslc"
_VULKAN, _VULKAN_1_2, _VERTEX = 0, 1 << 22 | 2 << 12, 0

RESOLVE = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int, c_char_p, c_size_t)
RELEASE = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
_SETTERS: dict[str, list[type]] = {
    "add_macro_definition": [c_char_p, c_size_t, c_char_p, c_size_t],
    "set_auto_bind_uniforms": [c_bool],
    "set_auto_map_locations": [c_bool],
    "set_generate_debug_info": [],
    "set_include_callbacks": [RESOLVE, RELEASE, c_void_p],
    "set_optimization_level": [c_int],
    "set_preserve_bindings": [c_bool],
    "set_target_env": [c_int, c_int],
    "release": [],
}
_PROTOTYPES: dict[str, tuple[type | None, list[type]]] = {
    **{f"compile_options_{name}": (None, [c_void_p, *types]) for name, types in _SETTERS.items()},
    "compiler_initialize": (c_void_p, []),
    "compile_options_initialize": (c_void_p, []),
    **dict.fromkeys(
        ("compile_into_spv", "compile_into_preprocessed_text"),
        (c_void_p, [c_void_p, c_char_p, c_size_t, c_int, c_char_p, c_char_p, c_void_p]),
    ),
    "result_get_compilation_status": (c_int, [c_void_p]),
    "result_get_error_message": (c_char_p, [c_void_p]),
    "result_get_bytes": (c_void_p, [c_void_p]),
    "result_get_length": (c_size_t, [c_void_p]),
    "result_release": (None, [c_void_p]),
}


def _candidates() -> Iterator[str]:
    if chosen := os.environ.get(LOCATION):
        yield from (os.path.join(chosen, name) for name in _NAMES) if os.path.isdir(chosen) else [chosen]
        return
    for root in filter(
        None, (os.environ.get("VULKAN_SDK"), os.environ.get("CONDA_PREFIX"), _root_of_glslc())
    ):
        yield from (
            os.path.join(root, *folder, name)
            for folder in (["lib"], ["bin"], ["Library", "bin"])
            for name in _NAMES
        )
    if sys.platform == "win32":  # where Python does not look for a library on PATH
        yield from (os.path.join(folder, name) for folder in os.get_exec_path() if folder for name in _NAMES)
    yield from _NAMES


def _root_of_glslc() -> str | None:
    """Returns the folder above the one on PATH that has glslc."""
    for folder in filter(None, os.get_exec_path()):
        program = os.path.join(folder, _GLSLC)
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return os.path.dirname(os.path.normpath(folder)) or "."
    return None


def load() -> ctypes.CDLL | None:
    """Returns the library with its functions' types set, or None if it is not installed."""
    for candidate in _candidates():
        with suppress(OSError):
            library = ctypes.CDLL(candidate)
            for name, (result, arguments) in _PROTOTYPES.items():
                if function := getattr(library, f"shaderc_{name}", None):
                    function.restype, function.argtypes = result, arguments
            if hasattr(library, "shaderc_compile_into_spv"):
                return library
    return None


def load_failure() -> str | None:
    """Returns the system's reason why a copy that is installed does not load, or None."""
    for candidate in _candidates():
        try:
            ctypes.CDLL(candidate)
        except OSError as error:
            if os.path.isfile(candidate) or "undefined symbol" in str(error):
                return str(error)
    return None


def start_building_tables(version: bytes) -> Thread | None:
    """Compiles an empty shader in another thread, so that glslang builds its tables for a GLSL version."""
    if (library := load()) is None:
        return None
    text = b"#version %s\nvoid main() {}" % version
    compiler, options = library.shaderc_compiler_initialize(), library.shaderc_compile_options_initialize()
    library.shaderc_compile_options_set_target_env(options, _VULKAN, _VULKAN_1_2)
    arguments = (compiler, text, len(text), _VERTEX, b"shader", b"main", options)
    thread = Thread(target=library.shaderc_compile_into_spv, args=arguments, daemon=True)
    thread.start()
    return thread
