"""Compiles HLSL with Slang, to a module that means what DXC's would.

The source is preprocessed, its declarations are read, and it is respelled where Slang would misread it.
Slang's module then gets its layouts, registers and stage variables from those declarations.
"""

from collections.abc import Callable

from shadercc.errors import ShaderError, messages_of
from shadercc.frontends import hlsl
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.hlsl.entry_points import suggesting_entry_points, with_source_options
from shadercc.frontends.hlsl.syntax.parser import parse
from shadercc.frontends.hlsl.syntax.source import ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import PACKING, Token
from shadercc.frontends.logs import Compiled, with_excerpt
from shadercc.frontends.recipe import Recipe
from shadercc.frontends.slang import files, identity, with_source
from shadercc.frontends.slang_hlsl.compiling import run_slang
from shadercc.frontends.slang_hlsl.repairs.arithmetic import repair_arithmetic
from shadercc.frontends.slang_hlsl.repairs.breaks import repair_breaks
from shadercc.frontends.slang_hlsl.repairs.cleanup import clean_up
from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor
from shadercc.frontends.slang_hlsl.repairs.integer_matrices import lower_integer_matrices
from shadercc.frontends.slang_hlsl.repairs.minimum_floats import has_halves, relax_halves, with_true_halves
from shadercc.frontends.slang_hlsl.repairs.precision import relax_precision
from shadercc.frontends.slang_hlsl.repairs.resources import declare_resources
from shadercc.frontends.slang_hlsl.repairs.stages import repair_stages
from shadercc.frontends.slang_hlsl.repairs.varyings import declare_varyings
from shadercc.frontends.slang_hlsl.source import refusals
from shadercc.frontends.slang_hlsl.source.literals import with_double_literals
from shadercc.frontends.slang_hlsl.source.preprocessing import preprocess
from shadercc.sources.file_system import Reader
from shadercc.sources.includes import Includes
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.spirv.editing import Editor

__all__ = ["compile_source", "files", "identity", "preprocessed_text", "repaired"]


def compile_source(recipe: Recipe, data: bytes, includes: Includes) -> Compiled:
    compiled, declared, optimized = repaired(recipe, data, includes)
    editor = Editor(read_binary(compiled.binary, recipe.file))
    return hlsl.finish(editor, compiled.warnings, declared, recipe, optimized)


def preprocessed_text(recipe: Recipe, data: bytes, includes: Includes) -> bytes | None:
    """Returns the preprocessed tokens, each after a #line directive as other preprocessors write it."""
    tokens, warnings = preprocess(recipe, with_source(recipe, data, includes.files).read, includes)
    return None if warnings else "".join(f"#line {each.line}\n{each.text}\n" for each in tokens).encode()


def repaired(
    recipe: Recipe, data: bytes, includes: Includes
) -> tuple[Compiled, PreprocessedHlsl, Callable[[], bytes]]:
    """Returns a module such as DXC writes with `hlsl.REGISTER_SHIFTS`, and what else `hlsl.finish` takes."""
    read = with_source(recipe, data, includes.files).read
    tokens, warnings = preprocess(recipe, read, includes)
    declared = PreprocessedHlsl(" ".join(map(_as_written, tokens)), tokens)
    # The optimiser would take away the names and the marks that the repairs need.
    recipe = with_source_options(recipe, declared)._replace(optimize=False)

    def optimized() -> bytes:
        return run_slang(recipe._replace(optimize=True), *parse(tokens), read).binary

    try:
        with suggesting_entry_points(recipe, declared):
            compiled = _compile(recipe, tokens, read)
    except ShaderError as error:
        first, *more = messages_of(error)
        raise type(error)(error.cause, with_excerpt(first.location, read), more) from None
    return compiled._replace(warnings=(*warnings, *compiled.warnings)), declared, optimized


def _as_written(token: Token) -> str:
    is_pragma = token.text.startswith(PACKING)
    return f"\n#pragma pack_matrix({token.text.removeprefix(PACKING)})\n" if is_pragma else token.text


def _compile(recipe: Recipe, tokens: list[Token], read: Reader) -> Compiled:
    tokens, source = parse(with_double_literals(tokens))
    refusals.check(tokens, source)
    compiled = run_slang(recipe, tokens, source, read)
    editor = RepairEditor(read_binary(compiled.binary, recipe.file))
    if not recipe.hlsl_16bit_types and not has_halves(editor):
        editor = _with_relaxed_arithmetic(recipe, tokens, source, read) or editor
    repair_breaks(editor, recipe.file)
    lower_integer_matrices(editor, recipe.file)
    repair_arithmetic(editor)
    if not recipe.hlsl_16bit_types:
        relax_precision(editor, tokens)
    declare_resources(editor, source, recipe)
    declare_varyings(editor, source, recipe)
    repair_stages(editor)
    clean_up(editor)
    return compiled._replace(binary=write_binary(editor.finish()))


def _with_relaxed_arithmetic(
    recipe: Recipe, tokens: list[Token], source: ParsedHlsl, read: Reader
) -> RepairEditor | None:
    """Returns None if there is no such arithmetic, or if the source cannot do without 32-bit floats."""
    if (respelled := with_true_halves(tokens, source)) == tokens:
        return None
    try:
        editor = RepairEditor(read_binary(run_slang(recipe, respelled, source, read).binary, recipe.file))
    except ShaderError:
        return None
    return editor if relax_halves(editor) else None
