"""Lifts global variables, and the resources that they stand for."""

from dataclasses import replace

from shadercc.ir import types
from shadercc.ir.values import RESOURCE_STORAGES, Resource, Storage, Variable
from shadercc.lift.declarations.decorations import arrays_of, qualifiers_of, shared_qualifiers
from shadercc.lift.declarations.table import Declarations
from shadercc.lift.declarations.varyings import fit_to_stage, number, varying_of
from shadercc.lift.index import Decorations, Index
from shadercc.spirv.grammar import name_of
from shadercc.spirv.hlsl_notes import parse_register
from shadercc.spirv.limits import MAX_DESCRIPTORS, MAX_INTERFACE_SCALARS
from shadercc.spirv.module import Instruction, decode_string


def lift_variable(declarations: Declarations, instruction: Instruction) -> Variable:
    storage = declarations.storage(instruction)
    if storage is None:
        is_variable = instruction.name == "OpVariable"
        what = f"{name_of('StorageClass', instruction.words[0])} storage" if is_variable else instruction.name
        raise instruction.unsupported(f"{what} is not translated; only 'spirv' keeps it")
    type = declarations.pointee(instruction.type_id, instruction)
    if type is types.VOID:
        raise instruction.error("a global variable cannot hold void")
    block = block_decorations(declarations.index, instruction)
    if "BufferBlock" in block:
        storage = Storage.STORAGE_BUFFER
    decorations = declarations.index.decorations(instruction.id)
    variable = Variable(type, storage, instruction, name=declarations.index.name(instruction.id))
    variable.relaxed = "RelaxedPrecision" in decorations
    variable.varying = varying_of(decorations, declarations.shader)
    if storage in (Storage.INPUT, Storage.OUTPUT):
        fit_to_stage(variable, declarations.shader)
        if declarations.shader.hlsl:
            semantic, _, order = _note(decorations, "UserSemantic").partition(" ")
            variable.varying = replace(
                variable.varying, source_semantic=semantic, is_column_major=bool(order)
            )
    variable.qualifiers = qualifiers_of(decorations) | shared_qualifiers(types.innermost(type))
    if len(instruction.words) > 1:
        variable.initializer = declarations.constant(instruction.words[1], instruction)
        if variable.initializer.type is not type:
            raise instruction.error(f"a variable of {type} cannot start as {variable.initializer.type}")
    _check_size(variable, instruction)
    if storage in RESOURCE_STORAGES:
        slot = (number(decorations, name) or 0 for name in ("DescriptorSet", "Binding"))
        attachment = number(decorations, "InputAttachmentIndex")
        variable.resource = Resource(
            variable.name,
            type,
            storage,
            next(slot),
            next(slot),
            attachment,
            "readonly" in variable.qualifiers,
            instruction.id,
            tuple(filter(None, (variable.name, getattr(types.innermost(type), "name", "")))),
        )
        if declarations.shader.hlsl:
            variable.resource = replace(
                variable.resource,
                register=parse_register(_note(decorations, "UserSemantic")),
                hlsl_type=_note(decorations, "UserTypeGOOGLE"),
                counter=number(decorations, "CounterBuffer") or 0,
            )
    return variable


def _note(decorations: Decorations, name: str) -> str:
    return decode_string(decorations.get(name, ()))


def block_decorations(index: Index, variable: Instruction) -> Decorations:
    pointee = index.definitions[variable.type_id].words[1]
    return index.decorations(arrays_of(index, pointee)[-1].id)


def _check_size(variable: Variable, origin: Instruction) -> None:
    """Limits the size of variables that targets take apart, or whose parts they number."""
    if variable.is_descriptor_array and types.element_count(variable.type) > MAX_DESCRIPTORS:
        raise origin.error(f"an array cannot have more than {MAX_DESCRIPTORS:,} descriptors")
    is_interface = variable.storage in (Storage.INPUT, Storage.OUTPUT, Storage.PUSH_CONSTANTS)
    if is_interface and variable.type.scalars > MAX_INTERFACE_SCALARS:
        raise origin.error(f"this {variable.storage} variable has over {MAX_INTERFACE_SCALARS:,} scalars")
