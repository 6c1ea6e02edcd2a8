"""Declares each member of a uniform block or of the push constants as a plain uniform.

    uniform Scene { mat4 view; Light lights[4]; } scene;        uniform mat4 vs_scene_view;
    scene.lights[i].color                                       uniform vec4 vs_scene_lights_color[4];

An array of structs becomes an array for each member, since WebGL takes a run-time index only directly on a
uniform. Only what the code reads is declared. The prefix keeps each stage's uniforms apart from the other's.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from shadercc.ir.builder import Builder
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Array, Matrix, Member, Strides, Struct, Type, Value, array, contained, vector
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.views import Direct, Location, Scattered, View, relocate
from shadercc.targets.glsl.dialect import Dialect

FROM_BLOCK = "from_block"  # a qualifier of the uniforms that this pass declares


def stage_prefix(shader: Shader) -> str:
    return "vs" if shader.stage is Stage.VERTEX else "fs"


def flatten_blocks(shader: Shader, dialect: Dialect) -> None:
    blocks = [
        _Block(shader, e, dialect) for e in shader.variables(Storage.UNIFORM_BUFFER, Storage.PUSH_CONSTANTS)
    ]
    relocate(shader, {each.variable: (each.uniforms, each.whole) for each in blocks})
    shader.reserved = {key: slot for key, slot in shader.reserved.items() if key[0].storage is Storage.HANDLE}


class _Axis(NamedTuple):
    """The one array around a part that its uniform keeps."""

    chosen: Value
    length: int
    stride: int


class _Part(NamedTuple):
    member: Member  # with its path as its name, and its offset in the block
    element: int | None = None  # of an array of blocks
    axis: _Axis | None = None

    def inner(
        self, step: object, type: Type, offset: int, strides: Strides, relaxed: bool = False
    ) -> "_Part":
        outer = self.member
        name = f"{outer.name}_{step}" if step != "" else outer.name
        member = Member(name, type, (outer.offset or 0) + offset, strides, outer.relaxed or relaxed)
        return _Part(member, self.element, self.axis)


class _Block:
    def __init__(self, shader: Shader, variable: Variable, dialect: Dialect) -> None:
        self.variable = variable
        self.uniforms: list[Variable] = []
        self._prefix = stage_prefix(shader)
        self._splits_oblong_matrices = dialect.is_es
        self._declared: dict[tuple[int | None, Member], Variable] = {}

    def whole(self, _: bool) -> View:
        type, name = self.variable.type, "_".join(filter(None, (self._prefix, self.variable.name)))
        return self._blocks(type, name, None)

    def _blocks(self, type: Type, name: str, element: int | None) -> View:
        if not isinstance(type, Array):
            return self._view(_Part(Member(name, type, 0), element))
        first = (element or 0) * type.count
        return Scattered(type, lambda at: self._blocks(type.element, f"{name}_{at}", first + at))

    def _view(self, part: _Part) -> View:
        type, strides = part.member.type, part.member.strides
        if isinstance(type, Struct):
            return Scattered(type, lambda at: self._member(part, type.members[at], at))
        if isinstance(type, Array):
            return self._array(part, type)
        if not (
            isinstance(type, Matrix) and type.count != type.element.count and self._splits_oblong_matrices
        ):
            return Direct(type, self._location(part))
        if strides.row_major:
            return Scattered(type, lambda column: self._across_rows(part, column))
        return Scattered(
            type, lambda at: self._view(part.inner(at, type.element, at * strides.matrix, Strides()))
        )

    def _member(self, part: _Part, member: Member, at: int) -> View:
        return self._view(
            part.inner(member.name or at, member.type, member.offset or 0, member.strides, member.relaxed)
        )

    def _array(self, part: _Part, type: Array) -> View:
        stride, inner = part.member.strides.arrays[0], part.member.strides.inner()
        longest = max(each.count for each in contained(type) if isinstance(each, Array))
        if part.axis or 2 * type.count < longest:  # a much longer array inside makes fewer uniforms
            return Scattered(type, lambda at: self._view(part.inner(at, type.element, at * stride, inner)))
        element = part.inner("", type.element, 0, inner)
        return _Indexed(
            type, lambda index: self._view(element._replace(axis=_Axis(index, type.count, stride)))
        )

    def _across_rows(self, part: _Part, column: int) -> View:
        type = part.member.type

        def cell(row: int) -> View:
            line = part.inner(
                row, vector(type.scalar, type.count), row * part.member.strides.matrix, Strides()
            )
            return Direct(type.scalar, self._location(line).at(column))

        return Scattered(type.element, cell)

    def _location(self, part: _Part) -> Location:
        member, axis = part.member, part.axis
        if axis:
            strides = member.strides._replace(arrays=(axis.stride,))
            member = replace(member, type=array(member.type, axis.length), strides=strides)
        key = part.element, member
        if key not in self._declared:
            uniform = Variable(member.type, Storage.UNIFORM, self.variable.origin, name=member.name)
            uniform.relaxed, uniform.qualifiers = member.relaxed, frozenset({FROM_BLOCK})
            uniform.resource, uniform.member, uniform.element = self.variable.resource, member, part.element
            self._declared[key] = uniform
            self.uniforms.append(uniform)
        return Location(self._declared[key], (axis.chosen,) if axis else ())


@dataclass(slots=True, eq=False, repr=False)
class _Indexed(View):
    element: Callable[[Value], View]

    def part(self, builder: Builder, index: Value) -> View:
        return self.element(index)
