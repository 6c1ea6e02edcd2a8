"""Initialises variables, since both compilers reject a read of one that they cannot prove was written.

    float4 v; v.x = 1;             float4 v = float4(0, 0, 0, 0); v.x = 1;
    InterlockedAdd(sum, 1);        if (never_true(id.x)) { sum = 0; } InterlockedAdd(sum, 1);

An array that is filled through a run-time index counts as written, so a long one is seldom cleared.
"""

from shadercc.ir.nodes import Declare, Node, indices, is_place, root
from shadercc.ir.ops import PLACES, Op
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.statements import walk_statements
from shadercc.ir.types import RAY_QUERY, Array, Value, contained
from shadercc.ir.values import Constant, SpecConstant, Storage, zero
from shadercc.passes.memory.long_zeros import has_long_zeros
from shadercc.passes.runner import TakesStatements
from shadercc.targets.hlsl.call_order import walk_through_calls
from shadercc.targets.hlsl.workarounds.opaque_predicate import never_true, non_uniform_number


@TakesStatements
def zero_locals(shader: Shader) -> None:
    """Gives each declaration that has no value a zero. It runs after `declare_locals`."""
    for function in shader.functions:
        nodes = walk_statements(function.body)
        zeros = {
            each: zero(each.args[0].type) for each in nodes if isinstance(each, Declare) and not each.args[1:]
        }
        is_any_long = any(map(has_long_zeros, zeros.values()))
        filled = {root(each.args[0]) for each in nodes if _fills_any_element(each)} if is_any_long else set()
        for node, value in zeros.items():
            is_exempt = node.args[0] in filled and has_long_zeros(value)
            if not is_exempt and all(each is not RAY_QUERY for each in contained(value.type)):
                node.args.append(value)


def add_dead_shared_stores(shader: Shader, trusts_order: bool) -> None:
    """Adds stores to shared memory that never run, and so need no barrier.

    FXC rejects a read of unwritten memory (X4000), and counts an atomic store as a read.
    """
    first_uses: dict[Value, Node] = {}
    for node in walk_through_calls(shader.entry.body) if shader.variables(Storage.WORKGROUP) else ():
        if node.op not in PLACES and node.args and is_place(node.args[0]):
            first_uses.setdefault(root(node.args[0]), node)
    unwritten = [
        each
        for each in shader.variables(Storage.WORKGROUP)
        if each in first_uses and not (trusts_order and _fills_any_element(first_uses[each]))
    ]
    if unwritten:
        with at_start(shader) as builder, builder.when(never_true(builder)):
            for variable in unwritten:
                place: Value = variable
                while isinstance(place.type, Array):
                    place = builder.access(place, non_uniform_number(builder))
                builder.store(place, zero(place.type))


def _fills_any_element(node: Node) -> bool:
    """Whether it stores a whole variable, or a whole element that only run-time indices choose."""
    if node.op is not Op.STORE:
        return False
    type = root(node.args[0]).type
    for index in indices(node.args[0]):
        if not isinstance(type, Array) or isinstance(index, Constant | SpecConstant):
            return False
        type = type.element
    return True
