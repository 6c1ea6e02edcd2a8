"""Prepares a source for the driver as a host would: with its stage, its defines and its includes."""

import re

from shadercc.api import Module
from shadercc.frontends.opengl_versions import version_of
from shadercc.frontends.preparing import prepared
from shadercc.sources.directives import directives
from shadercc.sources.includes import Includes, Tally
from shadercc.sources.reading import as_saved
from shadercc.targets.options import Options
from shadercc.verify.failures import CannotRun

_NAME = re.compile(r'"([^"]*)"|<([^>]*)>')
_HIGH_DEFAULTS = "precision highp int; precision highp sampler2D; precision highp samplerCube;"
_FOR_INCLUDES = re.compile(r"GL_GOOGLE_(?:include|cpp_style_line)_directive\b")


def text_for_driver(module: Module, entry_point: str | None, options: Options) -> str:
    """The driver's own preprocessor does all the rest."""
    recipe, data, files = prepared(module._recipe_for(entry_point, options), module._data, module._files)
    text = _with_includes(data, (recipe.file,), Includes(recipe.include_path, files), Tally(len(data)))
    lines = text.split(b"\n")
    after = next((each.line for each in directives(text) if each.name == "version"), 0)
    lines[after:after] = (
        f"#define {name} {value}".encode(errors="replace") for name, value in recipe.defines
    )
    return b"\n".join(lines).decode(errors="replace")


def _with_includes(data: bytes, open_files: tuple[str, ...], includes: Includes, tally: Tally) -> bytes:
    """Pastes every include, even one that a condition skips. Only a skipped one can be missing or recur."""
    data = as_saved(data, open_files[-1])
    lines = data.split(b"\n")
    for directive in directives(data):
        if directive.name == "extension" and _FOR_INCLUDES.match(directive.text):
            lines[directive.line - 1] = b""
        elif directive.name == "include" and (name := _NAME.match(directive.text)):
            found = includes.find(name[1] or name[2] or "", open_files[-1] if name[1] else None)
            pasted = b""
            if found and found[0] not in open_files:
                if excess := tally.add(len(found[1]), len(open_files)):
                    raise CannotRun(excess)
                pasted = _with_includes(found[1], (*open_files, found[0]), includes, tally)
            # What follows the name stays, since a comment may open there.
            rest = _NAME.split(lines[directive.line - 1].decode(errors="replace"), maxsplit=1)[-1]
            lines[directive.line - 1] = pasted + b"\n" + rest.encode()
    return b"\n".join(lines)


def at_full_precision(text: str) -> str:
    """Makes everything in GLSL ES `highp`, which a driver is free to do, and which desktop GLSL does."""
    if not version_of(text.encode(), "").is_es:
        return text
    found, lines = directives(text.encode()), text.split("\n")
    # Nothing may come before an #extension. A condition may skip the last one, so its #endif gets them too.
    last = [each for each in found if each.name in ("version", "extension")][-1]
    ends, depth = [last], last.depth
    for each in found:
        if each.line > last.line and each.name == "endif" and each.depth == depth:
            ends, depth = [*ends, each], depth - 1
    for each in reversed(ends):
        lines.insert(each.line, _HIGH_DEFAULTS)
    lines.insert(
        next(e.line for e in found if e.name == "version"), "#define lowp highp\n#define mediump highp"
    )
    return "\n".join(lines)
