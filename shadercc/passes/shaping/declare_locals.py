"""Declares each local variable in the innermost block that needs it, with its first value if it can.

One that may carry a value from one iteration of a loop to the next is declared outside every loop.
"""

from dataclasses import dataclass

from shadercc.ir.nodes import Block, Construct, Declare, Loop, Node
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.statements import mentions
from shadercc.ir.types import VOID
from shadercc.ir.values import Storage, Variable
from shadercc.passes.runner import TakesStatements


@dataclass(slots=True)
class _Site:
    statement: Node
    block: Block
    outer: "_Site | None"
    depth: int


@TakesStatements
def declare_locals(shader: Shader) -> None:
    shader.ops.add(Op.DECLARE)
    for function in shader.functions:
        spans: dict[Variable, tuple[_Site, _Site]] = {}
        _find_uses(function.body, [], spans)
        before: dict[Node, list[Node]] = {}
        instead: dict[Node, Node] = {}
        for variable, (first, last) in spans.items():
            statement = first.statement
            if _defines(statement, variable):
                instead[statement] = Declare(
                    VOID, Op.DECLARE, statement.args, statement.origin, last_user=last.statement
                )
            else:
                declaration = Declare(VOID, Op.DECLARE, [variable], variable.origin, last_user=last.statement)
                before.setdefault(_outside_loops(first).statement, []).append(declaration)
        _insert(function.body, before, instead)


def _find_uses(block: Block, around: list[_Site], spans: dict[Variable, tuple[_Site, _Site]]) -> None:
    """Finds each variable's first and last use. `around` has the enclosing statements, outermost first."""
    outer, local = around[-1] if around else None, Storage.LOCAL
    for statement in block:
        around.append(_Site(statement, block, outer, len(around)))
        for value in mentions(statement):
            if isinstance(value, Variable) and value.storage is local:
                first = spans[value][0] if value in spans else around[-1]
                while first.outer and (
                    first.depth >= len(around) or first.block is not around[first.depth].block
                ):
                    first = first.outer
                spans[value] = first, around[first.depth]
        for inner in statement.blocks if isinstance(statement, Construct) else ():
            _find_uses(inner, around, spans)
        around.pop()


def _defines(statement: Node, variable: Variable) -> bool:
    is_store = statement.op is Op.STORE and statement.args[0] is variable
    return is_store and mentions(statement).count(variable) == 1


def _outside_loops(site: _Site) -> _Site:
    outer = site.outer
    while outer:
        site, outer = outer if isinstance(outer.statement, Loop) else site, outer.outer
    return site


def _insert(block: Block, before: dict[Node, list[Node]], instead: dict[Node, Node]) -> None:
    for statement in block:
        for inner in statement.blocks if isinstance(statement, Construct) else ():
            _insert(inner, before, instead)
    statements = block[:]
    block.clear()
    for statement in statements:
        if statement in before:
            block += before[statement]
        block.append(instead.get(statement, statement))
