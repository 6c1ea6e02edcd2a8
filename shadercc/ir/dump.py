"""Writes the IR as text, for `--dump-ir-after` and for the tests of passes.

`%3` is a value and `@x.4` a variable. An expression that is inlined into its user stands in parentheses.
"""

from collections.abc import Iterator
from dataclasses import fields

from shadercc.ir.intrinsics import Effect, Syntax
from shadercc.ir.nodes import (
    Barrier,
    Block,
    Call,
    Construct,
    Declare,
    Exit,
    ImageOp,
    IntrinsicCall,
    Loop,
    Node,
    Printf,
    RayProperty,
    Reduction,
    Switch,
    Swizzle,
)
from shadercc.ir.ops import Op
from shadercc.ir.shader import Form, Shader
from shadercc.ir.types import (
    BOOL,
    VOID,
    Array,
    Atomic,
    Image,
    Member,
    Packed,
    Scalar,
    Struct,
    Type,
    Value,
    Varying,
    contained,
)
from shadercc.ir.values import Constant, Slot, SpecConstant, Variable

_BLOCK_TITLES = {Op.IF: ("then", "else"), Op.LOOP: ("body", "continuing"), Op.SCOPE: ("body",)}


def dump(shader: Shader, numbers: dict[Value, int] | None = None) -> str:
    """Returns a shader as text.

    Dumps that share `numbers` give each value one number, so they differ only where the IR does.
    """
    dumper = _Dumper({} if numbers is None else numbers)
    dumper.bounded_steps = shader.bounded_steps
    lines = dumper.lines
    for each in shader.spec_constants:
        notes = [f"id={each.id}", "macro" * (each.id in shader.macro_ids)]
        lines.append(f"constant {dumper.typed(each)} = {dumper.operand(each.default)}{_bracketed(notes)}")
    dumper.block(shader.definitions, "")
    lines += map(dumper.variable, shader.globals)
    for function in shader.functions:
        parameters = ", ".join(map(dumper.typed, function.parameters))
        lines.append(f"function {function.name}({parameters}) -> {dumper.type(function.result)}")
        dumper.block(function.body, "  ")
    lines += (f"warning: {cause}" for cause in shader.warnings)
    notes = [f"{name}={value}" for name, value in shader.primitives._asdict().items() if value]
    notes += [f"wave size {size}" for _, size in (shader.hlsl.wave_sizes if shader.hlsl else ())]
    notes += ["special values"] * shader.keeps_special_values
    notes.append("early_tests" * ("EarlyFragmentTests" in shader.modes))
    notes += ["precise" * shader.has_precise_nodes, "statements" * (shader.form is Form.STATEMENTS)]
    title = f"{shader.stage} shader {shader.entry.name}{_bracketed(notes)}"
    return "\n".join([title, *(line for each in dumper.structs for line in _struct(each)), *lines]) + "\n"


