"""Treats a buffer as an array of 32-bit words, which can hold any layout at all.

    uniform B { float a[8]; /* stride 4 */ };  a[i]        uniform B { uvec4 words[2]; };  words[i / 4][i % 4]

Values of 8 and 16 bits are stored with two atomics, which leave the rest of their word alone.
"""

from dataclasses import dataclass, replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import unsupported
from shadercc.ir.ops import Op
from shadercc.ir.types import (
    HALF,
    UINT,
    Array,
    Kind,
    Matrix,
    Member,
    Scalar,
    Strides,
    Struct,
    Value,
    array,
    contained,
    vector,
)
from shadercc.ir.values import Constant, Storage, Variable, constant
from shadercc.passes.memory.host_values import elements_in
from shadercc.passes.memory.repack import Repacked
from shadercc.passes.memory.views import Location, View
from shadercc.reflect.layout import size_of

_HALVES = vector(HALF, 2)


def as_words(variable: Variable, block: Struct) -> Repacked:
    # Only storage buffers can have arrays with a stride of 4.
    in_rows = variable.storage is not Storage.STORAGE_BUFFER
    if in_rows and any(isinstance(each, Array) and each.specialised for each in contained(block)):
        cause = "this block's layout depends on a specialisation constant; fix it with the option 'constants'"
        raise unsupported(variable.origin, cause)
    words = array(vector(UINT, 4), max(1, -(-size_of(block, Strides()) // 16))) if in_rows else array(UINT, 0)
    stored = Struct(block.name, (Member("words", words),))
    return Repacked(
        stored, lambda location: Words(block, location.at(0), in_rows, Strides()), is_native=False
    )


@dataclass(slots=True, eq=False, repr=False)
class Words(View):
    words: Location
    in_rows: bool
    strides: Strides
    offset: int = 0
    terms: tuple[tuple[Value, int], ...] = ()  # indices known at run time, each with its stride
    component_stride: int = 0  # where a vector's components are not neighbours

    def part(self, builder: Builder, index: Value) -> View:
        type, size = self.type, self.type.width // 8
        if isinstance(type, Struct) and isinstance(index, Constant):
            member = type.members[index.bits]
            return replace(
                self, type=member.type, strides=member.strides, offset=self.offset + (member.offset or 0)
            )
        part = replace(self, type=type.element)
        if isinstance(type, Array):
            stride, part.strides = self.strides.arrays[0], self.strides.inner()
        elif isinstance(type, Matrix):
            line = self.strides.matrix
            stride, part.component_stride = (size, line) if self.strides.row_major else (line, size)
        else:
            stride = self.component_stride or size
        if isinstance(index, Constant):
            part.offset += index.bits * stride
        else:
            part.terms += ((builder.unsigned(index), stride),)
        return part

    def length(self, builder: Builder) -> Value:
        words = builder.emit(Op.ARRAY_LENGTH, UINT, self.words.place(builder))
        return self.elements_in(builder, builder.op(Op.MUL, words, 4))

    def elements_in(self, builder: Builder, size: Value) -> Value:
        """Computes the length of this run-time array, in a buffer of that many bytes."""
        return elements_in(builder, size, self.offset, self.strides.arrays[0])

    def place(self, builder: Builder) -> Value:
        if self.type.width != 32:
            raise unsupported(
                builder.origin, "this target cannot express 64-bit atomics in a buffer of this layout"
            )
        return self.word(builder)

    def load(self, builder: Builder) -> Value:
        type = self.type
        if not isinstance(type, Scalar):
            return View.load(self, builder)
        word = builder.load(self.word(builder))
        if type.width == 64:
            word = builder.vector([word, builder.load(self.word(builder, 4))])
        if type.width >= 32:
            return builder.bitcast(word, type)
        word = builder.op(Op.SHR, word, self._shift(builder))
        if type.kind is Kind.FLOAT:
            return builder.extract(builder.bitcast(word, _HALVES), 0)
        return builder.convert(word, type)

    def store(self, builder: Builder, value: Value) -> None:
        type = self.type
        if not isinstance(type, Scalar):
            View.store(self, builder, value)
        elif type.width >= 32:
            for at, word in enumerate(
                builder.components(builder.bitcast(value, vector(UINT, type.width // 32)))
            ):
                builder.store(self.word(builder, 4 * at), word)
        else:
            if type.kind is Kind.FLOAT:
                bits = builder.bitcast(builder.vector([value, constant(type, 0)]), UINT)
            else:
                bits = builder.unsigned(builder.as_kind(value, Kind.UINT))
            shift = self._shift(builder)
            others = builder.op(Op.BIT_NOT, builder.op(Op.SHL, constant(UINT, (1 << type.width) - 1), shift))
            builder.emit(Op.ATOMIC_AND, UINT, self.word(builder), others)
            bits = builder.op(Op.SHL, bits, shift)
            builder.emit(Op.ATOMIC_OR, UINT, self.word(builder), bits)

    def word(self, builder: Builder, further: int = 0) -> Value:
        if not self.in_rows:
            return self.words.at(self.address(builder, further, 4)).place(builder)
        row = self.address(builder, further, 16)
        return self.words.at(row, self.address(builder, further, 4, modulo=4)).place(builder)

    def _shift(self, builder: Builder) -> Value:
        byte = self.address(builder, 0, 1, modulo=4)
        return constant(UINT, 8 * byte.bits) if isinstance(byte, Constant) else builder.op(Op.MUL, byte, 8)

    def address(self, builder: Builder, further: int, unit: int, modulo: int = 0) -> Value:
        """Returns the address in units, computed at run time only as far as it has to be."""
        terms = [(index, stride) for index, stride in self.terms if not modulo or stride % (unit * modulo)]
        offset = self.offset + further
        if not terms:
            return constant(UINT, offset // unit % modulo if modulo else offset // unit)
        scale = unit if all(stride % unit == 0 for _, stride in terms) else 1
        addends = [
            index if stride == scale else builder.op(Op.MUL, index, stride // scale)
            for index, stride in terms
        ]
        total = addends[0]
        for addend in [*addends[1:], *[constant(UINT, offset // scale)] * (offset >= scale)]:
            total = builder.op(Op.ADD, total, addend)
        total = total if scale == unit else builder.op(Op.DIV, total, unit)
        return builder.op(Op.REM, total, modulo) if modulo else total
