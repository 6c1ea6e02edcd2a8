"""Prints a whole GLSL file: the header, and the declarations of constants, resources and varyings."""

from shadercc.ir.nodes import unsupported
from shadercc.ir.shader import Stage
from shadercc.ir.types import Array, Image, Struct, Value, innermost
from shadercc.ir.values import LAID_OUT_STORAGES, PAYLOAD_STORAGES, SpecConstant, Storage, Variable
from shadercc.reflect.slots import use_of
from shadercc.targets.backend import first_with_id
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.builtins import builtin_of
from shadercc.targets.glsl.host_names import HIDES_FUNCTION
from shadercc.targets.glsl.opengl_sources import BY_NAME
from shadercc.targets.glsl.printing.interface import InterfacePrinter, layout
from shadercc.targets.glsl.printing.stage_layout import stage_layout
from shadercc.targets.glsl.types import ES_FORMATS, format_name
from shadercc.targets.printing.printer import instance_name
from shadercc.targets.slots import is_used_both_ways

_MEMORY_QUALIFIERS = ("coherent", "volatile", "restrict", "readonly", "writeonly")
_UNIFORM = (Storage.UNIFORM_BUFFER, Storage.PUSH_CONSTANTS)
_SECTIONS = (
    LAID_OUT_STORAGES,
    (Storage.UNIFORM,),
    (Storage.HANDLE, Storage.HOST),
    (Storage.INPUT, Storage.OUTPUT),
    (*PAYLOAD_STORAGES, Storage.WORKGROUP, Storage.PRIVATE),
)


