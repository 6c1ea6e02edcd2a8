"""Lowers the stages of a tessellated draw. Metal's pipeline starts at the tessellator, so the others compute.

    vertex        a kernel, with a thread for each vertex of each instance
    control       a kernel, with a thread for each control point that it writes, which also writes the factors
    evaluation    a post-tessellation vertex function

They pass their varyings in buffers, and all read the size of the draw from one more.
"""

from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Barrier, Node, unsupported
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_end, at_start, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import FLOAT, UINT, VOID, Kind, Member, Struct, Value, array, scalar, vector
from shadercc.ir.values import Storage, Variable, constant
from shadercc.passes.interface.computed_builtins import compute_builtins
from shadercc.passes.interface.interface_structs import wrap_entry_point
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.stages.patch_buffers import Planes, add_buffer, is_storable
from shadercc.targets.msl.stages.patch_factors import FACTORS, write_factors
from shadercc.targets.msl.stages.workgroups import wait_for_workgroup
from shadercc.targets.options import MslOptions
from shadercc.targets.patch_modes import (
    MAX_POINTS,
    declared_points,
    settle_control_points,
    settle_domain,
    settle_tessellator,
)

_FIELDS = ("patch_count", "patch_vertices", "instance_count", "base_vertex", "base_instance", "index_size")
DRAW = Struct("PatchDraw", tuple(Member(each, UINT) for each in _FIELDS))
_INDICES = Struct("PatchIndices", (Member("shorts", array(scalar(Kind.UINT, 16), 0)),))
_THREADS = 64  # in a threadgroup whose threads are independent: whole SIMD-groups on every GPU
_FOR_RASTERISER = ("Layer", "ViewportIndex")  # which takes them from the last stage only


def lower_tessellation(shader: Shader, dialect: Dialect, options: MslOptions) -> None:
    """Runs after `split_varyings`, and after all that reads a draw parameter or adds a barrier."""
    if options.bindings == "sdl3":
        raise unsupported(shader.entry.origin, "SDL3 has no tessellation")
    draw = add_buffer(shader, "draw", DRAW, is_written=False)
    if shader.stage is Stage.VERTEX:
        _lower_vertex(shader, dialect, draw)
        return
    _settle_modes(shader, dialect, options)
    if shader.stage is Stage.TESSELLATION_CONTROL:
        _lower_control(shader, dialect, draw)
    else:
        _lower_evaluation(shader, dialect, draw)


def _settle_modes(shader: Shader, dialect: Dialect, options: MslOptions) -> None:
    """The code depends on neither spacing nor winding, so a lone stage may leave those to its partner."""
    modes, origin = shader.primitives, shader.entry.origin
    if modes.output == "points" or options.tessellation_point_mode:
        raise dialect.refuse(origin, "tessellation in point mode", "a mesh shader")
    settle_domain(shader, options)
    if shader.primitives.input == "isolines":
        raise dialect.refuse(origin, "tessellation into isolines", "a mesh shader")
    is_evaluation = shader.stage is Stage.TESSELLATION_EVALUATION
    settle_control_points(shader, options, declared_points(shader) if is_evaluation else 0)
    if shader.primitives.vertices > MAX_POINTS:
        raise dialect.refuse(origin, "a patch of this size", f"1 to {MAX_POINTS} control points")
    if is_evaluation and shader.is_in_program:
        settle_tessellator(shader, options)
    shader.primitives = shader.primitives._replace(
        spacing=modes.spacing or options.tessellation_spacing.removeprefix("auto"),
        winding=modes.winding or options.tessellation_winding.removeprefix("auto"),
    )


def _field(builder: Builder, draw: Variable, name: str) -> Value:
    return builder.load(builder.access(draw, _FIELDS.index(name)))


def _thread(builder: Builder) -> list[Value]:
    """Returns the thread's number within its instance, and the instance's."""
    position = builder.shader.builtin_input("GlobalInvocationId", vector(UINT, 3))
    return builder.components(builder.load(position))[:2]


