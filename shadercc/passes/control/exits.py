"""Leaves several constructs with a flag, since `break` leaves only one.

    for (;;) { switch (x) { case 0: /* leave the loop */ } }
    for (;;) { bool leave = false; switch (x) { case 0: leave = true; break; } if (leave) { break; } }

It also replaces UNREACHABLE by a return, for compilers that want every path to have one.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, Exit, Function, Node, Switch, terminates
from shadercc.ir.ops import CONSTRUCTS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, VOID
from shadercc.ir.values import Variable, constant, zero

_Flags = dict[tuple[Op, Construct], Variable]
_LOWERED = frozenset({Op.BREAK, Op.CONTINUE, Op.UNREACHABLE})
_STOPS = _LOWERED | CONSTRUCTS


def lower_exits(shader: Shader, continue_leaves_switch: bool = True) -> None:
    for function in () if shader.ops.isdisjoint(_LOWERED) else shader.functions:
        _Lowering(shader, function, continue_leaves_switch).block(function.body)


class _Lowering:
    def __init__(self, shader: Shader, function: Function, continue_leaves_switch: bool) -> None:
        self._continue_leaves_switch = continue_leaves_switch
        self._builder = Builder(shader, function.body)
        self._result = function.result
        # The constructs that a `break` would leave, each with the exits that pass through it.
        self._enclosing: list[tuple[Construct, _Flags]] = []

    def block(self, block: Block) -> None:
        builder, nodes = self._builder, block.copy()
        block.clear()
        with builder.inside(block):
            for node in nodes:
                if node.op not in _STOPS:
                    block.append(node)
                    continue
                builder.origin = node.origin
                if isinstance(node, Exit):
                    self._exit(node.op, node.target)
                elif isinstance(node, Construct):
                    self._construct(node)
                elif not terminates(block):
                    builder.emit(Op.RETURN, VOID, *([] if self._result is VOID else [zero(self._result)]))

    def _construct(self, node: Construct) -> None:
        builder, flags = self._builder, _Flags()
        self._enclosing += [(node, flags)] * (node.op is not Op.IF)
        for inner in node.blocks:
            self.block(inner)
        if node.op is not Op.IF:
            self._enclosing.pop()
        for flag in flags.values():
            builder.store(flag, zero(BOOL))
        builder.keep(node)
        for (op, target), flag in flags.items():
            with builder.when(builder.load(flag)):
                self._exit(op, target)

    def _exit(self, op: Op, target: Construct) -> None:
        if self._reaches(op, target):
            self._builder.exit(op, target)
            return
        innermost, flags = self._enclosing[-1]
        flag = flags.setdefault(
            (op, target), self._builder.local(BOOL, "leave" if op is Op.BREAK else "skip")
        )
        self._builder.store(flag, constant(BOOL, 1))
        self._builder.exit(Op.BREAK, innermost)

    def _reaches(self, op: Op, target: Node) -> bool:
        """Returns whether one statement reaches the target.

        `continue` may pass through a switch, but not through a scope, which is printed as a loop.
        """
        passes_switch = op is Op.CONTINUE and self._continue_leaves_switch
        outward = (each for each, _ in reversed(self._enclosing))
        return target is next(each for each in outward if not (passes_switch and isinstance(each, Switch)))
