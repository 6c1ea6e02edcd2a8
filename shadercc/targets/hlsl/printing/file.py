"""Prints a whole HLSL file: constants, resources, and the entry point's attributes."""

from shadercc.ir.nodes import Function
from shadercc.ir.shader import WORKGROUP_STAGES
from shadercc.ir.types import Array, Struct, Value, innermost
from shadercc.ir.values import Constant, Slot, SpecConstant, Storage, Variable
from shadercc.passes.sync.ordered_resources import ORDERED
from shadercc.targets.backend import first_with_id
from shadercc.targets.hlsl.printing.attributes import stage_attributes
from shadercc.targets.hlsl.printing.printer import HlslPrinter
from shadercc.targets.hlsl.resources.source_buffers import STRUCTURED, structured_kind
from shadercc.targets.printing.printer import macro_name


class HlslFilePrinter(HlslPrinter):
    entry_point = "main"

    def print(self) -> str:
        shader = self.shader
        self.namer.fix(shader.entry, self.entry_point)
        variables = sorted(shader.globals, key=_declaration_order)
        for variable in variables:
            self._name_variable(variable)
        for constant in shader.spec_constants:
            first_with_id(shader, constant)  # refuses those that cannot share a macro
            self.name_constant(constant)
            self.define_macro(constant)
        self.print_definitions()
        self._host_values(shader.variables(Storage.HOST))
        for variable in variables:
            self.origin = variable.origin or shader.entry.origin
            if variable.storage is not Storage.HOST and not variable.holder:
                self._variable(variable)
        for function in shader.functions:
            self.function(function)
        return self.file([])

    def _name_variable(self, variable: Variable) -> None:
        namer, preferred, block = self.namer, self.preferred_name(variable.name), variable.type
        fallback = variable.varying.builtin or variable.storage
        if variable.storage is Storage.HOST:
            preferred = f"shadercc_{variable.supplies}"
        is_from_cbuffer = bool(self.shader.hlsl) and self.is_cbuffer(variable)
        name = namer.name_global(variable, "" if is_from_cbuffer else preferred.removeprefix("gl_"), fallback)
        if isinstance(block, Struct) and self.is_cbuffer(variable):
            # Hosts look an HLSL source's buffers up by name, and a cbuffer's members too.
            prefix = "" if is_from_cbuffer and variable.name == str(block) else preferred
            namer.name_type(
                (variable, "block"),
                preferred if is_from_cbuffer else self.preferred_name(block.name),
                f"{name}_block",
            )
            for at in range(block.count):
                namer.name_global(
                    (variable, at), "_".join(filter(None, (prefix, self.member_name(block, at)))), "m"
                )

    def signature(self, function: Function) -> str:
        shader = self.shader
        if function is shader.entry:
            if shader.stage in WORKGROUP_STAGES:
                self.line(f"[numthreads({', '.join(map(self._size, shader.workgroup_size))})]")
            if shader.hlsl and (wave_size := shader.hlsl.wave_size("")):
                self.line(f"[WaveSize({wave_size})]")
            if shader.hlsl and shader.hlsl.root_signature:
                self.line(f"[RootSignature({shader.hlsl.root_signature})]")
            for attribute in stage_attributes(shader, self.function_name(shader.second_entry or function)):
                self.line(f"[{attribute}]")
        return super().signature(function)

    def _size(self, size: Value) -> str:
        if isinstance(size, SpecConstant) and size.id is not None:
            return macro_name(size)
        return str(size.integer) if isinstance(size, Constant) else self.text(size)

    def _variable(self, variable: Variable) -> None:
        slot, name, inner = variable.slot, self.name(variable), innermost(variable.type)
        if slot is None:
            storage = (
                "groupshared" if variable.storage in (Storage.WORKGROUP, Storage.TASK_PAYLOAD) else "static"
            )
            value = f" = {self.initializer(variable.initializer)}" if variable.initializer else ""
            self.line(f"{storage} {self.declaration(variable, name)}{value};")
            return
        if isinstance(inner, Struct) and self.is_cbuffer(variable):
            names = (self.namer.get((variable, at)) or "" for at in range(inner.count))
            members = [(self.declaration(each, next(names)), each.offset or 0) for each in inner.members]
            self._cbuffer(self.host_name(variable), slot, members)
            return
        is_unsized = isinstance(variable.type, Array) and not variable.type.count
        if is_unsized or variable.storage is Storage.UNIFORM_BUFFER:
            self.model.require(51, "arrays of uniform blocks, or unsized arrays of resources", self.origin)
        if variable.packing == STRUCTURED:
            type = f"{structured_kind(variable)}<{self.element_name(inner.part(0).element)}>"
        elif variable.storage is Storage.STORAGE_BUFFER:
            type = "RW" * (slot.register == "u") + "ByteAddressBuffer"
        else:
            type = (
                f"ConstantBuffer<{self.element_name(inner)}>"
                if slot.register == "b"
                else self.element_name(inner)
            )
        is_coherent = slot.register == "u" and not variable.qualifiers.isdisjoint(("coherent", "volatile"))
        if slot.register == "u" and ORDERED in variable.qualifiers:
            type = "RasterizerOrdered" + type.removeprefix("RW")
        elif is_coherent:
            type = f"globallycoherent {type}"
        self.line(f"{type} {name}{self.lengths(variable.type)} : {_register(slot)};")

    def _host_values(self, variables: list[Variable]) -> None:
        members = [
            (self.declaration(each, self.name(each)), each.slot.offset or 0)
            for each in variables
            if each.slot
        ]
        if variables and variables[0].slot:
            self._cbuffer(self.namer.name_global("host", "ShaderccHost", ""), variables[0].slot, members)

    def _cbuffer(self, name: str, slot: Slot, members: list[tuple[str, int]]) -> None:
        self.line("")
        self.line(f"{'tbuffer' if slot.register == 't' else 'cbuffer'} {name} : {_register(slot)} {{")
        for declaration, offset in members:
            component = ("", ".y", ".z", ".w")[offset % 16 // 4]
            self.line(f"    {declaration} : packoffset(c{offset // 16}{component});")
        self.line("};")
        self.line("")


def _declaration_order(variable: Variable) -> tuple[object, ...]:
    slot = variable.slot
    return slot is None, (slot.register, slot.set or 0, slot.binding) if slot else (), variable.storage


def _register(slot: Slot) -> str:
    return f"register({slot.register}{slot.binding}{'' if slot.set is None else f', space{slot.set}'})"
