"""Avoids the forms of loop that WebGL rejects, or never leaves.

for (;; i++, f()) { ... }               for (...; again = true) { if (again) { i++; f(); } ... }
while (true) { if (x) { discard; } }    while (true) { if (x) { gone = true; break; } } if (gone) { discard; }
while (true) { ... }                    while (true) { if (false) { break; } ... }
"""

from collections.abc import Iterator
from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.effects import EffectsOf, Shared
from shadercc.ir.nodes import Construct, Exit, Loop, Node, walk
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.statements import walk_statements
from shadercc.ir.types import BOOL, VOID, Array, Value, contained
from shadercc.ir.values import Variable, constant, zero
from shadercc.passes.control.endless_loops import ends_without_discarding
from shadercc.passes.control.inline_calls import inline_calls
from shadercc.passes.runner import TakesStatements
from shadercc.passes.shaping.loop_forms import continue_at_top
from shadercc.targets.glsl.constant_indices import is_constant_expression


def discard_after_loops(shader: Shader) -> None:
    """Leaves a loop first if only `discard` ends it, since a discarded invocation may run on as a helper."""
    if not {Op.LOOP, Op.KILL} <= shader.ops:
        return
    effects = EffectsOf()
    endless = (e for e in shader.nodes() if isinstance(e, Loop) and not ends_without_discarding(e, effects))
    calls = (node for loop in endless for node in walk([loop]) if node.op is Op.CALL)
    if any(Shared.INVOCATIONS in effects.of(each).writes for each in calls):
        inline_calls(shader, lambda node: node.op is Op.KILL)
    rewrite(shader, {Op.LOOP: partial(_discard_after, EffectsOf())})


def _discard_after(effects: EffectsOf, builder: Builder, loop: Node) -> Value | None:
    assert isinstance(loop, Loop)
    if all(each.op is not Op.KILL for each in walk([loop])) or ends_without_discarding(loop, effects):
        return None
    gone = builder.local(BOOL, "gone")

    def leave(inner: Builder, _: Node) -> Value:
        inner.store(gone, constant(BOOL, 1))
        return inner.exit(Op.BREAK, loop)

    for block in loop.blocks:
        rewrite_block(builder.shader, block, {Op.KILL: leave})
    builder.store(gone, zero(BOOL))
    builder.keep(loop)
    with builder.when(builder.load(gone)):
        builder.emit(Op.KILL, VOID)
    return loop


@TakesStatements
def avoid_comma_steps(shader: Shader) -> None:
    """Keeps calls and arrays from the comma operator, which takes neither. It precedes `recover_loops`."""
    for loop in list(_loops(shader)):
        if len(loop.continuing) > 1 and not all(map(_fits_comma, loop.continuing)):
            continue_at_top(loop)
            shader.ops |= {Op.IF, Op.STORE}


def _fits_comma(step: Node) -> bool:
    return step.op is Op.STORE and not any(isinstance(each, Array) for each in contained(step.args[0].type))


@TakesStatements
def add_unused_exits(shader: Shader) -> None:
    """Gives a `break` to each loop that ANGLE would call endless, since it rejects one that is never run."""
    for loop in list(_loops(shader)):
        if not loop.tests_last and _may_be_always_true(loop) and not _has_exit(loop):
            leave = Exit(VOID, Op.BREAK, [], target=loop, is_statement=True)
            loop.body.insert(0, Construct(VOID, Op.IF, [zero(BOOL)], blocks=[[leave], []], is_statement=True))


def _may_be_always_true(loop: Loop) -> bool:
    """ANGLE sees through constants, and through a variable that is never assigned."""
    if not loop.args:
        return True
    (condition,) = loop.args
    if not isinstance(condition, Node) or not condition.inline:
        return condition is not zero(BOOL)
    if condition.op is Op.LOAD and isinstance(variable := condition.args[0], Variable):
        statements = walk_statements([*loop.body, *loop.continuing])
        return not any(each.op is Op.STORE and each.args[0] is variable for each in statements)
    return is_constant_expression(condition)


def _has_exit(loop: Loop) -> bool:
    return any(
        each.op is Op.RETURN or (isinstance(each, Exit) and each.op is Op.BREAK and each.target is loop)
        for each in walk_statements(loop.body)
    )


def _loops(shader: Shader) -> Iterator[Loop]:
    for function in shader.functions if Op.LOOP in shader.ops else ():
        yield from (each for each in walk_statements(function.body) if isinstance(each, Loop))
