"""The IR as text, for debugging passes and for tests."""

from shadercc.ir.nodes import (
    Barrier,
    Block,
    Call,
    Construct,
    Exit,
    ImageOp,
    Intrinsic,
    Node,
    Reduction,
    Switch,
    Swizzle,
)
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Scalar
from shadercc.ir.values import Constant, Value, Variable

_BLOCK_TITLES = {Op.IF: ("then", "else"), Op.LOOP: ("body", "continuing"), Op.SCOPE: ("body",)}


def dump(shader: Shader) -> str:
    dumper = _Dumper()
    lines = dumper.lines
    lines.append(f"{shader.stage} shader {shader.entry.name}")
    for each in shader.spec_constants:
        lines.append(f"constant {dumper.typed(each)} = {dumper.operand(each.default)}")
    dumper.block(shader.definitions, "")
    lines += (f"{variable.storage} {dumper.typed(variable)}" for variable in shader.globals)
    for function in shader.functions:
        parameters = ", ".join(map(dumper.typed, function.parameters))
        lines.append(f"function {function.name}({parameters}) -> {function.result}")
        dumper.block(function.body, "  ")
    return "\n".join(lines) + "\n"


class _Dumper:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._numbers: dict[Value, int] = {}

    def operand(self, value: Value) -> str:
        if isinstance(value, Constant):
            if isinstance(value.type, Scalar):
                return str(value.number)
            return f"{value.type}({', '.join(map(self.operand, value.parts))})"
        if isinstance(value, Node) and value.inline:
            return f"({self.operation(value)})"
        number = self._numbers.setdefault(value, len(self._numbers))
        return f"{'@' if isinstance(value, Variable) else '%'}{value.name}{'.' if value.name else ''}{number}"

    def typed(self, value: Value) -> str:
        return f"{self.operand(value)}: {'relaxed ' if value.relaxed else ''}{value.type}"

    def operation(self, node: Node) -> str:
        operands = [self.operand(arg) for arg in node.args]
        if isinstance(node, ImageOp):
            operands = [f"{role}={text}" for role, text in zip(node.roles, operands, strict=True)]
        return " ".join(filter(None, [node.op.name.lower(), self._detail(node), ", ".join(operands)]))

    def _detail(self, node: Node) -> str:
        match node:
            case Swizzle():
                return "".join("xyzw"[index] for index in node.components)
            case Call():
                return node.function.name
            case Intrinsic():
                return node.spelling
            case Exit():
                return self.operand(node.target)
            case Reduction():
                return f"{node.extent} {node.combine.name.lower()}"
            case Barrier():
                return f"waits_for={node.waits_for} visible_to={node.visible_to} {sorted(node.memories)}"
        return "precise" if node.precise else ""

    def block(self, block: Block, indent: str) -> None:
        for node in block:
            can_be_left = isinstance(node, Construct) and node.op is not Op.IF
            result = f"{self.typed(node)} = " if node.type is not VOID else ""
            self.lines.append(
                indent + (f"{self.operand(node)}: " if can_be_left else result) + self.operation(node)
            )
            if isinstance(node, Construct):
                is_switch = isinstance(node, Switch)
                titles = (
                    [_case(each) for each in node.labels]
                    if isinstance(node, Switch)
                    else _BLOCK_TITLES[node.op]
                )
                for title, inner in zip(titles, node.blocks, strict=True):
                    if inner or is_switch:
                        self.lines.append(f"{indent}  {title}:")
                        self.block(inner, indent + "    ")


def _case(labels: tuple[int | None, ...]) -> str:
    return "case " + ", ".join("default" if label is None else str(label) for label in labels)