class _Dumper:
    def __init__(self, numbers: dict[Value, int]) -> None:
        self.lines: list[str] = []
        self.bounded_steps: set[Node] = set()
        self.structs: dict[Struct, None] = {}  # in the order of their first mention
        self._numbers = numbers

    def type(self, type: Type) -> str:
        self.structs |= {each: None for each in contained(type) if isinstance(each, Struct)}
        return _type_name(type)

    def operand(self, value: Value) -> str:
        if isinstance(value, Constant):
            if isinstance(value.type, Scalar):
                return str(bool(value.bits)).lower() if value.type is BOOL else str(value.number)
            return f"{value.type}({', '.join(map(self.operand, value.parts))})"
        if isinstance(value, SpecConstant) and value.parts:
            return f"{value.type}({', '.join(map(self.operand, value.parts))})"
        if isinstance(value, Node) and value.inline:
            return f"({self.operation(value)})"
        number = self._numbers.setdefault(value, len(self._numbers))
        return f"{'@' if isinstance(value, Variable) else '%'}{value.name}{'.' if value.name else ''}{number}"

    def typed(self, value: Value) -> str:
        return f"{self.operand(value)}: {'relaxed ' if value.relaxed else ''}{self.type(value.type)}"

    def variable(self, variable: Variable) -> str:
        start = f" = {self.operand(variable.initializer)}" if variable.initializer else ""
        notes = [*_varying(variable.varying), *sorted(variable.qualifiers), variable.packing]
        if resource := variable.resource:
            notes.append(f"source={_slot(resource.slot)}")
            notes += [f"wanted={_slot(resource.wanted)}"] if resource.wanted else []
        notes += [f"slot={_slot(variable.slot)}"] if variable.slot else []
        notes += [f"supplies={variable.supplies}"] if variable.supplies else []
        notes += [f"in={self.operand(variable.holder)}"] if variable.holder else []
        return f"{variable.storage} {self.typed(variable)}{start}{_bracketed(notes)}"

    def operation(self, node: Node) -> str:
        operands = [self.operand(arg) for arg in node.args]
        if isinstance(node, ImageOp):
            operands = [f"{role}={text}" for role, text in zip(node.roles, operands, strict=True)]
        elif isinstance(node, Declare):
            operands[0] = self.typed(node.args[0])
        notes = ["precise" * node.precise, "nonuniform" * node.nonuniform, *_notes(node)]
        notes.append("bounded" * (node in self.bounded_steps))
        words = filter(None, [node.op.name.lower(), self._detail(node), ", ".join(operands)])
        return " ".join(words) + _bracketed(notes)

    def _detail(self, node: Node) -> str:
        match node:
            case Swizzle():
                return "".join("xyzw"[index] for index in node.components)
            case Call():
                return node.function.name
            case IntrinsicCall():
                return "." * (node.intrinsic.syntax in (Syntax.METHOD, Syntax.MEMBER)) + node.intrinsic.name
            case Exit():
                return self.operand(node.target)
            case Reduction():
                return f"{node.extent} {node.combine.name.lower()}"
            case RayProperty():
                return node.what + {True: " committed", False: " candidate", None: ""}[node.committed]
            case Printf():
                return repr(node.format)
        return ""

    def block(self, block: Block, indent: str) -> None:
        for node in block:
            can_be_left = isinstance(node, Construct) and node.op is not Op.IF
            result = f"{self.typed(node)} = " if node.type is not VOID else ""
            label = f"{self.operand(node)}: " if can_be_left else result
            self.lines.append(indent + label + self.operation(node))
            for title, inner in self._parts(node):
                if inner or isinstance(node, Switch):
                    self.lines.append(f"{indent}  {title}:")
                    self.block(inner, indent + "    ")

    def _parts(self, node: Node) -> list[tuple[str, Block]]:
        if not isinstance(node, Construct):
            return []
        titles = list(map(_case, node.labels)) if isinstance(node, Switch) else _BLOCK_TITLES[node.op]
        start = [("start", [node.start])] if isinstance(node, Loop) and node.start else []
        return [*start, *zip(titles, node.blocks, strict=True)]


def _notes(node: Node) -> Iterator[str]:
    if isinstance(node, Construct):
        yield node.hint or ""
        yield "tests_last" * (isinstance(node, Loop) and node.tests_last)
    elif isinstance(node, Barrier):
        yield from (f"waits_for={node.waits_for or 'none'}", f"visible_to={node.visible_to}")
        yield from sorted(node.memories)
    elif isinstance(node, Declare):
        yield "zeroed" * node.is_zeroed
    elif isinstance(node, IntrinsicCall) and node.intrinsic.effect is not Effect.NONE:
        yield node.intrinsic.effect.name.lower()


def _type_name(type: Type) -> str:
    """Adds to the name that messages use what only passes care about."""
    if isinstance(type, Array):
        return f"array<{_type_name(type.element)}{f', {type.count}' if type.count else ''}>"
    if isinstance(type, Image) and (texel := type.form.format or type.form.hlsl_texel):
        return f"{str(type)[:-1]}, {texel}>"
    return "packed " * isinstance(type, Packed) + "atomic " * isinstance(type, Atomic) + str(type)


def _struct(struct: Struct) -> list[str]:
    return [
        f"struct {struct.name}".strip(),
        *(f"  {each.name or '_'}: {_type_name(each.type)}{_layout(each)}" for each in struct.members),
    ]


def _layout(member: Member) -> str:
    strides, notes = member.strides, [] if member.offset is None else [f"offset={member.offset}"]
    notes += (f"stride={each}" for each in strides.arrays if each)
    notes += [f"matrix_stride={strides.matrix}"] if strides.matrix else []
    notes += ["row_major" * strides.row_major, *([f"size={member.size}"] if member.size else [])]
    return _bracketed([*notes, *_varying(member.varying)])


def _varying(varying: Varying) -> Iterator[str]:
    """Yields the fields that differ from their defaults."""
    for field in fields(varying):
        if (value := getattr(varying, field.name)) != field.default:
            yield field.name if value is True else f"{field.name}={value}"


def _slot(slot: Slot) -> str:
    offset = "" if slot.offset is None else f"+{slot.offset}"
    return f"{'' if slot.set is None else f'{slot.set}.'}{slot.register}{slot.binding}{offset}"


def _bracketed(notes: list[str]) -> str:
    return f" [{', '.join(filter(None, notes))}]" if any(notes) else ""


def _case(labels: tuple[int | None, ...]) -> str:
    return "case " + ", ".join("default" if label is None else str(label) for label in labels)
