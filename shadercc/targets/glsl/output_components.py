"""Indexes the components of a fragment output by constants, as OpenGL ES requires.

color[i] = x;        if (i == 0) { color.x = x; } if (i == 1) { color.y = x; } ...
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Value, Vector
from shadercc.ir.values import Constant, Storage


def index_outputs_by_constants(shader: Shader) -> None:
    """Expects arrays of outputs to be split already."""
    if shader.stage is Stage.FRAGMENT:
        rewrite(shader, {Op.LOAD: _load, Op.EXTRACT: _extract, Op.STORE: _store})


def _variable_index(place: Value) -> Value | None:
    """Returns the index of a component of an output, unless it is a constant."""
    if not isinstance(place, Node) or isinstance(place.args[1], Constant):
        return None
    output = root(place)
    return place.args[1] if output.storage is Storage.OUTPUT and isinstance(output.type, Vector) else None


def _load(builder: Builder, node: Node) -> Value | None:
    (place,) = node.args
    index = _variable_index(place)
    return index and builder.extract(builder.load(root(place)), index)


def _extract(builder: Builder, node: Node) -> Value | None:
    """Indexes a copy, or else the load would be printed in its place."""
    whole, index = node.args
    is_load = isinstance(whole, Node) and whole.op is Op.LOAD
    if isinstance(index, Constant) or not is_load or root(whole).storage is not Storage.OUTPUT:
        return None
    copy = builder.local(whole.type)
    builder.store(copy, whole)
    return builder.load(builder.access(copy, index))


def _store(builder: Builder, node: Node) -> Value | None:
    place, value = node.args
    if not (index := _variable_index(place)):
        return None
    for number in range(root(place).type.count):
        with builder.when(builder.test(Op.EQ, index, number)):
            builder.store(builder.access(root(place), number), value)
    return NOTHING
