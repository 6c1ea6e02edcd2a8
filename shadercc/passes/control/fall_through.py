"""Removes fall-through from switches, without repeating any case's code.

switch (x) { case 4: a(); case 7: b(); break; }
int first = 2; switch (x) { case 4: first = 0; break; case 7: first = 1; break; }
do { if (first <= 0) { a(); } if (first <= 1) { b(); break; } } while (false);
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Construct, Exit, Node, Switch, terminates, walk
from shadercc.ir.ops import TERMINATORS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import INT, VOID, Value
from shadercc.ir.values import constant


def _remove(builder: Builder, switch: Node) -> Value | None:
    assert isinstance(switch, Switch)
    bodies = switch.blocks
    if all(map(terminates, bodies[:-1])):
        for body in bodies:  # FXC wants to see the break, even where no path reaches it
            with builder.inside(body):
                if not body or body[-1].op not in TERMINATORS:
                    builder.exit(Op.BREAK, switch)
        return None
    first, scope = builder.local(INT, "first_case"), Construct(VOID, Op.SCOPE, [], switch.origin, blocks=[[]])
    builder.store(first, constant(INT, len(bodies)))
    builder.keep(switch)
    switch.blocks = [[] for _ in bodies]
    for number, (chooser, body) in enumerate(zip(switch.blocks, bodies, strict=True)):
        with builder.inside(chooser):
            builder.store(first, constant(INT, number))
            builder.exit(Op.BREAK, switch)
        for node in walk(body):
            if isinstance(node, Exit) and node.target is switch:
                node.target = scope
        with builder.inside(scope.blocks[0]), builder.when(builder.test(Op.LE, builder.load(first), number)):
            builder.block += body
    return builder.keep(scope)


REMOVE_FALL_THROUGH: Rules = {Op.SWITCH: _remove}
