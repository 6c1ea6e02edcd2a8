"""Turns the SSA form into the statement form: inlines values into their users, or gives them temporaries.

    int t = x; x = 1; y = t + 2;        stays: `x` is written between the load and its use
    int t = x; y = t + 2;               y = x + 2;

A value moves only within its block, to its one use, past nothing that writes what it reads. What depends
on the neighbouring invocations also passes no branch, and never goes where it might be skipped. A plain
load of an invocation's own variable may be repeated instead, for as long as the variable is unchanged.
"""

from collections.abc import Callable
from dataclasses import dataclass

from shadercc.ir.effects import HAS_EFFECTS, Effects, EffectsOf, Shared, State
from shadercc.ir.nodes import Block, Call, Construct, Function, Loop, Node, indices, is_store
from shadercc.ir.ops import PLACES, Op
from shadercc.ir.prune import prune
from shadercc.ir.shader import Form, Shader
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import Constant

_DEEPEST_EXPRESSION = 12
_STATEMENTS = frozenset({Op.RETURN, Op.IF, Op.SWITCH})
_NOTHING: frozenset[State] = frozenset()
_COPY = Op.COPY  # Python 3.11 is slow to look up the member of an enum
_LAZY = frozenset({Op.AND, Op.OR, Op.SELECT})


@dataclass(slots=True)
class _Expression:
    block: Block
    time: int
    reads: frozenset[State]
    depth: int
    writes: bool


def inline_values(shader: Shader, needs_temporary: Callable[[Node], bool] | None = None) -> None:
    """Inlines values. `needs_temporary` finds those that the target can write only in a declaration."""
    inliner = _Inliner(prune(shader), shader.definitions, needs_temporary)
    inliner.block(shader.definitions)
    for function in shader.functions:
        inliner.function(function)
    inliner.remove_inlined()
    shader.form = Form.STATEMENTS


class _Inliner:
    def __init__(
        self, uses: dict[Value, int], constants: Block, needs_temporary: Callable[[Node], bool] | None
    ) -> None:
        self._needs_temporary = needs_temporary
        self._uses = uses
        self._constants = constants
        self._effects = EffectsOf()
        self._seen: set[Effects] = set()  # in this function
        self._expressions: dict[Value, _Expression] = {}
        self._written: dict[State, int] = {}
        self._time = 0
        self._loop_began = 0
        self._blocks: list[Block] = []
        # Of the node that is being looked at:
        self._reads: frozenset[State] = frozenset()
        self._depth = 0

    def remove_inlined(self) -> None:
        """This comes last, since a load may turn out to be repeated at all of its uses."""
        for block in self._blocks:
            block[:] = [node for node in block if not node.inline]
            for statement in block:
                statement.is_statement = True

    def function(self, function: Function) -> None:
        self._seen.clear()
        self.block(function.body)
        self._effects.learn(function, self._seen)

    def block(self, block: Block) -> None:
        self._blocks.append(block)
        for node in block:
            if node.op in PLACES:
                node.inline = True
            else:
                self._node(node, block)

    def _node(self, node: Node, block: Block) -> None:
        self._reads, self._depth, writes = _NOTHING, 0, _NOTHING
        if node.op in HAS_EFFECTS:
            self._reads, writes = effects = self._effects(node)
            self._seen.add(effects)
        # A reference argument is looked up again when the call returns, by some compilers.
        self._absorb(node, node, block, writes if isinstance(node, Call) else _NOTHING)
        self._time += 1
        for state in writes:
            self._written[state] = self._time
        if node.type is not VOID:
            self._expressions[node] = _Expression(
                block, self._time, self._reads, self._depth + 1, bool(writes)
            )
        elif isinstance(node, Construct):
            self._written[Shared.INVOCATIONS], outer_loop = self._time, self._loop_began
            if isinstance(node, Loop):
                self._loop_began = self._time
            for inner in node.blocks:
                self.block(inner)
            self._loop_began = outer_loop

    def _absorb(self, user: Node, node: Node, block: Block, clobbered: frozenset[State]) -> None:
        for position, arg in enumerate(node.args):
            if not isinstance(arg, Node):
                continue
            if arg.op in PLACES:
                self._absorb(user, arg, block, clobbered)
                continue
            expression = self._expressions[arg]
            if (
                arg.name
                or (self._needs_temporary and self._needs_temporary(arg))
                or (expression.reads and not self._is_current(expression))
            ):
                continue
            if node is not user and not clobbered.isdisjoint(expression.reads):
                continue
            if (
                self._uses[arg] == 1
                and expression.block is block
                and self._may_move(arg, expression, user, position)
            ):
                arg.inline = True
            elif _is_repeatable(arg, expression) and (
                expression.time > self._loop_began or not expression.reads
            ):
                repeated = node.args[position] = arg.with_args([_copy_place(arg.args[0])])
                repeated.inline = True
                self._uses[arg] -= 1
                arg.inline = not self._uses[arg]
            else:
                continue
            if expression.reads:
                self._reads = self._reads | expression.reads if self._reads else expression.reads
            if expression.depth > self._depth:
                self._depth = expression.depth

    def _is_current(self, expression: _Expression) -> bool:
        for state in expression.reads:  # noqa: SIM110  # a generator would take thrice the time
            if self._written.get(state, 0) > expression.time:
                return False
        return True

    def _may_move(self, value: Node, expression: _Expression, user: Node, position: int) -> bool:
        if expression.writes:
            is_statement = user.op in _STATEMENTS or is_store(user)
            return expression.time == self._time and is_statement and value is user.args[-1]
        if value.precise and not user.precise:
            return False
        if value.op is _COPY:
            return (user.op is Op.RETURN or is_store(user)) and value is user.args[-1]
        # What may be skipped takes a branch, and specialisation constants cannot have one.
        is_skippable = user.op in _LAZY and position > 0
        if is_skippable and (Shared.INVOCATIONS in expression.reads or expression.block is self._constants):
            return False
        return expression.depth < _DEEPEST_EXPRESSION


def _is_repeatable(value: Node, expression: _Expression) -> bool:
    if (
        value.op is not Op.LOAD
        or expression.writes
        or any(isinstance(each, Shared) for each in expression.reads)
    ):
        return False
    return all(isinstance(index, Constant) for index in indices(value.args[0]))


def _copy_place(place: Value) -> Value:
    return place.with_args(place.args) if isinstance(place, Node) else place
