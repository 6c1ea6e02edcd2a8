"""Turns each switch into branches.

switch (x) { case 1: a(); break; default: b(); }        if (x == 1) { a(); } else { b(); }
"""

from functools import partial, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Construct, Exit, Node, Switch, walk
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import from_bits
from shadercc.passes.control.fall_through import REMOVE_FALL_THROUGH


def lower_switches(shader: Shader) -> None:
    rewrite(shader, REMOVE_FALL_THROUGH)
    rewrite(shader, {Op.SWITCH: _as_branches})


def _as_branches(builder: Builder, switch: Node) -> Value:
    assert isinstance(switch, Switch)
    (selector,), outer = switch.args, builder.block
    for body in switch.blocks:
        if isinstance(last := body[-1], Exit) and last.target is switch:
            body.pop()
    exits = [each for each in walk([switch]) if isinstance(each, Exit) and each.target is switch]
    if exits or len(switch.blocks) == 1:  # a lone default may end in a terminator
        scope = Construct(VOID, Op.SCOPE, [], switch.origin, blocks=[[]])
        builder.keep(scope)
        builder.block = scope.blocks[0]
        for each in exits:
            each.target = scope
    cases = list(zip(switch.labels, switch.blocks, strict=True))
    for labels, body in (each for each in cases if None not in each[0]):
        tests = (builder.test(Op.EQ, selector, from_bits(selector.type, each or 0)) for each in labels)
        then, builder.block = builder.branch(reduce(partial(builder.op, Op.OR), tests)).blocks
        then += body
    builder.block += [node for labels, body in cases if None in labels for node in body]
    builder.block = outer
    return NOTHING
