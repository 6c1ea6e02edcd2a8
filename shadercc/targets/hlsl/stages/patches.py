"""Settles what Direct3D wants to be told of a patch, and SPIR-V leaves to the pipeline or the other stage.

The module comes first, then its program, then the options. What is still open is assumed, with a warning.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import indices, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import INT, Value
from shadercc.ir.values import Constant, Storage, constant
from shadercc.passes.interface.computed_builtins import compute_builtins
from shadercc.targets.hlsl.model import Model
from shadercc.targets.options import HlslOptions

_MOST_POINTS = 32  # also the length that glslang gives to arrays of unknown length
_CORNERS = {"triangles": 3, "quads": 4, "isolines": 2}
_IN_PROGRAM = "build both tessellation stages as a program, or set"


def settle_patches(shader: Shader, model: Model, options: HlslOptions) -> None:
    if shader.stage not in (Stage.TESSELLATION_CONTROL, Stage.TESSELLATION_EVALUATION):
        return
    _settle_tessellator(shader, options)
    said = shader.primitives
    if shader.stage is Stage.TESSELLATION_CONTROL:
        if not said.vertices:
            cause = "a hull shader that does not count its control points"
            raise model.refuse(shader.entry.origin, cause, "a program of both tessellation stages")
        count = options.patch_vertices or _count(shader, said.vertices, "set 'patch_vertices'")
    else:
        count = said.vertices or options.control_points or 0
        count = count or _count(shader, _CORNERS[said.input], f"{_IN_PROGRAM} 'control_points'")
        shader.primitives = said._replace(vertices=count)
    if not 0 < count <= _MOST_POINTS or shader.primitives.vertices > _MOST_POINTS:
        raise model.refuse(shader.entry.origin, "a patch of this size", f"1 to {_MOST_POINTS} control points")
    shader.patch_vertices = count

    def size(_: Builder) -> Value:
        return constant(INT, count)

    compute_builtins(shader, {"PatchVertices": size})


def _settle_tessellator(shader: Shader, options: HlslOptions) -> None:
    def settled(said: str, name: str, given: str, usual: str) -> str:
        if not said and given == "auto":
            what = f"the tessellation's {name} is not stated here, so it is taken to be '{usual}'"
            shader.warn(shader.entry.origin, f"{what}; {_IN_PROGRAM} 'tessellation_{name}'")
        return said or (usual if given == "auto" else given)

    said = shader.primitives
    said = said._replace(
        input=settled(said.input, "domain", options.tessellation_domain, _likely_domain(shader))
    )
    if shader.stage is Stage.TESSELLATION_CONTROL:
        said = said._replace(spacing=settled(said.spacing, "spacing", options.tessellation_spacing, "equal"))
        if options.tessellation_point_mode:
            said = said._replace(output="points")
        if said.input != "isolines" and said.output != "points":
            said = said._replace(
                winding=settled(said.winding, "winding", options.tessellation_winding, "ccw")
            )
    shader.primitives = said


def _likely_domain(shader: Shader) -> str:
    """By the levels that are written."""
    outer, inner = (_reach(shader, Op.STORE, name) for name in ("TessLevelOuter", "TessLevelInner"))
    return "quads" if outer > 3 or inner > 1 else "isolines" if outer == 2 and not inner else "triangles"


def _reach(shader: Shader, op: Op, builtin: str) -> int:
    """How many elements of a built-in array the accesses are seen to need."""
    places = (each.args[0] for each in shader.nodes() if each.op is op)
    paths = ((each, indices(each)) for each in places if root(each).varying.builtin == builtin)
    return max((_past(path[0]) if path else place.type.count for place, path in paths), default=0)


def _past(index: Value) -> int:
    return index.bits + 1 if isinstance(index, Constant) else 0


def _count(shader: Shader, usual: int, remedy: str) -> int:
    """Of the control points that come in. Modules made from HLSL tell it by their arrays."""
    inputs = [each for each in shader.variables(Storage.INPUT) if each.varying.arrayed]
    if lengths := [each.type.count for each in inputs if each.type.count != _MOST_POINTS]:
        return max(lengths)
    loads = (each.args[0] for each in shader.nodes() if each.op is Op.LOAD)
    count = max([usual, *(_past(indices(each)[0]) for each in loads if root(each) in inputs)])
    what = f"the size of the incoming patch is not stated here, so it is taken to be {count}"
    shader.warn(shader.entry.origin, f"{what}; {remedy}")
    return count
