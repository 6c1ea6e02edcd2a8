"""Cuts a table or a variable into pieces, where it is larger than WebGL lets one declaration be.

const vec4 t[5000];  t[i]        const vec4 t0[2048], t1[2048], t2[2048];
                                 (i >> 11) == 2 ? t2[i & 2047] : (i >> 11) == 1 ? t1[i & 2047] : t0[i & 2047]
"""

from dataclasses import dataclass, replace

from shadercc.ir.builder import Builder, as_index
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Struct, Type, Value, array
from shadercc.ir.values import Constant, Variable, composite, zero
from shadercc.passes.memory.views import Direct, Finder, Location, Scattered, View, relocate
from shadercc.targets.glsl.webgl.large_types import expose_values
from shadercc.targets.glsl.webgl.limits import MOST_SCALARS, MOST_SCALARS_IN_ALL


def cut_long_arrays(shader: Shader) -> None:
    if values := expose_values(shader, _is_too_large):
        relocate(shader, {each: _moved(each) for each in values if isinstance(each, Variable)})
        rewrite(shader, {Op.EXTRACT: _look_up})


def _is_too_large(type: Type) -> bool:
    return MOST_SCALARS < type.scalars <= MOST_SCALARS_IN_ALL  # nothing helps a larger one


def _piece_of(type: Type) -> Array | None:
    """Returns the type of an array's pieces, whose length is a power of two, if it can and must be cut."""
    if not isinstance(type, Array) or type.specialised or not _is_too_large(type):
        return None
    most = MOST_SCALARS // type.element.scalars
    return array(type.element, 1 << (most.bit_length() - 1)) if most else None


def _split_index(builder: Builder, index: Value, piece: Array) -> tuple[Value, Value]:
    if isinstance(index, Constant):
        number, within = divmod(index.bits, piece.count)
        return as_index(number), as_index(within)
    shift = piece.count.bit_length() - 1
    return builder.op(Op.SHR, index, shift), builder.op(Op.BIT_AND, index, piece.count - 1)


def _cut(table: Constant, piece: Array) -> list[Constant]:
    """Pads the last piece, so that one index is in range for all of them."""
    parts = [*table.components(), *[zero(piece.element)] * (-table.type.count % piece.count)]
    return [composite(piece, parts[at : at + piece.count]) for at in range(0, len(parts), piece.count)]


def _look_up(builder: Builder, node: Node) -> Value | None:
    table, index = node.args
    if not isinstance(table, Constant) or not (piece := _piece_of(table.type)):
        return None
    number, within = _split_index(builder, index, piece)
    value, *others = (builder.extract(each, within) for each in _cut(table, piece))
    for at, other in enumerate(others, 1):
        value = builder.select(builder.test(Op.EQ, number, at), other, value)
    return value


def _moved(variable: Variable) -> tuple[list[Variable], Finder]:
    variables: list[Variable] = []
    view = _declare(variable, variables)
    return variables, lambda _: view


def _declare(variable: Variable, variables: list[Variable]) -> View:
    type, name = variable.type, variable.name
    if isinstance(type, Struct) and _is_too_large(type):
        members = (
            replace(variable, type=each.type, name=name and f"{name}_{each.name}", relaxed=each.relaxed)
            for each in type.members
        )
        return Scattered(type, [_declare(each, variables) for each in members].__getitem__)
    if piece := _piece_of(type):
        pieces = [
            _declare(replace(variable, type=piece), variables) for _ in range(0, type.count, piece.count)
        ]
        return _Pieces(type, piece, pieces)
    variables.append(new := variable.copy())
    return Direct(type, Location(new))


@dataclass(slots=True, eq=False, repr=False)
class _Pieces(View):
    piece: Array
    pieces: list[View]

    def part(self, builder: Builder, index: Value) -> View:
        number, within = _split_index(builder, index, self.piece)
        whole = Scattered(array(self.piece, len(self.pieces)), self.pieces.__getitem__)
        return whole.part(builder, number).part(builder, within)

    def store(self, builder: Builder, value: Value) -> None:
        if isinstance(value, Constant):
            for view, part in zip(self.pieces, _cut(value, self.piece), strict=True):
                view.store(builder, part)
        else:
            View.store(self, builder, value)
