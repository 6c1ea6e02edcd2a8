"""Gives an exit to each loop that may be endless, for compilers that reject one even where it is never run.

loop { ... }        loop { if (false) { break; } ... }
loop { ... }        uint passes = 0; loop { if (passes == 0xffffffff) { break; } passes++; ... }

The second form is for compilers that fold conditions first. A GPU is reset long before it counts that far.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.effects import EffectsOf, Shared, State
from shadercc.ir.nodes import Block, Construct, Exit, Loop, Node, terminates, walk
from shadercc.ir.ops import SUBGROUP_OPS, TERMINATORS, Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, UINT, VOID, Value
from shadercc.ir.values import Constant, zero


def open_endless_loops(shader: Shader) -> None:
    """Adds an exit that is never taken. Expects every `break` to leave only the innermost construct."""
    for function in shader.functions if Op.LOOP in shader.ops else ():
        nodes = list(walk(function.body))
        left = {node.target for node in nodes if isinstance(node, Exit) and node.op is Op.BREAK}
        for loop in nodes:
            if (
                isinstance(loop, Loop)
                and loop not in left
                and all(each.op is not Op.RETURN for each in walk(loop.body))
            ):
                builder = Builder(shader, [], loop.origin)
                with builder.when(zero(BOOL)):
                    builder.exit(Op.BREAK, loop)
                loop.body[:0] = builder.block
        if not terminates(function.body):
            Builder(shader, function.body).emit(
                Op.RETURN, VOID, *[zero(function.result)] * (function.result is not VOID)
            )


def bound_endless_loops(shader: Shader) -> None:
    """Counts the iterations of each loop that can leave only in its first one, if at all."""
    effects = EffectsOf()

    def bound(builder: Builder, loop: Node) -> None:
        assert isinstance(loop, Loop)
        if not _Exits(loop, effects).can_end():
            passes = builder.local(UINT, "passes")
            builder.store(passes, zero(UINT))
            with builder.inside(start := Block()):
                with builder.when(builder.test(Op.EQ, builder.load(passes), -1)):
                    builder.exit(Op.BREAK, loop)
                builder.store(passes, builder.op(Op.ADD, builder.load(passes), 1))
            loop.body[:0] = start

    rewrite(shader, {Op.LOOP: bound})


def ends_without_discarding(loop: Loop, effects: EffectsOf) -> bool:
    return _Exits(loop, effects, ignored=Op.KILL).can_end()


class _Exits:
    def __init__(self, loop: Loop, effects: EffectsOf, ignored: Op | None = None) -> None:
        self._ignored = ignored  # a terminator that does not count as an exit
        self._loop = loop
        self._effects = effects
        self._nodes = dict.fromkeys(walk([*loop.body, *loop.continuing]))
        self._written: set[State] = set()

    def can_end(self) -> bool:
        if terminates(self._loop.body) and not any(map(self._goes_on, self._nodes)):
            return True
        self._written = {state for node in self._nodes for state in self._effects.of(node).writes}
        self._written.discard(Shared.INVOCATIONS)
        return any(self._leaves(block, is_certain=True) for block in self._loop.blocks)

    def _goes_on(self, node: Node) -> bool:
        return self._continues(node) or node.op is self._ignored

    def _continues(self, node: Node) -> bool:
        return isinstance(node, Exit) and node.op is Op.CONTINUE and node.target is self._loop

    def _leaves(self, block: Block, is_certain: bool, has_changed: bool = False) -> bool:
        """Returns whether it has an exit that every iteration takes, or that only a later one may take."""
        for node in block:
            if node.op in TERMINATORS:
                is_inner = isinstance(node, Exit) and (node.target in self._nodes or self._continues(node))
                return not is_inner and node.op is not self._ignored and (is_certain or has_changed)
            if not isinstance(node, Construct):
                continue
            known = _known_truth(node.args[0]) if node.op is Op.IF else None
            changes = has_changed or any(map(self._changes, node.args))
            blocks = node.blocks if known is None else [node.blocks[not known]]
            if any(self._leaves(each, is_certain and known is not None, changes) for each in blocks):
                return True
            if any(map(terminates, blocks)):  # so what follows depends on this condition too
                is_certain, has_changed = is_certain and known is not None, changes
        return False

    def _changes(self, value: Value) -> bool:
        seen, waiting = {value}, [value]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Node) and node in self._nodes:
                if not self._written.isdisjoint(self._effects.of(node).touches) or node.op in SUBGROUP_OPS:
                    return True
                waiting += set(node.args) - seen
                seen.update(node.args)
        return False


def _known_truth(condition: Value) -> bool | None:
    if isinstance(condition, Node) and condition.op is Op.NOT:
        known = _known_truth(condition.args[0])
        return None if known is None else not known
    return bool(condition.bits) if isinstance(condition, Constant) else None
