"""What HLSL's two front ends share: the last steps, which give a module Direct3D's meaning and our notes."""

from shadercc.frontends.hlsl.declarations import Declarations, uses_16bit_types
from shadercc.frontends.hlsl.image_formats import forget_guessed_formats
from shadercc.frontends.hlsl.interpolation import check_interpolation
from shadercc.frontends.hlsl.names import restore_names
from shadercc.frontends.hlsl.registers import REGISTER_SHIFTS, bind_registers
from shadercc.frontends.hlsl.varyings import note_majorness, semantics_of, transpose_attributes
from shadercc.frontends.logs import Compiled
from shadercc.frontends.recipe import Recipe
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.spirv.editing import Editor
from shadercc.spirv.hlsl_notes import HlslSource
from shadercc.spirv.module import encode_string

__all__ = ["REGISTER_SHIFTS", "finish", "uses_16bit_types"]


def finish(compiled: Compiled, preprocessed: str, recipe: Recipe) -> Compiled:
    """Takes a module as DXC writes it with `-fspv-reflect` and REGISTER_SHIFTS."""
    editor, declared = Editor(read_binary(compiled.binary, recipe.file)), Declarations(preprocessed)
    is_direct3d = recipe.hlsl_layout == "direct3d"
    bind_registers(editor, declared, is_direct3d)
    forget_guessed_formats(editor, declared, recipe.file)
    check_interpolation(editor, declared, recipe.file)
    if is_direct3d:
        transpose_attributes(editor, declared, recipe.file)
    # Where the author gives locations, those link the stages.
    semantics = () if declared.has_locations else semantics_of(editor)
    note_majorness(editor, declared)
    restore_names(editor)
    source = HlslSource(recipe.hlsl_layout, declared.root_signature(recipe.entry_point or "main"))
    editor.head += (editor.make("OpSourceExtension", *encode_string(each)) for each in source.notes())
    return Compiled(write_binary(editor.finish()), compiled.warnings, semantics)
