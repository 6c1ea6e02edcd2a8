"""Prints WGSL's types, literals, expressions and statements."""

import math
from collections.abc import Sequence

from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.nodes import Construct, Function, Loop, Node, Switch, is_place, root, terminates
from shadercc.ir.ops import COMPARISONS, DERIVATIVES, Op
from shadercc.ir.shader import Shader
from shadercc.ir.statements import is_exit_test, negated
from shadercc.ir.types import FLOAT, VOID, Array, Atomic, Kind, Matrix, Member, Struct, Type, Value, Vector
from shadercc.ir.values import Constant, Storage, Variable, from_bits
from shadercc.spirv.numbers import float_to_bits, shortest_decimal
from shadercc.targets.printing.expressions import (
    BINARY_OPERATORS,
    POSTFIX,
    UNARY,
    Expression,
    function_for,
    integer_digits,
)
from shadercc.targets.printing.printer import Printer
from shadercc.targets.printing.types import INDENT
from shadercc.targets.wgsl.dialect import refuse
from shadercc.targets.wgsl.operations.convergent import DerivativeFunction, SubgroupFunction
from shadercc.targets.wgsl.operations.functions import FUNCTIONS
from shadercc.targets.wgsl.printing.reserved import RESERVED

_SCALARS = {(Kind.FLOAT, 32): "f", (Kind.FLOAT, 16): "h", (Kind.SINT, 32): "i", (Kind.UINT, 32): "u"}
_ON_VECTORS = {Op.AND: Op.BIT_AND, Op.OR: Op.BIT_OR}
_LOGICAL, _RELATIONAL, _ADDITIVE = (BINARY_OPERATORS[op][1] for op in (Op.AND, Op.EQ, Op.ADD))
# A constant expression cannot be infinite or NaN, so such a value comes from a call.
FROM_BITS = """
fn float_from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}
"""


