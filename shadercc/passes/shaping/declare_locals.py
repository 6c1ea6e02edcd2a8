"""Declares each local variable in the innermost block that needs it, with its first value if it can.

One that may carry a value from one iteration of a loop to the next is declared outside every loop.
"""

from dataclasses import dataclass

from shadercc.ir.nodes import Block, Construct, Declare, Node
from shadercc.ir.ops import DECLARE, STORE, Op
from shadercc.ir.shader import Shader
from shadercc.ir.statements import variables_in
from shadercc.ir.types import VOID
from shadercc.ir.values import Storage, Variable
from shadercc.passes.runner import TakesStatements

_LOCAL = Storage.LOCAL  # Python 3.11 is slow to look up the member of an enum


@dataclass(slots=True, eq=False, repr=False)
class _Scope:
    block: Block
    outer: "_Scope | None"
    construct: Node | None  # the statement of the outer scope that holds this block
    current: Node | None = None  # the statement that the walk is in; None once it has left the block


@dataclass(slots=True, eq=False, repr=False)
class _Span:
    """The innermost scope with all uses of a variable, and its statements with the first and the last."""

    scope: _Scope
    first: Node
    last: Node
    is_defined: bool  # its first statement stores to all of it, and does not read it


@TakesStatements
def declare_locals(shader: Shader) -> None:
    shader.ops.add(Op.DECLARE)
    for function in shader.functions:
        spans: dict[Variable, _Span] = {}
        _find_uses(_Scope(function.body, None, None), spans)
        before: dict[Node, list[Node]] = {}
        instead: dict[Node, Node] = {}
        changed: set[_Scope] = set()
        for variable, span in spans.items():
            scope, first = span.scope, span.first
            if span.is_defined:
                instead[first] = Declare(VOID, DECLARE, first.args, first.origin, last_user=span.last)
            else:
                scope, first = _outside_loops(scope, first)
                declaration = Declare(VOID, DECLARE, [variable], variable.origin, last_user=span.last)
                before.setdefault(first, []).append(declaration)
            changed.add(scope)
        for scope in changed:
            _insert(scope.block, before, instead)


def _find_uses(scope: _Scope, spans: dict[Variable, _Span]) -> None:
    for statement in scope.block:
        scope.current = statement
        for variable in variables_in(statement):
            if variable in spans:
                span = spans[variable]
                if span.scope is not scope:
                    _widen(span)
                elif span.first is statement:
                    span.is_defined = False
                else:
                    span.last = statement
            elif variable.storage is _LOCAL:
                is_stored = statement.op is STORE and statement.args[0] is variable
                spans[variable] = _Span(scope, statement, statement, is_stored)
        if isinstance(statement, Construct):
            for inner in statement.blocks:
                _find_uses(_Scope(inner, scope, statement), spans)
    scope.current = None


def _widen(span: _Span) -> None:
    """Extends a span to the statement that the walk is in."""
    while span.scope.current is None:
        assert span.scope.outer and span.scope.construct
        span.first, span.is_defined = span.scope.construct, False
        span.scope = span.scope.outer
    span.last = span.scope.current


def _outside_loops(scope: _Scope, statement: Node) -> tuple[_Scope, Node]:
    inner = scope
    while inner.outer and inner.construct:
        if inner.construct.op is Op.LOOP:
            scope, statement = inner.outer, inner.construct
        inner = inner.outer
    return scope, statement


def _insert(block: Block, before: dict[Node, list[Node]], instead: dict[Node, Node]) -> None:
    statements = block.copy()
    block.clear()
    for statement in statements:
        if statement in before:
            block += before[statement]
        block.append(instead.get(statement, statement))
