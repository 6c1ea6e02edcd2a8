"""Finds the specialisation constants that set the lengths of arrays, which few targets can leave open."""

from collections.abc import Iterable

from shadercc.ir.nodes import Node
from shadercc.ir.ops import PLACES, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Type, Value, contained
from shadercc.ir.values import SpecConstant, Variable


def types_in_code(shader: Shader) -> set[Type]:
    """Returns the types of all values and local variables."""
    values = [each for node in shader.nodes() for each in (node, *node.args)]
    values += (each for function in shader.functions for each in function.parameters)
    return {
        each.type
        for each in values
        if not (isinstance(each, Variable) and each.is_global)
        and not (isinstance(each, Node) and each.op in PLACES)
    }


def ids_in_lengths(shader: Shader, types: Iterable[Type]) -> set[int]:
    arrays = {each for type in types for each in contained(type) if isinstance(each, Array)}
    return ids_in(shader, (each.specialised for each in arrays if each.specialised))


def ids_in(shader: Shader, constants: Iterable[Value]) -> set[int]:
    waiting = list(constants)
    definitions = {node.args[0]: node.args[1] for node in shader.definitions if node.op is Op.DEFINE}
    found = set()
    while waiting:
        if (value := waiting.pop()) not in found:
            found.add(value)
            waiting += value.args if isinstance(value, Node) else ()
            waiting += value.parts if isinstance(value, SpecConstant) else ()
            waiting += [definitions[value]] if value in definitions else ()
    return {each.id for each in found if isinstance(each, SpecConstant) and each.id is not None}
