"""Spells a whole GLSL file: the header, and the declarations of constants, resources and varyings."""

from shadercc.ir.shader import Stage
from shadercc.ir.types import Array, Image, Kind, Struct, innermost
from shadercc.ir.values import BLOCK_STORAGES, Constant, SpecConstant, Storage, Value, Variable
from shadercc.reflect.slots import use_of
from shadercc.targets.backend import first_with_id
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.builtins import builtin_of
from shadercc.targets.glsl.printer import GlslPrinter
from shadercc.targets.glsl.types import ES_FORMATS, format_name

_DEPTH_LAYOUTS = {
    "DepthGreater": "depth_greater",
    "DepthLess": "depth_less",
    "DepthUnchanged": "depth_unchanged",
}
_MEMORY_QUALIFIERS = ("coherent", "volatile", "restrict", "readonly", "writeonly")
_SECTIONS = (
    (Storage.UNIFORM_BUFFER, Storage.STORAGE_BUFFER, Storage.PUSH_CONSTANTS),
    (Storage.HANDLE, Storage.HOST),
    (Storage.INPUT, Storage.OUTPUT),
    (Storage.WORKGROUP, Storage.PRIVATE),
)


class Document(GlslPrinter):
    entry_point = "main"

    def print(self) -> str:
        shader = self.shader
        self.namer.fix(shader.entry, self.entry_point)
        sections = [sorted(shader.variables(*storages), key=_order) for storages in _SECTIONS]
        for variable in sorted((each for section in sections for each in section), key=self._naming_order):
            self._name_variable(variable)
        for constant in shader.spec_constants:
            self._spec_constant(constant)
        self.print_definitions("const")
        self._stage_layout()
        for section in sections:
            self.line("")
            for variable in section:
                self.origin = variable.origin or shader.entry.origin
                self._variable(variable)
        for function in shader.functions:
            self.function(function)
        return self.file(self._header())

    def _header(self) -> list[str]:
        dialect = self.dialect
        lines = [f"#version {dialect.version}{' es' * dialect.is_es}"]
        lines += (f"#extension {name} : require" for name in sorted(dialect.extensions))
        if dialect.is_es or self.uses_medium_precision:
            lines += ["", "precision highp float;", "precision highp int;"]
        return lines

    # Names

    def host_name(self, value: Value) -> str:
        if isinstance(value, SpecConstant) and not self.dialect.is_vulkan:
            return self.macro_name(value)
        return self.namer.get((value, "block")) or self.name(value)

    def _links_by_name(self, variable: Variable) -> bool:
        return self._is_varying(variable) and not self.dialect.has(needs.VARYING_LOCATIONS)

    def _is_varying(self, variable: Variable) -> bool:
        between_stages = Storage.OUTPUT if self.shader.stage is Stage.VERTEX else Storage.INPUT
        return variable.storage is between_stages and not variable.varying.builtin

    def _naming_order(self, variable: Variable) -> bool:
        return not (self._links_by_name(variable) or variable.storage is Storage.HOST)

    def _name_variable(self, variable: Variable) -> None:
        """Uniforms link by name across stages, so one with no name is called after its binding."""
        namer, wish = self.namer, self.wish(variable.name)
        resource, sampler = variable.resource, variable.sampler
        binding = "".join(f"_{each.set}_{each.binding}" for each in (resource, sampler) if each)
        if variable.varying.builtin:
            namer.fix(variable, builtin_of(variable, self.dialect).name)
        elif variable.storage is Storage.HOST:
            namer.name_global(variable, f"shadercc_{variable.supplies}{binding}", "")
        elif self._links_by_name(variable):
            namer.name_global(variable, f"location_{variable.varying.location}", "")
        elif variable.storage in (Storage.INPUT, Storage.OUTPUT):
            namer.name_global(variable, wish, f"{variable.storage}_{variable.varying.location}")
        else:
            # Each stage may declare its own part of the push constants.
            is_pushed = variable.storage is Storage.PUSH_CONSTANTS or bool(resource and resource.was_pushed)
            stem = variable.storage + (f"_{self.shader.stage}" if is_pushed else binding)
            block, suffix = innermost(variable.type), resource.suffix if resource else ""
            stem += "" if is_pushed else suffix
            if resource and use_of(variable).compares and len({each.compares for each in resource.uses}) > 1:
                wish, stem = wish and f"{wish}_shadow", f"{stem}_shadow"
            if (
                isinstance(block, Struct)
                and variable.storage in BLOCK_STORAGES
                and variable.packing != "plain"
            ):
                namer.name_global(
                    (variable, "block"),
                    self.wish(block.name and block.name + suffix),
                    stem.title().replace("_B", "B"),
                )
            namer.name_global(variable, wish, stem if resource else "g")

    # Constants

    def _spec_constant(self, constant: SpecConstant) -> None:
        self.origin = constant.origin
        name = self.namer.name_global(constant, self.wish(constant.name), f"constant_{constant.id}")
        declaration, default = f"const {self.declaration(constant, name)}", self.text(constant.default)
        first = first_with_id(self.shader, constant)
        if first is not constant and self.dialect.is_vulkan:
            self.prelude.append(f"{declaration} = {self.type_name(constant.type)}({self.name(first)});")
        elif self.dialect.is_vulkan:
            self.prelude.append(f"layout(constant_id = {constant.id}) {declaration} = {default};")
        else:
            self.define_macro(constant, declaration)

    # The stage

    def _stage_layout(self) -> None:
        self.origin = self.shader.entry.origin
        if self.shader.stage is Stage.COMPUTE:
            self.require(needs.COMPUTE)
            sizes = [
                self._size(axis, size) for axis, size in zip("xyz", self.shader.workgroup_size, strict=True)
            ]
            self.line(f"layout({', '.join(sizes)}) in;")
        if "EarlyFragmentTests" in self.shader.modes:
            self.require(needs.EARLY_TESTS)
            self.line("layout(early_fragment_tests) in;")

    def _size(self, axis: str, size: Value) -> str:
        if isinstance(size, Constant):
            return f"local_size_{axis} = {size.integer}"
        if not isinstance(size, SpecConstant) or size.id is None:
            what = "a workgroup size that is computed from specialisation constants"
            raise self.dialect.refuse(self.origin, what, "the option 'constants' to fix them")
        if self.dialect.is_vulkan:
            return f"local_size_{axis} = {size.default.integer}, local_size_{axis}_id = {size.id}"
        return f"local_size_{axis} = {self.host_name(size)}"

    # Variables

    def _variable(self, variable: Variable) -> None:
        if variable.varying.builtin:
            self._builtin_variable(variable)
        elif variable.storage in (Storage.INPUT, Storage.OUTPUT):
            self._varying(variable)
        elif variable.storage is Storage.HANDLE:
            self._handle(variable)
        elif variable.storage in BLOCK_STORAGES and variable.packing != "plain":
            self._block(variable)
        else:
            storage = {Storage.WORKGROUP: "shared ", Storage.PRIVATE: ""}.get(variable.storage, "uniform ")
            value = f" = {self.text(variable.initializer)}" if variable.initializer else ""
            self.line(f"{storage}{self.declaration(variable, self.name(variable))}{value};")

    def _builtin_variable(self, variable: Variable) -> None:
        builtin, is_output = builtin_of(variable, self.dialect), variable.storage is Storage.OUTPUT
        self.require(builtin.feature)
        if builtin.name in ("gl_ClipDistance", "gl_CullDistance"):
            self.line(f"{'out' if is_output else 'in'} {self.declaration(variable, builtin.name)};")
        if builtin.name == "gl_FragDepth" and self.dialect.has(needs.CONSERVATIVE_DEPTH):
            # A promise that only allows an optimisation, so older versions do without.
            for mode in sorted(self.shader.modes.intersection(_DEPTH_LAYOUTS)):
                self.line(f"layout({_DEPTH_LAYOUTS[mode]}) out float gl_FragDepth;")
        if variable.varying.invariant and is_output:
            self.line(f"invariant {builtin.name};")

    def _varying(self, variable: Variable) -> None:
        varying, inner, is_output = (
            variable.varying,
            innermost(variable.type),
            variable.storage is Storage.OUTPUT,
        )
        layout = [] if self._links_by_name(variable) else [f"location = {varying.location}"]
        for name, number, feature in (
            ("component", varying.component, needs.COMPONENTS),
            ("index", varying.index, needs.DUAL_SOURCE),
        ):
            if number:
                self.require(feature)
                layout.append(f"{name} = {number}")
        # Before GLSL 4.20, both ends of a varying have to say so.
        must_match = self._is_varying(variable) and not self.dialect.is_es and self.dialect.version < 420
        qualifiers = ["invariant"] if varying.invariant and (is_output or must_match) else []
        if self._is_varying(variable):
            interpolation = varying.interpolation if inner.kind is Kind.FLOAT and inner.width < 64 else "flat"
            self.require(needs.NO_PERSPECTIVE if interpolation == "noperspective" else None)
            self.require(needs.INTERPOLATION if varying.sampling == "sample" else None)
            qualifiers += (
                each for each in (interpolation, varying.sampling) if each not in ("smooth", "center")
            )
        elif inner.width == 64:
            self.require(needs.DOUBLE_ATTRIBUTES)
        words = [*_layout(layout), *qualifiers, "out" if is_output else "in"]
        self.line(f"{' '.join(words)} {self.declaration(variable, self.name(variable))};")

    def _slot(self, variable: Variable) -> list[str]:
        if isinstance(variable.type, Array) and not variable.type.count:
            self.require(needs.DESCRIPTOR_INDEXING)
        if variable.slot is None:
            return ["push_constant"]
        if not self.dialect.has(needs.BINDINGS):
            return []
        return [
            f"{name} = {number}"
            for name, number in zip(("set", "binding"), variable.slot, strict=False)
            if number is not None
        ]

    def _handle(self, variable: Variable) -> None:
        inner, layout = innermost(variable.type), self._slot(variable)
        declaration = self.declaration(variable, self.name(variable))
        if isinstance(inner, Image) and inner.form.storage:
            layout += self._format(format_name(inner.form.format), variable.qualifiers)
        if variable.resource and variable.resource.attachment is not None and self.dialect.is_vulkan:
            layout.append(f"input_attachment_index = {variable.resource.attachment}")
        self.line(" ".join([*_layout(layout), "uniform", *_memory(variable), declaration]) + ";")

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
        block, is_storage = innermost(variable.type), variable.storage is Storage.STORAGE_BUFFER
        assert isinstance(block, Struct)
        self.require(needs.STORAGE_BUFFERS if is_storage else None)
        is_extended = variable.packing == "scalar" or (
            variable.packing == "std430" and variable.storage is Storage.UNIFORM_BUFFER
        )
        self.require(needs.SCALAR_LAYOUT if is_extended else None)
        words = [
            *_layout([*self._slot(variable), variable.packing]),
            *_memory(variable),
            "buffer" if is_storage else "uniform",
        ]
        self.line("")
        self.line(f"{' '.join(words)} {self.host_name(variable)} {{")
        for index, member in enumerate(block.members):
            layout = [f"offset = {member.offset}"] * (member.offset is not None) + [
                "row_major"
            ] * member.strides.row_major
            self.line(f"    {' '.join([*_layout(layout), self.member(block, index)])};")
        if not block.members:
            self.line("    int unused;")
        self.line(f"}} {self.name(variable)}{self.lengths(variable.type)};")


def _order(variable: Variable) -> tuple[object, ...]:
    slot = variable.slot
    return (
        slot is None,
        (slot.set or 0, slot.binding) if slot else (),
        variable.storage,
        variable.varying.location or 0,
    )


def _layout(qualifiers: list[str]) -> list[str]:
    return [f"layout({', '.join(qualifiers)})"] if qualifiers else []


def _memory(variable: Variable) -> list[str]:
    can_have = variable.storage in (Storage.STORAGE_BUFFER, Storage.HANDLE)
    return [name for name in _MEMORY_QUALIFIERS if name in variable.qualifiers and can_have]