class WgslPrinter(Printer):
    def __init__(self, shader: Shader, strip_names: bool) -> None:
        super().__init__(shader, RESERVED, strip_names)
        self.enabled: set[str] = set()
        self.silenced: set[str] = set()  # diagnostics
        self.needs_from_bits = False
        self.expressions |= {
            Op.BITCAST: self._bitcast,
            Op.DEMOTE: lambda _: ("discard", POSTFIX),
        }

    # Types

    def type_name(self, type: Type) -> str:
        if not isinstance(type, Array):
            return self.element_name(type)
        length = self.text(type.specialised) if type.specialised else type.count
        return f"array<{self.type_name(type.element)}{f', {length}' if length else ''}>"

    def builtin_type(self, type: Type) -> str:
        if type.kind is Kind.OTHER:
            return str(type)
        if type.kind is Kind.BOOL:
            return f"vec{type.count}<bool>" if type.count > 1 else "bool"
        letter = self._letter(type)
        if isinstance(type, Matrix):
            return f"mat{type.count}x{type.element.count}{letter}"
        if isinstance(type, Vector):
            return f"vec{type.count}{letter}"
        name = "f16" if letter == "h" else f"{letter}32"
        return f"atomic<{name}>" if isinstance(type, Atomic) else name

    def _letter(self, type: Type) -> str:
        if (type.kind, type.width) not in _SCALARS:
            raise refuse(self.origin, f"the type {type.scalar}")
        if type.width == 16:
            self.enabled.add("f16")
        return _SCALARS[type.kind, type.width]

    def declaration(self, value: Value | Member, name: str) -> str:
        size = f"@size({value.size}) " if isinstance(value, Member) and value.size else ""
        return f"{size}{name}: {self.type_name(value.type)}"

    def result_type(self, function: Function) -> str:
        return "" if function.result is VOID else f" -> {self.type_name(function.result)}"

    def struct_lines(self, name: str, members: Sequence[str]) -> list[str]:
        lines = [f"{INDENT}{each}," for each in members or ["unused: i32"]]
        return ["", f"struct {name} {{", *lines, "}", ""]

    # Expressions

    def composite_literal(self, value: Constant) -> str:
        if isinstance(value.type, Vector):
            return super().composite_literal(value)
        return self.call(self.type_name(value.type), value.parts)[0]

    def integer_literal(self, value: Constant) -> str:
        letter = self._letter(value.type)
        return f"i32({value.integer})" if value.integer == -(2**31) else integer_digits(value) + letter

    def float_literal(self, value: Constant) -> str:
        type, name = value.type, self.builtin_type(value.type)
        if math.isfinite(value.number):
            return shortest_decimal(value.bits, type.width) + self._letter(type)
        self.needs_from_bits = True
        text = f"float_from_bits({value.bits if type is FLOAT else float_to_bits(value.number, 32):#x}u)"
        return text if type is FLOAT else f"{name}({text})"

    def operand(self, value: Value) -> Expression:
        if isinstance(value, Variable) and value.storage is Storage.REFERENCE:
            return f"*{self.name(value)}", UNARY
        return super().operand(value)

    def intrinsic(self, intrinsic: Intrinsic, args: Sequence[Value]) -> Expression:
        if isinstance(intrinsic, SubgroupFunction):
            self.enabled.add("subgroups")
            self.silenced.add("subgroup_uniformity")
        elif isinstance(intrinsic, DerivativeFunction):
            self.silenced.add("derivative_uniformity")
        return super().intrinsic(intrinsic, args)

    def builtin(self, node: Node) -> Expression:
        if node.op in DERIVATIVES:
            self.silenced.add("derivative_uniformity")
        return self.call(function_for(FUNCTIONS, node), node.args)

    def select(self, node: Node) -> Expression:
        return self.call("select", node.args[::-1])

    def call(self, name: str, args: Sequence[Value]) -> Expression:
        # `f(a < b, c > d)` would be read as a template.
        texts = [self._argument(arg, is_last=at == len(args) - 1) for at, arg in enumerate(args)]
        return f"{name}({', '.join(texts)})", POSTFIX

    def _argument(self, value: Value, is_last: bool) -> str:
        text, binding = self.expression(value)
        if is_place(value) and root(value).storage not in (Storage.HANDLE, Storage.INPUT):
            return text[1:] if binding == UNARY else f"&{text}"
        return text if is_last or binding >= _ADDITIVE else f"({text})"

    def binary(self, node: Node, op: Op | None = None) -> Expression:
        """Only arithmetic operators mix without parentheses, and comparisons with either `&&` or `||`."""
        op = op or (_ON_VECTORS.get(node.op, node.op) if isinstance(node.type, Vector) else node.op)
        symbol, binding = BINARY_OPERATORS[op]
        if binding >= _ADDITIVE:
            min_binding = binding
        else:
            min_binding = _ADDITIVE if op in COMPARISONS else _RELATIONAL if binding <= _LOGICAL else UNARY
        left, own = self.expression(node.args[0])
        left = left if own >= min_binding or own == binding < _RELATIONAL else f"({left})"
        return f"{left} {symbol} {self.text(node.args[1], max(min_binding, binding + 1))}", binding

    def _bitcast(self, node: Node) -> Expression:
        if node.type.is_integer and node.args[0].type.is_integer:
            return self.constructor(node)
        return self.call(f"bitcast<{self.type_name(node.type)}>", node.args)

    def subscript(self, type: Type, index: Value) -> str:
        if isinstance(index, Constant) and not isinstance(type, Struct | Vector):
            return f"[{index.integer}]"
        return super().subscript(type, index)

    # Statements

    def statement(self, node: Node) -> str:
        if node.op is Op.DECLARE:
            variable, name = node.args[0], self.name(node.args[0])
            return (
                f"var {name} = {self.text(node.args[1])}"
                if node.args[1:]
                else f"var {self.declaration(variable, name)}"
            )
        if node.type is not VOID:
            return f"let {self.name(node)} = {self.operation(node)[0]}"
        return super().statement(node)

    def scope(self, scope: Construct) -> None:
        (block,) = scope.blocks
        self.braced("loop", block if terminates(block) else [*block, Node(VOID, Op.BREAK, [])])

    def loop(self, loop: Loop) -> None:
        continuing = loop.continuing
        is_step = (
            len(continuing) == 1 and continuing[0].op in (Op.STORE, Op.CALL) and continuing[0].type is VOID
        )
        if not loop.tests_last and (loop.args or loop.start) and (is_step or not continuing):
            super().loop(loop)
            return
        if loop.start:
            self.line(f"{self.statement(loop.start)};")
        self.line("loop {")
        if loop.args and not loop.tests_last:
            self.line(f"{INDENT}if ({self.text(negated(loop.args[0]))}) {{ break; }}")
        self.indented(loop.body)
        condition = negated(loop.args[0]) if loop.tests_last else None
        if continuing and is_exit_test(continuing[-1], loop):
            continuing, condition = continuing[:-1], continuing[-1].args[0]
        if continuing or condition:
            with self.deeper():
                self.line("continuing {")
                self.indented(continuing)
                if condition:
                    self.line(f"{INDENT}break if {self.text(condition)};")
                self.line("}")
        self.line("}")

    def switch(self, switch: Switch) -> None:
        (selector,) = switch.args
        self.line(f"switch ({self.text(selector)}) {{")
        with self.deeper():
            for labels, block in zip(switch.labels, switch.blocks, strict=True):
                cases = [self.text(from_bits(selector.type, each)) for each in labels if each is not None]
                opening = f"case {', '.join(cases + ['default'] * (None in labels))}" if cases else "default"
                self.braced(f"{opening}:", block[:-1] if block and block[-1].op is Op.BREAK else block)
            if not any(None in labels for labels in switch.labels):
                self.line("default: {}")
        self.line("}")
