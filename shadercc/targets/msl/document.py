"""Spells a whole MSL file: constants, the structs of the interface, and every function's parameters."""

from dataclasses import replace

from shadercc.ir.nodes import Function
from shadercc.ir.shader import Stage
from shadercc.ir.types import (
    RAY_QUERY,
    Array,
    Dimension,
    Foreign,
    Image,
    Kind,
    Opaque,
    Type,
    contained,
    element_count,
    innermost,
    vector,
)
from shadercc.ir.values import SpecConstant, Storage, Value, Variable
from shadercc.passes.array_lengths import ids_in_lengths, types_in_code
from shadercc.passes.ordered_resources import (
    ORDERED,
)
from shadercc.passes.stage_structs import is_between_stages
from shadercc.targets.backend import first_with_id
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.features import KEEPS_SPECIAL_VALUES
from shadercc.targets.msl.indices import argument_ids, extent, register
from shadercc.targets.msl.interface import INTERPOLANT
from shadercc.targets.msl.memory import is_in_table, is_pointed_to
from shadercc.targets.msl.printer import MslPrinter
from shadercc.targets.type_printer import INDENT

_STAGES = {
    Stage.VERTEX: "vertex",
    Stage.FRAGMENT: "fragment",
    Stage.COMPUTE: "kernel",
    Stage.TASK: "[[object]]",
    Stage.MESH: "[[mesh]]",
}
_PLACEHOLDERS = {"buffer": "constant uint*", "texture": "texture2d<float>", "sampler": "sampler"}
_MOST_FUNCTION_CONSTANTS = 65536
# A buffer can hold resources only as the members of a struct.
_DESCRIPTOR = """
template <typename T>
struct ShaderccDescriptor {
    T value;
};
"""


def is_passed(variable: Variable) -> bool:
    """Only constants can be globals."""
    if variable.storage is Storage.DEVICE_MEMORY:
        return False
    return variable.storage is not Storage.PRIVATE or "readonly" not in variable.qualifiers


def _is_own(value: Value) -> bool:
    """What the entry point declares, rather than takes."""
    return isinstance(value, Variable) and value.storage in (Storage.PRIVATE, Storage.WORKGROUP)


def _order_group(variable: Variable) -> str:
    return ", raster_order_group(0)" * (ORDERED in variable.qualifiers)


