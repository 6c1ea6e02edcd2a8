"""Keeps the varyings of a tessellated draw in buffers, in a layout that no stage needs a partner to know.

A buffer is a sequence of planes. Each has a cell of four words for every vertex, or every patch, of the draw.
A varying's plane follows from its location or its built-in, and a stage needs no stride but the draw's size:

    layout(location = 2) in vec2 uv[]; uv[i]        as_type<float2>(vertices.cells[8 * count + first + i].xy)
"""

from dataclasses import dataclass, replace

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import (
    UINT,
    Array,
    Kind,
    Member,
    Scalar,
    Struct,
    Type,
    Value,
    Vector,
    array,
    innermost,
    location_count,
    scalar,
    vector,
)
from shadercc.ir.values import Constant, Storage, Variable, constant
from shadercc.passes.memory.views import Finder, View, relocate
from shadercc.reflect.varyings import type_at_vertex
from shadercc.targets.msl.dialect import Dialect

CELL_BYTES = 16
_CELL = vector(UINT, 4)
_CELLS = Struct("StageCells", (Member("cells", array(_CELL, 0)),))
# Each built-in's first plane, and the most scalars that it can have.
_BUILTINS = {
    "Position": (0, 4),
    "PointSize": (1, 1),
    "ClipDistance": (2, 8),
    "CullDistance": (4, 8),
    "TessLevelOuter": (0, 4),
    "TessLevelInner": (1, 4),
}
_BUILTIN_PLANES = {"vertices": 6, "control_points": 6, "patches": 2}


def is_storable(variable: Variable) -> bool:
    """Whether an input or output is one that stages pass on, as opposed to one such as the primitive ID."""
    return not variable.varying.builtin or variable.varying.builtin in _BUILTINS


def _first_plane(variable: Variable, role: str) -> int:
    varying = variable.varying
    return (
        _BUILTINS[varying.builtin][0] if varying.builtin else _BUILTIN_PLANES[role] + (varying.location or 0)
    )


def plane_count(variables: list[Variable], role: str) -> int:
    """Counts the planes of a buffer that holds these varyings. Those of built-ins are always there."""
    located = (each for each in variables if not each.varying.builtin)
    ends = (_first_plane(each, role) + location_count(type_at_vertex(each)) for each in located)
    return max(ends, default=_BUILTIN_PLANES[role])


def add_buffer(shader: Shader, role: str, type: Type, is_written: bool) -> Variable:
    qualifiers = frozenset(() if is_written else ["readonly"])
    return shader.add(Variable(type, Storage.STAGE_BUFFER, name=role, supplies=role, qualifiers=qualifiers))


class Planes:
    """One buffer of varyings, and the place of this invocation's vertex or patch in it."""

    def __init__(self, shader: Shader, dialect: Dialect, role: str, is_written: bool) -> None:
        self._shader, self._dialect, self._role = shader, dialect, role
        self.buffer = add_buffer(shader, role, _CELLS, is_written)
        self.first = shader.add(Variable(UINT, Storage.PRIVATE, name=f"first_of_{role}"))
        self.count = shader.add(Variable(UINT, Storage.PRIVATE, name=f"count_of_{role}"))

    def locate(self, builder: Builder, first: Value, count: Value) -> None:
        """Sets the invocation's first cell in each plane, and the number of cells in a plane."""
        builder.store(self.first, first)
        builder.store(self.count, count)

    def view(self, variable: Variable) -> "_Cells":
        """Returns the view of a varying at the first vertex."""
        type, varying = type_at_vertex(variable), variable.varying
        if innermost(type).width == 64:
            raise self._dialect.refuse(variable.origin, "64-bit inputs and outputs")
        if varying.builtin and type.scalars > (most := _BUILTINS[varying.builtin][1]):
            what = f"{type.scalars} elements of {varying.builtin} between tessellation stages"
            raise self._dialect.refuse(variable.origin, what, f"at most {most}")
        plane = constant(UINT, _first_plane(variable, self._role))
        return _Cells(
            type, self, constant(UINT, 0), plane, constant(UINT, varying.component), bool(varying.builtin)
        )

    def hold(self, variables: list[Variable], vertices: Value | None = None) -> None:
        """Moves varyings into the buffer. A patch has `vertices`, which is a constant or a variable."""

        def finder(variable: Variable) -> Finder:
            cells = self.view(variable)
            return lambda _: (
                _Patch(variable.type, cells, vertices) if vertices and variable.varying.arrayed else cells
            )

        relocate(self._shader, {each: ([], finder(each)) for each in variables})


