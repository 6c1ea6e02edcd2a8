"""Splits stage inputs and outputs into variables that the target can declare.

    out Block { vec4 color; vec2 uv; } v;        out vec4 v_color; out vec2 v_uv;

Built-in blocks such as gl_PerVertex fall apart the same way.
"""

from collections.abc import Callable

from shadercc.ir.nodes import unsupported
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array
from shadercc.ir.values import SpecConstant, Storage, Variable
from shadercc.passes.views import Direct, Finder, Location, Scattered, View, relocate
from shadercc.reflect.varyings import split


def split_varyings(shader: Shader, can_declare: Callable[[Variable], bool]) -> None:
    def view_of(variable: Variable, leaves: list[Variable]) -> View:
        if variable.varying.builtin or can_declare(variable):
            leaves.append(variable)
            return Direct(variable.type, Location(variable))
        is_open = isinstance(variable.type, Array) and variable.type.specialised
        if is_open or isinstance(variable.initializer, SpecConstant):
            cause = "this variable depends on a specialisation constant; fix it with the option 'constants'"
            raise unsupported(variable.origin, cause)
        return Scattered(variable.type, [view_of(part, leaves) for part in split(variable)].__getitem__)

    def moved(variable: Variable) -> tuple[list[Variable], Finder]:
        leaves: list[Variable] = []
        view = view_of(variable, leaves)
        return leaves, lambda _: view

    varyings = shader.variables(Storage.INPUT, Storage.OUTPUT)
    relocate(
        shader, {each: moved(each) for each in varyings if not (each.varying.builtin or can_declare(each))}
    )
