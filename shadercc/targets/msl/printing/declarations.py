"""Prints MSL's resources, inputs and outputs, as parameters or as the members of structs."""

from dataclasses import replace

from shadercc.ir.nodes import Function
from shadercc.ir.types import (
    RAY_QUERY,
    Array,
    Dimension,
    Foreign,
    Image,
    Kind,
    Opaque,
    Type,
    Value,
    contained,
    innermost,
    vector,
)
from shadercc.ir.values import Storage, Variable
from shadercc.passes.interface.stage_structs import is_between_stages
from shadercc.passes.sync.ordered_resources import ORDERED
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl import support
from shadercc.targets.msl.printing.places import PlacePrinter
from shadercc.targets.msl.resources.argument_buffers import placeholders
from shadercc.targets.msl.resources.memory import is_in_table, is_pointed_to
from shadercc.targets.msl.stages.interpolants import INTERPOLANT
from shadercc.targets.slots import access_of


class DeclarationPrinter(PlacePrinter):
    def parameter(self, function: Function, value: Value) -> str:
        name, is_entry = self.name(value), function is self.shader.entry
        if not isinstance(value, Variable):
            return self.declaration(value, name)
        if value.storage is Storage.INPUT:
            attribute = f" [[{value.varying.semantic or 'stage_in'}]]" * is_entry
            is_struct = isinstance(value.type, Foreign) and not is_entry
            return f"thread StageInput& {name}" if is_struct else self.declaration(value, name) + attribute
        if isinstance(value.type, Array) and innermost(value.type) is RAY_QUERY:
            return f"thread {self.declaration(value, f'(&{name})')}"
        type = self._resource_type(value, "&")
        if is_entry and value.storage is Storage.TASK_PAYLOAD:
            return f"{type} {name} [[payload]]"
        if is_entry and value.slot:
            return f"{type} {name} [[{value.slot.register}({value.slot.binding}){_order_group(value)}]]"
        is_array = value.is_descriptor_array and not is_in_table(value)
        return f"thread const {type}& {name}" if is_array else f"{type} {name}"

    def members(self, variables: list[Variable]) -> list[str]:
        """Returns the variables' declarations as members of the struct that holds them."""
        slot = variables[0].slot
        if slot is None or slot.set is None:
            return list(map(self._member, variables))
        unused = placeholders(self.shader, slot.set, variables)
        by_id = {id: f"{type} SHADERCC_unused_{id} [[id({id})]]" for id, type in unused.items()}
        by_id |= {each.slot.binding: self._member(each) for each in variables if each.slot}
        return [by_id[id] for id in sorted(by_id)]

    def _member(self, variable: Variable) -> str:
        self.origin, name, type, slot = variable.origin, self.name(variable), variable.type, variable.slot
        if slot is None:
            return self._varying(variable)
        if slot.offset is None:
            attributes = f"[[id({slot.binding}){_order_group(variable)}]]"
            if isinstance(type, Array) and type.count and is_pointed_to(variable):
                one = replace(variable, type=type.element)
                return f"{self._resource_type(one, '*')} {name} {attributes} [{self.length(type)}]"
            return f"{self._resource_type(variable, '*')} {name} {attributes}"
        if isinstance(type, Array):
            return f"{self.type_name(vector(type.element, 4))} {name}[{type.count}]"
        return f"alignas(16) {self.declaration(variable, name)}"

    def _varying(self, variable: Variable) -> str:
        varying, type, name = variable.varying, variable.type, self.name(variable)
        if isinstance(type, Array):
            return f"float {name} [[{varying.semantic}]] [{type.count}]"
        attributes = [varying.semantic]
        perspective = "no_perspective" if varying.interpolation == "noperspective" else "perspective"
        if INTERPOLANT in variable.qualifiers:
            interpolant = f"interpolant<{self.type_name(type)}, interpolation::{perspective}>"
            return f"{interpolant} {name} [[{varying.semantic}]]"
        if varying.builtin == "Position" and varying.invariant:
            attributes.append("invariant")
        elif varying.per_primitive and not varying.builtin:
            attributes.append("flat")
        elif varying.index:
            attributes.append(f"index({varying.index})")
        elif variable.storage is Storage.INPUT and is_between_stages(self.shader, variable):
            is_flat = varying.interpolation == "flat" or type.kind is not Kind.FLOAT
            mode = "flat" if is_flat else f"{varying.sampling}_{perspective}"
            attributes += [mode] * (mode != "center_perspective")
        return f"{self.declaration(variable, name)} [[{', '.join(attributes)}]]"

    def _resource_type(self, variable: Variable, indirection: str) -> str:
        self.origin = variable.origin or self.origin
        if is_in_table(variable):
            self.support.add(support.DESCRIPTOR)
            element = self._resource_type(replace(variable, type=variable.type.element), "*")
            return f"const device ShaderccDescriptor<{element}>*"
        if variable.storage is Storage.HANDLE:
            return self._handle_type(variable, variable.type)
        if variable.supplies and variable.storage is Storage.HOST:
            return "constant uint*"
        if variable.resource and any(
            each.width == 64 and each.is_integer for each in contained(variable.type)
        ):
            self.dialect.require(needs.INT64_BUFFERS, self.origin)
        return f"{self.address_space(variable)} {self.type_name(variable.type)}{indirection}"

    def _handle_type(self, variable: Variable, type: Type) -> str:
        if isinstance(type, Array):
            return f"array<{self._handle_type(variable, type.element)}, {self.length(type)}>"
        if not isinstance(type, Image):
            return self.type_name(type) if isinstance(type, Opaque) else "sampler"
        form = type.form
        if (form.storage and form.multisampled) or form.component.width == 64:
            raise self.dialect.refuse(self.origin, "multisampled or 64-bit storage images")
        if form.multisampled and form.arrayed:
            self.dialect.require(needs.MULTISAMPLED_ARRAYS, self.origin)
        shape = "_buffer" if form.dimension is Dimension.BUFFER else form.dimension.value
        shape += "_ms" * form.multisampled + "_array" * form.arrayed
        arguments = [self.type_name(form.component)]
        if form.storage:
            is_coherent = "coherent" in variable.qualifiers and self.dialect.has(needs.FENCES)
            arguments += [f"access::{access_of(variable)}", *["memory_coherence_device"] * is_coherent]
        return f"{'depth' if form.comparison else 'texture'}{shape}<{', '.join(arguments)}>"


def _order_group(variable: Variable) -> str:
    return ", raster_order_group(0)" * (ORDERED in variable.qualifiers)
