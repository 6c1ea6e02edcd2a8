"""The settings that determine a source's SPIR-V, and the stage and language that its name implies."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from shadercc.errors import MissingToolError, OptionError, SourceLocation, suggestion
from shadercc.frontends.opengl_versions import is_only_for_opengl
from shadercc.sources.directives import has_version
from shadercc.sources.reading import readable_text
from shadercc.spirv.magic import is_binary
from shadercc.spirv.opengl_notes import Numbering

FrontEnd = str | tuple[str, ...]  # a name, or a command
Moves = tuple[tuple[int, int, int], ...]  # each a set, a binding, and the binding to use in its place


class StageNames(NamedTuple):
    """What the front ends call one stage."""

    suffix: str  # glslang's file suffix
    profile: str  # HLSL's profile, without its version
    slang: str
    shaderc: int  # the shaderc_shader_kind


STAGES = {
    "vertex": StageNames("vert", "vs", "vertex", 0),
    "tessellation_control": StageNames("tesc", "hs", "hull", 4),
    "tessellation_evaluation": StageNames("tese", "ds", "domain", 5),
    "geometry": StageNames("geom", "gs", "geometry", 3),
    "task": StageNames("task", "as", "amplification", 26),
    "mesh": StageNames("mesh", "ms", "mesh", 27),
    "fragment": StageNames("frag", "ps", "fragment", 1),
    "compute": StageNames("comp", "cs", "compute", 2),
    "ray_generation": StageNames("rgen", "lib", "raygeneration", 14),
    "intersection": StageNames("rint", "lib", "intersection", 18),
    "any_hit": StageNames("rahit", "lib", "anyhit", 15),
    "closest_hit": StageNames("rchit", "lib", "closesthit", 16),
    "miss": StageNames("rmiss", "lib", "miss", 17),
    "callable": StageNames("rcall", "lib", "callable", 19),
}
_BY_SUFFIX = {names.suffix: stage for stage, names in STAGES.items()} | {
    "vs": "vertex",
    "vsh": "vertex",
    "tcs": "tessellation_control",
    "tes": "tessellation_evaluation",
    "gs": "geometry",
    "fs": "fragment",
    "fsh": "fragment",
    "cs": "compute",
}
_BY_PROFILE = {names.profile: stage for stage, names in STAGES.items() if names.profile != "lib"}
_BY_INNER_SUFFIX = _BY_SUFFIX | _BY_PROFILE
_BY_HLSL_NAME = {names.slang: stage for stage, names in STAGES.items()} | {"pixel": "fragment"}
_BY_NAME = {stage: stage for stage in STAGES} | _BY_INNER_SUFFIX | _BY_HLSL_NAME
GLSL_LANGUAGES = ("glsl", "opengl")
_PROFILE = re.compile(r"([a-z]s)_\d_\d{1,2}(?:_level_9_\d)?")
_LANGUAGES = {"glsl": "glsl", "hlsl": "hlsl", "slang": "slang", "spv": "spirv", "spvasm": "spirv"}
# The default comes first.
FRONT_ENDS = {"glsl": ("shaderc",), "opengl": ("shaderc",), "hlsl": ("dxc", "slang"), "slang": ("slang",)}
_ASSEMBLY = re.compile(rb"^[ \t]*(; SPIR-V[ \t]*(\r|$)|OpCapability \w+)", re.MULTILINE)
_GLSL = re.compile(rb"^[^\w\n]*#[ \t]*version\s+\d", re.MULTILINE)


class Recipe(NamedTuple):
    """Everything that determines a source's SPIR-V, except the content of files and the compiler's build."""

    file: str
    language: str = "spirv"
    front_end: FrontEnd = ""
    stage: str | None = None
    entry_point: str | None = None
    include_path: tuple[str, ...] = ()
    defines: tuple[tuple[str, str], ...] = ()
    file_stages: tuple[
        str, ...
    ] = ()  # all the stages that the call takes from this file, if there are several
    stage_macros: tuple[tuple[str, str], ...] = ()  # by stage
    glsl_version: str | None = None  # for a source that has no #version
    is_language_open: bool = False  # whether `glsl_version` decides between Vulkan's GLSL and OpenGL's
    optimize: bool = False
    debug_info: bool = False
    vulkan_version: float | None = None
    hlsl_layout: str = "direct3d"
    hlsl_version: int | None = None
    hlsl_16bit_types: bool = False
    moved_bindings: Moves = ()  # for bindings that another stage of the program uses differently
    locations: tuple[tuple[str, int], ...] = ()  # for the names to which an OpenGL source gives none
    numbering: Numbering | None = None  # of an OpenGL source's names; None for a stage that is built alone

    @property
    def locations_by_name(self) -> dict[str, int]:
        return dict(self.locations)

    def with_entry_point(self, entry_point: str | None) -> "Recipe":
        """Returns a copy with an entry point, which is written `name`, `stage:name` or `stage:`."""
        stage, _, name = (entry_point or "").rpartition(":")
        return self._replace(
            stage=stage_named(stage) if stage else self.stage, entry_point=name or self.entry_point
        )

    def with_defines(self, defines: Mapping[str, str | None]) -> "Recipe":
        """Returns a copy with more macros. A value of None removes a macro."""
        merged = {**dict(self.defines), **defines}.items()
        return self._replace(defines=tuple(sorted((name, each) for name, each in merged if each is not None)))

    def with_glsl_version(self, version: str) -> "Recipe":
        """Returns a copy for the option `glsl_version`, which implies a language as `#version` does."""
        implied = (
            language_of("", f"#version {version}\n".encode()) if self.is_language_open else self.language
        )
        return self._replace(language=implied, glsl_version=version)

    @property
    def selector(self) -> str | None:
        """The text that selects this entry point among those of the module."""
        return f"{self.stage}:{self.entry_point or ''}" if self.stage else self.entry_point

    @property
    def compiled_stage(self) -> str | None:
        return self.stage or stage_of(self.file)

    @property
    def keeps_only_names(self) -> bool:
        """Whether debug info other than names must be stripped after compiling.

        shaderc's optimiser drops the names that reflection needs, unless it is asked for all debug info.
        """
        return self.optimize and not self.debug_info

    @property
    def vulkan_minor(self) -> int:
        """The minor version of Vulkan to compile for. Mesh shaders and ray tracing need 1.2 by default."""
        is_modern = self.compiled_stage is not None and STAGES[self.compiled_stage].shaderc > 5
        return 1 + is_modern if self.vulkan_version is None else round(10 * self.vulkan_version) - 10


def stage_named(name: str) -> str:
    """Returns the stage for shadercc's name, a suffix, HLSL's name, or a profile such as `vs_5_0`.

    A profile's version has no effect.
    """
    profile = _PROFILE.fullmatch(str(name))
    stage = _BY_PROFILE.get(profile[1]) if profile else _BY_NAME.get(name)
    if stage is None:
        raise OptionError(f"there is no stage '{name}'{suggestion(str(name), STAGES, cutoff=0)}")
    return stage


@lru_cache(1024)
def stage_of(file: str) -> str | None:
    *_, inner, last = ["", "", *PurePath(file).name.lower().split(".")[1:]]
    return _BY_INNER_SUFFIX.get(inner) if last in _LANGUAGES else _BY_SUFFIX.get(last)


@lru_cache(64)
def language_of(file: str, data: bytes) -> str:
    """Determines a source's language. SPIR-V may have any suffix, so the content is checked first."""
    if is_binary(data) or _ASSEMBLY.search(data := readable_text(data).encode()):
        return "spirv"
    suffix = PurePath(file).suffix.lower()[1:]
    language = _LANGUAGES.get(suffix) or ("glsl" if suffix in _BY_SUFFIX or _GLSL.search(data) else "spirv")
    return "opengl" if language == "glsl" and is_only_for_opengl(data) else language


