"""What the C-like languages print alike: statements and operators. A target spells the rest."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from zlib import crc32

from shadercc.ir.builder import part_type
from shadercc.ir.nodes import Block, Call, Construct, Function, Intrinsic, Loop, Node, Switch, Swizzle
from shadercc.ir.ops import COMPARISONS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Array, Kind, Member, Scalar, Struct, Type, Vector, innermost
from shadercc.ir.values import Constant, SpecConstant, Storage, Value, Variable, constant, from_bits
from shadercc.spirv.module import Instruction
from shadercc.targets.namer import Namer, Reserved

Expression = tuple[str, int]  # its text, and how tightly it binds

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
_BITWISE = frozenset({Op.BIT_OR, Op.BIT_XOR, Op.BIT_AND, Op.SHL, Op.SHR})
_ABOVE_COMPARISONS = BINARY_OPERATORS[Op.SHL][1]
_ASSIGNABLE = _BITWISE | {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM}
_LONGEST_PARAMETER_LIST = 80
INDENT = "    "
_DEEPEST_INDENT = 160  # or the text would grow with the square of the nesting


class Printer(ABC):
    def __init__(self, shader: Shader, reserved: Reserved, strip_names: bool) -> None:
        self.shader = shader
        self.namer = Namer(reserved)
        self.prelude: list[str] = []  # structs and constants, each added when first mentioned
        self._reserved = reserved
        self._member_names: dict[Struct, list[str]] = {}
        self.strip_names = strip_names
        self.origin: Instruction | None = None  # of what is being printed, for errors
        self.lines: list[str] = []
        self.source_lines: Mapping[Instruction, tuple[str, int]] = {}  # to mark statements with
        self._indent = ""
        self.expressions: dict[Op, Callable[[Node], Expression]] = {
            **dict.fromkeys(BINARY_OPERATORS, self.binary),
            **dict.fromkeys(_UNARY_OPERATORS, self._unary),
            Op.ACCESS: self.subscripts,
            Op.EXTRACT: self.subscripts,
            Op.LOAD: lambda node: self.expression(node.args[0]),
            Op.COPY: lambda node: self.expression(node.args[0]),
            Op.SELECT: self.conditional,
        }

    # What a target spells

    @abstractmethod
    def literal(self, value: Constant) -> Expression: ...

    @abstractmethod
    def builtin(self, node: Node) -> Expression:
        """Any operation that is not in `expressions`."""

    @abstractmethod
    def declaration(self, value: Value | Member, name: str) -> str: ...

    @abstractmethod
    def result_type(self, function: Function) -> str: ...

    @abstractmethod
    def builtin_type(self, type: Type) -> str:
        """The name of anything but an array or a struct."""

    # Types

    def type_name(self, type: Type) -> str:
        return self.element_name(innermost(type)) + self.lengths(type)

    def lengths(self, type: Type) -> str:
        if not isinstance(type, Array):
            return ""
        length = self.name(type.specialised) if type.specialised else type.count or ""
        return f"[{length}]{self.lengths(type.element)}"

    def element_name(self, type: Type) -> str:
        if isinstance(type, Struct):
            return self.namer.get(type) or self._declare_struct(type)
        return self.builtin_type(type)

    def _declare_struct(self, struct: Struct) -> str:
        members = [self.member(struct, index) for index in range(struct.count)]
        # OpenGL links stages only if they call a uniform's struct the same, so the fallback is by content.
        name = self.namer.name_global(
            struct, self.wish(struct.name), f"S{crc32(''.join(members).encode()):x}"
        )
        self.prelude += self.struct_lines(name, members)
        return name

    def struct_lines(self, name: str, members: Sequence[str]) -> list[str]:
        return [
            "",
            f"struct {name} {{",
            *(f"{INDENT}{each};" for each in members or ["int unused"]),
            "};",
            "",
        ]

    def member(self, struct: Struct, index: int) -> str:
        return self.declaration(struct.members[index], self.member_name(struct, index))

    def signature(self, function: Function) -> str:
        parameters = self.parameter_list(function)
        return f"{self.result_type(function)} {self.function_name(function)}({parameters})"

    def parameter_list(self, function: Function) -> str:
        parameters = [self.parameter(function, each) for each in function.parameters]
        line = ", ".join(parameters)
        return (
            line if len(line) <= _LONGEST_PARAMETER_LIST else ",".join(f"\n{INDENT}{e}" for e in parameters)
        )

    def parameter(self, function: Function, value: Value) -> str:
        return "inout " * isinstance(value, Variable) + self.declaration(value, self.name(value))

    # The file

    def macro_name(self, constant: SpecConstant) -> str:
        return f"SHADERCC_CONSTANT_{constant.id}"

    def define_macro(self, constant: SpecConstant, declaration: str) -> None:
        """For targets whose only way to set a constant late is the preprocessor."""
        macro, default = self.macro_name(constant), self.text(constant.default)
        value = f"{self.type_name(constant.type)}({macro})"
        self.prelude += [
            f"#ifndef {macro}",
            f"#define {macro} {default}",
            "#endif",
            f"{declaration} = {value};",
        ]

    def print_definitions(self, qualifiers: str) -> None:
        for node in self.shader.definitions:
            self.origin, is_named = node.origin, node.op is Op.DEFINE
            target = node.args[0] if is_named else node
            text = self.text(node.args[1]) if is_named else self.operation(node)[0]
            name = self.namer.name_global(target, self.wish(target.name), "c")
            self.prelude.append(f"{qualifiers} {self.declaration(target, name)} = {text};")

    def file(self, header: list[str]) -> str:
        """All that was printed, with no two blank lines together."""
        self.expressions.clear()  # its bound methods would keep the whole shader for the cycle collector
        lines = [*header, "", *self.prelude, "", *self.lines]
        return "\n".join([line for before, line in pairwise(["", *lines]) if line or before]) + "\n"

    # Names

    def member_name(self, struct: Struct, index: int) -> str:
        if struct not in self._member_names:
            namer, members = Namer(self._reserved, of_members=True), enumerate(struct.members)
            self._member_names[struct] = [
                namer.name_local(at, self.wish(each.name), "m") for at, each in members
            ]
        return self._member_names[struct][index]

    def wish(self, name: str) -> str:
        return "" if self.strip_names else name

    def name(self, value: Value) -> str:
        return self.namer.get(value) or self.namer.name_local(value, self.wish(value.name), "t")

    def name_globals(self) -> dict[Variable, list[Variable]]:
        """Returns each holder with the variables that it declares, in order."""
        held: dict[Variable, list[Variable]] = {}
        for variable in sorted(self.shader.globals, key=_member_order):
            if variable.holder:
                held.setdefault(variable.holder, []).append(variable)
        for holder, variables in held.items():
            self.namer.name_global(holder, holder.name, "")
            members = Namer(self._reserved, of_members=True)
            for variable in variables:
                self.namer.fix(variable, members.name_local(variable, *self._wishes(variable)))
        for variable in self.shader.globals:
            if not self.namer.get(variable):
                self.namer.name_global(variable, *self._wishes(variable))
        return held

    def _wishes(self, variable: Variable) -> tuple[str, str]:
        """For a global's name: the source's, and one to fall back on."""
        varying, resource = variable.varying, variable.resource
        if resource and variable.storage is not Storage.PUSH_CONSTANTS and not resource.was_pushed:
            fallback = f"{variable.supplies or variable.storage}_{resource.set}_{resource.binding}"
        elif varying.location is not None:
            fallback = f"location_{varying.location}"
        else:
            fallback = varying.builtin or variable.supplies or variable.storage
        return self.wish(variable.name.removeprefix("gl_")), fallback

    def function_name(self, function: Function) -> str:
        return self.namer.get(function) or self.namer.name_global(function, self.wish(function.name), "f")

    # Expressions

    def integer_digits(self, value: Constant) -> str:
        is_mask = value.type.kind is Kind.UINT and value.bits >= 0xFFFF and value.bits % 100
        return f"{value.bits:#x}" if is_mask else str(value.integer)

    def text(self, value: Value, binding: int = 0) -> str:
        text, own = self.expression(value)
        return text if own >= binding else f"({text})"

    def expression(self, value: Value) -> Expression:
        if isinstance(value, Node):
            return self.operation(value) if value.inline else (self.name(value), POSTFIX)
        if isinstance(value, Constant):
            return self.literal(value)
        if isinstance(value, SpecConstant) and value.parts:
            return self.operation(Node(value.type, Op.CONSTRUCT, list(value.parts), value.origin))
        if isinstance(value, Variable) and value.holder:
            return f"{self.name(value.holder)}.{self.name(value)}", POSTFIX
        return self.name(value), POSTFIX

    def operation(self, node: Node) -> Expression:
        self.origin = node.origin or self.origin
        if type(node) is not Node:
            if isinstance(node, Intrinsic) and node.spelling.startswith("."):
                return self.call(self.text(node.args[0], POSTFIX) + node.spelling, node.args[1:])
            if isinstance(node, Intrinsic):
                return self.call(node.spelling, node.args)
            if isinstance(node, Call):
                return self.call(self.function_name(node.function), node.args)
            if isinstance(node, Swizzle):
                letters = "".join(["xyzw"[each] for each in node.components])
                return f"{self.text(node.args[0], POSTFIX)}.{letters}", POSTFIX
        return self.expressions.get(node.op, self.builtin)(node)

    def call(self, name: str, args: Sequence[Value]) -> Expression:
        return f"{name}({', '.join(map(self.text, args))})", POSTFIX

    def binary(self, node: Node, op: Op | None = None) -> Expression:
        symbol, binding = BINARY_OPERATORS[op or node.op]
        left, own = self.expression(node.args[0])
        least = UNARY if node.op in _BITWISE else _ABOVE_COMPARISONS if node.op in COMPARISONS else binding
        left = left if own >= least or (own == binding and symbol in "|^&") else f"({left})"
        # The right side keeps its parentheses at equal rank: float arithmetic is not associative.
        return f"{left} {symbol} {self.text(node.args[1], max(least, binding + 1))}", binding

    def _unary(self, node: Node) -> Expression:
        symbol, operand = _UNARY_OPERATORS[node.op], self.text(node.args[0], UNARY)
        return symbol + (f"({operand})" if operand[0] == symbol == "-" else operand), UNARY

    def conditional(self, node: Node) -> Expression:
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

    # Statements

    def line(self, text: str) -> None:
        self.lines.append(self._indent + text)

    def line_directive(self, file: str, line: int) -> str:
        """Compilers disagree on escapes here, so what would need one is replaced."""
        name = re.sub(r'[\x00-\x1f"?]', "_", file.replace("\\", "/")).encode(errors="replace").decode()
        return f'#line {line} "{name}"'

    def function(self, function: Function) -> None:
        self.namer.enter_function()
        self.origin = function.origin
        body = function.body
        is_redundant = bool(body) and body[-1].op is Op.RETURN and not body[-1].args
        self.lines.append("")
        self.braced(self.signature(function), body[:-1] if is_redundant else body)

    def braced(self, opening: str, block: Block, closing: str = "}") -> None:
        self.line(f"{opening} {{")
        self.indented(block)
        self.line(closing)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        outer = self._indent
        self._indent = (outer + INDENT)[:_DEEPEST_INDENT]
        yield
        self._indent = outer

    def indented(self, block: Block) -> None:
        with self.deeper():
            self._statements(block)

    def _statements(self, block: Block) -> None:
        for node in block:
            self.origin = node.origin or self.origin
            if self.source_lines and node.origin and node.origin in self.source_lines:
                self.lines.append(self.line_directive(*self.source_lines[node.origin]))
            if isinstance(node, Loop):
                self.loop(node)
            elif isinstance(node, Switch):
                self.switch(node)
            elif not isinstance(node, Construct):
                self.line(f"{self.statement(node)};")
            elif node.op is Op.IF:
                self._if(node)
            else:
                self.scope(node.blocks[0])

    def scope(self, block: Block) -> None:
        self.braced("do", block, "} while (false);")

    def statement(self, node: Node) -> str:
        """Any statement that holds no others, without its semicolon."""
        match node.op:
            case Op.STORE if not isinstance(node, Intrinsic):
                return self._assignment(*node.args)
            case Op.DECLARE:
                declaration = self.declaration(node.args[0], self.name(node.args[0]))
                return " = ".join([declaration, *map(self.text, node.args[1:])])
            case Op.RETURN | Op.BREAK | Op.CONTINUE:
                return " ".join([node.op.name.lower(), *map(self.text, node.args)])
        if node.type is VOID:
            return self.operation(node)[0]
        return f"{self.declaration(node, self.name(node))} = {self.operation(node)[0]}"

    def _assignment(self, place: Value, value: Value) -> str:
        target = self.assigned(place)
        if (
            isinstance(value, Node)
            and value.inline
            and value.op in _ASSIGNABLE
            and not isinstance(value, Intrinsic)
        ):
            left, right = value.args
            if isinstance(left, Node) and left.inline and left.op is Op.LOAD and self.text(left) == target:
                symbol = BINARY_OPERATORS[value.op][0]
                if symbol in "+-" and _is_integer_one(right):
                    return (f"({target})" if target[0] == "*" else target) + 2 * symbol
                return f"{target} {symbol}= {self.text(right)}"
        return f"{target} = {self.text(value)}"

    def assigned(self, place: Value) -> str:
        return self.text(place)

    def _if(self, node: Construct) -> None:
        opening = "if"
        while True:
            self.line(f"{opening} ({self.text(node.args[0])}) {{")
            then, otherwise = node.blocks
            self.indented(then)
            if len(otherwise) != 1 or otherwise[0].op is not Op.IF or not isinstance(otherwise[0], Construct):
                break
            node, opening = otherwise[0], "} else if"
        if otherwise:
            self.line("} else {")
            self.indented(otherwise)
        self.line("}")

    def loop(self, loop: Loop) -> None:
        if loop.tests_last:
            self.line("do {")
            self.indented(loop.body)
            self.line(f"}} while ({self.text(loop.args[0])});")
            return
        start = self.statement(loop.start) if loop.start else ""
        condition = "".join(map(self.text, loop.args))
        step = ", ".join(map(self.statement, loop.continuing))
        if start or step:
            self.braced(f"for ({start};{condition and ' '}{condition};{step and ' '}{step})", loop.body)
        else:
            self.braced(f"while ({condition or 'true'})", loop.body)

    def switch(self, switch: Switch) -> None:
        (selector,) = switch.args
        self.line(f"switch ({self.text(selector)}) {{")
        for labels, block in zip(switch.labels, switch.blocks, strict=True):
            cases = [
                "default:" if e is None else f"case {self.text(from_bits(selector.type, e))}:" for e in labels
            ]
            for case in cases[:-1]:
                self.line(case)
            self.braced(cases[-1], block)
        self.line("}")


def quoted(text: str) -> str:
    """A string literal as C has them."""
    data = text.encode(errors="surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\?]', lambda found: rb"\%03o" % found[0][0], data)
    return f'"{escaped.decode()}"'


def _member_order(variable: Variable) -> tuple[object, ...]:
    slot, varying = variable.slot, variable.varying
    return (slot.binding, slot.offset or 0) if slot else (), varying.location is None, varying.location or 0


def _is_integer_one(value: Value) -> bool:
    type: Type = value.type
    return isinstance(type, Scalar) and type.is_integer and value is constant(type, 1)