class Document(MslPrinter):
    def print(self) -> str:
        shader, wish = self.shader, self.shader.entry.name
        self.entry_point = self.namer.name_global(shader.entry, "main0" if wish == "main" else wish, "main0")
        for variable in shader.variables(Storage.DEVICE_MEMORY):
            self.namer.fix(variable, "nullptr")  # it is never spelt, and would take its struct's name
        members = self.name_globals()
        for variable in shader.variables(Storage.HOST):
            if variable.supplies == "texture_swizzles":
                self.namer.fix(variable, "spvSwizzleConstants")
        self._constants()
        for holder, variables in members.items():
            self.prelude += self.struct_lines(str(holder.type), self._members(variables))
        for variable in shader.globals:
            self.origin = variable.origin
            if variable.initializer and not is_passed(variable):
                declaration = self.declaration(variable, self.name(variable))
                self.line(f"constant {declaration} = {self.initializer(variable.initializer)};")
        for function in shader.functions:
            self.function(function)
        self.headers |= {"metal_mesh"} if shader.stage in (Stage.TASK, Stage.MESH) else set()
        header = [f"#include <{each}>" for each in ("metal_stdlib", *sorted(self.headers))]
        if self.is_precise or any(KEEPS_SPECIAL_VALUES in each for each in shader.controls):
            header += ["#pragma METAL fp math_mode(safe)"] * self.dialect.has(needs.MATH_MODES)
        if self.is_precise:  # in this order, since safe math turns contraction on
            header.append("#pragma STDC FP_CONTRACT OFF")
        support = "".join(sorted(self.support, reverse=True)).splitlines()
        return self.file([*header, "", "using namespace metal;", *support])

    def host_name(self, value: Value) -> str:
        if isinstance(value, SpecConstant):
            return self.namer.get(("function_constant", value.id)) or self.macro_name(value)
        return self.name(value)

    # Constants

    def _constants(self) -> None:
        """A function constant cannot be an array's length, so those that reach one are macros."""
        shader = self.shader
        types = (
            types_in_code(shader) | {each.type for each in shader.globals} if shader.spec_constants else ()
        )
        macros = ids_in_lengths(shader, types)
        for constant in shader.spec_constants:
            first, name = first_with_id(shader, constant), self.name_constant(constant)
            type = self.type_name(constant.type)
            if constant.id in macros or (constant.id or 0) >= _MOST_FUNCTION_CONSTANTS:
                self.define_macro(constant)
            elif first is not constant:
                self.prelude.append(f"constant {type} {name} = {type}({self.name(first)});")
            else:
                given = self.namer.name_global(("function_constant", constant.id), f"{name}_given", "")
                value = f"is_function_constant_defined({given}) ? {given} : {self.text(constant.default)}"
                self.prelude.append(f"constant {type} {given} [[function_constant({constant.id})]];")
                self.prelude.append(f"constant {type} {name} = {value};")
        self.print_definitions()

    # Resources

    def _handle_type(self, variable: Variable, type: Type) -> str:
        if isinstance(type, Array):
            return f"array<{self._handle_type(variable, type.element)}, {self.length(type)}>"
        if not isinstance(type, Image):
            return self.type_name(type) if isinstance(type, Opaque) else "sampler"
        form, qualifiers = type.form, variable.qualifiers
        if (form.storage and form.multisampled) or form.component.width == 64:
            raise self.dialect.refuse(self.origin, "multisampled or 64-bit storage images")
        if form.multisampled and form.arrayed:
            self.dialect.require(needs.MULTISAMPLED_ARRAYS, self.origin)
        shape = "_buffer" if form.dimension is Dimension.BUFFER else form.dimension
        name = (
            ("depth" if form.comparison else "texture")
            + shape
            + "_ms" * form.multisampled
            + "_array" * form.arrayed
        )
        arguments = [self.type_name(form.component)]
        if form.storage:
            access = (
                "read" if "readonly" in qualifiers else "write" if "writeonly" in qualifiers else "read_write"
            )
            is_coherent = "coherent" in qualifiers and self.dialect.has(needs.FENCES)
            arguments += [f"access::{access}", *["memory_coherence_device"] * is_coherent]
        return f"{name}<{', '.join(arguments)}>"

    def _resource_type(self, variable: Variable, indirection: str) -> str:
        self.origin = variable.origin or self.origin
        if is_in_table(variable):
            self.support.add(_DESCRIPTOR)
            element = self._resource_type(replace(variable, type=variable.type.element), "*")
            return f"const device ShaderccDescriptor<{element}>*"
        if variable.storage is Storage.HANDLE:
            return self._handle_type(variable, variable.type)
        if variable.supplies:
            return "constant uint*"
        if (
            any(each.width == 64 and each.is_integer for each in contained(variable.type))
            and variable.resource
        ):
            self.dialect.require(needs.INT64_BUFFERS, self.origin)
        return f"{self.address_space(variable)} {self.type_name(variable.type)}{indirection}"

    # The structs that hold other variables

    def _members(self, variables: list[Variable]) -> list[str]:
        """An id does not place a member, so an argument buffer also declares what the code leaves unused."""
        slot = variables[0].slot
        if slot is None or slot.set is None:
            return list(map(self._member, variables))
        used = {each.slot.binding: self._member(each) for each in variables if each.slot}
        lengths = {each.slot.binding: element_count(each.type) for each in variables if each.slot}
        unused: dict[int, str] = {}
        for resource, table, first in argument_ids(self.shader, slot.set):
            own = lengths.get(first, 0)  # another stage's array may be longer
            first, count, type = first + own, extent(resource) - own, _PLACEHOLDERS[register(resource, table)]
            if table == "buffer" or count < 2:
                unused |= dict.fromkeys(range(first, first + count), type)
            else:
                unused[first] = f"array<{type}, {count}>"
        members = {id: f"{type} SHADERCC_unused_{id} [[id({id})]]" for id, type in unused.items()} | used
        return [members[id] for id in sorted(members)]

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
        attributes, perspective = (
            [varying.semantic],
            varying.interpolation.replace("noperspective", "no_smooth"),
        )
        perspective = perspective.replace("smooth", "perspective")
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

    # Functions

    def function(self, function: Function) -> None:
        if function is not self.shader.entry:
            super().function(function)
            return
        own = [each for each in function.parameters if isinstance(each, Variable) and _is_own(each)]
        function.parameters = [each for each in function.parameters if not _is_own(each)]
        opening = len(self.lines) + 2  # after a blank line and the signature
        super().function(function)
        self.lines[opening:opening] = [f"{INDENT}{self._own_variable(each)};" for each in own]

    def _own_variable(self, variable: Variable) -> str:
        self.origin = variable.origin
        declaration = self.declaration(variable, self.name(variable))
        if variable.storage is Storage.WORKGROUP:
            return f"threadgroup {declaration}"
        if innermost(variable.type) is RAY_QUERY:
            return declaration
        return f"{declaration} = {self.initializer(variable.initializer) if variable.initializer else '{}'}"

    def signature(self, function: Function) -> str:
        if function is not self.shader.entry:
            return f"static {super().signature(function)}"
        early = "[[early_fragment_tests]] " * ("EarlyFragmentTests" in self.shader.modes)
        return f"{early}{_STAGES[self.shader.stage]} {super().signature(function)}"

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
