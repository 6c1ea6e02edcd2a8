"""Settles how to tessellate. SPIR-V lets either stage say that, and each target needs it in a certain one.

The module takes precedence, then its program, then the options. Nothing is guessed.
"""

from shadercc.errors import UnsupportedError
from shadercc.ir.nodes import unsupported
from shadercc.ir.shader import Shader
from shadercc.ir.values import Storage
from shadercc.targets.options import PatchOptions

MAX_POINTS = 32  # also the length that glslang gives to arrays of unknown length


def not_stated(shader: Shader, what: str, option: str, is_in_other_stage: bool = True) -> UnsupportedError:
    program = "build both tessellation stages as a program, or " * (
        is_in_other_stage and not shader.is_in_program
    )
    return unsupported(shader.entry.origin, f"{what} is not stated here; {program}set '{option}'")


def settle_domain(shader: Shader, options: PatchOptions) -> None:
    domain = _settled(shader, shader.primitives.input, "domain", options.tessellation_domain)
    shader.primitives = shader.primitives._replace(input=domain)


def settle_tessellator(shader: Shader, options: PatchOptions) -> None:
    """Settles the domain, the spacing, and the winding where there are triangles."""
    settle_domain(shader, options)
    modes = shader.primitives
    modes = modes._replace(
        spacing=_settled(shader, modes.spacing, "spacing", options.tessellation_spacing),
        output="points" if options.tessellation_point_mode else modes.output,
    )
    if modes.input != "isolines" and modes.output != "points":
        modes = modes._replace(
            winding=_settled(shader, modes.winding, "winding", options.tessellation_winding)
        )
    shader.primitives = modes


def settle_control_points(shader: Shader, options: PatchOptions, declared: int = 0) -> None:
    """Settles how many the control stage writes. `declared` is the count that the shader's types imply."""
    if not (count := shader.primitives.vertices or options.control_points or declared):
        raise not_stated(shader, "the number of control points", "control_points")
    shader.primitives = shader.primitives._replace(vertices=count)


def declared_points(shader: Shader) -> int:
    """Returns the number of incoming control points where the arrays' lengths give it, as they do in HLSL."""
    lengths = (each.type.count for each in shader.variables(Storage.INPUT) if each.varying.arrayed)
    return max((each for each in lengths if each != MAX_POINTS or shader.hlsl), default=0)


def _settled(shader: Shader, stated: str, name: str, given: str) -> str:
    if not stated and given == "auto":
        raise not_stated(shader, f"the tessellation's {name}", f"tessellation_{name}")
    return stated or given
