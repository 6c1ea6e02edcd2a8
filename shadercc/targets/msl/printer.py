"""Spells MSL's types, literals and expressions."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from shadercc.ir.builder import part_type
from shadercc.ir.nodes import Barrier, Intrinsic, Node, indices, root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import (
    RAY_QUERY,
    UINT64,
    Array,
    Kind,
    Matrix,
    Member,
    Opaque,
    Packed,
    Struct,
    Type,
    Vector,
    innermost,
)
from shadercc.ir.values import Constant, Storage, Value, Variable, zero
from shadercc.passes.long_zeros import has_long_zeros
from shadercc.passes.volatile_scalars import is_volatile
from shadercc.spirv.numbers import shortest_decimal
from shadercc.targets.expression_printer import POSTFIX, UNARY, Expression
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl import rays
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.functions import ATOMIC_FUNCTIONS, FUNCTIONS
from shadercc.targets.msl.memory import is_in_table, is_pointed_to
from shadercc.targets.msl.reserved import RESERVED
from shadercc.targets.msl.textures import COMPONENT
from shadercc.targets.printer import Printer

_MEMBER = re.compile(r"([^[]*) (\w+)((?: ?\[.*)?)")  # its type, its name, and its attributes or length
_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_MEMORY_FLAGS = {"buffer": "mem_device", "image": "mem_texture", "workgroup": "mem_threadgroup"}
_SHARED = (Storage.STORAGE_BUFFER, Storage.DEVICE_MEMORY, Storage.WORKGROUP, Storage.TASK_PAYLOAD)
_GROUPS = {"subgroup": "simdgroup", "workgroup": "threadgroup", "device": "device"}

# C's arrays can be neither assigned nor returned.
_ARRAY = """
template <typename T, size_t N>
struct Array {
    T at[N];
};
"""
# Metal's may fail though the values are equal.
_COMPARE_EXCHANGE = """
template <typename Pointer, typename T>
T compare_exchange(Pointer pointer, T expected, T value) {
    T seen = expected;
    while (!atomic_compare_exchange_weak_explicit(
        pointer, &seen, value, memory_order_relaxed, memory_order_relaxed) && seen == expected) {
    }
    return seen;
}
"""
# Without it, a read may miss the invocation's own writes. The method needs a texture that is not const.
_FENCE = """
template <typename Texture>
void fence(Texture texture) {
    texture.fence();
}
"""


class MslPrinter(Printer):
    constant_keyword = "constant"

    def __init__(self, shader: Shader, dialect: Dialect, strip_names: bool) -> None:
        super().__init__(shader, RESERVED, strip_names)
        self.dialect = dialect
        self.support: set[str] = set()
        self.headers: set[str] = set()
        self.is_precise = False
        self._aliased = {each.type.element for each in shader.globals if is_pointed_to(each)}
        self.expressions |= {
            **dict.fromkeys(ATOMICS, self._atomic),
            Op.ACCESS: self._access,
            Op.CONSTRUCT: self._construct,
            Op.BITCAST: self._bitcast,
            Op.BARRIER: self._barrier,
            Op.PRINTF: self._printf,
        }

    # Types

    def type_name(self, type: Type) -> str:
        if not isinstance(type, Array):
            return self.element_name(type)
        self.support.add(_ARRAY)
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
        """C++ takes structs of different types not to overlap, but pointers to any two blocks may."""
        return "[[gnu::may_alias]] " * (struct in self._aliased)

    def struct_lines(self, name: str, members: Sequence[str]) -> list[str]:
        """A member hides the type or constant of its name, for the whole struct."""
        parts = [match.groups() for each in members if (match := _MEMBER.fullmatch(each))]
        names = {member for _, member, _ in parts}
        types = (
            re.sub(r"(?<![:\w])\w+", lambda word: "::" * (word[0] in names) + word[0], each[0])
            for each in parts
        )
        return super().struct_lines(
            name, [f"{type} {each[1]}{each[2]}" for type, each in zip(types, parts, strict=True)]
        )

    def address_space(self, variable: Variable) -> str:
        if variable.storage is Storage.TASK_PAYLOAD:
            return "const object_data" if self.shader.stage is Stage.MESH else "object_data"
        if variable.storage in (Storage.STORAGE_BUFFER, Storage.DEVICE_MEMORY):
            is_coherent = is_volatile(variable) and self.dialect.has(needs.FENCES)
            return (
                f"{'const ' * ('readonly' in variable.qualifiers)}{'coherent(device) ' * is_coherent}device"
            )
        if variable.storage in (Storage.UNIFORM_BUFFER, Storage.PUSH_CONSTANTS, Storage.HOST):
            return "constant"
        return "threadgroup" if variable.storage is Storage.WORKGROUP else "thread"

    # Literals

    def expression(self, value: Value) -> Expression:
        text, binding = super().expression(value)
        is_pointer = isinstance(value, Variable) and value.holder and isinstance(value.type, Struct)
        return (f"*{text}", UNARY) if is_pointer else (text, binding)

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
        text = super().statement(node)
        # C++ may do anything with a value that is only partly written.
        is_open = (
            node.op is Op.DECLARE and len(node.args) == 1 and not has_long_zeros(zero(node.args[0].type))
        )
        return f"{text} = {{}}" if is_open else text

    def assigned(self, place: Value) -> str:
        """A store to a component would rewrite its whole vector, which other invocations may share."""
        if root(place).storage in _SHARED and not is_volatile(root(place)) and _vector_of(place):
            return self._through_pointer(place, self.type_name(place.type))[0]
        return self.text(place)

    # Expressions

    def operation(self, node: Node) -> Expression:
        if node.precise and not self.dialect.has(needs.MATH_MODES):
            self.shader.warn(node.origin, "precise arithmetic needs this shader compiled without fast math")
        if isinstance(node, Intrinsic) and node.spelling == "fence":
            self.support.add(_FENCE)
        if isinstance(node, Intrinsic) and node.spelling == rays.FROM_FLAGS:
            self.support.add(rays.FROM_FLAGS_CODE)
        self.is_precise |= node.precise
        return super().operation(node)

    def builtin(self, node: Node) -> Expression:
        return self.call(FUNCTIONS[node.op], node.args)

    def _bitcast(self, node: Node) -> Expression:
        source, type = node.args[0].type, node.type
        if source.count == type.count and source.is_integer == type.is_integer:
            return self.constructor(node)
        return self.call(f"as_type<{self.type_name(type)}>", node.args)

    def _construct(self, node: Node) -> Expression:
        if not isinstance(node.type, Array | Struct):
            return self.constructor(node)
        return self.type_name(node.type) + _braced(node.type, [self.text(arg) for arg in node.args]), POSTFIX

    def subscript(self, type: Type, index: Value) -> str:
        if isinstance(type, Packed):
            return f"[{self.text(index)}]"
        return ".at" * (isinstance(type, Array) and type.count > 0) + super().subscript(type, index)

    def _access(self, node: Node) -> Expression:
        variable = root(node)
        if variable.storage in (Storage.HANDLE, Storage.HOST) or variable.varying.builtin == "ClipDistance":
            is_padded = variable.slot is not None and variable.slot.offset is not None
            return self._element(variable, node.args[1]) + ".x" * is_padded, POSTFIX
        if node.type is RAY_QUERY:
            return self.name(variable) + "".join(f"[{self.text(each)}]" for each in indices(node)), POSTFIX
        if is_volatile(variable):
            return self._through_pointer(node, f"volatile {self.type_name(node.type)}")
        return self.subscripts(node)

    def _element(self, variable: Variable, index: Value) -> str:
        return f"{self.text(variable)}[{self.text(index)}]{'.value' * is_in_table(variable)}"

    def subscripts(self, node: Node) -> Expression:
        variable, *path = node.args
        if not isinstance(variable, Variable) or not is_pointed_to(variable):
            return super().subscripts(node)
        block, (first, *rest) = variable.type.element, path
        if variable.storage is Storage.DEVICE_MEMORY:
            type = f"{self.address_space(variable)} {self.type_name(block)}*"
            pointer = f"reinterpret_cast<{type}>({self._address(first)})"
        else:
            pointer = self._element(variable, first)
        members = self.subscripted("", block, rest)[0].removeprefix(".")
        return (f"{pointer}->{members}", POSTFIX) if rest else (f"*{pointer}", UNARY)

    def _address(self, words: Value) -> str:
        if (
            isinstance(words, Node)
            and words.inline
            and words.op is Op.BITCAST
            and words.args[0].type is UINT64
        ):
            return self.text(words.args[0])
        return f"as_type<ulong>({self.text(words)})"

    def _pointer(self, place: Value, type: str) -> tuple[str, Value | None]:
        """A vector's component has no address, so it comes as an index from the vector's."""
        vector = _vector_of(place)
        whole = vector or place
        text = self.subscripts(whole)[0] if isinstance(whole, Node) else self.text(whole)
        return f"({self.address_space(root(place))} {type}*)&{text}", vector and indices(place)[-1]

    def _through_pointer(self, place: Value, type: str) -> Expression:
        pointer, index = self._pointer(place, type)
        return (f"({pointer})[{self.text(index)}]", POSTFIX) if index else (f"*{pointer}", UNARY)

    def _atomic(self, node: Node) -> Expression:
        place, *values = node.args
        pointer, index = self._pointer(place, f"atomic_{self.type_name((values or [node])[0].type)}")
        args = [f"{pointer} + {self.text(index, UNARY)}" if index else pointer, *map(self.text, values)]
        if node.op is not Op.ATOMIC_COMPARE_EXCHANGE:
            return f"{ATOMIC_FUNCTIONS[node.op]}_explicit({', '.join(args)}, memory_order_relaxed)", POSTFIX
        self.support.add(_COMPARE_EXCHANGE)
        return f"compare_exchange({', '.join(args)})", POSTFIX

    def _barrier(self, node: Node) -> Expression:
        assert isinstance(node, Barrier)
        names = [_MEMORY_FLAGS[each] for each in sorted(node.memories)] or ["mem_none"]
        if "workgroup" in node.memories and self.shader.stage is Stage.TASK:
            names.append("mem_object_data")
        flags = " | ".join(f"mem_flags::{each}" for each in names)
        if node.waits_for:
            return f"{_GROUPS[node.waits_for]}_barrier({flags})", POSTFIX
        return (
            f"atomic_thread_fence({flags}, memory_order_seq_cst, thread_scope_{_GROUPS[node.visible_to]})",
            POSTFIX,
        )

    def _printf(self, node: Node) -> Expression:
        self.headers.add("metal_logging")
        return self.printf("os_log_default.log", node)


def _braced(type: Type, parts: list[str]) -> str:
    inner = f"{{{', '.join(parts)}}}"
    return f"{{{inner}}}" if isinstance(type, Array) and parts else inner


def _vector_of(place: Value) -> Node | None:
    """The vector that a place is a component of."""
    if not isinstance(place, Node):
        return None
    type = root(place).type
    for index in indices(place)[:-1]:
        type = part_type(type, index)
    return replace(place, type=type, args=place.args[:-1]) if isinstance(type, Vector) else None
