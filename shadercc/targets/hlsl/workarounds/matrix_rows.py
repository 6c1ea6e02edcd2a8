"""Copies a constant buffer's matrix before a row is chosen at run time, if it has more rows than columns.

DXC gathers the rows of such a matrix into an array that is too short, and then rejects its own code.
"""

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import Matrix, Type, Value
from shadercc.ir.values import Constant, Storage

_CONSTANT_BUFFERS = (Storage.UNIFORM_BUFFER, Storage.PUSH_CONSTANTS)


def _chooses_tall_row(type: Type, index: Value) -> bool:
    return isinstance(type, Matrix) and type.count > type.element.count and not isinstance(index, Constant)


def _extract(builder: Builder, node: Node) -> Value | None:
    """A loaded matrix needs the copy too, since its load may be inlined."""
    whole, *path = node.args
    if not _chooses_tall_row(whole.type, path[0]):
        return None
    rows = builder.local(whole.type, "rows")
    builder.store(rows, whole)
    return builder.load(builder.access(rows, *path))


def _load(builder: Builder, node: Node) -> Value | None:
    place = node.args[0]
    if not isinstance(place, Node) or (variable := root(place)).storage not in _CONSTANT_BUFFERS:
        return None
    type, path = variable.type, indices(place)
    for at, index in enumerate(path):
        if _chooses_tall_row(type, index):
            whole = builder.access(variable, *path[:at], nonuniform=place.nonuniform)
            rows = builder.local(type, "rows")
            builder.store(rows, builder.load(whole))
            return builder.load(builder.access(rows, *path[at:]))
        type = part_type(type, index)
    return None


COPY_TALL_MATRICES: Rules = {Op.LOAD: _load, Op.EXTRACT: _extract}
