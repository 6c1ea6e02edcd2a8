"""The entry points of hull and domain shaders."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Function
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT
from shadercc.ir.values import Storage
from shadercc.passes.interface.interface_structs import (
    Field,
    return_packed,
    struct_of,
    unpack,
    wrap_entry_point,
)
from shadercc.passes.stages.patch_halves import split_patch_shader
from shadercc.targets.hlsl.stages.parameters import add_parameter, read_system_values, read_vertices
from shadercc.targets.hlsl.stages.signatures import Signatures, is_patch_constant

_INPUT_PATCH = "InputPatch<{type}, {count}> {name}"
_OUTPUT_PATCH = "const OutputPatch<{type}, {count}> {name}"


def hull_entry_point(shader: Shader, signatures: Signatures) -> None:
    halves = split_patch_shader(shader)
    inputs, outputs = shader.variables(Storage.INPUT), shader.variables(Storage.OUTPUT)
    incoming = signatures.linked([each for each in inputs if each.varying.arrayed])
    outgoing = signatures.linked([each for each in outputs if each.varying.arrayed])
    invocation = shader.builtin_input("InvocationId", UINT)
    common_values = signatures.system_values(
        [e for e in inputs if not e.varying.arrayed and e is not invocation]
    )
    given = struct_of("StageInput", incoming)

    builder, whole = wrap_entry_point(shader)
    read_vertices(builder, shader.entry, given, incoming, shader.patch_vertices, _INPUT_PATCH)
    own, *_ = read_system_values(
        builder, shader.entry, signatures.system_values([invocation]) + common_values
    )
    builder.call(halves.control_point, [])
    return_packed(builder, shader.entry, "StageOutput", outgoing, builder.load(own))

    function = shader.second_entry = Function("patch_constants", origin=whole.origin)
    builder = Builder(shader, function.body, function.origin)
    read_vertices(builder, function, given, incoming, shader.patch_vertices, _INPUT_PATCH)
    if halves.finished:
        read = [
            Field(each.member, [e for e in each.shares if e.variable in halves.finished]) for each in outgoing
        ]
        read_vertices(builder, function, shader.entry.result, read, shader.primitives.vertices, _OUTPUT_PATCH)
    read_system_values(builder, function, common_values)
    builder.call(halves.patch, [])
    constants = signatures.per_patch([each for each in outputs if not each.varying.arrayed])
    return_packed(builder, function, "PatchConstants", constants)

    shader.functions.remove(whole)
    shader.functions[-1:-1] = [halves.control_point, halves.patch, function]


def domain_entry_point(shader: Shader, signatures: Signatures) -> None:
    inputs = shader.variables(Storage.INPUT)
    constants = signatures.per_patch([each for each in inputs if is_patch_constant(each)])
    points = signatures.linked([each for each in inputs if each.varying.arrayed])
    others = [each for each in inputs if not is_patch_constant(each) and not each.varying.arrayed]

    builder, body = wrap_entry_point(shader)
    parameter = add_parameter(
        shader.entry, struct_of("PatchConstants", constants), "patch_input", "{type} {name}"
    )
    for at, field in enumerate(constants):
        for share in field.shares:
            unpack(builder, share, builder.load(builder.access(parameter, at)))
    struct = struct_of("StageInput", points)
    read_vertices(builder, shader.entry, struct, points, shader.patch_vertices, _OUTPUT_PATCH)
    read_system_values(builder, shader.entry, signatures.system_values(others))
    builder.call(body, [])
    return_packed(builder, shader.entry, "StageOutput", signatures.linked(shader.variables(Storage.OUTPUT)))
