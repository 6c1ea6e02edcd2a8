"""Indexes the clip and cull distances of a primitive's vertices by constants, so that they need no length.

That would take redeclaring gl_PerVertex, which OpenGL links only with the same block in the other stage.

gl_in[v].gl_ClipDistance[i]        i == 1 ? gl_in[v].gl_ClipDistance[1] : gl_in[v].gl_ClipDistance[0]
"""

from copy import copy

from shadercc.ir.shader import Shader
from shadercc.ir.values import Variable
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, Scattered, View, relocate


def index_distances_by_constants(shader: Shader) -> None:
    arrayed = (each for each in shader.globals if each.varying.arrayed)
    relocate(shader, {e: _moved(e) for e in arrayed if e.varying.builtin in ("ClipDistance", "CullDistance")})


def _moved(variable: Variable) -> tuple[list[Variable], Finder]:
    new, distances = copy(variable), variable.type.element

    def of_vertex(vertex: Location) -> View:
        return Scattered(distances, lambda index: Direct(distances.element, vertex.at(index)))

    return [new], lambda _: Elements(new.type, Location(new), of_vertex)
