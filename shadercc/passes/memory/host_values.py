"""Values that Vulkan gives a shader, and that elsewhere the host has to.

values.length()        (host.buffer_size - offset) / stride
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, Foreign, Struct, Type, Value, element_count, innermost, with_innermost
from shadercc.ir.values import Slot, Storage, Variable
from shadercc.reflect.slots import HOST_STRIDE


def about_resource(builder: Builder, supplies: str, type: Type, place: Value) -> Value:
    """Loads a host value that describes a resource. An array of resources has one value for each."""
    variable = root(place)
    values = builder.shader.host_value(supplies, with_innermost(variable.type, type), variable.resource)
    return builder.load(builder.access(values, *indices(place)[: variable.is_descriptor_array]))


def elements_in(builder: Builder, size: Value, offset: int, stride: int) -> Value:
    """Computes the length of a run-time array, in a buffer of `size` bytes."""
    rest = builder.op(Op.SUB, builder.op(Op.MAX, size, offset), offset) if offset else size
    return builder.op(Op.DIV, rest, stride)


def _length(builder: Builder, node: Node) -> Value:
    block = innermost(root(node.args[0]).type)
    assert isinstance(block, Struct)
    size, last = about_resource(builder, "buffer_size", UINT, node.args[0]), block.members[-1]
    return elements_in(builder, size, last.offset or 0, last.strides.arrays[0])


LENGTHS_FROM_HOST: Rules = {Op.ARRAY_LENGTH: _length}


def gather_host_values(shader: Shader, slot: Slot) -> None:
    """Puts the host values that have no slot yet in one buffer."""
    holder, offset = Variable(Foreign("ShaderccHost"), Storage.HOST, name="host", slot=slot), 0
    for variable in shader.variables(Storage.HOST):
        if variable.slot is None:
            variable.slot, variable.holder = slot._replace(offset=offset), holder
            offset += HOST_STRIDE * element_count(variable.type)
