"""Sets a mesh's size in one place, which every path to an output passes.

if (c) { set(3, 1); } else { set(4, 2); } out[i] = x;
if (c) { counts = uvec2(3, 1); } else { counts = uvec2(4, 2); } set(counts.x, counts.y); out[i] = x;
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, Node, root, unsupported, walk
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, at_start, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, UVEC2, VOID, Value
from shadercc.ir.values import Storage, zero


def set_counts_once(shader: Shader) -> None:
    """Leaves one call that sets the size. Expects the calls and the outputs' stores in the entry point."""
    body = shader.entry.body
    # A mesh is empty unless it is given a size.
    rewrite_block(shader, body, {Op.SET_MESH_OUTPUTS: lambda _, node: NOTHING if _is_empty(node) else None})
    calls = [each for each in walk(body) if each.op is Op.SET_MESH_OUTPUTS]
    if not calls:
        rewrite_block(shader, body, {Op.STORE: lambda _, node: NOTHING if _writes(node) else None})
        with at_start(shader) as builder:
            builder.emit(Op.SET_MESH_OUTPUTS, VOID, zero(UINT), zero(UINT))
        return
    block = _innermost_around(body, {*calls, *filter(_writes, walk(body))})
    end = 1 + max(at for at, each in enumerate(block) if any(node in calls for node in walk([each])))
    for store in filter(_writes, walk(block[:end])):
        cause = "this output is written before the last place that sets the mesh's size"
        raise unsupported(store.origin, f"{cause}; set the size once, before all outputs")
    if calls == [block[end - 1]]:
        return
    builder = Builder(shader, [], calls[0].origin)
    counts, before = builder.local(UVEC2, "counts"), block[:end]

    def remember(builder: Builder, node: Node) -> Value:
        return builder.store(counts, builder.vector(node.args))

    rewrite_block(shader, before, {Op.SET_MESH_OUTPUTS: remember})
    builder.store(counts, zero(UVEC2))
    builder.block += before
    builder.emit(Op.SET_MESH_OUTPUTS, VOID, *builder.components(builder.load(counts)))
    block[:end] = builder.block


def _is_empty(call: Node) -> bool:
    return call.args[1] is zero(UINT) and call.args[0] is zero(UINT)


def _writes(node: Node) -> bool:
    return node.op is Op.STORE and root(node.args[0]).storage is Storage.OUTPUT


def _innermost_around(block: Block, nodes: set[Node]) -> Block:
    for statement in block:
        for inner in statement.blocks if isinstance(statement, Construct) else ():
            if nodes.issubset(walk(inner)):
                return _innermost_around(inner, nodes)
    return block
