"""Recovers `for`, `while` and `do` loops. It expects local variables to be declared.

    int i = 0; loop { if (i >= n) break; ... i++; }        for (int i = 0; i < n; i++) { ... }

A continuing block that cannot be a `for` loop's last clause runs at the top, except in the first iteration.
"""

from shadercc.ir.nodes import Block, Construct, Declare, Exit, Loop, Node, is_store, root
from shadercc.ir.ops import TERMINATORS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.statements import is_exit_test, mentions, negated, walk_statements
from shadercc.ir.types import BOOL, VOID, Value
from shadercc.ir.values import Constant, Storage, Variable, constant, zero
from shadercc.passes.runner import TakesStatements


@TakesStatements
def recover_loops(shader: Shader, has_continuing: bool = False, has_plain_steps: bool = False) -> None:
    """Shapes each loop.

    With `has_continuing`, the target has such a block, whose only exit may be a last test.

    With `has_plain_steps`, the last clause of a loop with a `continue` sets only the invocation's own
    variables. FXC copies that clause to each `continue`, and may lose a copy's store to memory.
    """
    if Op.LOOP in shader.ops:
        shader.ops |= {Op.IF, Op.STORE}
        for function in shader.functions:
            _visit(function.body, set(), has_continuing, has_plain_steps)


def _visit(block: Block, continued: set[Construct], has_continuing: bool, has_plain_steps: bool) -> None:
    nodes = block[:]
    block.clear()
    for node in nodes:
        if isinstance(node, Exit) and node.op is Op.CONTINUE:
            continued.add(node.target)
        for inner in node.blocks if isinstance(node, Construct) else ():
            _visit(inner, continued, has_continuing, has_plain_steps)
        if isinstance(node, Loop):
            if has_plain_steps and node in continued and any(map(_may_write_memory, node.continuing)):
                continue_at_top(node)
            else:
                _shape(node, node in continued, block, has_continuing)
        block.append(node)


def _may_write_memory(node: Node) -> bool:
    if node.op is Op.STORE:
        return root(node.args[0]).storage not in (Storage.LOCAL, Storage.PRIVATE)
    return is_store(node) or node.op is Op.CALL


def _shape(loop: Loop, has_continue: bool, before: Block, has_continuing: bool) -> None:
    body, continuing = loop.body, loop.continuing
    if len(continuing) == 1 and is_exit_test(continuing[0], loop):
        loop.args, loop.tests_last = [negated(continuing.pop().args[0])], True
    elif not all(is_store(node) or (node.op is Op.CALL and node.type is VOID) for node in continuing):
        if not has_continuing or _exits_early(loop):
            continue_at_top(loop)
    elif body and is_exit_test(body[0], loop):
        loop.args = [negated(body.pop(0).args[0])]
        tested = set(mentions(loop))
        if (
            not continuing
            and not has_continue
            and body
            and _is_step(body[-1], tested)
            and _stands_alone(body)
        ):
            continuing.append(body.pop())
        steps = [node.args[0] for node in continuing if _is_step(node, tested)]
        loop.start = _take_declaration(steps[0], loop, before) if steps else None
    elif (
        not continuing and not has_continue and body and is_exit_test(body[-1], loop) and _stands_alone(body)
    ):
        loop.args, loop.tests_last = [negated(body.pop().args[0])], True


def _exits_early(loop: Loop) -> bool:
    block = loop.continuing
    nodes = walk_statements(block[:-1] if is_exit_test(block[-1], loop) else block)
    return any(
        node.op in TERMINATORS and not (isinstance(node, Exit) and node.target in nodes) for node in nodes
    )


def _is_step(node: Node, tested: set[Value]) -> bool:
    if node.op is not Op.STORE or node.args[0] not in tested:
        return False
    return sum(each is node.args[0] for each in mentions(node)) > 1


def _stands_alone(body: Block) -> bool:
    """Returns whether the last statement needs nothing that the body declares."""
    declared = {node.args[0] if isinstance(node, Declare) else node for node in body}
    return declared.isdisjoint(mentions(body[-1]))


def _take_declaration(counter: Value, loop: Loop, before: Block) -> Node | None:
    """Takes the counter's declaration. It may move past those of constants, which neither read nor write."""
    for position in reversed(range(len(before))):
        node = before[position]
        if not isinstance(node, Declare):
            break
        if node.args[0] is counter:
            return before.pop(position) if len(node.args) == 2 and node.last_user is loop else None
        if not all(isinstance(value, Constant) for value in node.args[1:]):
            break
    return None


def continue_at_top(loop: Loop) -> None:
    again = Variable(BOOL, name="again")
    loop.start = Declare(VOID, Op.DECLARE, [again, zero(BOOL)], last_user=loop)
    is_again = Node(BOOL, Op.LOAD, [again], inline=True)
    loop.body.insert(0, Construct(VOID, Op.IF, [is_again], blocks=[loop.continuing, []], is_statement=True))
    loop.blocks[1] = [Node(VOID, Op.STORE, [again, constant(BOOL, 1)], is_statement=True)]
