"""Chooses the specialisation constants that become macros, since they cannot be function constants.

A function constant cannot be the length of an array, and its index has 16 bits.
"""

from shadercc.ir.shader import Shader
from shadercc.passes.memory.array_lengths import ids_in_lengths, types_in_code

_MAX_FUNCTION_CONSTANTS = 65536


def choose_macro_constants(shader: Shader) -> None:
    if shader.spec_constants:
        types = types_in_code(shader) | {each.type for each in shader.globals}
        ids = (each.id or 0 for each in shader.spec_constants)
        shader.macro_ids = ids_in_lengths(shader, types) | {id for id in ids if id >= _MAX_FUNCTION_CONSTANTS}
