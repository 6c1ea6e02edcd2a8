"""Tells the host how to run a stage of a tessellated draw."""

from dataclasses import replace

from shadercc.ir.shader import Shader, Stage
from shadercc.ir.values import Storage, Variable
from shadercc.reflect.describe import describe_varyings
from shadercc.reflect.model import MetalTessellation, Reflection, StageBuffer, StageVariable
from shadercc.targets.msl.resources.memory import natural_size
from shadercc.targets.msl.stages.patch_buffers import CELL_BYTES, plane_count
from shadercc.targets.msl.stages.patch_factors import factor_bytes

_PATCH_TYPES = {"triangles": "triangle", "quads": "quad"}
_PARTITION_MODES = {"equal": "integer", **{each: each for each in ("fractional_even", "fractional_odd")}}
# Metal has Vulkan's coordinates in a patch, and its order of edges, but names a winding as OpenGL does.
_WINDINGS = {"cw": "counter_clockwise", "ccw": "clockwise"}


def with_tessellation(reflection: Reflection, shader: Shader) -> Reflection:
    def buffered(storage: Storage) -> tuple[StageVariable, ...]:
        variables = [each for each in shader.buffered_varyings if each.storage is storage]
        return tuple(describe_varyings(variables, lambda _: ""))

    modes = shader.primitives
    return replace(
        reflection,
        inputs=(*buffered(Storage.INPUT), *reflection.inputs),
        outputs=(*buffered(Storage.OUTPUT), *reflection.outputs),
        tessellation=MetalTessellation(
            tuple(_buffer(shader, each) for each in shader.variables(Storage.STAGE_BUFFER)),
            _PATCH_TYPES.get(modes.input),
            modes.vertices or None,
            _PARTITION_MODES.get(modes.spacing),
            _WINDINGS.get(modes.winding),
        ),
    )


def _buffer(shader: Shader, buffer: Variable) -> StageBuffer:
    assert buffer.slot
    role = buffer.supplies
    if role == "factors":
        size = factor_bytes(shader.primitives.input)
    elif role in ("draw", "indices"):
        size = natural_size(buffer.type)
    else:
        held = [each for each in shader.buffered_varyings if _role(shader, each) == role]
        size = CELL_BYTES * plane_count(held, role)
    return StageBuffer(
        role, buffer.slot.binding, "read" if "readonly" in buffer.qualifiers else "write", size
    )


def _role(shader: Shader, varying: Variable) -> str:
    is_control_input = shader.stage is Stage.TESSELLATION_CONTROL and varying.storage is Storage.INPUT
    is_vertex = shader.stage is Stage.VERTEX or is_control_input
    return "patches" if varying.varying.patch else "vertices" if is_vertex else "control_points"
