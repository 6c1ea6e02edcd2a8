"""Declares a stage's inputs and outputs as the members of two structs, the second of which it returns.

in vec2 uv; out vec4 color; void main() { color = f(uv); }
StageOutput main(StageInput in) { out.color = f(in.uv); return out; }
"""

from collections import defaultdict
from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite_block
from shadercc.ir.shader import VERTEX_STAGES, Shader, Stage
from shadercc.ir.types import FLOAT, Foreign, Scalar, Varying, Vector, vector
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.views import Direct, Finder, Location, Scattered, View, relocate


def is_between_stages(shader: Shader, variable: Variable) -> bool:
    return (variable.storage is Storage.OUTPUT) == (shader.stage in (*VERTEX_STAGES, Stage.MESH))


def merge_components(shader: Shader, between_stages: bool, widens_colours: bool = True) -> None:
    """Makes one variable of those that share a location. A widened colour has four components."""
    locations: dict[object, list[Variable]] = defaultdict(list)
    for variable in shader.variables(Storage.INPUT, Storage.OUTPUT):
        varying = variable.varying
        if not varying.builtin and (between_stages or not is_between_stages(shader, variable)):
            locations[variable.storage, varying.location, varying.index].append(variable)
    moved: dict[Variable, tuple[list[Variable], Finder]] = {}
    for first, *others in locations.values():
        if not all(isinstance(each.type, Scalar | Vector) for each in (first, *others)):
            continue
        is_colour = widens_colours and shader.stage is Stage.FRAGMENT and first.storage is Storage.OUTPUT
        count = 4 if is_colour else max(each.varying.component + each.type.count for each in (first, *others))
        if others or count != first.type.count:
            name = "_".join(each.name for each in (first, *others) if each.name)
            type, varying = vector(first.type.scalar, count), replace(first.varying, component=0)
            whole = replace(first, type=type, varying=varying, name=name)
            moved |= {each: ([whole], _components(each, whole)) for each in (first, *others)}
    relocate(shader, moved)


def _components(part: Variable, whole: Variable) -> Finder:
    def component(at: int) -> View:
        return Direct(part.type.scalar, Location(whole, (part.varying.component + at,)))

    return lambda _: Scattered(part.type, component) if part.type.count > 1 else component(0)


def require_position(shader: Shader) -> None:
    if shader.stage in VERTEX_STAGES and not shader.find_builtin("Position", Storage.OUTPUT):
        shader.add(Variable(vector(FLOAT, 4), Storage.OUTPUT, varying=Varying(builtin="Position")))


def gather_stage_variables(shader: Shader) -> None:
    """Gives inputs and outputs their holders, except built-in inputs. Runs after all that adds a return."""
    given = Variable(Foreign("StageInput"), Storage.INPUT, name="in")
    for variable in shader.variables(Storage.INPUT):
        variable.holder = None if variable.varying.builtin else given
    if not shader.variables(Storage.OUTPUT) or shader.stage is Stage.MESH:  # which returns nothing
        return
    result = shader.add(Variable(Foreign("StageOutput"), Storage.PRIVATE, name="out"))
    for variable in shader.variables(Storage.OUTPUT):
        variable.holder = result

    def returned(builder: Builder, node: Node) -> None:
        node.args = [builder.load(result)]

    rewrite_block(shader, shader.entry.body, {Op.RETURN: returned})
    shader.entry.result = result.type
