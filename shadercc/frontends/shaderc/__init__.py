"""Compiles GLSL with libshaderc, in this process: starting glslang costs more than compiling."""

import ctypes
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

from shadercc.errors import MissingToolError, OptionError, ShaderError, SourceLocation
from shadercc.frontends.libraries.identity import checksum, files_of
from shadercc.frontends.libraries.libshaderc import LOCATION, load, load_failure
from shadercc.frontends.logs import Compiled, check_code_size, outcome
from shadercc.frontends.recipe import STAGES, Recipe
from shadercc.frontends.shaderc.includes import Includer
from shadercc.sources.file_system import NO_FILES
from shadercc.sources.includes import Includes
from shadercc.sources.limits import MIB

_HOW_TO_INSTALL = f"install the Vulkan SDK or conda-forge's shaderc, or set {LOCATION} to the library's path"
_FOR_SPEED, _STAGE_FROM_PRAGMA = 2, 6
_INTERNAL_ERROR = 3
_MAX_UNMEASURED_SIZE = MIB  # with includes; a larger source is first preprocessed and measured

_MODERN = re.compile(rb"#[ \t]*version[ \t]+(?:1[5-9]|[2-9])")

_COMMENT_OR_EXTENSION = re.compile(rb"//[^\n]*|/\*.*?(?:\*/|\Z)|#[ \t]*extension[ \t]+\w+", re.DOTALL)
_SAME_IN_EVERY_STAGE = {b"GL_ES", b"GL_SPIRV", b"GL_FRAGMENT_PRECISION_HIGH", b"GL_core_profile"}

_Setting = tuple[object, ...]  # a setter's name and its arguments


@cache
def _library() -> ctypes.CDLL:
    if (library := load()) is not None:
        return library
    if failure := load_failure():
        cause = f"the installed one does not load ({failure})"
        raise MissingToolError(f"GLSL needs libshaderc; {cause}, so {_HOW_TO_INSTALL}")
    where = f" at {os.environ[LOCATION]}" if os.environ.get(LOCATION) else ""
    raise MissingToolError(f"GLSL needs libshaderc, which was not found{where}; {_HOW_TO_INSTALL}")


@cache
def _compiler() -> int:
    compiler: int = _library().shaderc_compiler_initialize()
    return compiler


@cache
def files() -> list[str]:
    return files_of(_library(), ("shaderc_compile_into_spv", "ShInitialize", "spvOptimizerCreate"))


def identity() -> str:
    return checksum(*files())


def compile_source(recipe: Recipe, data: bytes, includes: Includes) -> Compiled:
    includer = Includer(includes, data, recipe.file)
    run = _runner(recipe, data, includer)
    output, log = run("spv", _MAX_UNMEASURED_SIZE)
    if includer.is_paused:
        output, log = run("preprocessed_text", None)
        if output is not None:
            check_code_size(output, recipe.file)
            output, log = run("spv", None)
    if output and recipe.keeps_only_names:
        output = _without_debug_info(output, recipe.file)
    return outcome(
        output, log and _reworded(includer.without_repeated_errors(log)), recipe.file, includes.files.read
    )


def preprocessed_text(recipe: Recipe, data: bytes, includes: Includes) -> bytes | None:
    """Returns the preprocessed text, or None if there are messages or it may test one of glslang's macros.

    Run alone, the preprocessor defines those macros as for a vertex shader, whatever the stage.
    """
    includer = Includer(includes, data, recipe.file)
    output, log = _runner(recipe, data, includer)("preprocessed_text", None)
    values = (value.encode(errors="replace") for _, value in recipe.defines)
    return None if log or any(map(_names_built_in_macro, (*includer.texts, *values))) else output


def preprocess(
    recipe: Recipe, data: bytes, includes: Includes, restate: Callable[[bytes, str], bytes]
) -> tuple[bytes | None, str]:
    """Returns the preprocessed text and the log. `restate` first gets each file's text and name."""
    includer = Includer(includes, data, recipe.file, restate)
    output, log = _runner(recipe, includer.text, includer)("preprocessed_text", None)
    return output, _reworded(includer.without_repeated_errors(log))


def compile_preprocessed(recipe: Recipe, text: bytes) -> tuple[bytes | None, str]:
    """Returns the binary and the log."""
    includer = Includer(Includes(files=NO_FILES), text, recipe.file)
    output, log = _runner(recipe._replace(defines=()), text, includer)("spv", None)
    if output and recipe.keeps_only_names:
        output = _without_debug_info(output, recipe.file)
    return output, _reworded(log)


