"""Calls Slang's library, which the slangpy package carries, and compiles Slang's own language with it."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator, Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int32, c_size_t, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from shadercc.errors import MissingToolError, OptionError, ShaderError, SourceLocation
from shadercc.frontends.libraries import com
from shadercc.frontends.libraries.identity import checksum
from shadercc.frontends.logs import Compiled, outcome
from shadercc.frontends.recipe import STAGES, Recipe
from shadercc.frontends.slang.semantics import slang_semantics
from shadercc.sources.file_system import FileSystem
from shadercc.sources.includes import Includes, Tally
from shadercc.sources.reading import as_saved

_CAST_AS = CFUNCTYPE(c_void_p, c_void_p, c_void_p)
_LOAD_FILE = CFUNCTYPE(c_int32, c_void_p, c_char_p, POINTER(c_void_p))
_WRITE = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_size_t)
_STANDARD_OUTPUT = 1  # among Slang's channels
_NOT_FOUND = -0x7DFFFFFB
_SPIRV_VERSIONS = ("1_0", "1_3", "1_5", "1_6", "1_6")  # by Vulkan's minor version
_NO_CODE = "-skip-codegen"
_POINTER = re.compile(rb'"kind":\s*"pointer"')
_MISSING_FILE = re.compile(r"(?:failed to find include file|cannot open file) '(.*)'")
_MARKS_ENTRY_POINTS = re.compile(rb"\[\s*shader\s*\(")


@cache
def files() -> list[str]:
    package = find_spec("slangpy")
    found = Path(package.origin).parent.glob("*slang-compiler.*") if package and package.origin else iter(())
    if (path := next(found, None)) is None:
        raise MissingToolError('Slang is not installed; in shadercc\'s folder, run: pip install ".[slang]"')
    return [str(path)]


def identity() -> str:
    return checksum(*files())


@cache
def _load() -> tuple[ctypes.CDLL, c_void_p]:
    """Loads Slang's library, and returns it with a session."""
    library = ctypes.CDLL(files()[0])
    if sys.platform == "win32":  # Slang asks for spirv-opt's library by name, and Windows would not look here
        ctypes.CDLL(str(Path(files()[0]).with_name("slang-glslang.dll")))
    for function in (
        library.spCreateSession,
        library.spCreateCompileRequest,
        library.slang_createBlob,
        library.spGetReflection,
    ):
        function.restype = c_void_p
    library.spGetDiagnosticOutput.restype = c_char_p
    return library, c_void_p(library.spCreateSession(None))


def compile_source(recipe: Recipe, data: bytes, includes: Includes) -> Compiled:
    sources = with_source(recipe, data, includes.files)
    words = [*entry_arguments(recipe, as_saved(data, recipe.file)), *target_arguments(recipe)]
    words += preprocessor_arguments(recipe, includes)
    # Unused resources stay declared, so that slots do not move. With a pointer in one, that crashes Slang.
    may_point = _POINTER.search(run([*words, _NO_CODE], sources)[2])
    binary, log, layout = run(words if may_point else [*words, "-preserve-params"], sources)
    return outcome(binary, log, recipe.file, sources.read)._replace(semantics=slang_semantics(layout))


def with_source(recipe: Recipe, data: bytes, sources: FileSystem) -> FileSystem:
    """Returns a file system in which the recipe's file holds `data`, since Slang reads it by name."""
    names = (recipe.file, sources.stored_case(recipe.file))
    return sources.with_reader(lambda path: data if path in names else sources.content(path))


def file_arguments(recipe: Recipe) -> tuple[str, ...]:
    file = os.path.join(".", recipe.file).replace(os.sep, "/")  # noqa: PTH118  # never looks like a flag
    return "-lang", recipe.language, file


def entry_arguments(recipe: Recipe, data: bytes) -> Iterator[str]:
    yield from file_arguments(recipe)
    stage, is_marked = recipe.compiled_stage, _MARKS_ENTRY_POINTS.search(data)
    if stage is None and not is_marked:
        cause = 'the name does not tell the stage; give it, or mark entry points with [shader("...")]'
        raise OptionError(cause, SourceLocation(recipe.file))
    if recipe.entry_point or not is_marked:
        yield from ("-entry", recipe.entry_point or "main")
        yield from ("-stage", STAGES[stage].slang) if stage else ()


