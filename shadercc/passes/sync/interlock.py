"""Puts a critical section where targets want it: once, in the entry point, outside all control flow.

One that is anywhere else grows to the whole shader, which only orders more than was asked for.
"""

from collections.abc import Callable

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Function, Node, walk
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID

_SECTION = [Op.BEGIN_INTERLOCK, Op.END_INTERLOCK]


def always_run(shader: Shader, is_wanted: Callable[[Node], bool]) -> bool:
    """Returns whether each wanted node is a statement of the entry point itself, with no return before it."""
    plain = 0
    for statement in shader.entry.body:
        if any(each.op is Op.RETURN for each in walk([statement])):
            break
        plain += is_wanted(statement)
    return plain == sum(map(is_wanted, shader.nodes()))


def widen_interlock(shader: Shader) -> None:
    found = [each.op for each in shader.find(*_SECTION)]
    if not found or (found == _SECTION and always_run(shader, lambda node: node.op in _SECTION)):
        return
    rewrite(shader, dict.fromkeys(_SECTION, lambda _, __: NOTHING))
    body, shader.entry = shader.entry, Function(shader.entry.name, origin=shader.entry.origin)
    builder, body.name = Builder(shader, shader.entry.body, body.origin), "interlocked"
    builder.emit(Op.BEGIN_INTERLOCK, VOID)
    builder.call(body, [])
    builder.emit(Op.END_INTERLOCK, VOID)
    builder.emit(Op.RETURN, VOID)
    shader.functions.append(shader.entry)
