"""How decorations and the stage connect an input or output to the pipeline."""

from dataclasses import replace

from shadercc.ir.features import Feature
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Array, Feedback, Struct, Varying, innermost
from shadercc.ir.values import Storage, Variable
from shadercc.lift.index import Decorations
from shadercc.spirv.grammar import name_of

_BY_VERTEX = {
    (Stage.TESSELLATION_CONTROL, Storage.INPUT),
    (Stage.TESSELLATION_CONTROL, Storage.OUTPUT),
    (Stage.TESSELLATION_EVALUATION, Storage.INPUT),
    (Stage.GEOMETRY, Storage.INPUT),
    (Stage.MESH, Storage.OUTPUT),
}
_OF_PATCHES = ("TessLevelOuter", "TessLevelInner")
_OF_PRIMITIVES = {"PrimitiveId", "Layer", "ViewportIndex", "CullPrimitiveEXT", "PrimitiveShadingRateKHR"}
_OF_PRIMITIVES |= {f"Primitive{each}IndicesEXT" for each in ("Point", "Line", "Triangle")}
_SYNONYMS = {"HitTNV": "RayTmaxKHR"}
_UNDECORATED = Varying()


def number(decorations: Decorations, name: str) -> int | None:
    return decorations[name][0] if name in decorations else None


def varying_of(decorations: Decorations, shader: Shader) -> Varying:
    def first(default: str, *names: str) -> str:
        return next((name.lower() for name in names if name in decorations), default)

    has_feedback = "Xfb" in shader.modes
    if not has_feedback and decorations.keys() <= {
        "Offset",
        "ColMajor",
        "MatrixStride",
        "Binding",
        "DescriptorSet",
    }:
        return _UNDECORATED
    builtin = name_of("BuiltIn", decorations["BuiltIn"][0]) if "BuiltIn" in decorations else ""
    feedback = Feedback(*(number(decorations, each) for each in ("XfbBuffer", "XfbStride", "Offset")))
    return Varying(
        number(decorations, "Location"),
        number(decorations, "Component") or 0,
        number(decorations, "Index") or 0,
        _SYNONYMS.get(builtin, builtin),
        first("smooth", "Flat", "NoPerspective"),
        first("center", "Sample", "Centroid"),
        "Invariant" in decorations,
        arrayed="PerVertexKHR" in decorations,
        patch="Patch" in decorations or builtin in _OF_PATCHES,
        per_primitive="PerPrimitiveEXT" in decorations
        or (shader.stage is Stage.MESH and builtin in _OF_PRIMITIVES),
        stream=number(decorations, "Stream"),
        feedback=feedback if has_feedback else Feedback(),
    )


def is_by_vertex(stage: Stage, storage: Storage) -> bool:
    return (stage, storage) in _BY_VERTEX


def fit_to_stage(variable: Variable, shader: Shader) -> None:
    """Completes the `Varying` of an input or output with what its stage implies."""
    inner, varying, stage = innermost(variable.type), variable.varying, shader.stage
    parts = [varying, *(each.varying for each in inner.members)] if isinstance(inner, Struct) else [varying]
    is_patch = any(each.patch for each in parts)
    if is_by_vertex(stage, variable.storage) and isinstance(variable.type, Array) and not is_patch:
        varying = replace(varying, arrayed=True)
    if stage is Stage.GEOMETRY and variable.storage is Storage.OUTPUT:
        varying = replace(varying, stream=varying.stream or 0)
    if stage is Stage.FRAGMENT and any(each.arrayed for each in parts):
        shader.note(Feature.PER_VERTEX_INPUTS, variable.origin)
    if stage is Stage.FRAGMENT and any(each.per_primitive and not each.builtin for each in parts):
        shader.note(Feature.PER_PRIMITIVE_INPUTS, variable.origin)
    if any(each.stream for each in parts):
        shader.note(Feature.STREAMS, variable.origin)
    variable.varying = replace(varying, patch=True) if is_patch else varying
