"""Hands globals down the call graph, for targets that give them to the entry point alone.

    uniform U u; float f() { return u.x; }        float f(constant U& u) { return u.x; }

A parameter is the global's own variable, so the code that uses it stays as it is.
"""

from collections.abc import Callable

from shadercc.ir.nodes import Call, Function
from shadercc.ir.shader import Shader
from shadercc.ir.statements import mentions, walk_statements
from shadercc.ir.types import Value
from shadercc.ir.values import Storage, Variable
from shadercc.passes.runner import TakesStatements


@TakesStatements
def pass_globals(shader: Shader, is_passed: Callable[[Variable], bool]) -> None:
    """Adds the parameters. Expects callees before their callers. The entry point takes all, used or not."""
    passed: dict[Value, Variable] = {each: each.holder or each for each in shader.globals if is_passed(each)}
    everything = sorted(dict.fromkeys(passed.values()), key=_order)
    needs: dict[Function, list[Variable]] = {}
    for function in shader.functions:
        found: set[Variable] = set()
        for statement in walk_statements(function.body):
            for value in (statement, *mentions(statement)):
                if value in passed:
                    found.add(passed[value])
                elif isinstance(value, Call) and (value.inline or value is statement):
                    found.update(needs[value.function])
                    value.args += needs[value.function]
        needs[function] = [each for each in everything if each in found or function is shader.entry]
        function.parameters += needs[function]


def _order(variable: Variable) -> tuple[object, ...]:
    slot = variable.slot
    return variable.storage is not Storage.INPUT, (slot.register, slot.binding) if slot else ()
