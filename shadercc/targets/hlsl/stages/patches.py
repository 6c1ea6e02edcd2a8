"""Determines patch properties that Direct3D requires, and SPIR-V leaves to the pipeline or another stage.

The module takes precedence, then its program, then the options. The rest is assumed, with a warning.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import indices, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import INT, Value
from shadercc.ir.values import Constant, Storage, constant
from shadercc.passes.interface.computed_builtins import compute_builtins
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.options import HlslOptions

_MAX_POINTS = 32  # also the length that glslang gives to arrays of unknown length
_CORNERS = {"triangles": 3, "quads": 4, "isolines": 2}
_IN_PROGRAM = "build both tessellation stages as a program, or set"


def resolve_patches(shader: Shader, model: ShaderModel, options: HlslOptions) -> None:
    if shader.stage not in (Stage.TESSELLATION_CONTROL, Stage.TESSELLATION_EVALUATION):
        return
    _resolve_tessellator(shader, options)
    stated = shader.primitives
    if shader.stage is Stage.TESSELLATION_CONTROL:
        if not stated.vertices:
            cause = "a hull shader that does not count its control points"
            raise model.refuse(shader.entry.origin, cause, "a program of both tessellation stages")
        count = options.patch_vertices or _incoming_points(shader, stated.vertices, "set 'patch_vertices'")
    else:
        count = stated.vertices or options.control_points or 0
        count = count or _incoming_points(shader, _CORNERS[stated.input], f"{_IN_PROGRAM} 'control_points'")
        shader.primitives = stated._replace(vertices=count)
    if not 0 < count <= _MAX_POINTS or shader.primitives.vertices > _MAX_POINTS:
        raise model.refuse(shader.entry.origin, "a patch of this size", f"1 to {_MAX_POINTS} control points")
    shader.patch_vertices = count

    def size(_: Builder) -> Value:
        return constant(INT, count)

    compute_builtins(shader, {"PatchVertices": size})


def _resolve_tessellator(shader: Shader, options: HlslOptions) -> None:
    def resolve(stated: str, name: str, given: str, default: str) -> str:
        if not stated and given == "auto":
            what = f"the tessellation's {name} is not stated here, so it is taken to be '{default}'"
            shader.warn(shader.entry.origin, f"{what}; {_IN_PROGRAM} 'tessellation_{name}'")
        return stated or (default if given == "auto" else given)

    stated = shader.primitives
    stated = stated._replace(
        input=resolve(stated.input, "domain", options.tessellation_domain, _likely_domain(shader))
    )
    if shader.stage is Stage.TESSELLATION_CONTROL:
        stated = stated._replace(
            spacing=resolve(stated.spacing, "spacing", options.tessellation_spacing, "equal")
        )
        if options.tessellation_point_mode:
            stated = stated._replace(output="points")
        if stated.input != "isolines" and stated.output != "points":
            stated = stated._replace(
                winding=resolve(stated.winding, "winding", options.tessellation_winding, "ccw")
            )
    shader.primitives = stated


def _likely_domain(shader: Shader) -> str:
    """Guesses the domain from the tessellation levels that the shader writes."""
    outer, inner = (
        _elements_accessed(shader, Op.STORE, name) for name in ("TessLevelOuter", "TessLevelInner")
    )
    return "quads" if outer > 3 or inner > 1 else "isolines" if outer == 2 and not inner else "triangles"


def _elements_accessed(shader: Shader, op: Op, builtin: str) -> int:
    """Returns how many elements of a built-in array its accesses are known to need."""
    places = (each.args[0] for each in shader.nodes() if each.op is op)
    paths = ((each, indices(each)) for each in places if root(each).varying.builtin == builtin)
    return max((_length_needed(path[0]) if path else place.type.count for place, path in paths), default=0)


def _length_needed(index: Value) -> int:
    return index.bits + 1 if isinstance(index, Constant) else 0


def _incoming_points(shader: Shader, default: int, remedy: str) -> int:
    """Returns the number of incoming control points. In a module from HLSL, the arrays' lengths give it."""
    inputs = [each for each in shader.variables(Storage.INPUT) if each.varying.arrayed]
    if lengths := [each.type.count for each in inputs if each.type.count != _MAX_POINTS]:
        return max(lengths)
    loads = (each.args[0] for each in shader.nodes() if each.op is Op.LOAD)
    count = max([default, *(_length_needed(indices(each)[0]) for each in loads if root(each) in inputs)])
    what = f"the size of the incoming patch is not stated here, so it is taken to be {count}"
    shader.warn(shader.entry.origin, f"{what}; {remedy}")
    return count
