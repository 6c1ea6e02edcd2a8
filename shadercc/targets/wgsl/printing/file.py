"""Prints a whole WGSL file: directives, overrides, variables, and the entry point's attributes."""

from shadercc.ir.nodes import Function, Node
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import COMPARISON_SAMPLER, UINT, Array, Image, Kind, Scalar, Value, vector
from shadercc.ir.values import Constant, SpecConstant, Storage, Variable
from shadercc.passes.interface.stage_structs import is_between_stages
from shadercc.passes.resources.image_formats import FORMATS
from shadercc.targets.backend import first_with_id
from shadercc.targets.printing.expressions import POSTFIX, Expression
from shadercc.targets.slots import access_of
from shadercc.targets.wgsl.dialect import refuse
from shadercc.targets.wgsl.interface import builtin_of
from shadercc.targets.wgsl.printing.printer import FROM_BITS, WgslPrinter


class WgslFilePrinter(WgslPrinter):
    def __init__(self, shader: Shader, strip_names: bool) -> None:
        super().__init__(shader, strip_names)
        self.entry_point = self.namer.name_global(shader.entry, shader.entry.name, "main")
        self._composites: dict[Value, Expression] = {}

    def print(self) -> str:
        shader, held = self.shader, self.name_globals()
        for constant in shader.spec_constants:
            self._override(constant)
        self.print_definitions()
        for holder, variables in held.items():
            self.prelude += self.struct_lines(str(holder.type), list(map(self._member, variables)))
        declared = dict.fromkeys(each.holder or each for each in shader.globals)
        for variable in sorted(
            declared, key=lambda each: (each.slot is None, each.slot[:2] if each.slot else ())
        ):
            self.origin = variable.origin or shader.entry.origin
            if variable.storage is not Storage.INPUT:
                self.line(f"{self._variable(variable)};")
        for function in shader.functions:
            self.function(function)
        self.prelude += FROM_BITS.splitlines() if self.needs_from_bits else []
        directives = [f"enable {each};" for each in sorted(self.enabled)]
        return self.file(directives + [f"diagnostic(off, {each});" for each in sorted(self.silenced)])

    def host_name(self, value: Value) -> str:
        """WebGPU looks up an override that has an id by that id alone."""
        return str(value.id) if isinstance(value, SpecConstant) else self.name(value)

    # Overrides

    def _override(self, constant: SpecConstant) -> None:
        first, name = first_with_id(self.shader, constant), self.name_constant(constant)
        type = self.type_name(constant.type)
        if first is constant:
            self.prelude.append(
                f"@id({constant.id}) override {name}: {type} = {self.text(constant.default)};"
            )
        else:
            self.prelude.append(f"override {name} = {type}({self.name(first)});")

    def define(self, value: Value, expression: Expression) -> None:
        """Overrides can only be scalars, so any other is printed in full where it is used."""
        if isinstance(value.type, Scalar):
            name = self.namer.name_global(value, self.preferred_name(value.name), "c")
            self.prelude.append(f"override {name} = {expression[0]};")
        else:
            self._composites[value] = expression

    def operand(self, value: Value) -> Expression:
        return self._composites.get(value) or super().operand(value)

    # Variables

    def _variable(self, variable: Variable) -> str:
        slot, name = variable.slot, self.name(variable)
        if slot is None:
            value = f" = {self.text(variable.initializer)}" if variable.initializer else ""
            keyword = "const" if "readonly" in variable.qualifiers else f"var<{variable.storage}>"
            return f"{keyword} {self.declaration(variable, name)}{value}"
        where = f"@group({slot.set}) @binding({slot.binding})"
        if variable.storage is Storage.HANDLE:
            return f"{where} var {name}: {self._handle_type(variable)}"
        is_storage = variable.storage is Storage.STORAGE_BUFFER
        space = f"storage, {access_of(variable)}" if is_storage else "uniform"
        return f"{where} var<{space}> {self.declaration(variable, name)}"

    def _handle_type(self, variable: Variable) -> str:
        if not isinstance(variable.type, Image):
            return "sampler_comparison" if variable.type is COMPARISON_SAMPLER else "sampler"
        form = variable.type.form
        if form.multisampled and (form.arrayed or form.storage):
            raise refuse(self.origin, "multisampled images that have layers or are for storage")
        shape = "multisampled_" * form.multisampled + form.dimension + "_array" * form.arrayed
        if form.storage:
            return f"texture_storage_{shape}<{FORMATS[form.format]}, {access_of(variable)}>"
        return (
            f"texture_depth_{shape}"
            if form.comparison
            else f"texture_{shape}<{self.type_name(form.component)}>"
        )

    def _member(self, variable: Variable) -> str:
        self.origin, name, type = variable.origin, self.name(variable), variable.type
        if variable.storage is not Storage.HOST:
            return f"{' '.join(self._attributes(variable))} {self.declaration(variable, name)}"
        if isinstance(type, Array):
            return f"{name}: {self.type_name(type.with_element(vector(type.element, 4)))}"
        return f"@size(16) {self.declaration(variable, name)}"

    def subscripts(self, node: Node) -> Expression:
        is_padded = isinstance(node.args[0], Variable) and node.args[0].storage is Storage.HOST
        return super().subscripts(node)[0] + ".x" * is_padded, POSTFIX

    def _attributes(self, variable: Variable) -> list[str]:
        varying = variable.varying
        if varying.builtin:
            builtin = builtin_of(variable)
            self.enabled.update(filter(None, [builtin.enable]))
            return [
                f"@builtin({builtin.name})",
                *["@invariant"] * (varying.invariant and varying.builtin == "Position"),
            ]
        attributes = [f"@location({varying.location})"]
        if is_between_stages(self.shader, variable):
            kind = "linear" if varying.interpolation == "noperspective" else "perspective"
            is_flat = varying.interpolation == "flat" or variable.type.kind is not Kind.FLOAT
            mode = "flat" if is_flat else f"{kind}, {varying.sampling}".removesuffix(", center")
            attributes += [f"@interpolate({mode})"] * (mode != "perspective")
        elif variable.storage is Storage.OUTPUT and any(each.varying.index for each in self.shader.globals):
            self.enabled.add("dual_source_blending")
            attributes.append(f"@blend_src({varying.index})")
        return attributes

    # Functions

    def signature(self, function: Function) -> str:
        if function is self.shader.entry:
            sizes = ", ".join(map(self._size, self.shader.workgroup_size))
            self.line(
                f"@compute @workgroup_size({sizes})"
                if self.shader.stage is Stage.COMPUTE
                else f"@{self.shader.stage}"
            )
        return (
            f"fn {self.function_name(function)}({self.parameter_list(function)}){self.result_type(function)}"
        )

    def _size(self, size: Value) -> str:
        if isinstance(size, Constant):
            return str(size.integer)
        return self.text(size) if size.type is UINT else f"u32({self.text(size)})"

    def parameter(self, function: Function, value: Value) -> str:
        if isinstance(value, Variable) and value.storage is Storage.REFERENCE:
            return f"{self.name(value)}: ptr<function, {self.type_name(value.type)}>"
        is_builtin = function is self.shader.entry and isinstance(value, Variable) and value.varying.builtin
        attributes = self._attributes(value) if is_builtin and isinstance(value, Variable) else []
        return " ".join([*attributes, self.declaration(value, self.name(value))])
