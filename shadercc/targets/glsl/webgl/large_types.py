"""What the passes share that store a variable in another shape, because WebGL cannot declare its type."""

from collections.abc import Callable

from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Struct, Type, Value
from shadercc.ir.values import Constant, Storage, Variable
from shadercc.passes.control.inline_calls import inline_calls


def expose_values(shader: Shader, is_too_large: Callable[[Type], bool]) -> list[Value]:
    """Returns the constants and the local and private variables of such types.

    So that views see every use, functions that take or return one are inlined, and initialisers are stored.
    """
    ends = {
        function.body[-1]
        for function in shader.functions
        if any(map(is_too_large, (function.result, *(each.type for each in function.parameters))))
    }
    if ends:
        inline_calls(shader, ends.__contains__)
    operands = dict.fromkeys(
        arg for node in shader.nodes() for arg in node.args if type(arg.type) in (Array, Struct)
    )
    found = [each for each in operands if _is_own(each) and is_too_large(each.type)]
    with at_start(shader) as builder:
        for each in found:
            if isinstance(each, Variable) and each.initializer:
                builder.store(each, each.initializer)
                each.initializer = None
    return found


def _is_own(value: Value) -> bool:
    if isinstance(value, Variable):
        return value.storage in (Storage.LOCAL, Storage.PRIVATE)
    return isinstance(value, Constant)