def _set_threads(shader: Shader, count: int) -> None:
    shader.workgroup_size = tuple(constant(UINT, each) for each in (count, 1, 1))


def _passed_on(shader: Shader, storage: Storage) -> list[Variable]:
    """Returns the inputs or outputs that go into buffers, and notes them for the reflection."""
    variables = [each for each in shader.variables(storage) if is_storable(each)]
    shader.buffered_varyings += tuple(each.copy() for each in variables)
    # Metal can mark only a position that goes to the rasteriser.
    shader.has_precise_nodes |= storage is Storage.OUTPUT and any(
        each.varying.invariant for each in variables
    )
    return variables


def _lower_vertex(shader: Shader, dialect: Dialect, draw: Variable) -> None:
    _set_threads(shader, _THREADS)
    indices = add_buffer(shader, "indices", _INDICES, is_written=False)
    vertices = Planes(shader, dialect, "vertices", is_written=True)
    views = {each: vertices.view(each) for each in _passed_on(shader, Storage.OUTPUT)}
    for output in shader.variables(Storage.OUTPUT):
        if output in views or output.varying.builtin in _FOR_RASTERISER:
            output.name = output.name or output.varying.builtin
            output.make_private()

    def export(builder: Builder) -> None:
        for output, view in views.items():
            view.store(builder, builder.load(output))

    at_end(shader, export)
    compute_builtins(
        shader,
        {
            "VertexIndex": lambda b: b.op(Op.ADD, _index(b, draw, indices), _field(b, draw, "base_vertex")),
            "InstanceIndex": lambda b: b.op(Op.ADD, _thread(b)[1], _field(b, draw, "base_instance")),
            "BaseVertex": lambda b: _field(b, draw, "base_vertex"),
            "BaseInstance": lambda b: _field(b, draw, "base_instance"),
        },
    )
    with at_start(shader) as b:
        vertex, instance = _thread(b)
        count = b.op(Op.MUL, _field(b, draw, "patch_count"), _field(b, draw, "patch_vertices"))
        with b.when(b.test(Op.GE, vertex, count)):
            b.emit(Op.RETURN, VOID)
        first = b.op(Op.ADD, b.op(Op.MUL, instance, count), vertex)
        vertices.locate(b, first, b.op(Op.MUL, count, _field(b, draw, "instance_count")))


def _index(builder: Builder, draw: Variable, indices: Variable) -> Value:
    """Returns the thread's entry in the index buffer, or its number if the draw has none."""

    def short(at: Value) -> Value:
        return builder.unsigned(builder.load(builder.access(indices, 0, at)))

    index, size, vertex = (
        builder.local(UINT, "index"),
        _field(builder, draw, "index_size"),
        _thread(builder)[0],
    )
    builder.store(index, vertex)
    with builder.when(builder.test(Op.EQ, size, 2)):
        builder.store(index, short(vertex))
    with builder.when(builder.test(Op.EQ, size, 4)):
        low = builder.op(Op.MUL, vertex, 2)
        high = builder.op(Op.SHL, short(builder.op(Op.ADD, low, 1)), 16)
        builder.store(index, builder.op(Op.BIT_OR, short(low), high))
    return builder.load(index)