@lru_cache(256)
def _names_built_in_macro(text: bytes) -> bool:
    code = _COMMENT_OR_EXTENSION.sub(b" ", text.replace(b"\\\n", b""))
    return not _SAME_IN_EVERY_STAGE.issuperset(re.findall(rb"\bGL(?:_\w*)?\b", code))


def _runner(
    recipe: Recipe, data: bytes, includer: Includer
) -> Callable[[str, int | None], tuple[bytes | None, str]]:
    stage = recipe.compiled_stage
    if stage is None and b"shader_stage" not in data:
        cause = (
            "the name does not tell the stage; use a suffix such as .frag or .frag.glsl, or give the stage"
        )
        raise OptionError(cause, SourceLocation(recipe.file))
    if stage not in ("vertex", "fragment") and not _MODERN.search(data):
        # glslang would fail too, but print thousands of its built-in declarations first.
        raise ShaderError(
            "the source must begin with a line such as #version 460", SourceLocation(recipe.file)
        )
    kind = STAGES[stage].shaderc if stage else _STAGE_FROM_PRAGMA
    settings = [*_settings(recipe), ("set_include_callbacks", includer.resolve, includer.release, None)]

    def run(into: str, pause_above: int | None) -> tuple[bytes | None, str]:
        while True:
            includer.begin(pause_above)
            output, log = (
                (None, "") if includer.is_paused else _run(into, recipe, includer.text, kind, settings)
            )
            includer.raise_failure()
            if output is not None or not includer.learn_macro_value(log):
                return output, log

    return run


def _reworded(log: str) -> str:
    # glslang wraps the includer's messages in words of its own.
    log = re.sub(r"(?m)^(?>(.*?)'#include' : )(.*) for header name: .*", r"\1\2", log)
    stray = "a character here, such as a no-break space or a curly quote, may stand only in a comment"
    return re.sub("'(?:[\udc80-\udcff]|<bad token>)' : unexpected token", stray, log)


def _without_debug_info(binary: bytes, file: str) -> bytes:
    # Imported here so that compiling plain GLSL does not wait for the grammar to load.
    from shadercc.spirv.binary import read_binary, write_binary
    from shadercc.spirv.rewrites import strip_names

    return write_binary(strip_names(read_binary(binary, file), keep_names=True))


def _settings(recipe: Recipe) -> Iterator[_Setting]:
    if recipe.language == "opengl":  # whose front end then replaces the numbers that glslang gives
        yield from (
            ("set_target_env", 1, 450),
            ("set_auto_map_locations", True),
            ("set_auto_bind_uniforms", True),
        )
    else:
        yield "set_target_env", 0, 1 << 22 | recipe.vulkan_minor << 12
    for name, value in recipe.defines:
        key, text = name.encode(), value.encode(errors="surrogateescape")
        yield "add_macro_definition", key, len(key), text, len(text)
    if recipe.debug_info or recipe.optimize:
        yield ("set_generate_debug_info",)
    if recipe.optimize:
        yield "set_optimization_level", _FOR_SPEED
    if hasattr(_library(), "shaderc_compile_options_set_preserve_bindings"):  # since 2023
        yield "set_preserve_bindings", True  # so that slots do not move when a resource falls out of use


def _run(
    into: str, recipe: Recipe, text: bytes, kind: int, settings: Sequence[_Setting]
) -> tuple[bytes | None, str]:
    library = _library()
    options = library.shaderc_compile_options_initialize()
    for name, *arguments in settings:
        getattr(library, f"shaderc_compile_options_{name}")(options, *arguments)
    names = (os.fsencode(recipe.file), (recipe.entry_point or "main").encode())
    result = getattr(library, f"shaderc_compile_into_{into}")(
        _compiler(), text, len(text), kind, *names, options
    )
    binary = ctypes.string_at(
        library.shaderc_result_get_bytes(result), library.shaderc_result_get_length(result)
    )
    failed = library.shaderc_result_get_compilation_status(result)
    log = library.shaderc_result_get_error_message(result).decode(errors="surrogateescape")
    library.shaderc_result_release(result)
    library.shaderc_compile_options_release(options)
    if failed == _INTERNAL_ERROR and not log:  # how it reports an exception
        log = "libshaderc failed, probably for lack of memory; does a macro expand to too much?"
    return None if failed else binary, log


def compile_text(source: str, stage: str) -> bytes:
    """Compiles GLSL that shadercc generated, which has no includes."""
    recipe = Recipe("shader", "glsl", stage=stage, vulkan_version=1.2)
    return compile_source(recipe, source.encode(), Includes(files=NO_FILES)).binary
