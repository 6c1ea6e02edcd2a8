"""Settles the properties of a patch that Direct3D requires, and SPIR-V leaves to others."""

from shadercc.ir.builder import Builder
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import INT, Value
from shadercc.ir.values import constant
from shadercc.passes.interface.computed_builtins import compute_builtins
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.options import HlslOptions
from shadercc.targets.patch_modes import (
    MAX_POINTS,
    declared_points,
    not_stated,
    settle_control_points,
    settle_domain,
    settle_tessellator,
)


def resolve_patches(shader: Shader, model: ShaderModel, options: HlslOptions) -> None:
    if shader.stage is Stage.TESSELLATION_CONTROL:
        settle_tessellator(shader, options)
        settle_control_points(shader, options)
        if not (count := options.patch_vertices or declared_points(shader)):
            raise not_stated(shader, "the size of a drawn patch", "patch_vertices", is_in_other_stage=False)
    elif shader.stage is Stage.TESSELLATION_EVALUATION:
        settle_domain(shader, options)
        settle_control_points(shader, options, declared_points(shader))
        count = shader.primitives.vertices
    else:
        return
    if max(count, shader.primitives.vertices) > MAX_POINTS:
        raise model.refuse(shader.entry.origin, "a patch of this size", f"1 to {MAX_POINTS} control points")
    shader.patch_vertices = count

    def size(_: Builder) -> Value:
        return constant(INT, count)

    compute_builtins(shader, {"PatchVertices": size})