def _sum(builder: Builder, first: Value, second: Value) -> Value:
    if isinstance(first, Constant) and isinstance(second, Constant):
        return constant(UINT, first.bits + second.bits)
    terms = [each for each in (first, second) if not (isinstance(each, Constant) and each.is_zero)]
    return builder.op(Op.ADD, *terms) if len(terms) > 1 else terms[0]


def _product(builder: Builder, first: Value, second: Value) -> Value:
    if isinstance(first, Constant) and first.bits < 2:
        return second if first.bits else first
    if isinstance(first, Constant) and isinstance(second, Constant):
        return constant(UINT, first.bits * second.bits)
    return builder.op(Op.MUL, first, second)


@dataclass(slots=True, eq=False, repr=False)
class _Cells(View):
    """A part of a varying at one vertex. A scalar of fewer than 32 bits is widened to a word."""

    planes: Planes
    vertex: Value
    plane: Value
    component: Value
    is_dense: bool  # its elements are consecutive words, and not consecutive locations

    def part(self, builder: Builder, index: Value) -> View:
        part, index = replace(self, type=self.type.element), builder.unsigned(index)
        if isinstance(self.type, Vector) or (self.is_dense and self.type.count <= _CELL.count):
            part.component = _sum(builder, self.component, index)
        elif not self.is_dense:
            step = constant(UINT, location_count(part.type))
            part.plane = _sum(builder, self.plane, _product(builder, step, index))
        else:
            planes, part.component = _quotient_and_remainder(builder, index)
            part.plane = _sum(builder, self.plane, planes)
        return part

    def load(self, builder: Builder) -> Value:
        if not isinstance(self.type, Scalar | Vector):
            return View.load(self, builder)
        if isinstance(self.component, Constant):
            first = min(self.component.bits, _CELL.count - self.type.count)
            words = builder.swizzle(builder.load(self._place(builder)), range(first, first + self.type.count))
        else:
            words = builder.load(self._place(builder, self.component))
        return builder.convert(builder.as_kind(words, self.type.kind), self.type.scalar)

    def store(self, builder: Builder, value: Value) -> None:
        if not isinstance(self.type, Scalar | Vector):
            View.store(self, builder, value)
            return
        words = builder.as_kind(builder.convert(value, scalar(self.type.kind, 32)), Kind.UINT)
        if words.type is _CELL:
            builder.store(self._place(builder), words)
            return
        # Another invocation may be writing the cell's other words.
        cell = self._cell(builder)
        for at, word in enumerate(builder.components(words)):
            component = _sum(builder, self.component, constant(UINT, at))
            builder.store(builder.access(self.planes.buffer, 0, cell, component), word)

    def _cell(self, builder: Builder) -> Value:
        plane = _product(builder, self.plane, builder.load(self.planes.count))
        return _sum(builder, _sum(builder, plane, builder.load(self.planes.first)), self.vertex)

    def _place(self, builder: Builder, *component: Value) -> Value:
        return builder.access(self.planes.buffer, 0, self._cell(builder), *component)


def _quotient_and_remainder(builder: Builder, index: Value) -> tuple[Value, Value]:
    if isinstance(index, Constant):
        return constant(UINT, index.bits // _CELL.count), constant(UINT, index.bits % _CELL.count)
    return builder.op(Op.DIV, index, _CELL.count), builder.op(Op.REM, index, _CELL.count)


@dataclass(slots=True, eq=False, repr=False)
class _Patch(View):
    """A varying at all the vertices of a patch.

    Its array may be longer than the patch, and may be copied whole, so indices are clamped.
    """

    cells: _Cells
    vertices: Value

    def part(self, builder: Builder, index: Value) -> View:
        index, vertices = builder.unsigned(index), self.vertices
        if not isinstance(vertices, Constant):
            if index is not constant(UINT, 0):
                index = builder.op(Op.MIN, index, builder.op(Op.SUB, builder.load(vertices), 1))
        elif isinstance(index, Constant):
            index = constant(UINT, min(index.bits, vertices.bits - 1))
        elif self.type.count > vertices.bits or (isinstance(self.type, Array) and self.type.specialised):
            index = builder.op(Op.MIN, index, vertices.bits - 1)
        return replace(self.cells, vertex=index)
