"""The second layer of every printer: literals, operators and calls, as C has them."""

import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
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
_ABOVE_COMPARISONS = BINARY_OPERATORS[Op.SHL][1]


class ExpressionPrinter(TypePrinter):
    constant_keyword = "const"

    def __init__(self, shader: Shader, reserved: Reserved, strip_names: bool) -> None:
        super().__init__(shader, reserved, strip_names)
        self._literals: dict[Constant, Expression] = {}
        self.expressions: dict[Op, Callable[[Node], Expression]] = {
            **dict.fromkeys(BINARY_OPERATORS, self.binary),
            **dict.fromkeys(_UNARY_OPERATORS, self._unary),
            **dict.fromkeys((Op.ACCESS, Op.EXTRACT), self.subscripts),
            **dict.fromkeys((Op.LOAD, Op.COPY), lambda node: self.expression(node.args[0])),
            **dict.fromkeys((Op.CONSTRUCT, Op.CONVERT, Op.BITCAST), self.constructor),
            Op.MATMUL: lambda node: self.binary(node, Op.MUL),
            Op.SELECT: self._conditional,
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
        text, own = self.expression(value)
        return text if own >= binding else f"({text})"

    def expression(self, value: Value) -> Expression:
        if isinstance(value, Node):
            return self.operation(value) if value.inline else (self.name(value), POSTFIX)
        if isinstance(value, Constant):
            if value not in self._literals:
                self._literals[value] = self._literal(value)
            return self._literals[value]
        if isinstance(value, SpecConstant) and value.parts:
            return self.operation(Node(value.type, Op.CONSTRUCT, list(value.parts), value.origin))
        if isinstance(value, Variable) and value.holder:
            return f"{self.name(value.holder)}.{self.name(value)}", POSTFIX
        return self.name(value), POSTFIX

    def operation(self, node: Node) -> Expression:
        self.origin = node.origin or self.origin
        if type(node) is not Node:
            if isinstance(node, IntrinsicCall):
                return self.intrinsic(node.intrinsic, node.args)
            if isinstance(node, Call):
                return self.call(self.function_name(node.function), node.args)
            if isinstance(node, Swizzle):
                letters = "".join(["xyzw"[each] for each in node.components])
                return f"{self.text(node.args[0], POSTFIX)}.{letters}", POSTFIX
        return self.expressions.get(node.op, self.builtin)(node)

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
        return f"{name}({', '.join(map(self.text, args))})", POSTFIX

    def constructor(self, node: Node) -> Expression:
        return self.call(self.type_name(node.type), node.args)

    def printf(self, name: str, node: Node) -> Expression:
        assert isinstance(node, Printf)
        return f"{name}({', '.join([_quoted(node.format), *map(self.text, node.args)])})", POSTFIX

    def binary(self, node: Node, op: Op | None = None) -> Expression:
        symbol, binding = BINARY_OPERATORS[op or node.op]
        left, own = self.expression(node.args[0])
        least = UNARY if node.op in BITWISE else _ABOVE_COMPARISONS if node.op in COMPARISONS else binding
        left = left if own >= least or (own == binding and symbol in "|^&") else f"({left})"
        # The right side keeps its parentheses at equal rank: float arithmetic is not associative.
        return f"{left} {symbol} {self.text(node.args[1], max(least, binding + 1))}", binding

    def _unary(self, node: Node) -> Expression:
        symbol, operand = _UNARY_OPERATORS[node.op], self.text(node.args[0], UNARY)
        return symbol + (f"({operand})" if operand[0] == symbol == "-" else operand), UNARY

    def _conditional(self, node: Node) -> Expression:
        condition, if_true, if_false = (self.text(arg, CONDITIONAL + 1) for arg in node.args)
        return f"{condition} ? {if_true} : {if_false}", CONDITIONAL

    def subscripts(self, node: Node) -> Expression:
        return self.subscripted(self.text(node.args[0], POSTFIX), node.args[0].type, node.args[1:])

    def subscripted(self, text: str, type: Type, indices: Sequence[Value]) -> Expression:
        for index in indices:
            text, type = text + self.subscript(type, index), part_type(type, index)
        return text, POSTFIX

    def subscript(self, type: Type, index: Value) -> str:
        if isinstance(type, Struct) and isinstance(index, Constant):
            return f".{self.member_name(type, index.bits)}"
        if isinstance(type, Vector) and isinstance(index, Constant):
            return f".{'xyzw'[index.bits]}"
        return f"[{self.text(index)}]"

    def nonuniform_access(self, marker: str, node: Node) -> Expression:
        """Spells an access whose index into an array of resources goes through the function `marker`."""
        variable, first, *rest = node.args
        element = f"{self.text(variable)}[{marker}({self.text(first)})]"
        return self.subscripted(element, variable.type.element, rest)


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