def chosen_language(file: str, data: bytes, language: str | None) -> str:
    """Returns the caller's choice of language if there is one. SPIR-V stays SPIR-V."""
    is_spirv = is_binary(data) or file.lower().endswith((".spv", ".spvasm"))
    return language if language and not is_spirv else language_of(file, data)


def is_language_open(file: str, data: bytes, language: str | None) -> bool:
    """Whether a source is GLSL, and neither the caller nor a `#version` line says for which API."""
    is_glsl = not language and language_of(file, data) in GLSL_LANGUAGES
    return is_glsl and not has_version(data)


def checked_language(language: str) -> str:
    if language not in ("spirv", *FRONT_ENDS):
        raise OptionError(f"there is no language '{language}'; they are spirv, {', '.join(FRONT_ENDS)}")
    return language


def front_end_for(language: str, chosen: FrontEnd | None, file: str | None = None) -> FrontEnd:
    if language == "spirv":
        return ""
    if isinstance(chosen, str) and chosen not in FRONT_ENDS[language]:
        names = " or ".join(map(repr, FRONT_ENDS[language]))
        raise OptionError(
            f"{language} compiles with {names}, or a command given as a list, but not {chosen!r}",
            SourceLocation(file),
        )
    return chosen or default_front_end(language)


@cache
def default_front_end(language: str) -> str:
    """Returns a language's default front end. For HLSL that is Slang if it is installed and DXC is not."""
    if language == "hlsl" and not _is_installed("dxc.library") and _is_installed("slang"):
        return "slang"
    return FRONT_ENDS[language][0]


def _is_installed(module: str) -> bool:
    try:
        return bool(import_module(f"shadercc.frontends.{module}").files())
    except MissingToolError:
        return False
