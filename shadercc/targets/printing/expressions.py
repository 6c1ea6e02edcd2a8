"""The second layer of every printer: literals, operators and calls, as C has them."""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

from shadercc.ir.builder import part_type
from shadercc.ir.intrinsics import Intrinsic, Syntax
from shadercc.ir.nodes import Call, IntrinsicCall, InvalidIRError, Node, Printf, Swizzle
from shadercc.ir.ops import COMPARISONS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, Kind, Scalar, Struct, Type, Value, Vector
from shadercc.ir.values import Constant, SpecConstant, Variable
from shadercc.targets.namer import Reserved
from shadercc.targets.printing.types import TypePrinter

Expression = tuple[str, int]  # its text, and how tightly it binds
_Function = TypeVar("_Function")

CONDITIONAL, UNARY, POSTFIX = 2, 13, 14
BINARY_OPERATORS = {
    Op.OR: ("||", 3),
    Op.OR_ELSE: ("||", 3),
    Op.AND: ("&&", 4),
    Op.AND_THEN: ("&&", 4),
    Op.BIT_OR: ("|", 5),
    Op.BIT_XOR: ("^", 6),
    Op.BIT_AND: ("&", 7),
    Op.EQ: ("==", 8),
    Op.NE: ("!=", 8),
    Op.LT: ("<", 9),
    Op.LE: ("<=", 9),
    Op.GT: (">", 9),
    Op.GE: (">=", 9),
    Op.SHL: ("<<", 10),
    Op.SHR: (">>", 10),
    Op.ADD: ("+", 11),
    Op.SUB: ("-", 11),
    Op.MUL: ("*", 12),
    Op.DIV: ("/", 12),
    Op.REM: ("%", 12),
}
_UNARY_OPERATORS = {Op.NEG: "-", Op.NOT: "!", Op.BIT_NOT: "~"}
# Few people know where these rank, so their operands get parentheses that the grammar does not need.
BITWISE = frozenset({Op.BIT_OR, Op.BIT_XOR, Op.BIT_AND, Op.SHL, Op.SHR})
_LEAST_BINDINGS = dict.fromkeys(BITWISE, UNARY) | dict.fromkeys(COMPARISONS, BINARY_OPERATORS[Op.SHL][1])