def target_arguments(recipe: Recipe) -> Iterator[str]:
    yield from ("-target", "spirv", "-profile", f"spirv_{_SPIRV_VERSIONS[recipe.vulkan_minor]}")
    yield from ("-fvk-use-entrypoint-name", "-matrix-layout-column-major")
    yield "-O2" if recipe.optimize else "-O0"
    yield from ["-g1"] * recipe.debug_info


def preprocessor_arguments(recipe: Recipe, includes: Includes) -> Iterator[str]:
    yield from (f"-D{name}={value}" for name, value in recipe.defines)
    yield from (word for folder in includes.folders for word in ("-I", folder))


def run(words: Sequence[str], sources: FileSystem) -> tuple[bytes | None, str, bytes]:
    """Returns the code (with `-E`, the preprocessed text), the log, and Slang's reflection as JSON."""
    library, session = _load()
    request, blob, file_system = (
        c_void_p(library.spCreateCompileRequest(session)),
        c_void_p(),
        _FileSystem(sources),
    )
    output = _Writer()
    try:
        library.spSetFileSystem(request, file_system.pointer)
        library.spSetWriter(request, _STANDARD_OUTPUT, output.pointer)
        argv = (c_char_p * len(words))(*map(os.fsencode, words))
        failed = library.spProcessCommandLineArguments(request, argv, len(argv)) or library.spCompile(request)
        if file_system.failure:
            raise file_system.failure
        has_code = not failed and _NO_CODE not in words and "-E" not in words
        if has_code and "spirv" in words:  # which is made for the whole program, not for an entry point
            failed = library.spGetTargetCodeBlob(request, 0, ctypes.byref(blob))
        elif has_code:
            failed = library.spGetEntryPointCodeBlob(request, 0, 0, ctypes.byref(blob))
        log = (library.spGetDiagnosticOutput(request) or b"").decode(errors="surrogateescape")
        log = _MISSING_FILE.sub(lambda match: match[0] + file_system.letter_case_hint(match[1]), log)
        if failed:
            return None, log, b"{}"
        if "-E" in words:
            return bytes(output.text), log, b"{}"
        code = com.take_blob(blob) if has_code else None
        failed = library.spReflection_ToJson(
            c_void_p(library.spGetReflection(request)), request, ctypes.byref(blob)
        )
        return code, log, b"{}" if failed else com.take_blob(blob)
    finally:
        library.spDestroyCompileRequest(request)


class _Writer(com.Implementation):
    """An ISlangWriter, whose third method is write. The others may do nothing."""

    def __init__(self) -> None:
        nothing = CFUNCTYPE(c_void_p, c_void_p)(lambda _: None)
        super().__init__([nothing, nothing, _WRITE(self._write), nothing, nothing, nothing])
        self.text = bytearray()

    def _write(self, _: int, characters: int, count: int) -> int:
        self.text += ctypes.string_at(characters, count)
        return 0


class _FileSystem(com.Implementation):
    """An ISlangFileSystem, whose own methods are castAs and loadFile."""

    def __init__(self, sources: FileSystem) -> None:
        super().__init__([_CAST_AS(lambda *_: None), _LOAD_FILE(self._load_file)])
        self.failure: BaseException | None = None  # raised later, since a callback cannot raise
        self._sources = sources
        self._tally = Tally(0)  # Slang asks for each file once, however often it is included
        self._missing: list[str] = []

    def letter_case_hint(self, name: str) -> str:
        own = name.replace("\\", "/").rpartition("/")[2]
        return self._sources.letter_case_hint(e for e in self._missing if e.rpartition("/")[2] == own)

    def _load_file(self, _: int, name: bytes, blob: "ctypes._Pointer[c_void_p]") -> int:
        path = self._sources.resolve(os.fsdecode(name).replace("\\", "/"))
        try:
            content = None if self.failure else self._sources.read(path)
            if content is not None and (excess := self._tally.add(len(content))):
                raise ShaderError(excess, SourceLocation(path))
            if content is not None and not path.endswith(".slang-module"):
                # A byte that is not UTF-8 would swallow the line end after it, and an empty blob would fail.
                content = as_saved(content, path).decode(errors="replace").encode() + b"\n"
        except BaseException as failure:
            self.failure, content = failure, None
        if content is None:
            self._missing.append(path)
            return _NOT_FOUND
        blob[0] = _load()[0].slang_createBlob(content, c_size_t(len(content)))
        return 0
