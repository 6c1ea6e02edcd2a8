"""Replaces fragment interlock with rasterizer-ordered views.

Every access to a resource that the critical section uses becomes ordered.
"""

from shadercc.ir.features import Feature
from shadercc.ir.shader import Shader
from shadercc.ir.values import Storage, Variable
from shadercc.passes.sync.interlock import widen_interlock
from shadercc.passes.sync.ordered_resources import (
    SECTION,
    needs_order_across_samples,
    order_instead_of_section,
)
from shadercc.targets.hlsl.call_order import walk_through_calls
from shadercc.targets.hlsl.model import ShaderModel


def use_ordered_views(shader: Shader, model: ShaderModel) -> None:
    if shader.ops.isdisjoint(SECTION):
        return
    if needs_order_across_samples(shader):
        what = "a pixel interlock in a shader that runs for each sample"
        raise model.refuse(shader.features[Feature.INTERLOCK], what, "a sample interlock")
    widen_interlock(shader)
    ends = [at for at, each in enumerate(shader.entry.body) if each.op in SECTION]
    section = walk_through_calls(shader.entry.body[ends[0] : ends[-1]] if ends else [])
    touched = (each for node in section for each in node.args if isinstance(each, Variable))
    order_instead_of_section(
        shader, (each for each in touched if each.storage in (Storage.STORAGE_BUFFER, Storage.HANDLE))
    )
