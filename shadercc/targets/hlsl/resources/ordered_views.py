"""Fragment interlock, as rasterizer-ordered views: what the critical section touches is always ordered."""

from collections.abc import Iterator

from shadercc.ir.features import Feature
from shadercc.ir.nodes import Block, Call, Function, walk
from shadercc.ir.shader import Shader
from shadercc.ir.values import Storage, Variable
from shadercc.passes.sync.interlock import widen_interlock
from shadercc.passes.sync.ordered_resources import (
    SECTION,
    needs_order_across_samples,
    order_instead_of_section,
)
from shadercc.targets.hlsl.model import Model


def order_views(shader: Shader, model: Model) -> None:
    if shader.ops.isdisjoint(SECTION):
        return
    if needs_order_across_samples(shader):
        what = "a pixel interlock in a shader that runs for each sample"
        raise model.refuse(shader.features[Feature.INTERLOCK], what, "a sample interlock")
    widen_interlock(shader)
    ends = [at for at, each in enumerate(shader.entry.body) if each.op in SECTION]
    touched = _variables(shader.entry.body[ends[0] : ends[-1]] if ends else [], set())
    order_instead_of_section(
        shader, (each for each in touched if each.storage in (Storage.STORAGE_BUFFER, Storage.HANDLE))
    )


def _variables(block: Block, seen: set[Function]) -> Iterator[Variable]:
    for node in walk(block):
        yield from (each for each in node.args if isinstance(each, Variable))
        if isinstance(node, Call) and node.function not in seen:
            seen.add(node.function)
            yield from _variables(node.function.body, seen)
