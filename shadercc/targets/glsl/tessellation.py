"""Gives each tessellation stage the modes that GLSL requires of it."""

from shadercc.ir.shader import Shader, Stage
from shadercc.targets.options import PatchOptions
from shadercc.targets.patch_modes import settle_control_points, settle_tessellator


def settle_tessellation_modes(shader: Shader, options: PatchOptions) -> None:
    if shader.stage is Stage.TESSELLATION_CONTROL:
        settle_control_points(shader, options)
    elif shader.stage is Stage.TESSELLATION_EVALUATION:
        settle_tessellator(shader, options)
