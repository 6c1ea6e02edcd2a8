"""The third layer of every printer: statements and their indentation, as C has them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from shadercc.ir.nodes import Block, Construct, Declare, Loop, Node, Switch
from shadercc.ir.ops import STORE, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import Constant, from_bits
from shadercc.spirv.module import Instruction
from shadercc.targets.namer import Reserved
from shadercc.targets.printing.expressions import BINARY_OPERATORS, BITWISE, ExpressionPrinter
from shadercc.targets.printing.types import INDENT

_ASSIGNABLE = BITWISE | {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM}
_JUMPS = {Op.RETURN: "return", Op.BREAK: "break", Op.CONTINUE: "continue"}
_DEEPEST_INDENT = 160  # or the text would grow with the square of the nesting


class StatementPrinter(ExpressionPrinter):
    def __init__(self, shader: Shader, reserved: Reserved, strip_names: bool) -> None:
        super().__init__(shader, reserved, strip_names)
        self.lines: list[str] = []
        self.source_lines: Mapping[Instruction, tuple[str, int]] = {}  # to mark statements with
        self._indent = ""

    def line(self, text: str) -> None:
        self.lines.append(self._indent + text)

    def line_directive(self, file: str, line: int) -> str:
        """Spells a `#line`. Compilers disagree on escapes here, so what would need one is replaced."""
        name = re.sub(r'[\x00-\x1f"?]', "_", file.replace("\\", "/")).encode(errors="replace").decode()
        return f'#line {line} "{name}"'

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
        outer = self._indent
        self._indent = (outer + INDENT)[:_DEEPEST_INDENT]
        self._statements(block)
        self._indent = outer

    def _statements(self, block: Block) -> None:
        for node in block:
            self.origin = node.origin or self.origin
            if self.source_lines and node.origin and node.origin in self.source_lines:
                self.lines.append(self.line_directive(*self.source_lines[node.origin]))
            if not isinstance(node, Construct):
                self.lines.append(f"{self._indent}{self.statement(node)};")
            elif isinstance(node, Loop):
                self.loop(node)
            elif isinstance(node, Switch):
                self.switch(node)
            elif node.op is Op.IF:
                self._if(node)
            else:
                self.scope(node)

    def scope(self, scope: Construct) -> None:
        self.braced(f"{self.attribute(scope)}do", scope.blocks[0], "} while (false);")

    def statement(self, node: Node) -> str:
        """Spells any statement that holds no others, without its semicolon."""
        if isinstance(node, Declare):
            declaration = self.declaration(node.args[0], self.name(node.args[0]))
            return f"{declaration} = {self.text(node.args[1])}" if len(node.args) > 1 else declaration
        if node.op is STORE:
            return self._assignment(node.args[0], node.args[1])
        if node.op in _JUMPS:
            return " ".join([_JUMPS[node.op], *map(self.text, node.args)])
        if node.type is VOID:
            return self.operation(node)[0]
        return f"{self.declaration(node, self.name(node))} = {self.operation(node)[0]}"

    def _assignment(self, place: Value, value: Value) -> str:
        target = self.assigned(place)
        if type(value) is Node and value.inline and value.op in _ASSIGNABLE:
            left, right = value.args
            if isinstance(left, Node) and left.inline and left.op is Op.LOAD and self.text(left) == target:
                symbol = BINARY_OPERATORS[value.op][0]
                if symbol in "+-" and _is_integer_one(right):
                    return (f"({target})" if target[0] == "*" else target) + 2 * symbol
                return f"{target} {symbol}= {self.text(right)}"
        return f"{target} = {self.text(value)}"

    def assigned(self, place: Value) -> str:
        return self.text(place)

    def attribute(self, construct: Construct) -> str:
        """Spells what stands before a construct's keyword."""
        return ""

    def _if(self, node: Construct) -> None:
        opening = ""
        while True:
            self.line(f"{opening}{self.attribute(node)}if ({self.text(node.args[0])}) {{")
            then, otherwise = node.blocks
            self.indented(then)
            if len(otherwise) != 1 or otherwise[0].op is not Op.IF or not isinstance(otherwise[0], Construct):
                break
            node, opening = otherwise[0], "} else "
        if otherwise:
            self.line("} else {")
            self.indented(otherwise)
        self.line("}")

    def loop(self, loop: Loop) -> None:
        attribute = self.attribute(loop)
        if loop.tests_last:
            self.line(f"{attribute}do {{")
            self.indented(loop.body)
            self.line(f"}} while ({self.text(loop.args[0])});")
            return
        start = self.statement(loop.start) if loop.start else ""
        condition = "".join(map(self.text, loop.args))
        step = ", ".join(map(self.statement, loop.continuing))
        if start or step:
            clauses = f"{start};{condition and ' '}{condition};{step and ' '}{step}"
            self.braced(f"{attribute}for ({clauses})", loop.body)
        else:
            self.braced(f"{attribute}while ({condition or 'true'})", loop.body)

    def switch(self, switch: Switch) -> None:
        (selector,) = switch.args
        self.line(f"{self.attribute(switch)}switch ({self.text(selector)}) {{")
        for labels, block in zip(switch.labels, switch.blocks, strict=True):
            cases = [
                "default:" if e is None else f"case {self.text(from_bits(selector.type, e))}:" for e in labels
            ]
            for case in cases[:-1]:
                self.line(case)
            self.braced(cases[-1], block)
        self.line("}")


def _is_integer_one(value: Value) -> bool:
    return isinstance(value, Constant) and value.type.is_integer and value.bits == 1
