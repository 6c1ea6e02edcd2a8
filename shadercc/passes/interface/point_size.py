"""Leaves out the point size, for APIs whose points are one pixel wide.

    gl_PointSize = 1.0;        (nothing)

Any other size would draw another picture, so it is refused unless the user allows that.
"""

from collections import defaultdict
from functools import cache

from shadercc.ir.departures import Departure
from shadercc.ir.effects import EffectsOf
from shadercc.ir.nodes import Node, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Scalar, Value
from shadercc.ir.values import Constant, Storage, Variable


def drop_point_size(shader: Shader, api: str) -> None:
    if size := shader.find_builtin("PointSize", Storage.OUTPUT):
        if _may_draw_points(shader) and (store := _store_of_other_size(shader, size)):
            cause = f"{api} draws points one pixel wide, whatever their size"
            shader.depart(Departure.POINT_SIZE, store.origin, cause, "draw quads")
        size.make_private()


def _may_draw_points(shader: Shader) -> bool:
    states_output = shader.stage in (Stage.GEOMETRY, Stage.MESH)
    return shader.primitives.output == "points" or not states_output


def _store_of_other_size(shader: Shader, size: Variable) -> Node | None:
    """An incoming size may be passed on, since the stage that wrote it has the same check."""
    effects, writers = EffectsOf(), defaultdict[object, list[Node]](list)
    for node in shader.nodes():
        for state in [root(node.args[0])] if node.op is Op.STORE else effects.of(node).writes:
            writers[state].append(node)
    followed = {size}

    @cache
    def is_one(value: Value | None) -> bool:
        if isinstance(value, Constant):  # Vulkan leaves the size 0 undefined, and initialisers give it
            return value.is_zero or (isinstance(value.type, Scalar) and value.number == 1)
        if not isinstance(value, Node) or value.op is not Op.LOAD:
            return value is None
        variable = root(value.args[0])
        if variable in followed or variable.varying.builtin == "PointSize":
            return True
        followed.add(variable)
        is_own = variable.storage in (Storage.LOCAL, Storage.PRIVATE)
        stores_one = (each.op is Op.STORE and is_one(each.args[1]) for each in writers[variable])
        return is_own and is_one(variable.initializer) and all(stores_one)

    return next((each for each in writers[size] if each.op is Op.STORE and not is_one(each.args[1])), None)
