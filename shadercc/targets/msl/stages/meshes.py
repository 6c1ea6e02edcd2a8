"""Lowers task and mesh shaders to object and mesh functions.

The new entry point calls the old one, and then exports the results.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, method
from shadercc.ir.nodes import Barrier, Node, root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import NOTHING, at_start, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import UVEC2, VOID, Foreign, Value
from shadercc.ir.values import Parameter, Storage, Variable, zero
from shadercc.passes.control.kills import return_after_kills
from shadercc.passes.interface.interface_structs import wrap_entry_point
from shadercc.passes.stages.mesh_tasks import defer_mesh_tasks
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.resources.memory import natural_size
from shadercc.targets.msl.stages.mesh_export import MeshExport
from shadercc.targets.msl.stages.workgroups import in_first_invocation, strided_loop, wait_for_workgroup

_MAX_VERTICES, _MAX_PRIMITIVES, _MAX_PAYLOAD_BYTES = 256, 512, 16384
_MAX_THREADGROUP_BYTES = 32768


def lower_meshes(shader: Shader, dialect: Dialect, flip_y: bool) -> None:
    """Runs after `split_varyings`."""
    uses = prune(shader)
    for payload in shader.variables(Storage.TASK_PAYLOAD):
        if shader.stage is Stage.MESH and payload not in uses:
            shader.globals.remove(payload)  # or the pipeline would need an object function
        elif natural_size(payload.type) > _MAX_PAYLOAD_BYTES:
            what = f"a payload that takes {natural_size(payload.type)} bytes there"
            raise dialect.refuse(payload.origin, what, f"at most {_MAX_PAYLOAD_BYTES}")
    if shader.stage is Stage.TASK:
        _lower_task(shader)
    else:
        _lower_mesh(shader, dialect, flip_y)


@contextmanager
def _new_entry_point(shader: Shader, parameter: Value) -> Iterator[Builder]:
    """Wraps the entry point. Every invocation reaches the code built here, even after an early return."""
    builder, body = wrap_entry_point(shader)
    shader.entry.parameters.append(parameter)
    builder.call(body, [])
    yield builder
    builder.emit(Op.RETURN, VOID)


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
            wait_for_workgroup(builder)
            with in_first_invocation(builder):
                builder.store(payload, builder.load(staged))
        with in_first_invocation(builder):
            args = [grid, builder.load(groups)]
            builder.intrinsic(method("set_threadgroups_per_grid", Effect.BARRIER), VOID, args)


def _lower_mesh(shader: Shader, dialect: Dialect, flip_y: bool) -> None:
    shape = shader.primitives
    if shape.vertices > _MAX_VERTICES or shape.primitives > _MAX_PRIMITIVES:
        what = f"a mesh of {shape.vertices} vertices and {shape.primitives} primitives"
        raise dialect.refuse(shader.entry.origin, what, f"at most {_MAX_VERTICES} and {_MAX_PRIMITIVES}")
    counts = shader.add(Variable(UVEC2, Storage.WORKGROUP, name="mesh_counts"))

    def set_counts(builder: Builder, node: Node) -> Value:
        with in_first_invocation(builder):
            builder.store(counts, builder.vector(node.args))
        return NOTHING

    def order_outputs(_: Builder, node: Node) -> None:
        assert isinstance(node, Barrier)
        node.memories |= {"workgroup"}

    rewrite(shader, {Op.SET_MESH_OUTPUTS: set_counts, Op.BARRIER: order_outputs})
    export = MeshExport(shader, flip_y)
    size = sum(natural_size(each.type) for each in shader.variables(Storage.WORKGROUP))
    if size > _MAX_THREADGROUP_BYTES:
        what = f"a mesh whose outputs and shared variables take {size} bytes"
        raise dialect.refuse(shader.entry.origin, what, f"at most {_MAX_THREADGROUP_BYTES}")
    with _new_entry_point(shader, export.mesh) as builder:
        wait_for_workgroup(builder)
        with strided_loop(builder, builder.load(builder.access(counts, 0))) as index:
            export.vertex(builder, index)
        with strided_loop(builder, builder.load(builder.access(counts, 1))) as index:
            export.primitive(builder, index)
        with in_first_invocation(builder):
            export.call(builder, "set_primitive_count", builder.load(builder.access(counts, 1)))
    with at_start(shader) as start, in_first_invocation(start):  # the only writer, so no barrier is needed
        start.store(counts, zero(UVEC2))
