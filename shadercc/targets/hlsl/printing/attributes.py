"""Prints the attributes of an entry point."""

from collections.abc import Iterator

from shadercc.ir.shader import RAY_STAGES, Shader, Stage
from shadercc.ir.values import Storage

_DOMAINS = {"triangles": "tri", "quads": "quad", "isolines": "isoline"}


def stage_attributes(shader: Shader, patch_function: str) -> Iterator[str]:
    stage, primitives = shader.stage, shader.primitives
    if stage in RAY_STAGES:
        yield f'shader("{stage.replace("_", "")}")'
    elif stage is Stage.MESH:
        yield f'outputtopology("{primitives.output.removesuffix("s")}")'
    elif stage is Stage.GEOMETRY:
        yield f"maxvertexcount({max(primitives.vertices, 1)})"
        if primitives.invocations > 1 or shader.find_builtin("InvocationId", Storage.INPUT):
            yield f"instance({max(primitives.invocations, 1)})"
    elif stage in (Stage.TESSELLATION_CONTROL, Stage.TESSELLATION_EVALUATION):
        yield f'domain("{_DOMAINS[primitives.input]}")'
    if stage is Stage.TESSELLATION_CONTROL:
        # Vulkan's domain has its origin where Direct3D's has, so the winding keeps its name.
        shape = "line" if primitives.input == "isolines" else f"triangle_{primitives.winding}"
        yield f'partitioning("{primitives.spacing.replace("equal", "integer")}")'
        yield f'outputtopology("{"point" if primitives.output == "points" else shape}")'
        yield f"outputcontrolpoints({primitives.vertices})"
        yield f'patchconstantfunc("{patch_function}")'
    if "EarlyFragmentTests" in shader.modes:
        yield "earlydepthstencil"
