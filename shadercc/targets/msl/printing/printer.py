"""Prints MSL's types, literals and expressions."""

import math
import re
from collections.abc import Sequence

from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.nodes import Barrier, Declare, Node
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import (
    RAY_QUERY,
    Array,
    Kind,
    Matrix,
    Member,
    Opaque,
    Packed,
    Struct,
    Type,
    Value,
    innermost,
)
from shadercc.ir.values import Constant
from shadercc.spirv.numbers import shortest_decimal
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl import support
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.operations import rays
from shadercc.targets.msl.operations.functions import FUNCTIONS
from shadercc.targets.msl.operations.textures import COMPONENT
from shadercc.targets.msl.printing.reserved import RESERVED
from shadercc.targets.msl.resources.memory import is_pointed_to
from shadercc.targets.printing.expressions import POSTFIX, Expression, function_for
from shadercc.targets.printing.printer import Printer

_MEMBER = re.compile(r"([^[]*) (\w+)((?: ?\[.*)?)")  # its type, its name, and its attributes or length
_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_MEMORY_FLAGS = {"buffer": "mem_device", "image": "mem_texture", "workgroup": "mem_threadgroup"}
_GROUPS = {"subgroup": "simdgroup", "workgroup": "threadgroup", "device": "device"}


class MslPrinter(Printer):
    constant_keyword = "constant"

    def __init__(self, shader: Shader, dialect: Dialect, strip_names: bool) -> None:
        super().__init__(shader, RESERVED, strip_names)
        self.dialect = dialect
        self.support: set[str] = set()
        self.headers: set[str] = set()
        self._aliased = {each.type.element for each in shader.globals if is_pointed_to(each)}
        self.expressions |= {
            Op.CONSTRUCT: self._construct,
            Op.BITCAST: self._bitcast,
            Op.BARRIER: self._barrier,
            Op.PRINTF: self._printf,
        }

    # Types

    def type_name(self, type: Type) -> str:
        if not isinstance(type, Array):
            return self.element_name(type)
        self.support.add(support.ARRAY)
        return f"Array<{self.type_name(type.element)}, {self.length(type)}>"

    def length(self, type: Array) -> str:
        return self.name(type.specialised) if type.specialised else str(type.count)

    def builtin_type(self, type: Type) -> str:
        if isinstance(type, Opaque):
            self.headers.add("metal_raytracing")
            return rays.TYPES[type]
        if type.kind is Kind.OTHER:
            return str(type)
        if type.width == 64:
            if type.kind is Kind.FLOAT:
                raise self.dialect.refuse(self.origin, "64-bit floats")
            self.dialect.require(needs.INT64, self.origin)
        if type.is_integer:
            name = "u" * (type.kind is Kind.UINT) + _INTEGERS[type.width]
        else:
            name = "half" if type.width == 16 else str(type.kind)
        rows = f"x{type.element.count}" if isinstance(type, Matrix) else ""
        return f"{'packed_' * isinstance(type, Packed)}{name}{type.count}{rows}" if type.count > 1 else name

    def declaration(self, value: Value | Member, name: str) -> str:
        type = value.type
        if innermost(type) is RAY_QUERY:  # which cannot be a member, even of `Array`
            return f"{self.type_name(RAY_QUERY)} {name}{self.lengths(type)}"
        if isinstance(type, Array) and not type.count:
            return f"{self.type_name(type.element)} {name}[1]"
        return f"{self.type_name(type)} {name}"

    def struct_attributes(self, struct: Struct) -> str:
        """C++ assumes that structs of different types never alias, but pointers to any two blocks may."""
        return "[[gnu::may_alias]] " * (struct in self._aliased)

    def struct_lines(self, name: str, members: Sequence[str]) -> list[str]:
        """A member hides the type or constant of its name for the whole struct, so those get `::`."""
        parts = [match.groups() for each in members if (match := _MEMBER.fullmatch(each))]
        names = {member for _, member, _ in parts}

        def unhidden(type: str) -> str:
            return re.sub(r"(?<![:\w])\w+", lambda word: "::" * (word[0] in names) + word[0], type)

        return super().struct_lines(
            name, [f"{unhidden(type)} {member}{rest}" for type, member, rest in parts]
        )

    # Literals

    def initializer(self, value: Value) -> str:
        if not isinstance(value, Constant) or not isinstance(value.type, Array | Struct):
            return self.text(value)
        return _braced(value.type, [self.initializer(part) for part in value.parts])

    def composite_literal(self, value: Constant) -> str:
        if value.type is COMPONENT:
            return f"component::{'xyzw'[value.bits]}"
        if not isinstance(value.type, Array | Struct):
            return super().composite_literal(value)
        if value.is_zero:
            return f"{self.type_name(value.type)}()"
        return self.namer.get(value) or self.declare_constant(value, self.initializer(value), "table")

    def float_literal(self, value: Constant) -> str:
        name, width = self.builtin_type(value.type), value.type.width
        if math.isfinite(value.number):
            return shortest_decimal(value.bits, width) + ("h" if width == 16 else "f")
        bits = f"ushort({value.bits:#x})" if width == 16 else f"{value.bits:#x}u"
        return f"as_type<{name}>({bits})"

    # Statements

    def statement(self, node: Node) -> str:
        return super().statement(node) + " = {}" * (isinstance(node, Declare) and node.is_zeroed)

    # Expressions

    def intrinsic(self, intrinsic: Intrinsic, args: Sequence[Value]) -> Expression:
        if isinstance(intrinsic, support.SupportFunction):
            self.support.add(intrinsic.code)
        return super().intrinsic(intrinsic, args)

    def builtin(self, node: Node) -> Expression:
        return self.call(function_for(FUNCTIONS, node), node.args)

    def _bitcast(self, node: Node) -> Expression:
        source, type = node.args[0].type, node.type
        if source.count == type.count and source.is_integer == type.is_integer:
            return self.constructor(node)
        return self.call(f"as_type<{self.type_name(type)}>", node.args)

    def _construct(self, node: Node) -> Expression:
        if not isinstance(node.type, Array | Struct):
            return self.constructor(node)
        return self.type_name(node.type) + _braced(node.type, [self.text(arg) for arg in node.args]), POSTFIX

    def _barrier(self, node: Node) -> Expression:
        assert isinstance(node, Barrier)
        names = [_MEMORY_FLAGS[each] for each in sorted(node.memories)] or ["mem_none"]
        if "workgroup" in node.memories and self.shader.stage is Stage.TASK:
            names.append("mem_object_data")
        flags = " | ".join(f"mem_flags::{each}" for each in names)
        if node.waits_for:
            return f"{_GROUPS[node.waits_for]}_barrier({flags})", POSTFIX
        scope = f"thread_scope_{_GROUPS[node.visible_to]}"
        return f"atomic_thread_fence({flags}, memory_order_seq_cst, {scope})", POSTFIX

    def _printf(self, node: Node) -> Expression:
        self.headers.add("metal_logging")
        return self.printf("os_log_default.log", node)


def _braced(type: Type, parts: list[str]) -> str:
    inner = f"{{{', '.join(parts)}}}"
    return f"{{{inner}}}" if isinstance(type, Array) and parts else inner
