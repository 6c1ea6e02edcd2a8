"""Stores through a run-time index, for compilers that keep vectors and matrices in registers.

v[i] = x;            if (i == 0) { v.x = x; } if (i == 1) { v.y = x; }
s.list[i] = x;       float copy[4] = s.list; copy[i] = x; s.list = copy;
"""

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, Rules
from shadercc.ir.types import Array, Struct, Value
from shadercc.ir.values import Constant, Storage


def _store(builder: Builder, node: Node) -> Value | None:
    place, value = node.args
    variable, path = root(place), indices(place)
    is_in_memory = variable.storage in (Storage.STORAGE_BUFFER, Storage.WORKGROUP)
    if is_in_memory and variable.packing != "structured":
        return None
    type, in_struct = variable.type, False
    for at, index in enumerate(path):
        before, after = path[:at], path[at + 1 :]
        if not isinstance(index, Constant) and not isinstance(type, Array):
            for number in range(type.count):
                with builder.when(builder.test(Op.EQ, index, number)):
                    builder.store(builder.access(variable, *before, number, *after), value)
            return NOTHING
        if not isinstance(index, Constant) and in_struct and not is_in_memory:
            copy = builder.local(type, "copy")
            builder.store(copy, builder.load(builder.access(variable, *before)))
            builder.store(builder.access(copy, index, *after), value)
            whole = builder.load(copy)
            return builder.store(builder.access(variable, *before), whole)
        type, in_struct = part_type(type, index), in_struct or isinstance(type, Struct)
    return None


AVOID_INDEXED_STORES: Rules = {Op.STORE: _store}