class _PatchData:
    """The two buffers that the control stage writes, and the evaluation stage reads."""

    def __init__(self, shader: Shader, dialect: Dialect, draw: Variable, storage: Storage) -> None:
        self._draw, self._size = draw, constant(UINT, shader.primitives.vertices)
        self._points = Planes(shader, dialect, "control_points", is_written=storage is Storage.OUTPUT)
        self.patches = Planes(shader, dialect, "patches", is_written=storage is Storage.OUTPUT)
        varyings = _passed_on(shader, storage)
        self._points.hold([each for each in varyings if not each.varying.patch], self._size)
        self.patches.hold([each for each in varyings if each.varying.patch])

    def locate(self, b: Builder, id: Value, instance: Value) -> tuple[Value, Value]:
        """Finds a patch's cells. Returns its number among all instances' patches, and how many those are."""
        count = _field(b, self._draw, "patch_count")
        patch = b.op(Op.ADD, b.op(Op.MUL, instance, count), id)
        total = b.op(Op.MUL, count, _field(b, self._draw, "instance_count"))
        patch.name, total.name = "patch_index", "patch_total"
        self.patches.locate(b, patch, total)
        self._points.locate(b, b.op(Op.MUL, patch, self._size), b.op(Op.MUL, total, self._size))
        return patch, total


def _lower_control(shader: Shader, dialect: Dialect, draw: Variable) -> None:
    size = shader.primitives.vertices
    # All of a threadgroup must reach a barrier, so patches share one only if the shader has none.
    has_barriers = any(node.op is Op.BARRIER for node in shader.nodes())
    _set_threads(shader, size if has_barriers else _THREADS // size * size)
    vertices = Planes(shader, dialect, "vertices", is_written=False)
    given = shader.add(Variable(UINT, Storage.PRIVATE, name="patch_vertices"))
    vertices.hold(_passed_on(shader, Storage.INPUT), given)
    written = _PatchData(shader, dialect, draw, Storage.OUTPUT)
    factors = add_buffer(shader, "factors", FACTORS, is_written=True)

    b, body = wrap_entry_point(shader)
    thread, instance = _thread(b)
    id, invocation = b.op(Op.DIV, thread, size), b.op(Op.REM, thread, size)
    patch, total = written.locate(b, id, instance)
    b.store(given, count := _field(b, draw, "patch_vertices"))
    vertices.locate(b, b.op(Op.MUL, patch, count), b.op(Op.MUL, total, count))
    builtins = {"PrimitiveId": id, "InvocationId": invocation, "PatchVertices": count}
    for variable in shader.variables(Storage.INPUT):
        if value := builtins.get(variable.varying.builtin):
            b.store(variable, b.bitcast(value, variable.type))
            variable.make_private()
    exists = b.test(Op.LT, id, _field(b, draw, "patch_count"))
    with b.when(exists):
        b.call(body, [])
    wait_for_workgroup(b)
    with b.when(b.op(Op.AND, exists, b.test(Op.EQ, invocation, 0))):
        write_factors(b, written.patches, factors, patch)
    b.emit(Op.RETURN, VOID)
    rewrite(shader, {Op.BARRIER: _order_outputs})


def _order_outputs(_: Builder, barrier: Node) -> None:
    assert isinstance(barrier, Barrier)
    barrier.memories = barrier.memories - {"workgroup"} | {"buffer"}


def _lower_evaluation(shader: Shader, dialect: Dialect, draw: Variable) -> None:
    read = _PatchData(shader, dialect, draw, Storage.INPUT)
    if size := shader.find_builtin("PointSize", Storage.OUTPUT):  # which Metal rejects with triangles
        size.make_private()
    compute_builtins(shader, {"PatchVertices": lambda _: constant(UINT, shader.primitives.vertices)})
    id = shader.builtin_input("PrimitiveId", UINT)
    id.varying = replace(id.varying, semantic="patch_id")
    with at_start(shader) as b:
        instance = b.load(shader.builtin_input("InstanceIndex", UINT))
        read.locate(b, b.unsigned(b.load(id)), instance)
        if coordinate := shader.find_builtin("TessCoord", Storage.INPUT):
            coordinate.varying = replace(coordinate.varying, semantic="position_in_patch")
        if coordinate and shader.primitives.input == "quads":
            pair = shader.add(replace(coordinate, type=vector(FLOAT, 2), name="position_in_patch"))
            coordinate.make_private()
            b.store(coordinate, b.vector([b.load(pair), constant(FLOAT, 0)]))
