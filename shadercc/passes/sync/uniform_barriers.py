"""Has every invocation reach every barrier, for compilers that reject one which some invocations might skip.

    if (id >= n) { return; } a(); barrier(); b();
    if (id >= n) { next_section = 1; } else { a(); } barrier(); if (next_section == 0) { b(); }

The code between barriers is cut into numbered sections. An exit notes the section at which its invocation
goes on, and the invocation skips those before it. A loop with a barrier runs while any invocation is in it.
"""

from collections import defaultdict
from collections.abc import Hashable
from itertools import takewhile

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Barrier, Block, Construct, Exit, Loop, Node, Switch, terminates, walk
from shadercc.ir.ops import TERMINATORS, Op
from shadercc.ir.rewrite import at_start, rewrite_block
from shadercc.ir.scopes import hoist_escaping_values
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, VOID, Value
from shadercc.ir.values import Storage, Variable, constant, zero
from shadercc.passes.control.inline_calls import inline_calls

_END = "end"


def waits_for_workgroup(node: Node) -> bool:
    return isinstance(node, Barrier) and node.waits_for == "workgroup"


def make_barriers_unconditional(shader: Shader) -> None:
    inline_calls(shader, waits_for_workgroup)
    body, sections = shader.entry.body, _Sections(shader)
    shader.entry.body = sections.cut(body)
    hoist_escaping_values(shader, shader.entry.body)
    if sections.votes:
        with at_start(shader) as builder:
            for vote, passes in sections.votes:
                builder.store(vote, zero(UINT))
                builder.store(passes, zero(UINT))
            _wait(builder)


def _wait(builder: Builder) -> None:
    scope = "workgroup"
    builder.add(Barrier(VOID, Op.BARRIER, [], waits_for=scope, visible_to=scope, memories=frozenset({scope})))


class _Sections(Builder):
    def __init__(self, shader: Shader) -> None:
        super().__init__(shader, [], shader.entry.origin)
        self.votes: list[tuple[Variable, Variable]] = []  # for each loop, with its count of passes
        self._next = self.local(UINT, "next_section")
        self._number = 0
        self._may_skip = False
        self._section: Block = []
        self._with_barriers: set[Node] = set()
        self._awaiting: dict[Hashable, list[Node]] = defaultdict(list)  # nodes whose last operand is a label

    def cut(self, body: Block) -> Block:
        self._find_barriers(body)
        self.store(self._next, zero(UINT))
        self._add(body[:-1] if body[-1].op is Op.RETURN else body)
        self._arrive(_END)
        self.emit(Op.RETURN, VOID)
        return self.block

    def _find_barriers(self, block: Block) -> bool:
        for node in block:
            inner = [self._find_barriers(each) for each in node.blocks] if isinstance(node, Construct) else []
            if any(inner) or waits_for_workgroup(node):
                self._with_barriers.add(node)
        return not self._with_barriers.isdisjoint(block)

    def _add(self, block: Block) -> None:
        for node in block:
            if node not in self._with_barriers:
                self._section.append(node)
            elif isinstance(node, Loop):
                self._loop(node)
            elif isinstance(node, Construct):
                self._branch(node)
            else:
                self._finish_section()
                self.keep(node)

    def _branch(self, node: Construct) -> None:
        """Puts a branch's blocks one after another. The branch stays only to choose the one to start at."""
        blocks, end = node.blocks, (Op.BREAK, node)
        starts = [Construct(VOID, Op.SCOPE, [], blocks=[]) for _ in blocks]
        if node.op is not Op.SCOPE:
            if isinstance(node, Switch) and not any(None in each for each in node.labels):
                node.labels = [*node.labels, (None,)]
                starts.append(node)
            self._with_barriers.update(starts)
            jumps: list[Block] = [[Exit(VOID, Op.BREAK, [], node.origin, target=each)] for each in starts]
            chooser = node.with_args(node.args)
            if isinstance(chooser, Switch):
                chooser.blocks = jumps
            else:
                chooser.args, chooser.blocks = [self._negated(node.args[0])], [jumps[1], []]
            self._section.append(chooser)
        for start, block in zip(starts, blocks, strict=False):
            self._arrive((Op.BREAK, start))
            self._add(block)
            if node.op is Op.IF and block is blocks[0] and blocks[1] and not terminates(self._section):
                self._section.append(Exit(VOID, Op.BREAK, [], node.origin, target=node))
        self._arrive(end)

    def _negated(self, condition: Value) -> Value:
        with self.inside(self._section):
            return self.negate(condition)

    def _loop(self, loop: Loop) -> None:
        self._finish_section()
        self._may_skip = True
        start = list(takewhile(lambda node: node not in self._with_barriers, loop.body))
        with self.loop() as shared_loop:
            self._add(start)
            self._finish_section()
            self._leave_together(loop, shared_loop)
            self._add(loop.body[len(start) :])
            self._arrive((Op.CONTINUE, loop))
            self._add(loop.continuing)
            self._finish_section()
            with self.when(self._is_in(loop)):
                self.store(self._next, zero(UINT))
        self._arrive((Op.BREAK, loop))

    def _leave_together(self, loop: Loop, shared_loop: Loop) -> None:
        """Builds the vote that ends a loop.

        Those that are still in it write the iteration's number, so the vote needs no clearing.
        """
        vote = self.shader.add(Variable(UINT, Storage.WORKGROUP, name="last_needed_pass"))
        passes = self.local(UINT, "passes")
        self.votes.append((vote, passes))
        self.store(passes, self.op(Op.ADD, self.load(passes), 1))
        with self.when(self._is_in(loop)):
            self.store(vote, self.load(passes))
        _wait(self)
        with self.when(self.test(Op.NE, self.load(vote), self.load(passes))):
            self.exit(Op.BREAK, shared_loop)

    def _is_in(self, loop: Loop) -> Value:
        test = self.test(Op.LT, self.load(self._next), 0)
        assert isinstance(test, Node)
        self._awaiting[Op.BREAK, loop].append(test)
        return test

    def _arrive(self, label: Hashable) -> None:
        if label in self._awaiting or any(self._label(each) == label for each in walk(self._section)):
            self._finish_section()
            self._number += 1
            for node in self._awaiting.pop(label):
                node.args[-1] = constant(UINT, self._number)
        elif label == _END:
            self._finish_section()

    def _label(self, node: Node) -> Hashable:
        """Returns where a node leaves its section for, if it does."""
        if isinstance(node, Exit):
            return (node.op, node.target) if node.target in self._with_barriers else None
        return _END if node.op in TERMINATORS else None

    def _finish_section(self) -> None:
        section, self._section = self._section, []
        scope = Construct(VOID, Op.SCOPE, [], self.origin, blocks=[section])

        def leave(builder: Builder, node: Node) -> Value | None:
            if (label := self._label(node)) is None:
                return None
            self._awaiting[label].append(builder.keep(Node(VOID, Op.STORE, [self._next, zero(UINT)])))
            return builder.exit(Op.BREAK, scope)

        has_exits = any(self._label(each) is not None for each in walk(section))
        rewrite_block(self.shader, section, dict.fromkeys(TERMINATORS, leave))
        self.shader.ops.add(Op.SCOPE)
        code: Block = [scope] if has_exits else section
        if code and self._may_skip:
            with self.when(self.test(Op.LE if self._number else Op.EQ, self.load(self._next), self._number)):
                self.block += code
        else:
            self.block += code
        self._may_skip |= has_exits
