"""Splits stage inputs and outputs into variables that the target can declare.

    out Block { vec4 color; vec2 uv; } v;        out vec4 v_color; out vec2 v_uv;

Built-in blocks such as gl_PerVertex fall apart the same way.
"""

from collections.abc import Callable
from dataclasses import replace

from shadercc.ir.nodes import unsupported
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array
from shadercc.ir.values import SpecConstant, Storage, Variable
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, Scattered, View, always, relocate
from shadercc.reflect.varyings import split, type_at_vertex


def split_varyings(shader: Shader, can_declare: Callable[[Variable], bool]) -> None:
    """Splits the varyings that `can_declare` rejects.

    That sees one vertex's part. Afterwards, an array of vertices is only used by element.
    """
    varyings = shader.variables(Storage.INPUT, Storage.OUTPUT)
    chosen = [each for each in varyings if each.varying.arrayed or not _is_leaf(each, can_declare)]
    relocate(shader, {each: _moved(each, can_declare) for each in chosen})


def _is_leaf(variable: Variable, can_declare: Callable[[Variable], bool]) -> bool:
    one = replace(variable, type=variable.type.element) if variable.varying.arrayed else variable
    return bool(variable.varying.builtin) or can_declare(one)


def _moved(variable: Variable, can_declare: Callable[[Variable], bool]) -> tuple[list[Variable], Finder]:
    leaves: list[Variable] = []
    at_vertex, whole = _view_of(variable.copy(), can_declare, leaves), Location(variable)
    view = Elements(variable.type, whole, at_vertex) if variable.varying.arrayed else at_vertex(whole)
    return leaves, always(view)


def _view_of(
    variable: Variable, can_declare: Callable[[Variable], bool], leaves: list[Variable]
) -> Callable[[Location], View]:
    """Returns a function from a location, whose path is the vertex, to that vertex's view."""
    type = type_at_vertex(variable)
    if _is_leaf(variable, can_declare):
        leaves.append(variable)
        return lambda vertex: Direct(type, Location(variable, vertex.path))
    if (isinstance(type, Array) and type.specialised) or isinstance(variable.initializer, SpecConstant):
        cause = "this variable depends on a specialisation constant; fix it with the option 'constants'"
        raise unsupported(variable.origin, cause)
    parts = [_view_of(part, can_declare, leaves) for part in split(variable)]
    return lambda vertex: Scattered(type, lambda at: parts[at](vertex))
