"""What an entry point's stage and execution modes say."""

from collections.abc import Mapping, Sequence

from shadercc.ir.features import Feature
from shadercc.ir.shader import RAY_STAGES, Primitives, Shader, Stage
from shadercc.lift.index import EntryPoint, Index
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction

_OF_STAGES = {
    Stage.GEOMETRY: Feature.GEOMETRY,
    **dict.fromkeys((Stage.TESSELLATION_CONTROL, Stage.TESSELLATION_EVALUATION), Feature.TESSELLATION),
    **dict.fromkeys((Stage.TASK, Stage.MESH), Feature.MESH),
    **dict.fromkeys(RAY_STAGES, Feature.RAY_TRACING),
}
_PRIMITIVES = {
    "InputPoints": ("input", "points"),
    "InputLines": ("input", "lines"),
    "InputLinesAdjacency": ("input", "lines_adjacency"),
    "Triangles": ("input", "triangles"),
    "InputTrianglesAdjacency": ("input", "triangles_adjacency"),
    "Quads": ("input", "quads"),
    "Isolines": ("input", "isolines"),
    "OutputPoints": ("output", "points"),
    "PointMode": ("output", "points"),
    "OutputLineStrip": ("output", "line_strip"),
    "OutputTriangleStrip": ("output", "triangle_strip"),
    "OutputLinesEXT": ("output", "lines"),
    "OutputTrianglesEXT": ("output", "triangles"),
    "SpacingEqual": ("spacing", "equal"),
    "SpacingFractionalEven": ("spacing", "fractional_even"),
    "SpacingFractionalOdd": ("spacing", "fractional_odd"),
    "VertexOrderCw": ("winding", "cw"),
    "VertexOrderCcw": ("winding", "ccw"),
}
_TESSELLATED = ["", "triangles", "quads", "isolines"], ["", "points"]  # the other stage may say
_SHAPES = {
    Stage.GEOMETRY: (
        ["points", "lines", "lines_adjacency", "triangles", "triangles_adjacency"],
        ["points", "line_strip", "triangle_strip"],
    ),
    Stage.TESSELLATION_CONTROL: _TESSELLATED,
    Stage.TESSELLATION_EVALUATION: _TESSELLATED,
    Stage.MESH: ([""], ["points", "lines", "triangles"]),
}
_COUNTS = {"OutputVertices": "vertices", "OutputPrimitivesEXT": "primitives", "Invocations": "invocations"}
_FLOAT_CONTROLS = (
    "DenormPreserve",
    "DenormFlushToZero",
    "SignedZeroInfNanPreserve",
    "RoundingModeRTE",
    "RoundingModeRTZ",
)
_RECONVERGENCE = (
    "MaximallyReconvergesKHR",
    "SubgroupUniformControlFlowKHR",
    "QuadDerivativesKHR",
    "RequireFullQuadsKHR",
)
_FEATURES: Mapping[str, Feature | None] = {
    **dict.fromkeys(
        (*_PRIMITIVES, *_COUNTS, "OriginUpperLeft", "EarlyFragmentTests", "LocalSize", "LocalSizeId")
    ),
    **dict.fromkeys(
        ("DepthReplacing", "DepthGreater", "DepthLess", "DepthUnchanged", "StencilRefReplacingEXT")
    ),
    **{
        f"{each}Interlock{order}EXT": Feature.INTERLOCK
        for each in ("Pixel", "Sample")
        for order in ("Ordered", "Unordered")
    },
    **dict.fromkeys(("DerivativeGroupQuadsKHR", "DerivativeGroupLinearKHR"), Feature.COMPUTE_DERIVATIVES),
    **dict.fromkeys(_FLOAT_CONTROLS, Feature.FLOAT_CONTROLS),
    **dict.fromkeys(_RECONVERGENCE, Feature.RECONVERGENCE),
    "PostDepthCoverage": Feature.POST_DEPTH_COVERAGE,
    "Xfb": Feature.TRANSFORM_FEEDBACK,
}

Modes = Sequence[tuple[str, Instruction]]


def modes_of(index: Index, entry: EntryPoint) -> Modes:
    return [(name_of("ExecutionMode", m.words[1]), m) for m in index.modes if m.words[0] == entry.function]


def primitives_of(modes: Modes) -> Primitives:
    words = dict(_PRIMITIVES[name] for name, _ in modes if name in _PRIMITIVES)
    counts = {_COUNTS[name]: mode.words[2] for name, mode in modes if name in _COUNTS}
    return Primitives()._replace(**words, **counts)  # type: ignore[arg-type]  # each is of its field's type


def _check_primitives(shader: Shader, entry: EntryPoint) -> None:
    said = shader.primitives
    inputs, outputs = _SHAPES.get(shader.stage, ([""], [""]))
    for side, shape, allowed in (("input", said.input, inputs), ("output", said.output, outputs)):
        if shape not in allowed:
            fault = (
                f"cannot have {shape} as its {side}" if shape else f"needs a mode for its {side} primitive"
            )
            raise entry.instruction.error(f"a {shader.stage} shader {fault}")


def note_features(shader: Shader, entry: EntryPoint, modes: Modes) -> None:
    model = name_of("ExecutionModel", entry.instruction.words[0])
    if model.endswith("NV"):
        raise entry.instruction.unsupported(f"{model} shaders are not translated; only 'spirv' keeps them")
    if shader.stage in _OF_STAGES:
        shader.note(_OF_STAGES[shader.stage], entry.instruction)
    for name, mode in modes:
        if name not in _FEATURES:
            raise mode.unsupported(f"the execution mode {name} is not translated; only 'spirv' keeps it")
        if feature := _FEATURES[name]:
            shader.note(feature, mode)
    _check_primitives(shader, entry)
    shader.controls = tuple(
        (name, *mode.words[2:3]) for name, mode in modes if name in (*_FLOAT_CONTROLS, *_RECONVERGENCE)
    )
