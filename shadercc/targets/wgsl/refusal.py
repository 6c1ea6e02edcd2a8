"""How this target says no."""

from shadercc.errors import UnsupportedError
from shadercc.ir.nodes import unsupported
from shadercc.spirv.module import Instruction


def refuse(origin: Instruction | None, what: str, remedy: str = "vkglsl or spirv") -> UnsupportedError:
    return unsupported(origin, f"wgsl cannot express {what}; use {remedy}")
