"""Fragment interlock, as rasterizer-ordered views: what the critical section touches is always ordered."""

from collections.abc import Iterator

from shadercc.ir.features import Feature
from shadercc.ir.nodes import Block, Call, Function, walk
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.values import Storage, Variable
from shadercc.passes.interlock import widen_interlock
from shadercc.passes.sample_shading import runs_per_sample
from shadercc.targets.hlsl.model import Model

ORDERED = "ordered"  # a qualifier
_SECTION = (Op.BEGIN_INTERLOCK, Op.END_INTERLOCK)


def order_views(shader: Shader, model: Model) -> None:
    if shader.ops.isdisjoint(_SECTION):
        return
    if runs_per_sample(shader) and any(each.startswith("PixelInterlock") for each in shader.modes):
        what = "a pixel interlock in a shader that runs for each sample"
        raise model.refuse(shader.features[Feature.INTERLOCK], what, "a sample interlock")
    widen_interlock(shader)
    ends = [at for at, each in enumerate(shader.entry.body) if each.op in _SECTION]
    for variable in _variables(shader.entry.body[ends[0] : ends[-1]] if ends else [], set()):
        if variable.storage in (Storage.STORAGE_BUFFER, Storage.HANDLE):
            variable.qualifiers |= {ORDERED}
    rewrite(shader, dict.fromkeys(_SECTION, lambda _, __: NOTHING))


def _variables(block: Block, seen: set[Function]) -> Iterator[Variable]:
    for node in walk(block):
        yield from (each for each in node.args if isinstance(each, Variable))
        if isinstance(node, Call) and node.function not in seen:
            seen.add(node.function)
            yield from _variables(node.function.body, seen)
