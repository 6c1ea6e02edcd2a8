"""The steps that both HLSL front ends end with, which give a module Direct3D's meaning and its HLSL notes."""

from collections.abc import Callable

from shadercc.errors import Message
from shadercc.frontends.hlsl.conversions import clamp_negative_floats
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.hlsl.image_formats import forget_guessed_formats
from shadercc.frontends.hlsl.names import restore_names
from shadercc.frontends.hlsl.overlaps import check_overlaps
from shadercc.frontends.hlsl.registers import REGISTER_SHIFTS, bind_registers
from shadercc.frontends.hlsl.varyings import note_majorness, semantics_of, transpose_attributes
from shadercc.frontends.hlsl.wave_sizes import wave_sizes
from shadercc.frontends.logs import Compiled
from shadercc.frontends.recipe import Recipe
from shadercc.spirv.binary import write_binary
from shadercc.spirv.editing import Editor
from shadercc.spirv.hlsl_notes import HlslSource
from shadercc.spirv.module import encode_string

__all__ = ["REGISTER_SHIFTS", "finish"]


def finish(
    editor: Editor,
    warnings: tuple[Message, ...],
    declared: PreprocessedHlsl,
    recipe: Recipe,
    optimized: Callable[[], bytes],
) -> Compiled:
    """Finishes a module that is as DXC writes it with `-fspv-reflect` and REGISTER_SHIFTS.

    `optimized` compiles the source again, to a module with no dead code.
    """
    is_direct3d = recipe.hlsl_layout == "direct3d"
    bind_registers(editor, declared, is_direct3d)
    forget_guessed_formats(editor, declared, recipe.file)
    if is_direct3d:
        check_overlaps(editor, declared, optimized, recipe.file)
        clamp_negative_floats(editor)
        transpose_attributes(editor, declared, recipe.file)
    # Where the author gives locations, those link the stages.
    semantics = () if declared.has_locations else semantics_of(editor)
    note_majorness(editor, declared)
    restore_names(editor)
    root_signature = declared.root_signature(recipe.entry_point or "main")
    source = HlslSource(recipe.hlsl_layout, root_signature, wave_sizes(declared, recipe))
    editor.head += (editor.make("OpSourceExtension", *encode_string(each)) for each in source.notes())
    return Compiled(write_binary(editor.finish()), warnings, semantics)
