"""Checks that each tessellation stage states the modes that GLSL requires of it.

SPIR-V lets either stage state them.
"""

from shadercc.ir.nodes import unsupported
from shadercc.ir.shader import Shader, Stage

_AS_PROGRAM = "build them as a program"


def check_tessellation_modes(shader: Shader) -> None:
    primitives, origin = shader.primitives, shader.entry.origin
    if shader.stage is Stage.TESSELLATION_CONTROL and not primitives.vertices:
        cause = "only its evaluation shader tells the size of this one's patch"
        raise unsupported(origin, f"{cause}; {_AS_PROGRAM}")
    if shader.stage is Stage.TESSELLATION_EVALUATION:
        if not primitives.input:
            raise unsupported(origin, f"only its control shader tells this one's domain; {_AS_PROGRAM}")
        if not primitives.spacing or not (primitives.winding or primitives.input == "isolines"):
            cause = "the spacing or the winding is left to the control shader, so GLSL's default is taken"
            shader.warn(origin, f"{cause}; {_AS_PROGRAM}")
