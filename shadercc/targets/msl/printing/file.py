"""Prints a whole MSL file: its header, its constants, and the entry point with its own variables."""

import math

from shadercc.ir.nodes import Function
from shadercc.ir.shader import Stage
from shadercc.ir.types import RAY_QUERY, Value, innermost
from shadercc.ir.values import Constant, SpecConstant, Storage, Variable
from shadercc.targets.backend import first_with_id
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.math_mode import needs_safe_math
from shadercc.targets.msl.printing.declarations import DeclarationPrinter
from shadercc.targets.msl.resources.memory import is_passed
from shadercc.targets.printing.printer import macro_name
from shadercc.targets.printing.types import INDENT

_STAGES = {
    Stage.VERTEX: "vertex",
    Stage.TESSELLATION_CONTROL: "kernel",
    Stage.FRAGMENT: "fragment",
    Stage.COMPUTE: "kernel",
    Stage.TASK: "[[object]]",
    Stage.MESH: "[[mesh]]",
}


def _is_entry_local(value: Value) -> bool:
    """Whether the entry point declares it in its body, instead of taking it as a parameter."""
    return isinstance(value, Variable) and value.storage in (Storage.PRIVATE, Storage.WORKGROUP)


class MslFilePrinter(DeclarationPrinter):
    def print(self) -> str:
        shader, preferred = self.shader, self.shader.entry.name
        self.entry_point = self.namer.name_global(
            shader.entry, "main0" if preferred == "main" else preferred, "main0"
        )
        for variable in shader.variables(Storage.DEVICE_MEMORY):
            self.namer.fix(variable, "nullptr")  # it is never printed, and would take its struct's name
        members = self.name_globals()
        for variable in shader.variables(Storage.HOST):
            if variable.supplies == "texture_swizzles":
                self.namer.fix(variable, "spvSwizzleConstants")
        self._constants()
        for holder, variables in members.items():
            self.prelude += self.struct_lines(str(holder.type), self.members(variables))
        for variable in shader.globals:
            self.origin = variable.origin
            if variable.initializer and not is_passed(variable):
                declaration = self.declaration(variable, self.name(variable))
                self.line(f"constant {declaration} = {self.initializer(variable.initializer)};")
        for function in shader.functions:
            self.function(function)
        self.headers |= {"metal_mesh"} if shader.stage in (Stage.TASK, Stage.MESH) else set()
        header = []  # pragmas come first, since the library's headers define arithmetic on matrices
        if needs_safe_math(shader) and self.dialect.has(needs.MATH_MODES):
            header.append("#pragma METAL fp math_mode(safe)")
        if shader.has_precise_nodes:  # in this order, since safe math turns contraction on
            header.append("#pragma STDC FP_CONTRACT OFF")
        header += [f"#include <{each}>" for each in ("metal_stdlib", *sorted(self.headers))]
        code = "".join(sorted(self.support, reverse=True)).splitlines()
        return self.file([*header, "", "using namespace metal;", *code])

    def host_name(self, value: Value) -> str:
        if isinstance(value, SpecConstant):
            return self.namer.get(("function_constant", value.id)) or macro_name(value)
        return self.name(value)

    # Constants

    def _constants(self) -> None:
        shader = self.shader
        for constant in shader.spec_constants:
            first, name = first_with_id(shader, constant), self.name_constant(constant)
            type = self.type_name(constant.type)
            if constant.id in shader.macro_ids:
                self.define_macro(constant)
            elif first is not constant:
                self.prelude.append(f"constant {type} {name} = {type}({self.name(first)});")
            else:
                given = self.namer.name_global(("function_constant", constant.id), f"{name}_given", "")
                value = f"is_function_constant_defined({given}) ? {given} : {self.text(constant.default)}"
                self.prelude.append(f"constant {type} {given} [[function_constant({constant.id})]];")
                self.prelude.append(f"constant {type} {name} = {value};")
        self.print_definitions()

    # Functions

    def function(self, function: Function) -> None:
        if function is not self.shader.entry:
            super().function(function)
            return
        own = [each for each in function.parameters if isinstance(each, Variable) and _is_entry_local(each)]
        opening = len(self.lines) + 2  # after a blank line and the signature
        super().function(function)
        self.lines[opening:opening] = [f"{INDENT}{self._entry_local(each)};" for each in own]

    def _entry_local(self, variable: Variable) -> str:
        self.origin = variable.origin
        declaration = self.declaration(variable, self.name(variable))
        if variable.storage is Storage.WORKGROUP:
            return f"threadgroup {declaration}"
        if innermost(variable.type) is RAY_QUERY:
            return declaration
        return f"{declaration} = {self.initializer(variable.initializer) if variable.initializer else '{}'}"

    def parameters(self, function: Function) -> list[Value]:
        is_entry = function is self.shader.entry
        return [each for each in function.parameters if not (is_entry and _is_entry_local(each))]

    def signature(self, function: Function) -> str:
        if function is not self.shader.entry:
            return f"static {super().signature(function)}"
        early = "[[early_fragment_tests]] " * ("EarlyFragmentTests" in self.shader.modes)
        return f"{self._thread_limit()}{early}{self._kind()} {super().signature(function)}"

    def _kind(self) -> str:
        stage, modes = self.shader.stage, self.shader.primitives
        if stage is Stage.TESSELLATION_EVALUATION:
            return f"[[patch({modes.input.removesuffix('s')}, {modes.vertices})]] vertex"
        return "kernel" if stage is Stage.VERTEX and self.shader.workgroup_size else _STAGES[stage]

    def _thread_limit(self) -> str:
        """Without this attribute, a pipeline may allow fewer threads than a workgroup has.

        It cannot take a function constant. The host then sets the limit in the pipeline's descriptor.
        """
        sizes = self.shader.workgroup_size
        specialised = [each for each in sizes if isinstance(each, SpecConstant)]
        if not sizes or any(each.id not in self.shader.macro_ids for each in specialised):
            return ""
        fixed = math.prod(each.bits for each in sizes if isinstance(each, Constant))
        factors = [*map(self.name, specialised), *[str(min(fixed, 0xFFFFFFFF))] * (fixed > 1)]
        return f"[[max_total_threads_per_threadgroup({' * '.join(factors) or 1})]]\n"
