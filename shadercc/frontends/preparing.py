"""Prepares a source for its front end: selects one stage of a file that has several, and adds a `#version`.

Every line keeps its number, so that messages and debug info point into the file as it was written.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from shadercc.errors import OptionError, ShaderError, SourceLocation
from shadercc.frontends.recipe import GLSL_LANGUAGES, Recipe, stage_named, stage_of
from shadercc.frontends.scanning import reachable
from shadercc.sources.directives import Directive, directives
from shadercc.sources.file_system import FileSystem
from shadercc.sources.includes import Includes
from shadercc.sources.reading import as_saved, excerpt, readable_text

_SECTION = re.compile(r"stage\b\s*(.*)")
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif")
_GLSLANG_STAGE_MACRO = re.compile(r"GL_\w+_SHADER")


class PreparedSource(NamedTuple):
    recipe: Recipe  # with the stage's macro among its defines
    data: bytes  # the same object as before, if the text needs no change
    files: FileSystem  # serves each include without the sections of other stages


def prepared(recipe: Recipe, data: bytes, files: FileSystem) -> PreparedSource:
    def read(path: str) -> bytes | None:
        content = files.read(path)
        return content and _for_stage(content, path, recipe.compiled_stage)

    _check_has_section(recipe, data)
    text = _for_stage(data, recipe.file, recipe.compiled_stage)
    if recipe.language in GLSL_LANGUAGES and (recipe.glsl_version or text is not data):
        text = _with_version(text, recipe, has_sections=text is not data)
    return PreparedSource(_with_stage_macro(recipe, data, files), text, files.with_reader(read))


@lru_cache(256)
def _section_marks(data: bytes) -> list[Directive]:
    """Returns the `#pragma stage` lines, each with its stage's name as its text."""
    if "stage" not in readable_text(data):  # most files need not be parsed
        return []
    pragmas = ((each, _SECTION.match(each.text)) for each in directives(data) if each.name == "pragma")
    return [each._replace(text=match[1]) for each, match in pragmas if match]


def _sections(data: bytes, file: str) -> dict[int, str]:
    """Returns the stage of each section, by its first line."""
    stages = {}
    for mark in _section_marks(data):
        try:
            stages[mark.line] = stage_named(mark.text)
        except OptionError as error:
            raise ShaderError(error.cause, _location(data, file, mark)) from None
        if mark.depth:
            raise ShaderError("#pragma stage cannot be inside an #if", _location(data, file, mark))
    return stages


def _location(data: bytes, file: str, directive: Directive) -> SourceLocation:
    line = as_saved(data, file).split(b"\n")[directive.line - 1]
    return SourceLocation(file, directive.line, None, excerpt(line.decode(errors="replace"), None))


def _check_has_section(recipe: Recipe, data: bytes) -> None:
    sections, stage = _sections(data, recipe.file), recipe.compiled_stage
    if not sections or stage in sections.values():
        return
    listed, location = ", ".join(dict.fromkeys(sections.values())), SourceLocation(recipe.file)
    if stage is None:
        raise OptionError(f"this file has sections for {listed}; give the stage, or the stages", location)
    if not any(each.name == "include" and each.line < min(sections) for each in directives(data)):
        raise ShaderError(f"this file has no '#pragma stage {stage}', but only {listed}", location)


def _for_stage(data: bytes, file: str, stage: str | None) -> bytes:
    """Empties the `#pragma stage` lines, and the lines of other stages' sections."""
    if not (sections := _sections(data, file)):
        return data
    lines, is_kept = as_saved(data, file).split(b"\n"), True
    for number in range(min(sections), len(lines) + 1):
        is_kept = sections[number] == stage if number in sections else is_kept
        if number in sections and lines[number - 1].count(b"/*") != lines[number - 1].count(b"*/"):
            cause = "#pragma stage cannot share its line with a comment of several lines"
            raise ShaderError(cause, SourceLocation(file, number))
        if number in sections or not is_kept:
            lines[number - 1] = b""
    return b"\n".join(lines)


def _with_version(data: bytes, recipe: Recipe, has_sections: bool) -> bytes:
    """Adds the option's `#version` if there is none. A section's own moves to line 1, as GLSL ES demands."""
    own = next((each for each in directives(data) if each.name == "version"), None)
    version = recipe.glsl_version if own is None else own.text if has_sections and "es" in own.text else None
    if version is None or (own and own.line == 1):
        return data
    lines = as_saved(data, recipe.file).split(b"\n")
    if own:
        lines[own.line - 1] = re.sub(rb"#\s*version\s+\d+\s+es", b"", lines[own.line - 1])
    # Before desktop GLSL 330, #line numbers its own line and not the next. "opengl" compiles as 330 or later.
    first = 0 if recipe.language == "glsl" and version[:3] in ("110", "120", "130", "140", "150") else 1
    return b"\n".join([f"#version {version}\n#line {first}".encode(errors="replace"), *lines])


def _with_stage_macro(recipe: Recipe, data: bytes, files: FileSystem) -> Recipe:
    """Defines the stage's macro.

    A default one is defined only if the source tests it and does not define it, since VERTEX may also name a
    struct or an include guard.
    """
    stage, chosen = recipe.compiled_stage, dict(recipe.stage_macros)
    if stage is None or (stage_of(recipe.file) and stage not in chosen and not recipe.file_stages):
        return recipe
    includes = Includes(
        recipe.include_path, files.with_reader(lambda path: data if path == recipe.file else files.read(path))
    )
    texts = list(filter(None, reachable(recipe.file, recipe.language, includes, recipe.defines).values()))
    tested, defined = _macro_uses(each for text in texts for each in directives(text))
    if stage in chosen:
        name, _, value = chosen[stage].partition("=")
        macros = {name: value or "1"}
    else:
        macros = dict.fromkeys(_default_macros([stage]) & tested - defined, "1")
    if recipe.file_stages and recipe.language in GLSL_LANGUAGES and not any(map(_section_marks, texts)):
        _check_stages_differ(recipe, tested, defined)
    return recipe.with_defines(macros | dict(recipe.defines))


def _default_macros(stages: Iterable[str]) -> set[str]:
    return {stage.upper() + suffix for stage in stages for suffix in ("", "_SHADER")}


def _macro_uses(found: Iterable[Directive]) -> tuple[set[str], set[str]]:
    """Returns the names that conditions may test, directly or through a macro, and those that are defined."""
    tested, defined = set[str](), set[str]()
    for each in found:
        names = re.findall(r"\w+", each.text)
        if each.name == "define":
            defined.update(names[:1])
            tested.update(names[1:])
        elif each.name in _CONDITIONALS:
            tested.update(names)
    return tested, defined


def _check_stages_differ(recipe: Recipe, tested: set[str], defined: set[str]) -> None:
    """Refuses a file whose stages would all get one text, which may well compile as each of them."""
    chosen = dict(recipe.stage_macros)
    defaults = _default_macros(each for each in recipe.file_stages if each not in chosen)
    macros = {chosen[each].partition("=")[0] for each in recipe.file_stages if each in chosen}
    tests_built_in = recipe.language == "glsl" and any(map(_GLSLANG_STAGE_MACRO.match, tested))
    if tested.isdisjoint(macros | defaults - defined) and not tests_built_in:
        raise ShaderError(
            f"nothing separates this file's stages: it has no '#pragma stage', and tests none of "
            f"{', '.join(sorted(macros | defaults))}; name its macros with the option 'stage_macros'",
            SourceLocation(recipe.file),
        )
