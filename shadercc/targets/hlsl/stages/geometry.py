"""The entry points of geometry shaders. The streams are passed down to each function that emits.

EmitVertex();        stream.Append(current_vertex());
"""

from collections.abc import Sequence
from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, method
from shadercc.ir.nodes import Call, Function, Node, walk
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import at_start, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import INT, VOID, Value
from shadercc.ir.values import Constant, Storage, constant
from shadercc.passes.interface.interface_structs import return_packed, struct_of, wrap_entry_point
from shadercc.targets.hlsl.stages.parameters import add_parameter, read_system_values, read_vertices
from shadercc.targets.hlsl.stages.signatures import Signatures
from shadercc.targets.hlsl.workarounds.opaque_predicate import never_true

_INPUTS = {
    "points": "point",
    "lines": "line",
    "lines_adjacency": "lineadj",
    "triangles": "triangle",
    "triangles_adjacency": "triangleadj",
}
_STREAMS = {"points": "PointStream", "line_strip": "LineStream", "triangle_strip": "TriangleStream"}
_STREAM_OPS = (Op.EMIT_VERTEX, Op.END_PRIMITIVE)
_MAX_STREAMS, _MAX_INSTANCES, _MAX_SCALARS = 4, 32, 1024


def geometry_entry_point(shader: Shader, signatures: Signatures) -> None:
    primitives = shader.primitives
    if primitives.input not in _INPUTS or primitives.output not in _STREAMS:
        raise signatures.model.refuse(
            shader.entry.origin, "a geometry shader that names no primitives", "spirv"
        )
    if primitives.invocations > _MAX_INSTANCES:
        raise signatures.model.refuse(shader.entry.origin, f"more than {_MAX_INSTANCES} invocations")
    prune(shader)
    _add_dead_emits(shader)
    vertices, inputs = _vertex_functions(shader, signatures), shader.variables(Storage.INPUT)
    builder, body = wrap_entry_point(shader)
    fields = signatures.linked([each for each in inputs if each.varying.arrayed])
    template = f"{_INPUTS[primitives.input]} {{type}} {{name}}[{{count}}]"
    read_vertices(
        builder, shader.entry, struct_of("StageInput", fields), fields, primitives.input_vertices, template
    )
    read_system_values(
        builder, shader.entry, signatures.system_values([e for e in inputs if not e.varying.arrayed])
    )
    builder.call(body, [])
    builder.emit(Op.RETURN, VOID)
    _pass_streams(shader, vertices)
    shader.functions[:0] = vertices


def _stream_of(node: Node) -> int:
    assert isinstance(node.args[0], Constant)
    return node.args[0].integer


def _add_dead_emits(shader: Shader) -> None:
    """Adds an emit that never runs for each stream with none, since DXC requires system values written."""
    nodes = [each for each in shader.nodes() if each.op in _STREAM_OPS]
    streams = set(range(1 + min(max(map(_stream_of, nodes), default=0), _MAX_STREAMS)))
    if unused := streams - {_stream_of(each) for each in nodes if each.op is Op.EMIT_VERTEX}:
        with at_start(shader) as builder, builder.when(never_true(builder)):
            for stream in sorted(unused):
                builder.emit(Op.EMIT_VERTEX, VOID, constant(INT, stream))
        prune(shader)


def _vertex_functions(shader: Shader, signatures: Signatures) -> list[Function]:
    """Makes a function for each stream up to the last, which gathers that stream's outputs."""
    model, origin, outputs = signatures.model, shader.entry.origin, shader.variables(Storage.OUTPUT)
    count = 1 + max((_stream_of(each) for each in shader.nodes() if each.op in _STREAM_OPS), default=0)
    if count > _MAX_STREAMS or (count > 1 and shader.primitives.output != "points"):
        raise model.refuse(origin, f"more than {_MAX_STREAMS} streams, or several that are not of points")
    functions = []
    for stream in range(count):
        own = [each for each in outputs if (each.varying.stream or 0) == stream]
        is_drawn = not stream or not own or any(each.varying.builtin == "Position" for each in own)
        fields = signatures.linked(own) if is_drawn else signatures.unlinked(own)
        scalars = shader.primitives.vertices * sum(each.member.type.count for each in fields)
        if scalars > _MAX_SCALARS:
            what = f"{scalars} components from one invocation, at four for each location up to the last"
            raise model.refuse(
                origin, what, f"fewer vertices or lower locations, to stay within {_MAX_SCALARS}"
            )
        functions.append(Function(f"current_vertex{stream or ''}", origin=origin))
        return_packed(
            Builder(shader, functions[-1].body, origin), functions[-1], f"StageOutput{stream or ''}", fields
        )
    return functions


def _pass_streams(shader: Shader, vertices: Sequence[Function]) -> None:
    """Passes the streams to every function that emits. Callees must come before their callers."""
    template = f"inout {_STREAMS[shader.primitives.output]}<{{type}}> {{name}}"
    streams: dict[Function, list[Value]] = {}

    def use(own: Sequence[Value], builder: Builder, node: Node) -> Value:
        stream = _stream_of(node)
        if node.op is Op.END_PRIMITIVE:
            return builder.intrinsic(method("RestartStrip", Effect.BARRIER), VOID, [own[stream]])
        vertex = builder.call(vertices[stream], [])
        return builder.intrinsic(method("Append", Effect.BARRIER), VOID, [own[stream], vertex])

    for function in shader.functions:
        nodes = list(walk(function.body))
        calls = [each for each in nodes if isinstance(each, Call) and each.function in streams]
        if function is shader.entry or calls or any(each.op in _STREAM_OPS for each in nodes):
            own = streams[function] = [
                add_parameter(function, each.result, f"stream{at or ''}", template)
                for at, each in enumerate(vertices)
            ]
            for call in calls:
                call.args += own
            rewrite_block(shader, function.body, dict.fromkeys(_STREAM_OPS, partial(use, own)))
