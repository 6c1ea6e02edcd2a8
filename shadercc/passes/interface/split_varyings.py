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
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, Scattered, View, relocate
from shadercc.reflect.varyings import split, type_at_vertex


def split_varyings(shader: Shader, can_declare: Callable[[Variable], bool]) -> None:
    """Splits the varyings that `can_declare` rejects.

    That sees one vertex's part. Afterwards, an array of vertices is only used by element.
    """

    def is_leaf(variable: Variable) -> bool:
        one = replace(variable, type=variable.type.element) if variable.varying.arrayed else variable
        return bool(variable.varying.builtin) or can_declare(one)

    def view_of(variable: Variable, leaves: list[Variable]) -> Callable[[Location], View]:
        """Returns a function from a location, whose path is the vertex, to that vertex's view."""
        type = type_at_vertex(variable)
        if is_leaf(variable):
            leaves.append(variable)
            return lambda vertex: Direct(type, Location(variable, vertex.path))
        if (isinstance(type, Array) and type.specialised) or isinstance(variable.initializer, SpecConstant):
            cause = "this variable depends on a specialisation constant; fix it with the option 'constants'"
            raise unsupported(variable.origin, cause)
        parts = [view_of(part, leaves) for part in split(variable)]
        return lambda vertex: Scattered(type, lambda at: parts[at](vertex))

    def moved(variable: Variable) -> tuple[list[Variable], Finder]:
        leaves: list[Variable] = []
        at_vertex, whole = view_of(replace(variable), leaves), Location(variable)
        view = Elements(variable.type, whole, at_vertex) if variable.varying.arrayed else at_vertex(whole)
        return leaves, lambda _: view

    varyings = shader.variables(Storage.INPUT, Storage.OUTPUT)
    relocate(shader, {each: moved(each) for each in varyings if each.varying.arrayed or not is_leaf(each)})
