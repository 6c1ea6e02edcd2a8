"""Turns basic blocks into nested constructs, by following the merge annotations.

Each branch to a block where paths meet becomes an exit from a construct that ends just before that
block. Exits that only skip to the end of their construct are then dropped, and scopes with them.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from shadercc.ir.nodes import Block, Construct, Exit, Loop, Switch, terminates
from shadercc.ir.ops import Op
from shadercc.ir.types import BOOL, VOID, Value
from shadercc.ir.values import Constant, Variable, constant
from shadercc.lift.frame import Frame, Handlers
from shadercc.lift.graph import BasicBlock
from shadercc.lift.index import Index
from shadercc.lift.instructions.pointers import free_indices
from shadercc.spirv.limits import MAX_NESTING

_MOST_ELSE_LEVELS = 16


@dataclass(slots=True, eq=False, repr=False)
class _Route:
    """How to reach some blocks from inside the construct that is being lifted."""

    op: Op
    construct: Construct
    exits: set[Exit] = field(default_factory=set)
    reached: set[int] = field(default_factory=set)


class ControlFlow:
    def __init__(self, frame: Frame, blocks: dict[int, BasicBlock], handlers: Handlers) -> None:
        self._frame = frame
        self._blocks = blocks
        self._handlers = handlers
        self._routes: dict[int, _Route] = {}
        self._lifted: set[int] = set()

    def lift(self) -> None:
        self._run(next(iter(self._blocks)))

    def _run(self, label: int | None) -> None:
        """Lifts blocks one after another, until control leaves the current construct."""
        declarations = self._frame.declarations
        declarations.nesting += 1
        while label is not None:
            block = self._blocks[label]
            if label in self._lifted:
                raise block.label.error(
                    "control flow is not structured: this block is entered from two constructs"
                )
            if declarations.nesting > 2 * MAX_NESTING:
                raise block.label.error(f"control flow and calls are nested more than {MAX_NESTING} deep")
            self._lifted.add(label)
            label = (
                self._loop(block) if block.is_loop else self._block(block, [*block.joins, *block.declared])
            )
        declarations.nesting -= 1

    def _block(self, block: BasicBlock, joins: Sequence[int]) -> int | None:
        """Lifts one block.

        Like each method that lifts a branch, it returns the block to go on with, if any.
        """
        for instruction in block.instructions:
            self._frame.lift(instruction, self._handlers)
        return self._branch(block, joins)

    def _branch(self, block: BasicBlock, joins: Sequence[int]) -> int | None:
        if joins:
            route = self._scoped(joins[-1:], lambda: self._branch(block, joins[:-1]))
            return self._after(route, joins[-1])
        frame, terminator = self._frame, block.terminator
        frame.turn_to(terminator)
        if terminator is block.label:
            raise terminator.error("this block does not end with a branch or a return")
        if not block.successors:
            frame.run(terminator, self._handlers)
            return None
        if len(set(block.successors)) == 1:
            return self._edge(block, block.successors[0])
        selector = frame.value(terminator.words[0])
        if block.cases:
            return self._switch(block, selector)
        if selector.type is not BOOL:
            raise terminator.error(f"the condition of a branch must be a boolean, not {selector.type}")
        if frame.folding and isinstance(selector, Constant):
            return self._edge(block, block.successors[0 if selector.bits else 1])
        return self._conditional(block, selector)

    def _conditional(self, block: BasicBlock, condition: Value) -> int | None:
        frame, (then, otherwise) = self._frame, block.successors
        is_selection = block.merge is not None and not block.is_loop
        if is_selection or not (then in self._routes or otherwise in self._routes):
            branch = frame.branch(condition)
            branch.hint = block.hint if is_selection else None
            for arm, label in zip(branch.blocks, block.successors, strict=True):
                with frame.inside(arm):
                    self._run(self._edge(block, label))
            return None
        if then not in self._routes or self._leaves_loop(otherwise):
            condition, then, otherwise = frame.negate(condition), otherwise, then
        with frame.when(condition):
            self._edge(block, then)
        return self._edge(block, otherwise)

    def _leaves_loop(self, label: int) -> bool:
        route = self._routes.get(label)
        return route is not None and route.op is Op.BREAK and isinstance(route.construct, Loop)

    def _loop(self, header: BasicBlock) -> int | None:
        merge, target = header.declared
        self._frame.turn_to(header.label)
        with self._frame.loop() as loop:
            loop.hint = header.hint
            out, onward = _Route(Op.BREAK, loop), _Route(Op.CONTINUE, loop)
            self._within({merge: out, target: onward}, lambda: self._block(header, header.joins))
        if onward.reached and target != header.label.id:
            with self._frame.inside(loop.continuing):
                self._within({merge: out}, lambda: self._continuing(header, target))
        _drop_last_exits(loop.body, onward)
        if not onward.exits and not terminates(loop.body):
            loop.body.extend(loop.continuing)
            loop.continuing.clear()
        return self._after(out, merge)

    def _continuing(self, header: BasicBlock, target: int) -> None:
        self._scoped([header.label.id], lambda: target)

    def _switch(self, block: BasicBlock, selector: Value) -> int | None:
        frame, cases = self._frame, block.cases
        if frame.folding and isinstance(selector, Constant):
            return self._edge(block, next(label for bits, label in cases if bits in (selector.bits, None)))
        labels: dict[int, list[int | None]] = defaultdict(list)
        for bits, label in cases:
            labels[label].append(bits)
        # A case can also be entered by falling through, so the phis of this edge cannot go inside it.
        for label in labels:
            self._store_phis(block, label)
        switch = Switch(VOID, Op.SWITCH, [selector], block.terminator, blocks=[], labels=[])
        switch.hint = None if block.is_loop else block.hint
        frame.keep(switch)
        heads = [label for label in labels if label not in self._routes]
        bodies: dict[int, Block] = {label: [] for label in labels}
        falls_to: dict[int, int] = {}
        fall = _Route(Op.BREAK, switch)
        self._routes |= dict.fromkeys(heads, fall)
        for label, body in bodies.items():
            with frame.inside(body):
                if self._routes[label] is not fall:
                    self._arrive(label)
                elif following := self._case(label, fall):
                    falls_to[label] = following
        for label in heads:
            del self._routes[label]
        for label in _case_order(block, list(labels), falls_to):
            switch.blocks.append(bodies[label])
            switch.labels.append(tuple(labels[label]))
        return None

    def _case(self, label: int, fall: _Route) -> int | None:
        """Lifts one case of a switch, and returns the case that it falls through to."""
        self._scoped((), lambda: label, fall)
        if len(fall.reached) > 1:
            raise self._blocks[label].label.error("this case falls through to two others")
        return max(fall.reached, default=None)

    def _scoped(
        self, labels: Sequence[int], lift: Callable[[], int | None], route: _Route | None = None
    ) -> _Route:
        """Lifts code from which a branch to any of `labels` skips to what follows it."""
        frame = self._frame
        scope = Construct(VOID, Op.SCOPE, [], frame.instruction, blocks=[[]])
        route = route or _Route(Op.BREAK, scope)
        route.construct, route.exits, route.reached = scope, set(), set()
        with frame.inside(scope.blocks[0]):
            self._within(dict.fromkeys(labels, route), lift)
        if _dissolve(scope, route):
            frame.block += scope.blocks[0]
        else:
            frame.keep(scope)
        return route

    def _within(self, ways: dict[int, _Route], lift: Callable[[], int | None]) -> None:
        outer = {label: self._routes[label] for label in ways if label in self._routes}
        self._routes |= ways
        self._run(lift())
        for label in ways:
            del self._routes[label]
        self._routes |= outer

    def _after(self, route: _Route, label: int) -> int | None:
        if route.reached:
            return self._arrive(label)
        if not terminates(self._frame.block):
            self._frame.emit(Op.UNREACHABLE, VOID)
        return None

    def _edge(self, source: BasicBlock, label: int) -> int | None:
        self._store_phis(source, label)
        return self._arrive(label)

    def _arrive(self, label: int) -> int | None:
        route = self._routes.get(label)
        if route is None:
            return label
        route.reached.add(label)
        route.exits.add(self._frame.exit(route.op, route.construct))
        return None

    def _store_phis(self, source: BasicBlock, label: int) -> None:
        """Sets the phis of an edge.

        They copy simultaneously, so every value is read before any is written.
        """
        frame, copies = self._frame, list[tuple[int, Variable, Value]]()
        for phi in self._blocks[label].phis:
            frame.turn_to(phi)
            incoming = dict(zip(phi.words[1::2], phi.words[::2], strict=True)).get(source.label.id)
            if incoming is None:
                raise phi.error("OpPhi has no value for one of the blocks that branch to it")
            definition = frame.index.definition(incoming, phi)
            if frame.is_pointer(incoming) and not frame.is_address(phi.id):
                copies += ((definition.position, *each) for each in self._index_copies(phi.id, incoming))
                continue
            variable = self._phi_variable(phi.id)
            if incoming != phi.id and definition.name != "OpUndef":
                value = _known_on_edge(source, label, incoming, frame.index) or frame.value(incoming)
                frame.require(value.type, variable.type, "each value")
                copies.append((definition.position, variable, value))
        # In the order of computation, each value can be printed inside its store.
        for _, variable, value in sorted(copies, key=lambda copy: copy[0]):
            frame.store(variable, value)
        frame.turn_to(source.terminator)

    def _index_copies(self, id: int, incoming: int) -> list[tuple[Variable, Value]]:
        """Lists the copies for a phi of pointers, which has a variable for each index that may differ."""
        frame, pointer = self._frame, self._frame.pointer(incoming)
        like, variables = frame.pointer_phis.setdefault(id, (pointer, {}))
        indices = free_indices(frame, pointer, like)
        return [(variables.setdefault(at, frame.local(each.type)), each) for at, each in indices.items()]

    def _phi_variable(self, id: int) -> Variable:
        frame = self._frame
        if id not in frame.phis:
            variable = frame.phis[id] = frame.local(frame.result_type(), frame.index.name(id))
            variable.relaxed = "RelaxedPrecision" in frame.index.decorations(id)
        return frame.phis[id]


def _known_on_edge(source: BasicBlock, label: int, id: int, index: Index) -> Value | None:
    """Returns the value of the branch's own condition, which `a && b` passes on where it skips `b`."""
    if source.terminator.name != "OpBranchConditional" or len(set(source.successors)) == 1:
        return None
    condition, holds = source.terminator.words[0], label == source.successors[0]
    test = index.definition(condition, source.terminator)
    if test.name == "OpLogicalNot" and test.words[0] == id:
        return constant(BOOL, not holds)
    return constant(BOOL, holds) if condition == id else None


