"""The last layer of every printer: globals, specialisation constants, functions and the file."""

import re
from itertools import pairwise

from shadercc.ir.nodes import Function
from shadercc.ir.ops import Op
from shadercc.ir.types import Struct, Value, innermost
from shadercc.ir.values import SpecConstant, Storage, Variable
from shadercc.targets.namer import Namer
from shadercc.targets.printing.expressions import Expression
from shadercc.targets.printing.statements import StatementPrinter
from shadercc.targets.printing.types import INDENT

_LONGEST_PARAMETER_LIST = 80

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def instance_name(block: str) -> str:
    """Names a block that has no instance name.

    The suffix keeps it off the names by which OpenGL links stages.
    """
    return block and f"{_WORD_START.sub('_', block).lower()}_block"


class Printer(StatementPrinter):
    def file(self, header: list[str]) -> str:
        """Returns all that was printed, with no two blank lines together."""
        self.expressions.clear()  # its bound methods would keep the whole shader for the cycle collector
        lines = [*header, "", *self.prelude, "", *self.lines]
        return "\n".join([line for before, line in pairwise(["", *lines]) if line or before]) + "\n"

    def host_name(self, value: Value) -> str:
        if isinstance(value, SpecConstant):
            return macro_name(value)
        return self.namer.get((value, "block")) or self.name(value)

    # Variables

    def name_globals(self) -> dict[Variable, list[Variable]]:
        """Names every global. Returns each holder with the variables that it declares, in order."""
        held: dict[Variable, list[Variable]] = {}
        for variable in sorted(self.shader.globals, key=_member_order):
            if variable.holder:
                held.setdefault(variable.holder, []).append(variable)
        for holder, variables in held.items():
            self.namer.name_global(holder, holder.name, "")
            members = Namer(self._reserved, of_members=True)
            for variable in variables:
                self.namer.fix(variable, members.name_local(variable, *self._preferred_names(variable)))
        for variable in self.shader.globals:
            if not self.namer.get(variable):
                self.namer.name_global(variable, *self._preferred_names(variable))
        return held

    def _preferred_names(self, variable: Variable) -> tuple[str, str]:
        """Returns the source's name for a global, and one to fall back on."""
        varying, resource, name = variable.varying, variable.resource, variable.name.removeprefix("gl_")
        if resource and variable.storage is not Storage.PUSH_CONSTANTS and not resource.was_pushed:
            fallback = f"{variable.supplies or variable.storage}_{resource.set}_{resource.binding}"
            if not variable.supplies and isinstance(block := innermost(resource.type), Struct):
                name = name or instance_name(block.name)
        elif varying.location is not None:
            fallback = f"location_{varying.location}"
        else:
            fallback = varying.builtin or variable.supplies or variable.storage
        return self.preferred_name(name), fallback

    # Specialisation constants

    def name_constant(self, constant: SpecConstant) -> str:
        self.origin = constant.origin
        return self.namer.name_global(constant, self.preferred_name(constant.name), f"constant_{constant.id}")

    def define_macro(self, constant: SpecConstant) -> None:
        """Declares a specialisation constant as a macro, for targets with no other way to set it late."""
        macro, declaration = macro_name(constant), self.declaration(constant, self.name(constant))
        self.prelude += [
            f"#ifndef {macro}",
            f"#define {macro} {self.text(constant.default)}",
            "#endif",
            f"{self.constant_keyword} {declaration} = {self.type_name(constant.type)}({macro});",
        ]

    def print_definitions(self) -> None:
        for node in self.shader.definitions:
            self.origin = node.origin
            if node.op is Op.DEFINE:
                self.define(node.args[0], self.expression(node.args[1]))
            else:
                self.define(node, self.operation(node))

    def define(self, value: Value, expression: Expression) -> None:
        """Declares a constant that derives from specialisation constants."""
        self.declare_constant(value, expression[0], "c")

    # Functions

    def function(self, function: Function) -> None:
        self.namer.enter_function()
        self.origin = function.origin
        body = function.body
        is_redundant = bool(body) and body[-1].op is Op.RETURN and not body[-1].args
        self.lines.append("")
        self.braced(self.signature(function), body[:-1] if is_redundant else body)

    def signature(self, function: Function) -> str:
        parameters = self.parameter_list(function)
        return f"{self.result_type(function)} {self.function_name(function)}({parameters})"

    def result_type(self, function: Function) -> str:
        return self.type_name(function.result)

    def parameters(self, function: Function) -> list[Value]:
        return function.parameters

    def parameter_list(self, function: Function) -> str:
        parameters = [self.parameter(function, each) for each in self.parameters(function)]
        line = ", ".join(parameters)
        return (
            line if len(line) <= _LONGEST_PARAMETER_LIST else ",".join(f"\n{INDENT}{e}" for e in parameters)
        )

    def parameter(self, function: Function, value: Value) -> str:
        return "inout " * isinstance(value, Variable) + self.declaration(value, self.name(value))


def macro_name(constant: SpecConstant) -> str:
    return f"SHADERCC_CONSTANT_{constant.id}"


def _member_order(variable: Variable) -> tuple[object, ...]:
    slot, varying = variable.slot, variable.varying
    return (slot.binding, slot.offset or 0) if slot else (), varying.location is None, varying.location or 0
