"""Narrows private globals, which cost a parameter in MSL and are never uniform in WGSL.

One that is never written becomes read-only, to be printed as a constant. One that only the entry point
mentions becomes a local variable.
"""

from collections import defaultdict

from shadercc.ir.nodes import Function, find, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.types import Foreign, Opaque, Value, innermost
from shadercc.ir.values import Storage, zero


def narrow_private_variables(shader: Shader) -> None:
    """Narrows each private variable that it can. Expects initialisers to be constants."""
    # What is not plain data changes without being stored to.
    private = shader.variables(Storage.PRIVATE)
    variables = [each for each in private if not isinstance(innermost(each.type), Opaque | Foreign)]
    if not variables:
        return
    users: dict[Value, set[Function]] = defaultdict(set)
    written = set()
    for function in shader.functions:
        for node in find([function.body], (Op.LOAD, Op.STORE)):
            users[variable := root(node.args[0])].add(function)
            if node.op is Op.STORE:
                written.add(variable)
    with at_start(shader) as builder:
        for variable in variables:
            if variable not in written:
                variable.qualifiers |= {"readonly"}
                variable.initializer = variable.initializer or zero(variable.type)
            elif users[variable] == {shader.entry}:
                shader.globals.remove(variable)
                if variable.initializer:
                    builder.store(variable, variable.initializer)
                variable.storage, variable.initializer = Storage.LOCAL, None
