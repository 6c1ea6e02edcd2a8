"""Turns the SSA form into the statement form: inlines values into their users, or gives them temporaries.

    int t = x; x = 1; y = t + 2;        stays: `x` is written between the load and its use
    int t = x; y = t + 2;               y = x + 2;

A value moves only within its block, to its one use, past nothing that writes what it reads. What depends
on the neighbouring invocations also passes no branch, and never goes where it might be skipped. A plain
load of an invocation's own variable may be repeated instead, for as long as the variable is unchanged.
"""

from collections.abc import Callable
from dataclasses import dataclass

from shadercc.ir.effects import HAS_EFFECTS, PURE, Effects, EffectsOf, Shared, State
from shadercc.ir.nodes import Block, Call, Construct, Function, Loop, Node, indices, is_store
from shadercc.ir.ops import COPY, LOAD, PLACES, Op
from shadercc.ir.prune import prune_and_count_uses
from shadercc.ir.shader import Form, Shader
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import Constant

_DEEPEST_EXPRESSION = 12
_STATEMENTS = frozenset({Op.RETURN, Op.IF, Op.SWITCH})
_LAZY = frozenset({Op.AND, Op.OR, Op.SELECT})
_SHARED = frozenset(Shared)


@dataclass(slots=True, eq=False, repr=False)
class _Expression:
    """A node, with the operands that have been inlined into it."""

    node: Node
    block: Block
    time: int
    reads: frozenset[State]
    writes: frozenset[State]
    depth: int = 1


def inline_values(shader: Shader, needs_temporary: Callable[[Node], bool] | None = None) -> None:
    """Inlines values. `needs_temporary` finds those that the target can write only in a declaration."""
    inliner = _Inliner(prune_and_count_uses(shader), shader.definitions, needs_temporary)
    inliner.block(shader.definitions)
    for function in shader.functions:
        inliner.function(function)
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
        self._candidates: dict[Value, _Expression] = {}  # the values that need no temporary of their own
        self._places: set[Value] = set()  # those with a candidate among their indices
        self._written: dict[State, int] = {}
        self._time = self._last_write = self._loop_began = 0

    def function(self, function: Function) -> None:
        self._seen.clear()
        self.block(function.body)
        self._effects.learn(function, self._seen)

    def block(self, block: Block) -> None:
        candidates, places, needs_temporary = self._candidates, self._places, self._needs_temporary
        for node in block:
            if node.op in PLACES:
                node.inline = True
                for arg in node.args:
                    if arg in candidates or arg in places:
                        places.add(node)
                continue
            effects = PURE
            if node.op in HAS_EFFECTS:
                self._seen.add(effects := self._effects.of(node))
            self._time += 1
            own = _Expression(node, block, self._time, effects.reads, effects.writes)
            for position, arg in enumerate(node.args):
                if arg in candidates:
                    self._absorb(own, node.args, position, candidates[arg])
                elif arg in places:
                    self._absorb_indices(own, arg)
            for state in effects.writes:
                self._written[state] = self._last_write = self._time
            if node.type is VOID:
                if isinstance(node, Construct):
                    self._construct(node)
            elif not (node.name or (needs_temporary and needs_temporary(node))):
                candidates[node] = own
        _keep_statements(block)

    def _construct(self, construct: Construct) -> None:
        self._written[Shared.INVOCATIONS] = self._last_write = self._time
        outer_loop = self._loop_began
        if isinstance(construct, Loop):
            self._loop_began = self._time
        for inner in construct.blocks:
            self.block(inner)
        self._loop_began = outer_loop

    def _absorb_indices(self, user: _Expression, place: Value) -> None:
        assert isinstance(place, Node)
        # A reference argument is looked up again when the call returns, by some compilers.
        clobbered = user.writes if isinstance(user.node, Call) else PURE.writes
        for position, arg in enumerate(place.args):
            if arg in self._places:
                self._absorb_indices(user, arg)
            elif (index := self._candidates.get(arg)) and clobbered.isdisjoint(index.reads):
                self._absorb(user, place.args, position, index)

    def _absorb(self, user: _Expression, args: list[Value], position: int, operand: _Expression) -> None:
        """Inlines an operand if it can. `args` are those of the user, or of one of its places."""
        value = operand.node
        if operand.time < self._last_write and not self._is_current(operand):
            return
        if self._uses[value] == 1 and operand.block is user.block and self._may_move(operand, user):
            value.inline = True
        elif _is_repeatable(operand) and (operand.time > self._loop_began or not operand.reads):
            repeated = args[position] = value.with_args([_copy_place(value.args[0])])
            repeated.inline = True
            self._uses[value] -= 1
            value.inline = not self._uses[value]
        else:
            return
        if operand.reads:
            user.reads = user.reads | operand.reads if user.reads else operand.reads
        if operand.depth >= user.depth:
            user.depth = operand.depth + 1

    def _is_current(self, expression: _Expression) -> bool:
        for state in expression.reads:  # noqa: SIM110  # a generator would take thrice the time
            if self._written.get(state, 0) > expression.time:
                return False
        return True

    def _may_move(self, operand: _Expression, into: _Expression) -> bool:
        value, user = operand.node, into.node
        if operand.writes:
            is_statement = user.op in _STATEMENTS or is_store(user)
            return operand.time + 1 == into.time and is_statement and value is user.args[-1]
        if value.precise and not user.precise:
            return False
        if value.op is COPY:
            return (user.op is Op.RETURN or is_store(user)) and value is user.args[-1]
        # What may be skipped takes a branch, and specialisation constants cannot have one.
        if (
            user.op in _LAZY
            and value is not user.args[0]
            and (Shared.INVOCATIONS in operand.reads or operand.block is self._constants)
        ):
            return False
        return operand.depth < _DEEPEST_EXPRESSION


def _keep_statements(block: Block) -> None:
    """Ends a block. Only now is it known which loads were repeated at all of their uses."""
    block[:] = [node for node in block if not node.inline]
    for statement in block:
        statement.is_statement = True


def _is_repeatable(expression: _Expression) -> bool:
    load = expression.node
    if load.op is not LOAD or expression.writes or not _SHARED.isdisjoint(expression.reads):
        return False
    place = load.args[0]
    return not isinstance(place, Node) or all(isinstance(index, Constant) for index in indices(place))


def _copy_place(place: Value) -> Value:
    return place.with_args(place.args) if isinstance(place, Node) else place
