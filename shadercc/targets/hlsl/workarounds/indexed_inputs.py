"""Keeps FXC from indexing input registers, which it tries for an array of plain copies, and rejects (X4576).

    a = stage_input.a; ... float4 list[2] = {a, b}; list[i]
    a = asfloat(own_copy(asuint(stage_input.a))); ...

The minimum of a value and itself is one instruction that changes no bit, and that FXC does not remove.
"""

from collections import defaultdict

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Call, Function, Node, indices, is_place, root, walk
from shadercc.ir.ops import INTERPOLATIONS, Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Kind, Value
from shadercc.ir.values import RESOURCE_STORAGES, Constant, Storage

_COPIES = frozenset({Op.CONSTRUCT, Op.SWIZZLE, Op.BITCAST, Op.COPY})


def copy_indexed_inputs(shader: Shader) -> None:
    """Runs after `make_entry_point`, whose stores to the input variables it changes."""
    if shader.stage is Stage.COMPUTE:
        return
    nodes = list(shader.nodes())
    worklist = [each.args[0] for each in nodes if _indexes_registers(each)]
    sources, reached = _sources(nodes) if worklist else {}, set(worklist)
    while worklist:
        new = set(sources.get(worklist.pop(), ())) - reached
        reached |= new
        worklist += new
    reached -= {root(each.args[0]) for each in nodes if each.op in INTERPOLATIONS}  # which must stay inputs

    def copy(builder: Builder, node: Node) -> None:
        place, value = node.args
        if root(place) in inputs and value.type.width == 32:
            bits = builder.as_kind(value, Kind.UINT)
            copied = builder.helper("own_copy", lambda x: builder.op(Op.MIN, x, x), bits)
            node.args[1] = builder.bitcast(copied, value.type)

    if inputs := reached.intersection(shader.variables(Storage.INPUT)):
        rewrite(shader, {Op.STORE: copy})


def _indexes_registers(node: Node) -> bool:
    if node.op is Op.EXTRACT:
        return not isinstance(node.args[1], Constant)
    if node.op is not Op.ACCESS or root(node).storage in RESOURCE_STORAGES:
        return False
    return not all(isinstance(each, Constant) for each in indices(node)[root(node).varying.arrayed :])


def _sources(nodes: list[Node]) -> dict[Value, list[Value]]:
    """Maps each value or variable to those that it may hold an unchanged copy of."""
    found: dict[Value, list[Value]] = defaultdict(list)
    results: dict[Function, list[Value]] = {}
    for node in nodes:
        if node.op in _COPIES:
            found[node] += node.args
        elif node.op in (Op.EXTRACT, Op.ACCESS, Op.LOAD):
            found[node].append(node.args[0])
        elif node.op is Op.STORE:
            found[root(node.args[0])].append(node.args[1])
        elif isinstance(node, Call):
            if node.function not in results:
                returns = (each for each in walk(node.function.body) if each.op is Op.RETURN)
                results[node.function] = [value for each in returns for value in each.args]
            found[node] += results[node.function]
            for parameter, arg in zip(node.function.parameters, node.args, strict=True):
                found[parameter].append(arg)
                found[root(arg) if is_place(arg) else arg] += [parameter] * is_place(arg)
    return found
