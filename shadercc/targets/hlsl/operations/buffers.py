"""Lowers storage buffers to byte-address buffers, and atomics on any memory to `Interlocked` calls."""

from dataclasses import dataclass

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic, Syntax, method
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import NOTHING, Rules
from shadercc.ir.types import (
    FLOAT,
    UINT,
    UINT64,
    VOID,
    Kind,
    Member,
    Strides,
    Struct,
    Value,
    Vector,
    array,
)
from shadercc.ir.values import Constant, Storage, Variable, constant, zero
from shadercc.passes.memory.raw_buffers import Words, as_words
from shadercc.passes.memory.repack import Repacked
from shadercc.targets.function_names import ATOMIC_VERBS
from shadercc.targets.hlsl.model import ShaderModel

_ACCESS_TYPES = (UINT, UINT64, UINT64.with_kind(Kind.SINT))  # the last two are for atomics alone


class RawAccess(Intrinsic):
    """A method of a byte-address buffer, whose first argument is an address."""

    __slots__ = ()

    def __init__(self, name: str, effect: Effect) -> None:
        super().__init__(name, effect, Syntax.METHOD)


LOAD_WORD, _STORE_WORD = RawAccess("Load", Effect.READ), RawAccess("Store", Effect.STORE)


def as_bytes(variable: Variable, block: Struct) -> Repacked:
    """Repacks a storage buffer as an array of words, whose index is an address in bytes."""
    if variable.storage is not Storage.STORAGE_BUFFER:
        return as_words(variable, block)
    stored = Struct(block.name, tuple(Member(str(each), array(each, 0)) for each in _ACCESS_TYPES))
    return Repacked(
        stored, lambda location: _ByteAddressView(block, location.at(0), False, Strides()), is_native=False
    )


@dataclass(slots=True, eq=False, repr=False)
class _ByteAddressView(Words):
    def word(self, builder: Builder, further: int = 0) -> Value:
        address = self.address(builder, further, 1)
        if self.type.width < 32:
            is_known = isinstance(address, Constant)
            address = constant(UINT, self.offset & ~3) if is_known else builder.op(Op.BIT_AND, address, ~3)
        return self.words.at(address).place(builder)

    def place(self, builder: Builder) -> Value:
        if self.type not in _ACCESS_TYPES[1:]:
            return Words.place(self, builder)
        longs = self.words._replace(path=(*self.words.path[:-1], _ACCESS_TYPES.index(self.type)))
        return longs.at(self.address(builder, 0, 1)).place(builder)

    def _is_one_access(self) -> bool:
        return isinstance(self.type, Vector) and self.type.width == 32 and self.component_stride in (0, 4)

    def load(self, builder: Builder) -> Value:
        if not self._is_one_access():
            return Words.load(self, builder)
        words, operands = self.type.with_kind(Kind.UINT), _buffer_and_address(builder, self.word(builder))
        load = RawAccess(f"Load{words.count}", Effect.READ)
        return builder.bitcast(builder.intrinsic(load, words, operands), self.type)

    def store(self, builder: Builder, value: Value) -> None:
        if not self._is_one_access():
            Words.store(self, builder, value)
            return
        words = builder.as_kind(value, Kind.UINT)
        operands = _buffer_and_address(builder, self.word(builder))
        builder.intrinsic(RawAccess(f"Store{words.type.count}", Effect.STORE), VOID, [*operands, words])

    def length(self, builder: Builder) -> Value:
        size = builder.local(UINT, "size")
        buffer = builder.access(self.words.variable, *self.words.path[:-1], nonuniform=self.words.nonuniform)
        builder.intrinsic(method("GetDimensions"), VOID, [buffer, size])
        return self.elements_in(builder, builder.load(size))


def buffer_of(builder: Builder, variable: Variable, place: Value) -> Value:
    """Returns the buffer `variable`, or if that is an array, the element at the place's first index."""
    element = indices(place)[: variable.is_descriptor_array]
    return builder.access(variable, *element, nonuniform=isinstance(place, Node) and place.nonuniform)


def _buffer_and_address(builder: Builder, word: Value) -> list[Value]:
    return [buffer_of(builder, root(word), word), indices(word)[-1]]


def _is_raw(place: Value) -> bool:
    variable = root(place)
    return variable.packing == "raw" and variable.storage is Storage.STORAGE_BUFFER


def memory_rules(model: ShaderModel) -> Rules:
    def access(builder: Builder, node: Node) -> Value | None:
        if not _is_raw(node.args[0]):
            return None
        place, *values = node.args
        function = LOAD_WORD if node.op is Op.LOAD else _STORE_WORD
        return builder.intrinsic(function, node.type, [*_buffer_and_address(builder, place), *values])

    def atomic(builder: Builder, node: Node) -> Value:
        place, *values = node.args
        if place.type is FLOAT:
            model.require(66, "atomics on floats outside storage buffers", node.origin)
        elif not place.type.is_integer or place.type.width < 32:
            raise model.refuse(node.origin, f"atomics on {place.type}")
        slot = root(place).slot
        if slot and slot.register == "t":  # read-only, so it has no atomics and needs none
            return builder.load(place)
        op = {Op.ATOMIC_LOAD: Op.ATOMIC_OR, Op.ATOMIC_STORE: Op.ATOMIC_EXCHANGE}.get(node.op, node.op)
        if place.type is FLOAT and op is Op.ATOMIC_OR:  # a load, as an exchange of zero for zero
            op, values = Op.ATOMIC_COMPARE_EXCHANGE, [zero(FLOAT)] * 2
        name = ATOMIC_VERBS[op] + "FloatBitwise" * (place.type is FLOAT and op is Op.ATOMIC_COMPARE_EXCHANGE)
        in_buffer, old = _is_raw(place), builder.local(place.type, "old")
        if place.type.width == 64:
            model.require(66, "64-bit atomics", node.origin)
            name += "64" * in_buffer
        args = [
            *(_buffer_and_address(builder, place) if in_buffer else [place]),
            *(values or [zero(place.type)]),
            old,
        ]
        function = (RawAccess if in_buffer else Intrinsic)(f"Interlocked{name}", Effect.WRITE)
        builder.intrinsic(function, VOID, args)
        return NOTHING if node.type is VOID else builder.load(old)

    return {Op.LOAD: access, Op.STORE: access, **dict.fromkeys(ATOMICS, atomic)}
