"""Demotion for targets whose `discard` may end the invocation, which would spoil its neighbours' derivatives.

    demote; buffer.x = 1; ...        demoted = true; if (!demoted) { buffer.x = 1; } ... if (demoted) discard;

Where nothing looks at a neighbour the two cannot be told apart, and DEMOTE stays, to be printed as `discard`.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.effects import Shared, state_of
from shadercc.ir.nodes import Node
from shadercc.ir.ops import ATOMICS, DERIVATIVES, INTERPOLATIONS, SUBGROUP_OPS, Op
from shadercc.ir.rewrite import NOTHING, at_end, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, VOID, Value
from shadercc.ir.values import Storage, Variable, constant, zero

_SEE_NEIGHBOURS = DERIVATIVES | INTERPOLATIONS | SUBGROUP_OPS | {Op.SAMPLE, Op.QUERY_LOD}


def defer_demotion(shader: Shader, always: bool = False) -> None:
    """Defers `discard` to the end.

    `always` is for targets on which a store after `discard` may still happen.
    """

    def began_as_helper(builder: Builder, _: Node) -> Value:
        return builder.load(shader.builtin_input("HelperInvocation", BOOL))

    if Op.DEMOTE not in shader.ops or (not always and shader.ops.isdisjoint(_SEE_NEIGHBOURS)):
        rewrite(shader, {Op.IS_HELPER: began_as_helper})
        return
    demoted = shader.add(Variable(BOOL, Storage.PRIVATE, initializer=zero(BOOL), name="demoted"))

    def guard(builder: Builder, node: Node) -> Value | None:
        if Shared.DEVICE not in state_of(node.args[0]):
            return None
        result = builder.local(node.type)
        if node.type is not VOID:
            builder.store(result, zero(node.type))
        with builder.when(builder.negate(builder.load(demoted))):
            builder.keep(node)
            if node.type is not VOID:
                builder.store(result, node)
        return NOTHING if node.type is VOID else builder.load(result)

    def discard(builder: Builder) -> None:
        with builder.when(builder.load(demoted)):
            builder.emit(Op.KILL, VOID)

    rewrite(
        shader,
        {
            Op.UNREACHABLE: lambda builder, _: discard(builder),  # some front ends end a demotion so
            Op.DEMOTE: lambda builder, _: builder.store(demoted, constant(BOOL, 1)),
            Op.IS_HELPER: lambda builder, node: builder.op(
                Op.OR, builder.load(demoted), began_as_helper(builder, node)
            ),
            **dict.fromkeys({Op.STORE, Op.WRITE, *ATOMICS}, guard),
        },
    )
    at_end(shader, discard)
