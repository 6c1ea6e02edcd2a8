"""The functions that programs call."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module

from shadercc.errors import Message, OptionError, ResourceLocation, ShaderError, SourceLocation, messages_of
from shadercc.frontends.children.limits import (
    DEFAULT_MEMORY_LIMIT,
    DEFAULT_TIMEOUT,
    MEMORY_LIMITS,
    TIMEOUTS,
    Limits,
    is_memory_limit,
    is_timeout,
)
from shadercc.frontends.dispatch import checked_front_end
from shadercc.frontends.logs import Compiled, with_excerpt
from shadercc.frontends.recipe import (
    Recipe,
    checked_language,
    chosen_language,
    front_end_for,
    is_language_open,
    stage_named,
)
from shadercc.garbage import not_collecting
from shadercc.ir.shader import Shader
from shadercc.passes.trace import Trace
from shadercc.recursion import deep_recursion
from shadercc.reflect.linkage import Linkage
from shadercc.reflect.model import Reflection
from shadercc.sources.file_system import DISK, FileSystem, clean_path, read_disk
from shadercc.sources.includes import Includes
from shadercc.sources.reading import check_size, read_file
from shadercc.spirv.module import SpirvModule
from shadercc.spirv.reader import read_module
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.options import Constants, Options
from shadercc.targets.survey import shared_by, survey
from shadercc.targets.target import LANGUAGES, Target, as_target, with_source_options

StrPath = str | os.PathLike[str]
Compiler = Callable[[Recipe, bytes, FileSystem], Compiled]

_NO_CONSTANTS = Constants({})


class Module:
    """A loaded shader. It serves any number of translations, in any order."""

    def __init__(
        self,
        recipe: Recipe,
        data: bytes,
        files: FileSystem,
        compiler: Compiler,
        compiled: Compiled | None = None,
    ) -> None:
        self._recipe = recipe
        self._data = data
        self._compiler = compiler
        self._files = files.with_reader(cache(lambda path: data if path == recipe.file else files.read(path)))
        self._compiled = {recipe: compiled} if compiled else {}
        self._modules: dict[Recipe, SpirvModule] = {}
        self._units: dict[tuple[int, Constants], TranslationUnit] = {}
        unit = self._unit(recipe)
        if recipe.selector:
            unit.index.entry_point(recipe.selector)

    @property
    def entry_points(self) -> list[str]:
        """Lists the names that `translate` takes. Where stages share a name, each is `stage:name`."""
        return self._unit(self._recipe).index.entry_point_names()

    def _compile(self, recipe: Recipe) -> Compiled:
        if recipe not in self._compiled:
            self._compiled[recipe] = self._compiler(recipe, self._data, self._files)
        return self._compiled[recipe]

    @not_collecting()
    @deep_recursion()
    def _unit(self, recipe: Recipe, constants: Constants = _NO_CONSTANTS) -> TranslationUnit:
        recipe = self._recipe if recipe.language == "spirv" else recipe
        if recipe not in self._modules:
            compiled = Compiled(self._data) if recipe.language == "spirv" else self._compile(recipe)
            module = read_module(compiled.binary, recipe.file, Includes(recipe.include_path, self._files))
            self._modules[recipe] = replace(module, opengl=compiled.opengl) if compiled.opengl else module
        module = self._modules[recipe]
        if (id(module), constants) not in self._units:
            self._units[id(module), constants] = TranslationUnit(module, constants)
        return self._units[id(module), constants]

    def _recipe_for(self, entry_point: str | None, options: Options) -> Recipe:
        return with_source_options(self._recipe.with_entry_point(entry_point), options)

    @deep_recursion()
    def _lifted(self, entry_point: str | None, options: Options) -> Shader:
        recipe = self._recipe_for(entry_point, options)
        return self._unit(recipe, options.constants).lifted(recipe.selector)

    @not_collecting()
    @deep_recursion()
    def _emit(
        self, recipe: Recipe, target: Target, linkage: Linkage | None, trace: Trace | None = None
    ) -> Emitted:
        unit = self._unit(recipe, target.options.constants)
        if target.options.bindings == "sdl3" and linkage is None:  # which has to know how textures are used
            linkage = shared_by([survey(unit, recipe.selector)])
        backend = import_module(f"shadercc.targets.{LANGUAGES[target.language].package}")
        unit = unit.linked(linkage, trace)
        unit.allowed = target.options.allow
        if target.options.bindings == "sdl3" and not target.language.startswith("hlsl"):
            unit = unit.with_all_defaults()  # SDL passes no values; HLSL's macros are set before it
        if unit.module.opengl:
            from shadercc.targets.opengl_sources import adapted  # which no other source needs

            unit, target = adapted(unit, target, unit.module.opengl)
        if unit.index.hlsl:
            from shadercc.targets.hlsl_sources import as_on_direct3d  # which no other source needs

            unit = as_on_direct3d(unit, target, unit.index.hlsl, recipe.selector)
        emitted: Emitted = unit.with_enough_stack(lambda: backend.emit(unit, recipe.selector, target))
        unit.free_clones()
        return emitted._replace(warnings=unit.warnings | emitted.warnings)

    def _translate(
        self,
        target: Target,
        entry_point: str | None = None,
        linkage: Linkage | None = None,
        trace: Trace | None = None,
    ) -> tuple[Emitted, list[Message]]:
        recipe = self._recipe_for(entry_point, target.options)
        from_front_end = self._compile(recipe).warnings if recipe.language != "spirv" else ()
        try:
            emitted = self._emit(recipe, target, linkage, trace)
        except ShaderError as error:
            if error.file is None:
                raise type(error)(error.cause, SourceLocation(recipe.file)) from None
            if recipe.language == "spirv" or isinstance(error, OptionError):
                raise
            location = self._source_locations(recipe, target, linkage).get(
                error.cause, SourceLocation(recipe.file)
            )
            raise type(error)(error.cause, location) from None
        locations = emitted.warnings
        if recipe.language != "spirv":
            locations = dict.fromkeys(locations, SourceLocation(recipe.file))
            if any(each.excerpt for each in emitted.warnings.values()):  # the others name no instruction
                locations |= self._source_locations(recipe, target, linkage)
        warnings = [
            *from_front_end,
            *(Message("warning", cause, locations[cause]) for cause in emitted.warnings),
        ]
        if warnings and target.options.warnings_as_errors:
            raise ShaderError(f"{warnings[0].cause} [warnings_as_errors]", warnings[0].location)
        return emitted, warnings

    def _source_locations(
        self, recipe: Recipe, target: Target, linkage: Linkage | None
    ) -> dict[str, SourceLocation]:
        """Finds the source's lines for a translation's messages.

        Only debug info has them, so it compiles again.
        """
        with_lines = recipe._replace(debug_info=True) if isinstance(recipe.front_end, str) else recipe
        try:
            locations = self._emit(with_lines, target, linkage).warnings
        except ShaderError as error:
            locations = {error.cause: self._with_declaration(messages_of(error)[0].location, recipe)}
        return {
            cause: with_excerpt(
                SourceLocation(clean_path(location.file or recipe.file), location.line), self._files.read
            )
            for cause, location in locations.items()
        }

    def _with_declaration(self, location: SourceLocation, recipe: Recipe) -> SourceLocation:
        if not isinstance(location, ResourceLocation):
            return location
        from shadercc.frontends.declaration_lines import declaration_line  # only an error needs it

        return declaration_line(recipe, self._files, "resource", location.names) or location


@dataclass(frozen=True)
class Result:
    code: str | bytes  # bytes for "spirv"
    reflection: Reflection
    warnings: list[str]


def load(
    path: StrPath,
    *,
    stage: str | None = None,
    entry_point: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_path: StrPath | Iterable[StrPath] = (),
    language: str | None = None,
    glsl_version: int | str | None = None,
    stage_macros: Mapping[str, str] | None = None,
    front_end: str | Sequence[StrPath] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory_limit: int | None = DEFAULT_MEMORY_LIMIT,
) -> Module:
    """Reads SPIR-V, as a binary or as assembly, or compiles GLSL, HLSL or Slang."""
    return loads(
        read_file(path, clean_path(path)), file=path, stage=stage, entry_point=entry_point,
        defines=defines, include_path=include_path, language=language, front_end=front_end,
        glsl_version=glsl_version, stage_macros=stage_macros, timeout=timeout, memory_limit=memory_limit,
    )  # fmt: skip


def loads(
    data: bytes | str,
    *,
    file: StrPath = "<input>",
    stage: str | None = None,
    entry_point: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_path: StrPath | Iterable[StrPath] = (),
    language: str | None = None,
    glsl_version: int | str | None = None,
    stage_macros: Mapping[str, str] | None = None,
    front_end: str | Sequence[StrPath] | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    memory_limit: int | None = DEFAULT_MEMORY_LIMIT,
) -> Module:
    """Does what `load` does, from memory.

    `file` names the data in messages, and includes are looked for beside it.
    """
    name, compiler = clean_path(file), _isolated_compiler(timeout, memory_limit)
    check_size(len(data), name)  # before it is copied
    content = data.encode(errors="surrogatepass") if isinstance(data, str) else bytes(data)
    check_size(len(content), name)
    folders = [include_path] if isinstance(include_path, str | os.PathLike) else include_path
    is_open = is_language_open(name, content, language)
    language = chosen_language(name, content, language and checked_language(language))
    tool = front_end_for(language, checked_front_end(front_end))
    if isinstance(tool, tuple) and read_disk(name) != content:
        raise OptionError(
            "a command reads its source from the disk, so use load, not loads", SourceLocation(name)
        )
    recipe = Recipe(name, language, tool, stage and stage_named(stage), None, tuple(map(clean_path, folders)))
    options = Target(
        "spirv", defines=defines or {}, glsl_version=glsl_version, stage_macros=stage_macros or {}
    ).options
    recipe = with_source_options(
        recipe._replace(is_language_open=is_open).with_entry_point(entry_point), options
    )
    return Module(recipe, content, DISK, compiler)


def _isolated_compiler(timeout: float | None, memory_limit: int | None) -> Compiler:
    if timeout is not None and not is_timeout(timeout):
        raise OptionError(f"timeout must be {TIMEOUTS}, or None, not {timeout!r}")
    if memory_limit is not None and not is_memory_limit(memory_limit):
        raise OptionError(f"memory_limit must be {MEMORY_LIMITS}, or None, not {memory_limit!r}")

    def compile_source(recipe: Recipe, data: bytes, files: FileSystem) -> Compiled:
        from shadercc.frontends.children import isolated  # which SPIR-V does without

        return isolated.compile_source(recipe, data, files, Limits(timeout, memory_limit))

    return compile_source


def translate(
    module: Module, target: str | Target, entry_point: str | None = None, **options: object
) -> Result:
    """Translates one entry point. Raises UnsupportedError if the target cannot express the shader exactly."""
    if not isinstance(module, Module):
        raise OptionError(f"translate takes what load or loads returns, not {type(module).__name__}")
    emitted, warnings = module._translate(as_target(target).with_options(**options), entry_point)
    return Result(emitted.code, emitted.reflection, [each.text() for each in warnings])
