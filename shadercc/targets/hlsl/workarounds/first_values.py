"""Gives variables a first value, since both compilers reject a read of what they cannot see written.

    float4 v; v.x = 1;             float4 v = float4(0, 0, 0, 0); v.x = 1;
    InterlockedAdd(sum, 1);        if (never_true(id.x)) { sum = 0; } InterlockedAdd(sum, 1);

What is filled through a run-time index counts as written, so long arrays are seldom cleared in vain.
"""

from collections.abc import Iterator

from shadercc.ir.nodes import Block, Call, Function, Node, indices, is_place, root, walk
from shadercc.ir.ops import PLACES, Op
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.statements import walk_statements
from shadercc.ir.types import RAY_QUERY, Array, Value, contained
from shadercc.ir.values import Constant, SpecConstant, Storage, zero
from shadercc.passes.memory.long_zeros import has_long_zeros
from shadercc.passes.runner import TakesStatements
from shadercc.targets.hlsl.workarounds.opaque import never, varying_number


@TakesStatements
def zero_locals(shader: Shader) -> None:
    """Expects local variables to be declared."""
    for function in shader.functions:
        nodes = list(walk_statements(function.body))
        filled = {root(each.args[0]) for each in nodes if _fills_any_element(each)}
        for node in nodes:
            if node.op is Op.DECLARE and len(node.args) == 1:
                value = zero(node.args[0].type)
                is_spared = node.args[0] in filled and has_long_zeros(value)
                if not is_spared and RAY_QUERY not in contained(value.type):
                    node.args.append(value)


def seem_to_write_shared_memory(shader: Shader, trusts_order: bool) -> None:
    """For FXC, to which an atomic store is a read (X4000). The stores never run, so they need no barrier."""
    first_uses: dict[Value, Node] = {}
    for node in _in_order(shader.entry.body, set()) if shader.variables(Storage.WORKGROUP) else ():
        if node.op not in PLACES and node.args and is_place(node.args[0]):
            first_uses.setdefault(root(node.args[0]), node)
    unwritten = [
        each
        for each in shader.variables(Storage.WORKGROUP)
        if each in first_uses and not (trusts_order and _fills_any_element(first_uses[each]))
    ]
    if unwritten:
        with at_start(shader) as builder, builder.when(never(builder)):
            for variable in unwritten:
                place: Value = variable
                while isinstance(place.type, Array):
                    place = builder.access(place, varying_number(builder))
                builder.store(place, zero(place.type))


def _fills_any_element(node: Node) -> bool:
    """Whether it stores a whole variable, or a whole element that only run-time indices choose."""
    if node.op is not Op.STORE:
        return False
    held = root(node.args[0]).type
    for index in indices(node.args[0]):
        if not isinstance(held, Array) or isinstance(index, Constant | SpecConstant):
            return False
        held = held.element
    return True


def _in_order(block: Block, seen: set[Function]) -> Iterator[Node]:
    for node in walk(block):
        if isinstance(node, Call) and node.function not in seen:
            seen.add(node.function)
            yield from _in_order(node.function.body, seen)
        yield node
