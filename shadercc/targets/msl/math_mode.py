"""Finds the shaders that Metal's default, fast math, would get wrong.

Fast math assumes that no value is NaN or infinite, and fuses and reorders arithmetic.
"""

from shadercc.ir.shader import Shader
from shadercc.ir.values import Storage
from shadercc.passes.arithmetic.special_values import note_special_values


def choose_math_mode(shader: Shader) -> None:
    """Runs before any polyfill."""
    note_special_values(shader)
    # Metal can mark only the position. Other outputs are invariant if nothing is fused or reordered.
    varyings = (each.varying for each in shader.variables(Storage.OUTPUT))
    shader.has_precise_nodes |= any(each.invariant and each.builtin != "Position" for each in varyings)


def needs_safe_math(shader: Shader) -> bool:
    return shader.has_precise_nodes or shader.keeps_special_values
