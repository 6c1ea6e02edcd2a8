"""Gives each stage the entry point that Direct3D calls."""

from collections.abc import Callable, Mapping, Sequence

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import UINT
from shadercc.ir.values import Parameter, Storage, constant
from shadercc.passes.interface.interface_structs import (
    Field,
    return_packed,
    struct_of,
    unpack,
    wrap_entry_point,
)
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.stages.signatures import Signatures
from shadercc.targets.hlsl.stages.source_signatures import SourceSignatures


def make_entry_point(shader: Shader, model: ShaderModel, vertex_semantics: Mapping[str, str]) -> None:
    signatures = (SourceSignatures if shader.hlsl else Signatures)(shader, model, vertex_semantics)
    _maker_for(shader.stage)(shader, signatures)


def _maker_for(stage: Stage) -> Callable[[Shader, Signatures], None]:
    if stage in (Stage.VERTEX, Stage.FRAGMENT, Stage.COMPUTE):
        return _plain_entry_point
    # Imported late, since few builds need these.
    from shadercc.targets.hlsl.stages import geometry, meshes, rays, tessellation

    return {
        Stage.GEOMETRY: geometry.geometry_entry_point,
        Stage.TESSELLATION_CONTROL: tessellation.hull_entry_point,
        Stage.TESSELLATION_EVALUATION: tessellation.domain_entry_point,
        Stage.TASK: meshes.task_entry_point,
        Stage.MESH: meshes.mesh_entry_point,
    }.get(stage, rays.ray_entry_point)


def _plain_entry_point(shader: Shader, signatures: Signatures) -> None:
    """Makes an entry point that takes one struct and returns another."""
    given, written = shader.variables(Storage.INPUT), shader.variables(Storage.OUTPUT)
    inputs = signatures.linked(given) if shader.stage is Stage.FRAGMENT else signatures.unlinked(given)
    outputs = signatures.linked(written) if shader.stage is Stage.VERTEX else signatures.unlinked(written)
    builder, body = wrap_entry_point(shader)
    if inputs:
        _read_struct(builder, inputs)
    builder.call(body, [])
    return_packed(builder, shader.entry, "StageOutput", outputs)


def _read_struct(builder: Builder, fields: Sequence[Field]) -> None:
    given = Parameter(struct_of("StageInput", fields), name="stage_input")
    builder.shader.entry.parameters.append(given)
    for at, field in enumerate(fields):
        for share in field.shares:
            if not share.variable.varying.arrayed:
                unpack(builder, share, builder.extract(given, at))
                continue
            for vertex in range(min(share.variable.type.count, 3)):
                args = [builder.extract(given, at), constant(UINT, vertex)]
                value = builder.intrinsic(Intrinsic("GetAttributeAtVertex"), field.member.type, args)
                unpack(builder, share, value, vertex)
