"""Rewrites the exits of loops into the forms that FXC compiles correctly.

FXC may drop a store before a `continue`, or before one of several `break`s. So such an exit sets a flag:

    if (hit) { buffer.Store(0, x); break; }
    if (hit) { buffer.Store(0, x); done = true; } if (done) { break; }

After a return from a switch or an inner loop it may go on with the outer loop. So the return comes after it:

    for (;;) { switch (x) { case 0: return a; } }
    for (;;) { switch (x) { case 0: result = a; returned = true; /* leave the loop */ } }
    if (returned) { return result; }
"""

from collections.abc import Iterator

from shadercc.ir.builder import Builder
from shadercc.ir.effects import EffectsOf, Shared
from shadercc.ir.nodes import Block, Construct, Exit, Function, Loop, Node, walk
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, VOID, Array, Value, contained
from shadercc.ir.values import constant, zero
from shadercc.passes.control.exits import lower_exits

_RETURNS = (Op.RETURN, Op.UNREACHABLE)


def simplify_loop_exits(shader: Shader) -> None:
    """Runs before `lower_exits`, and also calls it, to expose every exit of an inner loop."""
    if shader.ops.isdisjoint((Op.LOOP, Op.SWITCH, Op.SCOPE)):
        return
    effects = EffectsOf()
    for function in shader.functions:
        _ExitRewriter(shader, function, effects).hoist_returns(function.body)
    lower_exits(shader, continue_leaves_switch=False)
    for function in shader.functions:
        exits = _ExitRewriter(shader, function, effects)
        for loop in [each for each in walk(function.body) if isinstance(each, Loop)]:
            exits.flag_exits(loop, Op.BREAK)
            exits.flag_exits(loop, Op.CONTINUE)


class _ExitRewriter(Builder):
    def __init__(self, shader: Shader, function: Function, effects: EffectsOf) -> None:
        super().__init__(shader, function.body)
        self._function = function
        self._effects = effects

    def _rebuild(self, block: Block) -> Iterator[Node]:
        """Empties a block, and yields its nodes while the builder refills it."""
        nodes = block[:]
        block.clear()
        with self.inside(block):
            yield from nodes

    def _writes_memory(self, construct: Node) -> bool:
        """Whether it writes memory, as opposed to variables that FXC keeps in registers."""
        written = {state for node in walk([construct]) for state in self._effects.of(node).writes}
        return any(
            isinstance(state, Shared) or any(isinstance(each, Array) for each in contained(state.type))
            for state in written
        )

    def hoist_returns(self, block: Block) -> None:
        for node in self._rebuild(block):
            if isinstance(node, Construct) and node.op is Op.IF:
                for inner in node.blocks:
                    self.hoist_returns(inner)
            elif isinstance(node, Construct) and self._has_unsafe_return(node):
                self._return_after(node)
                continue
            block.append(node)

    def _has_unsafe_return(self, construct: Construct) -> bool:
        is_plain_loop = isinstance(construct, Loop) and not self._writes_memory(construct)
        inner = (each for each in walk([construct]) if isinstance(each, Construct) and each.op is not Op.IF)
        unsafe = (each for each in inner if each is not construct or not is_plain_loop)
        return any(node.op in _RETURNS for each in unsafe for node in walk([each]))

    def _return_after(self, construct: Construct) -> None:
        self.origin, type = construct.origin, self._function.result
        returned, result = self.local(BOOL, "returned"), self.local(type, "result")

        def leave(builder: Builder, node: Node) -> Value:
            for value in node.args:
                builder.store(result, value)
            builder.store(returned, constant(BOOL, 1))
            return builder.exit(Op.BREAK, construct)

        for block in construct.blocks:
            rewrite_block(self.shader, block, dict.fromkeys(_RETURNS, leave))
        self.store(returned, zero(BOOL))
        self.keep(construct)
        with self.when(self.load(returned)):
            self.emit(Op.RETURN, VOID, *([] if type is VOID else [self.load(result)]))

    def flag_exits(self, loop: Loop, op: Op) -> None:
        if op is Op.BREAK and len(_exits(loop, op, loop)) < 2:
            return
        for block in loop.blocks:
            for node in self._rebuild(block):
                if isinstance(node, Construct) and _exits(node, op, loop) and self._writes_memory(node):
                    self._exit_after(node, op, loop)
                else:
                    block.append(node)

    def _exit_after(self, construct: Construct, op: Op, loop: Loop) -> None:
        self.origin, flag = construct.origin, self.local(BOOL, "done" if op is Op.BREAK else "skip")
        scope = Construct(VOID, Op.SCOPE, [], self.origin, blocks=[[construct]])

        def leave(builder: Builder, node: Node) -> Value | None:
            if not isinstance(node, Exit) or node.target is not loop:
                return None
            builder.store(flag, constant(BOOL, 1))
            return builder.exit(Op.BREAK, scope)

        rewrite_block(self.shader, scope.blocks[0], {op: leave})
        _drop_last_breaks(scope.blocks[0], scope)
        self.store(flag, zero(BOOL))
        self.keep(scope if _exits(construct, Op.BREAK, scope) else construct)
        with self.when(self.load(flag)):
            self.exit(op, loop)


def _exits(construct: Node, op: Op, target: Construct) -> list[Node]:
    return [
        each
        for each in walk([construct])
        if isinstance(each, Exit) and (each.op, each.target) == (op, target)
    ]


def _drop_last_breaks(block: Block, scope: Construct) -> None:
    last = block[-1] if block else None
    if isinstance(last, Exit) and last.target is scope:
        block.pop()
    elif isinstance(last, Construct) and last.op is Op.IF:
        for inner in last.blocks:
            _drop_last_breaks(inner, scope)
