"""Task and mesh shaders as object and mesh functions, whose entry point calls the old one and then exports.

Metal takes each vertex and primitive whole, where any invocation may write or read any part of one. So they
are collected in threadgroup memory:

    color[i].x = 1;        color[i].x = 1; ... barrier; for (...) { v.color = color[i]; set_vertex(i, v); }
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Barrier, Function, Node, root, unsupported
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import BOOL, FLOAT, UINT, UVEC2, VOID, Array, Foreign, Kind, Varying, scalar, vector
from shadercc.ir.values import Constant, Parameter, Storage, Value, Variable, constant, zero
from shadercc.passes.kills import return_after_kills
from shadercc.passes.mesh_tasks import defer_mesh_tasks
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.interface import clip_varyings, copy_clip_distances
from shadercc.targets.msl.memory import natural_size

_TOPOLOGIES = {"points": "point", "lines": "line", "triangles": "triangle"}
_MOST_VERTICES, _MOST_PRIMITIVES, _LARGEST_PAYLOAD = 256, 512, 16384
_THREADGROUP_BYTES = 32768
_CULLED = Varying(builtin="CullPrimitiveEXT", per_primitive=True)


def lower_meshes(shader: Shader, dialect: Dialect, flip_y: bool) -> None:
    """Expects split varyings."""
    if shader.stage not in (Stage.TASK, Stage.MESH):
        return
    uses = prune(shader)
    for payload in shader.variables(Storage.TASK_PAYLOAD):
        if shader.stage is Stage.MESH and payload not in uses:  # or it would need an object function
            shader.globals.remove(payload)
        elif natural_size(payload.type) > _LARGEST_PAYLOAD:
            what = f"a payload that takes {natural_size(payload.type)} bytes there"
            raise dialect.refuse(payload.origin, what, f"at most {_LARGEST_PAYLOAD}")
    if shader.stage is Stage.TASK:
        _lower_task(shader)
    else:
        _lower_mesh(shader, dialect, flip_y)


def _invocation(builder: Builder) -> Value:
    return builder.unsigned(builder.load(builder.shader.builtin_input("LocalInvocationIndex", UINT)))


@contextmanager
def _in_first_invocation(builder: Builder) -> Iterator[None]:
    with builder.when(builder.test(Op.EQ, _invocation(builder), 0)):
        yield


def _wait(builder: Builder) -> None:
    scope = "workgroup"
    builder.keep(
        Barrier(
            VOID,
            Op.BARRIER,
            [],
            builder.origin,
            waits_for=scope,
            visible_to=scope,
            memories=frozenset({scope}),
        )
    )


@contextmanager
def _new_entry_point(shader: Shader, parameter: Value) -> Iterator[Builder]:
    """Every invocation reaches what is built here, however early it left the old one."""
    body, shader.entry = shader.entry, Function(shader.entry.name, [parameter], origin=shader.entry.origin)
    builder, body.name = Builder(shader, shader.entry.body, body.origin), f"{shader.stage}_main"
    builder.call(body, [])
    yield builder
    builder.emit(Op.RETURN, VOID)
    shader.functions.append(shader.entry)


# Tasks


def _lower_task(shader: Shader) -> None:
    groups = defer_mesh_tasks(shader, Op.KILL)
    return_after_kills(shader)
    rewrite(shader, {Op.DEMOTE: lambda _, __: NOTHING})
    shader.ops -= {Op.KILL, Op.DEMOTE}

    # Metal has no atomics on a payload.
    contended = {root(node.args[0]) for node in shader.nodes() if node.op in ATOMICS}
    grid = Parameter(Foreign("mesh_grid_properties"), name="grid")
    with _new_entry_point(shader, grid) as builder:
        for staged in contended.intersection(shader.variables(Storage.TASK_PAYLOAD)):
            payload = shader.add(replace(staged, initializer=None))
            staged.storage, staged.name = Storage.WORKGROUP, f"{staged.name}_staged"
            _wait(builder)
            with _in_first_invocation(builder):
                builder.store(payload, builder.load(staged))
        with _in_first_invocation(builder):
            args = [grid, builder.load(groups)]
            builder.intrinsic(Op.SET_MESH_OUTPUTS, ".set_threadgroups_per_grid", VOID, args)


# Meshes


def _lower_mesh(shader: Shader, dialect: Dialect, flip_y: bool) -> None:
    shape = shader.primitives
    if shape.vertices > _MOST_VERTICES or shape.primitives > _MOST_PRIMITIVES:
        what = f"a mesh of {shape.vertices} vertices and {shape.primitives} primitives"
        raise dialect.refuse(shader.entry.origin, what, f"at most {_MOST_VERTICES} and {_MOST_PRIMITIVES}")
    counts = shader.add(Variable(UVEC2, Storage.WORKGROUP, name="mesh_counts"))

    def set_counts(builder: Builder, node: Node) -> Value:
        with _in_first_invocation(builder):
            builder.store(counts, builder.vector(node.args))
        return NOTHING

    def order_outputs(_: Builder, node: Node) -> None:
        assert isinstance(node, Barrier)
        node.memories |= {"workgroup"}

    rewrite(shader, {Op.SET_MESH_OUTPUTS: set_counts, Op.BARRIER: order_outputs})
    export = _Export(shader, flip_y)
    size = sum(natural_size(each.type) for each in shader.variables(Storage.WORKGROUP))
    if size > _THREADGROUP_BYTES:
        what = f"a mesh whose outputs and shared variables take {size} bytes"
        raise dialect.refuse(shader.entry.origin, what, f"at most {_THREADGROUP_BYTES}")
    with _new_entry_point(shader, export.mesh) as builder:
        _wait(builder)
        with _shared_out(builder, builder.load(builder.access(counts, 0))) as index:
            export.vertex(builder, index)
        with _shared_out(builder, builder.load(builder.access(counts, 1))) as index:
            export.primitive(builder, index)
        with _in_first_invocation(builder):
            export.call(builder, "set_primitive_count", builder.load(builder.access(counts, 1)))
    start = Builder(shader, [], shader.entry.origin)
    with _in_first_invocation(start):  # which alone writes them, so none has to wait for this
        start.store(counts, zero(UVEC2))
    shader.entry.body[:0] = start.block


@contextmanager
def _shared_out(builder: Builder, count: Value) -> Iterator[Value]:
    """A loop over the numbers below `count` that fall to this invocation."""
    sizes = builder.shader.workgroup_size
    step: Value = constant(UINT, math.prod(each.bits for each in sizes if isinstance(each, Constant)))
    for size in (each for each in sizes if not isinstance(each, Constant)):
        step = builder.op(Op.MUL, step, builder.unsigned(size))
    counter = builder.local(UINT, "i")
    builder.store(counter, _invocation(builder))
    with builder.loop() as loop:
        with builder.when(builder.test(Op.GE, builder.load(counter), count)):
            builder.exit(Op.BREAK, loop)
        yield builder.load(counter)
        builder.store(counter, builder.op(Op.ADD, builder.load(counter), step))


class _Export:
    """Moves the outputs to threadgroup memory, and declares one vertex and one primitive in their place."""

    def __init__(self, shader: Shader, flip_y: bool) -> None:
        self._shader, self._flip_y = shader, flip_y
        self._vertex = Variable(Foreign("ShaderccVertex"), Storage.PRIVATE, name="vertex_out")
        self._primitive = Variable(Foreign("ShaderccPrimitive"), Storage.PRIVATE, name="primitive_out")
        self._staged: dict[Variable, Variable] = {}  # by member
        self._indices: Variable | None = None
        self._distances: Variable | None = None  # to cull by
        for output in shader.variables(Storage.OUTPUT):
            self._stage(output)
        if not shader.find_builtin("Position", Storage.OUTPUT):
            self._member(Variable(vector(FLOAT, 4), Storage.OUTPUT, varying=Varying(builtin="Position")))
        if self._distances and not shader.find_builtin(_CULLED.builtin, Storage.OUTPUT):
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
        elif name == "CullDistance":
            self._distances = output
        elif name != "PointSize" or self._shader.primitives.output == "points":
            varying = replace(output.varying, arrayed=False)
            member = replace(output, type=output.type.element, varying=varying, initializer=None)
            self._staged[self._member(member)] = output
        if name == _CULLED.builtin:  # many shaders write it only where it is true
            output.initializer = output.initializer or zero(output.type)
        output.storage, output.varying, output.name = Storage.WORKGROUP, Varying(), output.name or name

    def _member(self, variable: Variable) -> Variable:
        variable.holder = self._primitive if variable.varying.per_primitive else self._vertex
        others = (each for each in self._shader.globals if each.holder not in (None, variable.holder))
        if variable.name and any(each.name == variable.name for each in others):  # which Metal forbids
            variable.name += "_again"
        return self._shader.add(variable)

    def call(self, builder: Builder, method: str, *args: Value) -> None:
        builder.intrinsic(Op.SET_MESH_OUTPUTS, f".{method}", VOID, [self.mesh, *args])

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
        if self._distances and corners:
            self._cull(builder, self._distances, corners)
        if self._has_primitives:
            self.call(builder, "set_primitive", index, self._primitive)

    def _cull(self, builder: Builder, distances: Variable, corners: list[Value]) -> None:
        """Metal has no cull distances. A primitive goes if one of them is negative at all of its corners."""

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
        # The corners of one that is culled already need not be valid.
        is_open = builder.negate(builder.load(culled)) if culled in self._staged else None
        with builder.when(is_open) if is_open else nullcontext():
            builder.store(
                culled, reduce(lambda a, b: builder.op(Op.OR, a, b), map(is_behind, range(planes.count)))
            )