class GlslFilePrinter(InterfacePrinter):
    entry_point = "main"

    def print(self) -> str:
        shader = self.shader
        self.namer.fix(shader.entry, self.entry_point)
        strips_names = self._strip_names
        self._strip_names &= not self._is_opengl_source  # whose host looks its globals up by name
        sections = [sorted(shader.variables(*storages), key=_declaration_order) for storages in _SECTIONS]
        for variable in sorted((each for section in sections for each in section), key=self._naming_order):
            self._name_variable(variable)
        for constant in shader.spec_constants:
            self._spec_constant(constant)
        self.print_definitions()
        self.lines += stage_layout(shader, self.dialect, self.view_count)
        for section in sections:
            self.line("")
            self.builtins([each for each in section if each.varying.builtin])
            for variable in (each for each in section if not (each.varying.builtin or each.holder)):
                self.origin = variable.origin or shader.entry.origin
                self._variable(variable)
        self._strip_names = strips_names
        for function in shader.functions:
            self.function(function)
        return self.file(self._header())

    @property
    def _is_opengl_source(self) -> bool:
        return bool(self.shader.opengl) and not self.dialect.is_vulkan

    def _header(self) -> list[str]:
        dialect = self.dialect
        lines = [f"#version {dialect.version}{' es' * dialect.is_es}"]
        lines += (line for name in sorted(dialect.extensions) for line in _extension_lines(name))
        if dialect.is_es or self.uses_medium_precision:
            lines += ["", "precision highp float;", "precision highp int;"]
        return lines

    # Names

    def host_name(self, value: Value) -> str:
        is_named = isinstance(value, SpecConstant) and self.dialect.is_vulkan
        return self.name(value) if is_named else super().host_name(value)

    def _naming_order(self, variable: Variable) -> bool:
        return not (self.links_by_name(variable) or variable.storage is Storage.HOST)

    def _name_variable(self, variable: Variable) -> None:
        namer, preferred = self.namer, self.preferred_name(variable.name)
        if variable.varying.builtin:
            namer.fix(variable, builtin_of(variable, self.dialect, self.shader.stage).name)
        elif HIDES_FUNCTION in variable.qualifiers:
            namer.fix(variable, variable.name)
        elif variable.holder:
            namer.fix(variable, self._path_in(variable.holder, variable.name))
        elif self._is_opengl_source and _is_block(variable) and not variable.name:
            self._name_anonymous_block(variable)
        elif variable.storage is Storage.HOST and self.dialect.is_vulkan:
            cause = f"vkglsl has no loose uniform for the host value '{variable.supplies}'"
            raise unsupported(self.shader.entry.origin, f"{cause}, which a flipped gl_FragCoord needs")
        elif variable.storage is Storage.HOST:
            namer.name_global(variable, f"shadercc_{variable.supplies}{_binding_suffix(variable)}", "")
        elif self.links_by_name(variable):
            # A geometry shader's inputs need other names than its outputs.
            is_output, stage = variable.storage is Storage.OUTPUT, self.shader.stage
            feeds_geometry = not self.shader.is_last if is_output else stage is Stage.GEOMETRY
            namer.name_global(
                variable, f"{'vertex_' * feeds_geometry}location_{variable.varying.location}", ""
            )
        elif variable.storage is Storage.DEVICE_MEMORY:
            namer.name_global(variable, preferred and f"{preferred}_at", "Memory")
        elif variable.storage in (Storage.INPUT, Storage.OUTPUT):
            namer.name_global(variable, preferred, f"{variable.storage}_{variable.varying.location}")
        else:
            self._name_uniform(variable, preferred)

    def _path_in(self, holder: Variable, path: str) -> str:
        """Spells a path such as `lights[].shadow` with the names that its parts have here."""
        first, *steps = path.split(".")
        text, struct = self.name(holder) + "[]" * first.endswith("[]"), innermost(holder.type)
        for step in steps:
            assert isinstance(struct, Struct)
            at = [each.name for each in struct.members].index(step.removesuffix("[]"))
            text += f".{self.member_name(struct, at)}{'[]' * step.endswith('[]')}"
            struct = innermost(struct.members[at].type)
        return text

    def _name_anonymous_block(self, variable: Variable) -> None:
        """Its members are globals, and the host asks for them with no prefix."""
        block = variable.type
        assert isinstance(block, Struct)
        self.namer.fix(variable, "")
        self.namer.name_global((variable, "block"), block.name, "Block")
        members = enumerate(block.members)
        self._member_names[block] = [
            self.namer.name_global((variable, at), each.name, "m") for at, each in members
        ]

    def _name_uniform(self, variable: Variable, preferred: str) -> None:
        """Names a uniform.

        Uniforms link by name across stages, so an unnamed one is named after its binding.
        """
        resource, block = variable.resource, innermost(variable.type)
        suffix = resource.suffix if resource else ""
        # Each stage may declare its own part of the push constants.
        is_pushed = variable.storage is Storage.PUSH_CONSTANTS or (resource and resource.was_pushed)
        stem = variable.storage + (
            f"_{self.shader.stage}" if is_pushed else _binding_suffix(variable) + suffix
        )
        if resource and use_of(variable).compares and is_used_both_ways(resource):
            preferred, stem = preferred and f"{preferred}_shadow", f"{stem}_shadow"
        if isinstance(block, Struct) and _is_block(variable):
            fallback = stem.title().replace("_B", "B")
            self.namer.name_global(
                (variable, "block"), self.preferred_name(block.name and block.name + suffix), fallback
            )
            preferred = preferred or (
                "" if is_pushed else self.preferred_name(instance_name(block.name and block.name + suffix))
            )
        self.namer.name_global(variable, preferred, stem if resource else "g")

    # Constants

    def _spec_constant(self, constant: SpecConstant) -> None:
        declaration = f"const {self.declaration(constant, self.name_constant(constant))}"
        first = first_with_id(self.shader, constant)
        if not self.dialect.is_vulkan:
            self.define_macro(constant)
        elif first is constant:
            self.prelude.append(
                f"layout(constant_id = {constant.id}) {declaration} = {self.text(constant.default)};"
            )
        else:
            self.prelude.append(f"{declaration} = {self.type_name(constant.type)}({self.name(first)});")

    # Variables

    def _variable(self, variable: Variable) -> None:
        if variable.storage in (Storage.INPUT, Storage.OUTPUT):
            self.varying(variable)
        elif variable.storage in PAYLOAD_STORAGES:
            self.payload(variable)
        elif variable.storage is Storage.HANDLE:
            self._handle(variable)
        elif _is_block(variable):
            self._block(variable)
        else:
            storage = {Storage.WORKGROUP: "shared ", Storage.PRIVATE: ""}.get(variable.storage, "uniform ")
            value = f" = {self.text(variable.initializer)}" if variable.initializer else ""
            if variable.varying.location is not None and self.dialect.has(needs.UNIFORM_LOCATIONS):
                storage = f"layout(location = {variable.varying.location}) {storage}"
            self.line(f"{storage}{self.declaration(variable, self.name(variable))}{value};")

    def _slot_qualifiers(self, variable: Variable) -> list[str]:
        if variable.storage is Storage.DEVICE_MEMORY:
            self.require(needs.BUFFER_REFERENCES)
            return ["buffer_reference", f"buffer_reference_align = {variable.alignment}"]
        if variable.storage is Storage.SHADER_RECORD:
            return ["shaderRecordEXT"]
        if isinstance(variable.type, Array) and not variable.type.count:
            self.require(needs.DESCRIPTOR_INDEXING)
        if variable.slot is None:
            return ["push_constant"]
        if BY_NAME in variable.qualifiers or not self.dialect.has(needs.BINDINGS):
            return []
        slot = variable.slot
        return [f"set = {slot.set}"] * (slot.set is not None) + [f"binding = {slot.binding}"]

    def _handle(self, variable: Variable) -> None:
        inner, qualifiers = innermost(variable.type), self._slot_qualifiers(variable)
        declaration = self.declaration(variable, self.name(variable))
        if isinstance(inner, Image) and inner.form.storage:
            qualifiers += self._format(format_name(inner.form.format), variable.qualifiers)
        if variable.resource and variable.resource.attachment is not None and self.dialect.is_vulkan:
            qualifiers.append(f"input_attachment_index = {variable.resource.attachment}")
        self.line(
            " ".join([*layout(qualifiers), "uniform", *_memory_qualifiers(variable), declaration]) + ";"
        )

    def _format(self, format: str, qualifiers: frozenset[str]) -> list[str]:
        if not format:
            self.require(needs.FORMATLESS_WRITE if "writeonly" in qualifiers else needs.FORMATLESS_READ)
            return []
        if not ES_FORMATS.fullmatch(format):
            self.require(needs.EXTENDED_FORMATS._replace(what=f"the image format {format}"))
        if not format.startswith("r32") and qualifiers.isdisjoint(("readonly", "writeonly")):
            self.require(needs.READ_WRITE_FORMATS)
        return [format]

    def _block(self, variable: Variable) -> None:
        block, is_storage = innermost(variable.type), variable.storage not in _UNIFORM
        assert isinstance(block, Struct)
        self.require(needs.STORAGE_BUFFERS if is_storage else None)
        self.check_nesting(block)
        is_extended = variable.packing == "scalar" or (
            variable.packing == "std430" and variable.storage is Storage.UNIFORM_BUFFER
        )
        self.require(needs.SCALAR_LAYOUT if is_extended else None)
        words = [
            *layout([*self._slot_qualifiers(variable), variable.packing]),
            *_memory_qualifiers(variable),
            "buffer" if is_storage else "uniform",
        ]
        self.line("")
        self.line(f"{' '.join(words)} {self.host_name(variable)} {{")
        for index, member in enumerate(block.members):
            qualifiers = [f"offset = {member.offset}"] * (member.offset is not None)
            qualifiers += ["row_major"] * member.strides.row_major
            self.line(f"    {' '.join([*layout(qualifiers), self.member(block, index)])};")
        if not block.members:
            self.line("    int unused;")
        is_type = variable.storage is Storage.DEVICE_MEMORY  # it has no instance: addresses are cast to it
        self.line(
            "};" if is_type else f"}} {self.name(variable)}{self.lengths(variable.type)}".rstrip() + ";"
        )


def _extension_lines(name: str) -> list[str]:
    """Requests an extension. Where WebGL renames one, the same text also works on a native driver."""
    own = f"#extension {name} : require"
    if native := needs.NATIVE_NAMES.get(name):
        return [f"#ifdef {native}", f"#extension {native} : require", "#else", own, "#endif"]
    return [own]


def _declaration_order(variable: Variable) -> tuple[object, ...]:
    slot, location = variable.slot, variable.varying.location
    return slot is None, (slot.set or 0, slot.binding) if slot else (), variable.storage, location or 0


def _is_block(variable: Variable) -> bool:
    return variable.storage in LAID_OUT_STORAGES and variable.packing != "plain"


def _binding_suffix(variable: Variable) -> str:
    return "".join(f"_{each.set}_{each.binding}" for each in (variable.resource, variable.sampler) if each)


def _memory_qualifiers(variable: Variable) -> list[str]:
    can_have = variable.storage in (Storage.STORAGE_BUFFER, Storage.HANDLE, Storage.DEVICE_MEMORY)
    return [name for name in _MEMORY_QUALIFIERS if name in variable.qualifiers and can_have]
