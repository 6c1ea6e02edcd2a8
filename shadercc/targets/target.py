"""Target names, and what goes with each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from shadercc.errors import OptionError, suggestion
from shadercc.frontends.recipe import GLSL_LANGUAGES, Recipe
from shadercc.targets.option_values import checked
from shadercc.targets.options import (
    GlslOptions,
    HlslOptions,
    MslOptions,
    Options,
    SpirvOptions,
    Table,
    WgslOptions,
)


class Language(NamedTuple):
    package: str  # under shadercc.targets; imported when first used
    extension: str
    options: type[Options]


_GLSL = Language("glsl", "glsl", GlslOptions)
_HLSL = Language("hlsl", "hlsl", HlslOptions)
_MSL = Language("msl", "metal", MslOptions)
_GLSL_VERSIONS = (120, 330, 400, 410, 420, 430, 440, 450, 460)
_NATIVE_OPTIONS = ("native", "native_suffix")
_HLSL_OPTIONS = ("hlsl_layout", "hlsl_version", "hlsl_16bit_types")
SOURCE_OPTIONS = (
    "defines",
    "stage_macros",
    "glsl_version",
    "optimize",
    "debug_info",
    "vulkan_version",
    "locations",
    *_HLSL_OPTIONS,
)

LANGUAGES = {
    "spirv": Language("spirv", "spv", SpirvOptions),
    "vkglsl": _GLSL,
    **{f"glsl{version}": _GLSL for version in _GLSL_VERSIONS},
    **{f"essl{version}": _GLSL for version in (100, 300, 310, 320)},
    **{f"hlsl{version}": _HLSL for version in (50, 51, *range(60, 69))},
    **{f"msl{version}": _MSL for version in (21, 22, 23, 24, 30, 31, 32)},
    "wgsl": Language("wgsl", "wgsl", WgslOptions),
}


@dataclass(frozen=True, init=False)
class Target:
    """A language and version, with options, under a name of your choice. It is immutable."""

    language: str
    name: str
    options: Options
    _given: Mapping[str, Any] = field(
        compare=False
    )  # even at their defaults, these win over an environment's

    def __init__(self, language: str, name: str | None = None, **options: object) -> None:
        if not isinstance(language, str) or language not in LANGUAGES:
            versions = ", ".join(each for each in LANGUAGES if each.rstrip("0123456789") == language)
            hint = f"; add a version: {versions}" if versions else suggestion(str(language), LANGUAGES)
            hint = hint or f"; the targets are {', '.join(LANGUAGES)}"
            raise OptionError(f"unknown target '{language}'{hint}")
        if name is not None and not (isinstance(name, str) and re.fullmatch(r"\w[\w.+-]*", name)):
            raise OptionError(
                f"{name!r} cannot name a target's folder: use letters, digits, '_', '-', '+' and '.'"
            )
        object.__setattr__(self, "language", language)
        object.__setattr__(self, "name", name or language)
        object.__setattr__(self, "_given", _checked(language, options))
        object.__setattr__(self, "options", LANGUAGES[language].options(**self._given))

    def with_options(self, **options: object) -> "Target":
        """Returns a copy with these options changed. Tables, such as `constants`, are added to."""
        if not options:
            return self
        values = _checked(self.language, options)
        for name, value in values.items():
            if isinstance(value, Table) and isinstance(getattr(self.options, name), Table):
                values[name] = type(value)({**getattr(self.options, name), **value})
        return Target(self.language, self.name, **{**self._given, **values})

    def __hash__(self) -> int:
        return hash(self.name)  # enough to tell a build's targets apart, and they are in many keys

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles only what was given, since every job carries its targets."""
        return _unpickled, (self.language, self.name, tuple(self._given.items()))

    def __repr__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        named: dict[str, object] = {} if self.name == self.language else {"name": self.name}
        settings = (f", {key}={value!r}" for key, value in (named | changed_options(self)).items())
        return f"Target({self.language!r}{''.join(settings)})"


@lru_cache(256)
def _unpickled(language: str, name: str, given: tuple[tuple[str, Any], ...]) -> Target:
    return Target(language, name, **dict(given))


def _checked(language: str, options: Mapping[str, object]) -> dict[str, Any]:
    return {key: checked(LANGUAGES[language].options, key, value, language) for key, value in options.items()}


def as_target(target: str | Target) -> Target:
    return target if isinstance(target, Target) else Target(target)


def changed_options(target: Target) -> dict[str, object]:
    values = ((each, getattr(target.options, each.name)) for each in fields(target.options))
    return {each.name: value for each, value in values if value != each.default}


def _without(target: Target, name: str | None, *options: str) -> Target:
    return Target(
        target.language, name, **{key: value for key, value in target._given.items() if key not in options}
    )


def without_native(target: Target) -> Target:
    return _without(target, target.name, *_NATIVE_OPTIONS)


@lru_cache(256)
def for_translation(target: Target) -> Target:
    """Keeps only what matters once there is SPIR-V, so that targets which give the same code are equal."""
    names_device = target.language == "spirv" and target.options.bindings == "sdl3"
    ignored = (each for each in SOURCE_OPTIONS if not (names_device and each == "vulkan_version"))
    return _without(target, None, *_NATIVE_OPTIONS, *ignored)


def with_source_options(recipe: Recipe, options: Options) -> Recipe:
    if recipe.language == "spirv":
        return recipe
    if options.glsl_version and recipe.language in GLSL_LANGUAGES:
        recipe = recipe.with_glsl_version(options.glsl_version)
    if options.stage_macros:
        recipe = recipe._replace(
            stage_macros=tuple({**dict(recipe.stage_macros), **options.stage_macros}.items())
        )
    if recipe.language == "hlsl":  # a job's targets have lost these, and its recipe has them
        given = {each: getattr(options, each) for each in _HLSL_OPTIONS}
        recipe = recipe._replace(
            **{each: value for each, value in given.items() if value != getattr(Options, each)}
        )
    if recipe.language == "opengl" and options.locations:
        recipe = recipe._replace(locations=tuple(options.locations.items()))
    return recipe.with_defines(options.defines)._replace(
        optimize=recipe.optimize or options.optimize,
        debug_info=recipe.debug_info or options.debug_info or getattr(options, "line_directives", False),
        vulkan_version=options.vulkan_version or recipe.vulkan_version,
    )


def over_shared_options(targets: list[Target], options: Mapping[str, object]) -> list[Target]:
    """Does what `with_shared_options` does, but a target's own options win."""
    bases = (
        with_shared_options([Target(each.language, each.name) for each in targets], options)
        if options
        else targets
    )
    return [
        base.with_options(**each._given) if options else each
        for base, each in zip(bases, targets, strict=True)
    ]


def with_shared_options(targets: list[Target], options: Mapping[str, object]) -> list[Target]:
    """Gives each target those of the options that it has. An option that no language has is an error."""
    known = {each.name for language in LANGUAGES.values() for each in fields(language.options)}
    for name in options:
        if name not in known:
            raise OptionError(f"there is no option '{name}'{suggestion(name, known, cutoff=0)}")
    return [
        target.with_options(
            **{name: value for name, value in options.items() if hasattr(target.options, name)}
        )
        for target in targets
    ]