class ExpressionPrinter(TypePrinter):
    constant_keyword = "const"

    def __init__(self, shader: Shader, reserved: Reserved, strip_names: bool) -> None:
        super().__init__(shader, reserved, strip_names)
        self._operands: dict[Value, Expression] = {}
        self.expressions: dict[Op, Callable[[Node], Expression]] = {
            **dict.fromkeys(BINARY_OPERATORS, self.binary),
            **dict.fromkeys(_UNARY_OPERATORS, self.unary),
            **dict.fromkeys((Op.ACCESS, Op.EXTRACT), self.subscripts),
            **dict.fromkeys((Op.LOAD, Op.COPY), self._first_operand),
            **dict.fromkeys((Op.INTRINSIC, Op.INTRINSIC_PLACE), self._intrinsic_call),
            **dict.fromkeys((Op.CONSTRUCT, Op.CONVERT, Op.BITCAST), self.constructor),
            Op.MATMUL: lambda node: self.binary(node, Op.MUL),
            Op.SELECT: self.select,
            Op.SWIZZLE: self._swizzle,
            Op.CALL: self._function_call,
        }

    @abstractmethod
    def builtin(self, node: Node) -> Expression:
        """Spells any operation that is not in `expressions`."""

    @abstractmethod
    def float_literal(self, value: Constant) -> str: ...

    # Constants

    def _literal(self, value: Constant) -> Expression:
        type = value.type
        if not isinstance(type, Scalar):
            return self.composite_literal(value), POSTFIX
        if type is BOOL:
            return "true" if value.bits else "false", POSTFIX
        text = self.float_literal(value) if type.kind is Kind.FLOAT else self.integer_literal(value)
        return text, UNARY if text[0] == "-" else POSTFIX

    def integer_literal(self, value: Constant) -> str:
        type, name = value.type, self.builtin_type(value.type)
        if type.width < 32:
            return f"{name}({value.integer})"
        long = "l" * (type.width == 64)
        if value.integer == -(1 << type.width - 1):  # its magnitude is out of range
            return f"{name}({value.bits:#x}u{long})"
        return integer_digits(value) + "u" * (type.kind is Kind.UINT) + long

    def composite_literal(self, value: Constant) -> str:
        parts = value.components()
        is_splat = isinstance(value.type, Vector) and len(set(parts)) == 1
        texts = ", ".join(map(self.text, parts[:1] if is_splat else parts))
        return f"{self.type_name(value.type)}({texts or 0})"

    def declare_constant(self, value: Value, content: str, fallback: str) -> str:
        """Declares a global constant, and returns its name."""
        name = self.namer.name_global(value, self.preferred_name(value.name), fallback)
        self.prelude.append(f"{self.constant_keyword} {self.declaration(value, name)} = {content};")
        return name

    # Operations

    def text(self, value: Value, binding: int = 0) -> str:
        text, own = self._operands[value] if value in self._operands else self.expression(value)
        return text if own >= binding else f"({text})"

    def expression(self, value: Value) -> Expression:
        if isinstance(value, Node) and value.inline:
            self.origin = value.origin or self.origin
            return (self.expressions.get(value.op) or self.builtin)(value)
        if value not in self._operands:
            self._operands[value] = self.operand(value)
        return self._operands[value]

    def operand(self, value: Value) -> Expression:
        """Spells a value that is no inlined node. It is asked once for each."""
        if isinstance(value, Constant):
            return self._literal(value)
        if isinstance(value, Variable) and value.holder:
            return f"{self.name(value.holder)}.{self.name(value)}", POSTFIX
        if isinstance(value, SpecConstant) and value.parts:
            return self.operation(Node(value.type, Op.CONSTRUCT, list(value.parts), value.origin))
        return self.name(value), POSTFIX

    def operation(self, node: Node) -> Expression:
        """Spells what a node computes, even if it has a name."""
        self.origin = node.origin or self.origin
        return self.expressions.get(node.op, self.builtin)(node)

    def _first_operand(self, node: Node) -> Expression:
        value = node.args[0]
        return self._operands[value] if value in self._operands else self.expression(value)

    def _swizzle(self, node: Node) -> Expression:
        assert isinstance(node, Swizzle)
        return f"{self.text(node.args[0], POSTFIX)}.{_letters(node.components)}", POSTFIX

    def _function_call(self, node: Node) -> Expression:
        assert isinstance(node, Call)
        return self.call(self.function_name(node.function), node.args)

    def _intrinsic_call(self, node: Node) -> Expression:
        assert isinstance(node, IntrinsicCall)
        return self.intrinsic(node.intrinsic, node.args)

    def intrinsic(self, intrinsic: Intrinsic, args: Sequence[Value]) -> Expression:
        if intrinsic.syntax is Syntax.FUNCTION:
            return self.call(intrinsic.name, args)
        first = self.text(args[0], POSTFIX)
        if intrinsic.syntax is Syntax.METHOD:
            return self.call(f"{first}.{intrinsic.name}", args[1:])
        if intrinsic.syntax is Syntax.MEMBER:
            return f"{first}.{intrinsic.name}", POSTFIX
        return f"{first}[{self.text(args[1])}]", POSTFIX

    def call(self, name: str, args: Sequence[Value]) -> Expression:
        return f"{name}({', '.join([self.text(arg) for arg in args])})", POSTFIX

    def constructor(self, node: Node) -> Expression:
        return self.call(self.type_name(node.type), node.args)

    def printf(self, name: str, node: Node) -> Expression:
        assert isinstance(node, Printf)
        return f"{name}({', '.join([_quoted(node.format), *map(self.text, node.args)])})", POSTFIX

    def binary(self, node: Node, op: Op | None = None) -> Expression:
        symbol, binding = BINARY_OPERATORS[op or node.op]
        (left, of_left), (right, of_right) = self.expression(node.args[0]), self.expression(node.args[1])
        least = _LEAST_BINDINGS.get(node.op, binding)
        if of_left < least and not (of_left == binding and symbol in "|^&"):
            left = f"({left})"
        if of_right < least or of_right == binding:  # float arithmetic is not associative
            right = f"({right})"
        return f"{left} {symbol} {right}", binding

    def unary(self, node: Node) -> Expression:
        symbol, operand = _UNARY_OPERATORS[node.op], self.text(node.args[0], UNARY)
        return symbol + (f"({operand})" if operand[0] == symbol == "-" else operand), UNARY

    def select(self, node: Node) -> Expression:
        condition, if_true, if_false = (self.text(arg, CONDITIONAL + 1) for arg in node.args)
        return f"{condition} ? {if_true} : {if_false}", CONDITIONAL

    def subscripts(self, node: Node) -> Expression:
        return self.subscripted(self.text(node.args[0], POSTFIX), node.args[0].type, node.args[1:])

    def subscripted(self, text: str, type: Type, indices: Sequence[Value]) -> Expression:
        for index in indices:
            text, type = text + self.subscript(type, index), part_type(type, index)
        return text, POSTFIX

    def subscript(self, type: Type, index: Value) -> str:
        if isinstance(index, Constant):
            if isinstance(type, Vector):
                return f".{'xyzw'[index.bits]}"
            if isinstance(type, Struct):
                return f".{self.member_name(type, index.bits)}"
        return f"[{self.text(index)}]"

    def nonuniform_access(self, marker: str, node: Node) -> Expression:
        """Spells an access whose index into an array of resources goes through the function `marker`."""
        variable, first, *rest = node.args
        element = f"{self.text(variable)}[{marker}({self.text(first)})]"
        return self.subscripted(element, variable.type.element, rest)


@cache
def _letters(components: tuple[int, ...]) -> str:
    return "".join(["xyzw"[each] for each in components])


def function_for(functions: Mapping[Op, _Function], node: Node) -> _Function:
    if node.op not in functions:
        raise InvalidIRError(
            f"{node.op.name} has reached a printer that has no name for it; add one, or a rule"
        )
    return functions[node.op]


def integer_digits(value: Constant) -> str:
    is_mask = value.type.kind is Kind.UINT and value.bits >= 0xFFFF and value.bits % 100
    return f"{value.bits:#x}" if is_mask else str(value.integer)


def _quoted(text: str) -> str:
    """Spells a string literal as C has them."""
    data = text.encode(errors="surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\?]', lambda found: rb"\%03o" % found[0][0], data)
    return f'"{escaped.decode()}"'
