"""Ends an invocation on targets whose `discard` only demotes it, so that no loop runs on forever.

void f() { kill; }  for (;;) { f(); }
void f() { discard; killed = true; return; }  for (;;) { f(); if (killed) { return; } }
"""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Call, Function, Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, VOID, Value
from shadercc.ir.values import Storage, Variable, constant, zero


def return_after_kills(shader: Shader) -> None:
    """Adds a return after each kill, and after each call that may kill.

    Expects callees before their callers.
    """
    if Op.KILL not in shader.ops:
        return
    killed = shader.add(Variable(BOOL, Storage.PRIVATE, initializer=zero(BOOL), name="killed"))
    killers: set[Function] = set()

    def leave(function: Function, builder: Builder) -> Value:
        killers.add(function)
        return builder.emit(Op.RETURN, VOID, *([] if function.result is VOID else [zero(function.result)]))

    def kill(function: Function, builder: Builder, _: Node) -> Value:
        builder.emit(Op.DEMOTE, VOID)
        if function is not shader.entry:
            builder.store(killed, constant(BOOL, 1))
        return leave(function, builder)

    def call(function: Function, builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, Call) or node.function not in killers:
            return None
        builder.keep(node)
        with builder.when(builder.load(killed)):
            leave(function, builder)
        return node

    for function in shader.functions:
        rewrite_block(
            shader, function.body, {Op.KILL: partial(kill, function), Op.CALL: partial(call, function)}
        )