def _case_order(block: BasicBlock, labels: list[int], falls_to: dict[int, int]) -> list[int]:
    order, fallen_into = [], set(falls_to.values())
    for label in labels:
        if label not in fallen_into:
            order.append(label)
            while order[-1] in falls_to and len(order) <= len(labels):
                order.append(falls_to[order[-1]])
    if sorted(order) != sorted(labels):
        raise block.terminator.error("the cases of this switch cannot be ordered by how they fall through")
    return order


def _dissolve(scope: Construct, route: _Route) -> bool:
    """Removes a scope's exits if it can, and returns whether it did."""
    body = scope.blocks[0]
    _drop_last_exits(body, route)
    constructs = [node for node in body if isinstance(node, Construct)] if route.exits else []
    if constructs == body[-1:] and body and isinstance(body[-1], Switch):
        for exit in route.exits:
            exit.target = body[-1]
        return True
    if route.exits:
        _drop_last_exits(body, route, _MOST_ELSE_LEVELS)
    return not route.exits


def _drop_last_exits(block: Block, route: _Route, else_levels: int = 0) -> None:
    """Removes the exits that end a block.

    With `else_levels`, `if (c) { exit } rest` first becomes `if (c) { exit } else { rest }`.
    """
    for position, node in enumerate(block[:-1] if else_levels else ()):
        if isinstance(node, Construct) and node.op is Op.IF:
            staying = [arm for arm in node.blocks if not terminates(arm)]
            if len(staying) == 1 and any(arm and arm[-1] in route.exits for arm in node.blocks):
                staying[0] += block[position + 1 :]
                del block[position + 1 :]
                break
    last = block[-1] if block else None
    if isinstance(last, Exit) and last in route.exits:
        route.exits.remove(last)
        block.pop()
    elif isinstance(last, Construct) and last.op in (Op.IF, Op.SCOPE) and route.exits:
        for inner in last.blocks:
            _drop_last_exits(inner, route, max(else_levels - 1, 0))
