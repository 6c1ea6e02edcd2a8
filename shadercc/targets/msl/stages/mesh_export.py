"""Exports a mesh's outputs to Metal, which takes each vertex and primitive whole.

Any invocation may write or read any part of one, so they are collected in threadgroup memory:

    color[i].x = 1;        color[i].x = 1; ... barrier; for (...) { v.color = color[i]; set_vertex(i, v); }
"""

from contextlib import nullcontext
from dataclasses import replace
from functools import reduce

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, method
from shadercc.ir.nodes import unsupported
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, FLOAT, VOID, Array, Foreign, Kind, Value, Varying, scalar, vector
from shadercc.ir.values import Parameter, Storage, Variable, zero
from shadercc.targets.msl.stages.clip_distances import clip_varyings, copy_clip_distances

_TOPOLOGIES = {"points": "point", "lines": "line", "triangles": "triangle"}
_CULLED = Varying(builtin="CullPrimitiveEXT", per_primitive=True)


class MeshExport:
    """Moves the outputs to threadgroup memory, and declares one vertex and one primitive in their place."""

    def __init__(self, shader: Shader, flip_y: bool) -> None:
        self._shader, self._flip_y = shader, flip_y
        self._vertex = Variable(Foreign("ShaderccVertex"), Storage.PRIVATE, name="vertex_out")
        self._primitive = Variable(Foreign("ShaderccPrimitive"), Storage.PRIVATE, name="primitive_out")
        self._staged: dict[Variable, Variable] = {}  # each member's array in threadgroup memory
        self._indices: Variable | None = None
        self._cull_distances = shader.find_builtin("CullDistance", Storage.OUTPUT)
        for output in shader.variables(Storage.OUTPUT):
            self._stage(output)
        if not shader.find_builtin("Position", Storage.OUTPUT):
            self._member(Variable(vector(FLOAT, 4), Storage.OUTPUT, varying=Varying(builtin="Position")))
        if self._cull_distances and not shader.find_builtin(_CULLED.builtin, Storage.OUTPUT):
            self._member(Variable(BOOL, Storage.OUTPUT, varying=_CULLED))
        self._has_primitives = any(each.holder is self._primitive for each in shader.globals)
        shader.globals += [self._vertex, *[self._primitive] * self._has_primitives]
        shape = shader.primitives
        arguments = (
            *(self._vertex.type, self._primitive.type if self._has_primitives else VOID),
            *(max(shape.vertices, 1), max(shape.primitives, 1), f"topology::{_TOPOLOGIES[shape.output]}"),
        )
        self.mesh = Parameter(Foreign(f"mesh<{', '.join(map(str, arguments))}>"), name="output")

    def _stage(self, output: Variable) -> None:
        name = output.varying.builtin
        if name.endswith("IndicesEXT"):
            self._indices = output
        elif name != "CullDistance" and (name != "PointSize" or self._shader.primitives.output == "points"):
            varying = replace(output.varying, arrayed=False)
            member = replace(output, type=output.type.element, varying=varying, initializer=None)
            self._staged[self._member(member)] = output
        if name == _CULLED.builtin:  # many shaders write it only where it is true
            output.initializer = output.initializer or zero(output.type)
        output.storage, output.varying, output.name = Storage.WORKGROUP, Varying(), output.name or name

    def _member(self, variable: Variable) -> Variable:
        variable.holder = self._primitive if variable.varying.per_primitive else self._vertex
        others = (each for each in self._shader.globals if each.holder not in (None, variable.holder))
        if variable.name and any(each.name == variable.name for each in others):  # Metal needs distinct names
            variable.name += "_again"
        return self._shader.add(variable)

    def call(self, builder: Builder, name: str, *args: Value) -> None:
        builder.intrinsic(method(name, Effect.BARRIER), VOID, [self.mesh, *args])

    def _copy(self, builder: Builder, holder: Variable, index: Value) -> None:
        for member, staged in self._staged.items():
            if member.holder is not holder:
                continue
            if member.varying.builtin == "ClipDistance":
                varyings = [self._member(each) for each in clip_varyings(member)]
                copy_clip_distances(builder, staged, [index], member, varyings)
                continue
            builder.store(member, builder.load(builder.access(staged, index)))
            if member.varying.builtin == "Position" and self._flip_y:
                y = builder.op(Op.NEG, builder.load(builder.access(staged, index, 1)))
                builder.store(builder.access(member, 1), y)

    def vertex(self, builder: Builder, index: Value) -> None:
        self._copy(builder, self._vertex, index)
        self.call(builder, "set_vertex", index, self._vertex)

    def primitive(self, builder: Builder, index: Value) -> None:
        corners = (
            builder.components(builder.load(builder.access(self._indices, index))) if self._indices else []
        )
        for at, corner in enumerate(corners):
            position = builder.op(Op.MUL, index, len(corners)) if len(corners) > 1 else index
            position = builder.op(Op.ADD, position, at) if at else position
            self.call(builder, "set_index", position, builder.convert(corner, scalar(Kind.UINT, 8)))
        self._copy(builder, self._primitive, index)
        if self._cull_distances and corners:
            self._cull(builder, self._cull_distances, corners)
        if self._has_primitives:
            self.call(builder, "set_primitive", index, self._primitive)

    def _cull(self, builder: Builder, distances: Variable, corners: list[Value]) -> None:
        """Emulates cull distances: a primitive is culled if a distance is negative at all of its corners."""

        def is_behind(plane: int) -> Value:
            tests = [
                builder.test(Op.LT, builder.load(builder.access(distances, each, plane)), 0)
                for each in corners
            ]
            return reduce(lambda a, b: builder.op(Op.AND, a, b), tests)

        culled, planes = self._shader.find_builtin(_CULLED.builtin, Storage.OUTPUT), distances.type.element
        assert culled and isinstance(planes, Array)
        if planes.specialised:
            raise unsupported(
                distances.origin,
                "this array's length is a specialisation constant; fix it with the option 'constants'",
            )
        # The indices of a primitive that is already culled need not be valid.
        is_visible = builder.negate(builder.load(culled)) if culled in self._staged else None
        with builder.when(is_visible) if is_visible else nullcontext():
            builder.store(
                culled, reduce(lambda a, b: builder.op(Op.OR, a, b), map(is_behind, range(planes.count)))
            )
