"""Prints MSL's places: address spaces, accesses through pointers, and atomics."""

from dataclasses import replace

from shadercc.ir.builder import part_type
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import RAY_QUERY, UINT64, Array, Packed, Struct, Type, Value, Vector
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.volatile_scalars import is_volatile
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl import support
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.operations.functions import ATOMIC_FUNCTIONS
from shadercc.targets.msl.printing.printer import MslPrinter
from shadercc.targets.msl.resources.memory import is_in_table, is_pointed_to
from shadercc.targets.printing.expressions import POSTFIX, UNARY, Expression

_DEVICE = (Storage.STORAGE_BUFFER, Storage.DEVICE_MEMORY, Storage.STAGE_BUFFER)
_SHARED = (*_DEVICE, Storage.WORKGROUP, Storage.TASK_PAYLOAD)


class PlacePrinter(MslPrinter):
    def __init__(self, shader: Shader, dialect: Dialect, strip_names: bool) -> None:
        super().__init__(shader, dialect, strip_names)
        self.expressions |= {Op.ACCESS: self._access, **dict.fromkeys(ATOMICS, self._atomic)}

    def address_space(self, variable: Variable) -> str:
        if variable.storage is Storage.TASK_PAYLOAD:
            return "const object_data" if self.shader.stage is Stage.MESH else "object_data"
        if variable.storage is Storage.STAGE_BUFFER and variable.supplies == "draw":
            return "constant"
        if variable.storage in _DEVICE:
            is_coherent = is_volatile(variable) and self.dialect.has(needs.FENCES)
            is_const = "readonly" in variable.qualifiers
            return "const " * is_const + "coherent(device) " * is_coherent + "device"
        if variable.storage in (Storage.UNIFORM_BUFFER, Storage.PUSH_CONSTANTS, Storage.HOST):
            return "constant"
        return "threadgroup" if variable.storage is Storage.WORKGROUP else "thread"

    def operand(self, value: Value) -> Expression:
        text, binding = super().operand(value)
        # An argument buffer holds a pointer to each of its buffers.
        is_pointer = isinstance(value, Variable) and value.holder and isinstance(value.type, Struct)
        return (f"*{text}", UNARY) if is_pointer else (text, binding)

    def assigned(self, place: Value) -> str:
        """Prints a store's destination.

        A component of shared memory goes through a pointer, since a plain store would rewrite the whole
        vector.
        """
        if root(place).storage in _SHARED and not is_volatile(root(place)) and _vector_of(place):
            return self._through_pointer(place, self.type_name(place.type))[0]
        return self.text(place)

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
        match words:
            case Node(op=Op.BITCAST, inline=True, args=[address]) if address.type is UINT64:
                return self.text(address)
        return f"as_type<ulong>({self.text(words)})"

    def _pointer(self, place: Value, type: str) -> tuple[str, Value | None]:
        """Returns a pointer to a place.

        A vector's component has no address, so it gives the vector's pointer and an index.
        """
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
        self.support.add(support.COMPARE_EXCHANGE)
        return f"compare_exchange({', '.join(args)})", POSTFIX


def _vector_of(place: Value) -> Node | None:
    """Returns the vector that a place is a component of, if it is one."""
    if not isinstance(place, Node):
        return None
    type = root(place).type
    for index in indices(place)[:-1]:
        type = part_type(type, index)
    return replace(place, type=type, args=place.args[:-1]) if isinstance(type, Vector) else None
