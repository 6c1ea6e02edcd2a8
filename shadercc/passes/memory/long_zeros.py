"""Fills long arrays of zeros with a loop. Listing them could take megabytes, or an unknown length.

a = float[4096](0.0, 0.0, ...);        for (int i = 0; i < 4096; i++) { a[i] = 0.0; }
"""

from shadercc.ir.builder import Builder, length_of
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Struct, Value, contained, element_count
from shadercc.ir.values import Constant, zero

_MOST_ZEROS_TO_LIST = 32


def has_long_zeros(value: Value) -> bool:
    if not isinstance(value, Constant) or not isinstance(value.type, (Array, Struct)):
        return False
    if value.parts:
        return any(map(has_long_zeros, value.parts))
    if value.type.scalars > _MOST_ZEROS_TO_LIST**2:
        return True
    arrays = (each for each in contained(value.type) if isinstance(each, Array))
    return any(each.specialised or element_count(each) > _MOST_ZEROS_TO_LIST for each in arrays)


def _store(builder: Builder, node: Node) -> Value | None:
    place, value = node.args
    if not has_long_zeros(value):
        return None
    if isinstance(value.type, Array) and value is zero(value.type):
        with builder.count_up(length_of(value.type)) as index:
            builder.store(builder.access(place, index), zero(value.type.element))
    else:
        for at, part in enumerate(builder.components(value)):
            builder.store(builder.access(place, at), part)
    return NOTHING


def _operands(builder: Builder, node: Node) -> None:
    for at, arg in enumerate(node.args):
        if has_long_zeros(arg):
            copy = builder.local(arg.type, "zeros")
            builder.store(copy, arg)
            node.args[at] = builder.load(copy)


def fill_long_zeros(shader: Shader) -> None:
    if any(has_long_zeros(zero(each)) for each in shader.value_types if isinstance(each, Array | Struct)):
        users = (Op.CALL, Op.RETURN, Op.CONSTRUCT, Op.EXTRACT, Op.SELECT, Op.COPY)
        rewrite(shader, {Op.STORE: _store, **dict.fromkeys(users, _operands)})
