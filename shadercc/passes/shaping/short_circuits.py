"""Recovers `&&` and `||` from the branches that front ends make of them.

bool t; if (a) { t = b; } else { t = false; } if (t) ...        if (a && b) ...
"""

from collections import Counter

from shadercc.ir.nodes import Block, Construct, Node
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.statements import mentions, negated, walk_statements
from shadercc.ir.types import BOOL, Value
from shadercc.ir.values import Constant, Storage, Variable
from shadercc.passes.runner import TakesStatements

_LONGEST_CHAIN = 48  # compilers limit the depth of an expression


@TakesStatements
def recover_short_circuits(shader: Shader) -> None:
    for function in shader.functions if Op.IF in shader.ops else ():
        statements = walk_statements(function.body)
        if any(each.args and each.args[0].type is BOOL and each.op is Op.STORE for each in statements):
            counts = Counter(each for node in statements for each in mentions(node) if each.type is BOOL)
            _recover(function.body, counts)


def _recover(block: Block, counts: Counter[Value]) -> None:
    nodes = block[:]
    block.clear()
    for node in nodes:
        for inner in node.blocks if isinstance(node, Construct) else ():
            _recover(inner, counts)
        if block and (found := _as_expression(block[-1], counts)) and _substitute(node, *found):
            block.pop()
        block.append(node)


def _as_expression(branch: Node, counts: Counter[Value]) -> tuple[Value, Node] | None:
    """Returns the variable that a branch only sets, and the expression that gives the same value."""
    if not isinstance(branch, Construct) or branch.op is not Op.IF:
        return None
    stores = [arm[0].args for arm in branch.blocks if len(arm) == 1 and arm[0].op is Op.STORE]
    if len(stores) != 2:
        return None
    (variable, second), (same, fixed), condition = *stores, branch.args[0]
    is_phi_temporary = (
        isinstance(variable, Variable) and variable.storage is Storage.LOCAL and not variable.name
    )
    if not (is_phi_temporary and variable is same and counts[variable] == 3 and isinstance(fixed, Constant)):
        return None
    if _chain_length(condition) >= _LONGEST_CHAIN:
        return None
    if fixed.bits:
        condition = negated(condition)
    return variable, Node(BOOL, Op.OR_ELSE if fixed.bits else Op.AND_THEN, [condition, second], inline=True)


def _chain_length(value: Value) -> int:
    length = 0
    while isinstance(value, Node) and value.inline and value.args:
        value, length = value.args[0], length + 1
    return length


def _substitute(statement: Node, variable: Value, expression: Node) -> bool:
    """Replaces the variable only if the statement reads it first of all, so that effects keep their order."""
    user, position = statement, 0
    if statement.op is Op.STORE and isinstance(statement.args[0], Variable):
        position = 1
    elif statement.op not in (Op.IF, Op.RETURN, Op.SELECT):
        return False
    while position < len(user.args):
        first = user.args[position]
        if not isinstance(first, Node) or not first.inline:
            break
        if first.op is Op.LOAD and first.args[0] is variable:
            user.args[position] = expression
            return True
        if first.op not in (Op.NOT, Op.AND, Op.OR, Op.AND_THEN, Op.OR_ELSE, Op.SELECT):
            break
        user, position = first, 0
    return False
