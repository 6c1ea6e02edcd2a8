"""Compiles GLSL for plain OpenGL, of any version, to a module that Vulkan's tools can read.

The source is preprocessed as its own version, rewritten as a newer one, and compiled under OpenGL's rules.
Its loose uniforms then move into a block, and its names get their numbers. The module keeps OpenGL's
coordinates, which `spirv/conventions/opengl.py` converts for the targets that need it.
"""

import re
from dataclasses import replace

from shadercc.errors import ShaderError, SourceLocation, UnsupportedError, messages_of
from shadercc.frontends import shaderc
from shadercc.frontends.logs import Compiled, check_code_size, outcome, with_excerpt
from shadercc.frontends.opengl.default_block import passes_samplers_in_structs
from shadercc.frontends.opengl.interface import link_by_name
from shadercc.frontends.opengl.legacy import PREFIX, modernise
from shadercc.frontends.opengl.refusals import refusal_for
from shadercc.frontends.opengl.tokens import Tokens, global_layouts
from shadercc.frontends.opengl.uniform_types import TypeEditor
from shadercc.frontends.opengl_versions import Version, version_of
from shadercc.frontends.recipe import Recipe
from shadercc.sources.includes import Includes
from shadercc.sources.reading import as_saved
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.spirv.editing import enumerant
from shadercc.spirv.module import Instruction, encode_string

# Any other error, such as a limit or a missing include, would only recur.
_VULKAN_RULE = re.compile(
    r"Vulkan|SPIR-V|binding=X|undeclared identifier|no matching|#version|deprecated|Reserved|no longer"
)
_OLD_VERSION = re.compile(r"#version 3\d0( es)?")
_LINE = re.compile(r'^[ \t]*#[ \t]*line[ \t]+(\d+)(?:[ \t]+"(.*)")?', re.MULTILINE)
# OpenGL's tessellation domain has its origin at the lower left, so a winding has the other name on Vulkan.
_MODES = {
    "OriginLowerLeft": "OriginUpperLeft",
    "VertexOrderCw": "VertexOrderCcw",
    "VertexOrderCcw": "VertexOrderCw",
}


def preprocessed_text(recipe: Recipe, data: bytes, includes: Includes) -> bytes | None:
    version, text, log = _preprocess(recipe, data, includes)
    return None if log or text is None else b"%r\n%s" % (version, text)


def _preprocess(recipe: Recipe, data: bytes, includes: Includes) -> tuple[Version, bytes | None, str]:
    version = version_of(as_saved(data, recipe.file), recipe.file)

    def restated(text: bytes, file: str) -> bytes:
        return version.directives * (file == recipe.file) + version.restated(text)

    return version, *shaderc.preprocess(recipe, data, includes, restated)


def compile_source(recipe: Recipe, data: bytes, includes: Includes) -> Compiled:
    version, preprocessed, log = _preprocess(recipe, data, includes)
    text = outcome(preprocessed, log, recipe.file, includes.files.read).binary
    check_code_size(text, recipe.file)
    tokens = Tokens(text.decode(errors="surrogateescape"))
    _refuse_words(tokens, recipe, includes)
    modernise(tokens, version, recipe.compiled_stage or "")
    modern = tokens.text()
    editor, compiled = _compile(recipe, modern, includes)
    if passes_samplers_in_structs(editor):
        # The optimiser inlines every call.
        editor, compiled = _compile(recipe._replace(optimize=True), modern, includes)
    try:
        notes = link_by_name(editor, global_layouts(Tokens(modern.replace(PREFIX, ""))), recipe)
    except ShaderError as error:
        raise type(error)(error.cause, SourceLocation(recipe.file)) from None
    _use_vulkan_words(editor)
    return compiled._replace(binary=write_binary(editor.finish()), opengl=notes)


def raise_if_only_opengl_takes(error: ShaderError, recipe: Recipe, data: bytes, includes: Includes) -> None:
    """Raises the error of a source that is no Vulkan GLSL again, with a hint, if it is OpenGL's."""
    first, *more = messages_of(error)
    if not _VULKAN_RULE.search(str(error)):
        return
    try:
        compile_source(recipe._replace(language="opengl"), data, includes)
    except UnsupportedError:
        pass  # it is OpenGL's, and the option will give the reason
    except ShaderError:
        return
    hint = "this is GLSL for plain OpenGL, so give language='opengl' or --language opengl"
    raise ShaderError(f"{first.cause}; {hint}", first.location, more) from None


def _compile(recipe: Recipe, text: str, includes: Includes) -> tuple[TypeEditor, Compiled]:
    binary, log = shaderc.compile_preprocessed(recipe, text.encode(errors="surrogateescape"))
    if "variable indexing sampler array" in log:  # old versions allow it in loops, and drivers in all
        text = _OLD_VERSION.sub(lambda line: "#version 320 es" if line[1] else "#version 400", text, count=1)
        binary, log = shaderc.compile_preprocessed(recipe, text.encode(errors="surrogateescape"))
    compiled = outcome(binary, log.replace(PREFIX, ""), recipe.file, includes.files.read)
    module = read_binary(compiled.binary, recipe.file)
    return TypeEditor(
        replace(module, instructions=list(map(_with_source_name, module.instructions)))
    ), compiled


def _with_source_name(instruction: Instruction) -> Instruction:
    if instruction.name not in ("OpName", "OpMemberName"):
        return instruction
    start = 1 if instruction.name == "OpName" else 2
    name = instruction.string(start).replace(PREFIX, "")
    return instruction.changed(instruction.entry, (*instruction.words[:start], *encode_string(name)))


def _refuse_words(tokens: Tokens, recipe: Recipe, includes: Includes) -> None:
    for word in dict.fromkeys(tokens.words):
        if cause := refusal_for(word):
            raise UnsupportedError(
                cause, with_excerpt(_location_of(word, tokens.text(), recipe), includes.files.read)
            )


def _location_of(word: str, text: str, recipe: Recipe) -> SourceLocation:
    """Finds a word's first use in preprocessed text, by the `#line`s before it."""
    before = re.split(rf"(?m)^(?![ \t]*#).*\b{word}\b", text, maxsplit=1)[0]
    marks = list(_LINE.finditer(before))
    file = next((each[2] for each in reversed(marks) if each[2]), recipe.file)
    return SourceLocation(file, int(marks[-1][1]) + before.count("\n", marks[-1].end()) - 1)


def _use_vulkan_words(editor: TypeEditor) -> None:
    """Renames the modes and built-ins that mean the same on Vulkan under another name."""
    modes = {enumerant("ExecutionMode", old): enumerant("ExecutionMode", new) for old, new in _MODES.items()}
    head = []
    for each in editor.head:
        if each.name != "OpExecutionMode":
            head.append(each)
        elif each.words[1] != enumerant("ExecutionMode", "PixelCenterInteger"):  # the code does that itself
            head.append(
                each.changed(
                    each.entry, (each.words[0], modes.get(each.words[1], each.words[1]), *each.words[2:])
                )
            )
    editor.head = head
    for decorations in editor.decorations.values():
        if tuple(decorations.get("BuiltIn", ())) == (enumerant("BuiltIn", "VertexId"),):
            decorations["BuiltIn"] = [enumerant("BuiltIn", "VertexIndex")]
