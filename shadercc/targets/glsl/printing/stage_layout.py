"""Prints a stage's execution modes, as the layout qualifiers of `in` and `out`."""

from collections.abc import Iterator
from functools import partial

from shadercc.ir.shader import WORKGROUP_STAGES, Shader, Stage
from shadercc.ir.types import Value
from shadercc.ir.values import Constant, SpecConstant
from shadercc.spirv.grammar import enumerants
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.printing.printer import macro_name

_MODES = {
    "PostDepthCoverage": "post_depth_coverage",
    "PixelInterlockOrderedEXT": "pixel_interlock_ordered",
    "PixelInterlockUnorderedEXT": "pixel_interlock_unordered",
    "SampleInterlockOrderedEXT": "sample_interlock_ordered",
    "SampleInterlockUnorderedEXT": "sample_interlock_unordered",
    "DerivativeGroupQuadsKHR": "derivative_group_quadsNV",
    "DerivativeGroupLinearKHR": "derivative_group_linearNV",
}
_OPPOSITE_WINDING = {"cw": "ccw", "ccw": "cw"}


def stage_layout(shader: Shader, dialect: Dialect, view_count: int | None) -> Iterator[str]:
    yield from (_spirv_mode(str(name), operands) for name, *operands in shader.controls)
    if qualifiers := ", ".join(_input_layout(shader, dialect, view_count)):
        yield f"layout({qualifiers}) in;"
    if qualifiers := ", ".join(_output_layout(shader)):
        yield f"layout({qualifiers}) out;"


def _spirv_mode(name: str, operands: list[str | int]) -> str:
    """Declares an execution mode by its SPIR-V number, for those that have no qualifier in GLSL."""
    mode, capabilities = enumerants("ExecutionMode").by_name[name], enumerants("Capability").by_name
    needed = [capabilities[each] for each in mode.capabilities[:1]]
    extension = [*mode.extensions, *(name for each in needed for name in each.extensions)][0]
    requirements = f'extensions = ["{extension}"], capabilities = {[each.number for each in needed]}'
    return f"spirv_execution_mode({', '.join(map(str, (requirements, mode.number, *operands)))}); // {name}"


def _input_layout(shader: Shader, dialect: Dialect, view_count: int | None) -> Iterator[str]:
    primitives, origin = shader.primitives, shader.entry.origin
    if shader.stage in WORKGROUP_STAGES:
        dialect.require(needs.COMPUTE, origin)
        yield from map(partial(_size, shader, dialect), "xyz", shader.workgroup_size)
    if "EarlyFragmentTests" in shader.modes:
        dialect.require(needs.EARLY_TESTS, origin)
        yield "early_fragment_tests"
    yield from (name for mode, name in _MODES.items() if mode in shader.modes)
    if shader.stage is Stage.GEOMETRY:
        yield primitives.input
        if primitives.invocations > 1:
            yield f"invocations = {primitives.invocations}"
    elif shader.stage is Stage.TESSELLATION_EVALUATION:
        yield from _tessellator(shader, dialect)
    elif shader.stage is Stage.VERTEX and view_count and not dialect.is_vulkan:
        dialect.require(needs.MULTIVIEW, origin)
        yield f"num_views = {view_count}"


def _size(shader: Shader, dialect: Dialect, axis: str, size: Value) -> str:
    if isinstance(size, Constant):
        return f"local_size_{axis} = {size.integer}"
    if not isinstance(size, SpecConstant) or size.id is None:
        what = "a workgroup size that is computed from specialisation constants"
        raise dialect.refuse(shader.entry.origin, what, "the option 'constants' to fix them")
    if dialect.is_vulkan:
        return f"local_size_{axis} = {size.default.integer}, local_size_{axis}_id = {size.id}"
    return f"local_size_{axis} = {macro_name(size)}"


def _tessellator(shader: Shader, dialect: Dialect) -> Iterator[str]:
    primitives = shader.primitives
    yield primitives.input
    if primitives.spacing:
        yield f"{primitives.spacing}_spacing"
    if primitives.winding:  # OpenGL's domain has its origin at the lower left
        yield primitives.winding if dialect.is_vulkan else _OPPOSITE_WINDING[primitives.winding]
    if primitives.output == "points":
        yield "point_mode"


def _output_layout(shader: Shader) -> Iterator[str]:
    primitives = shader.primitives
    if shader.stage is Stage.TESSELLATION_CONTROL:
        yield f"vertices = {primitives.vertices}"
    if shader.stage in (Stage.GEOMETRY, Stage.MESH):
        yield from (primitives.output, f"max_vertices = {primitives.vertices}")
    if shader.stage is Stage.MESH:
        yield f"max_primitives = {primitives.primitives}"
