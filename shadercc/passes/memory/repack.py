"""Finds a struct that, under a target's packing rules, has its members where the source has them.

    struct { float a; vec3 b /* offset 4 */; }        struct { float a; float b_x; float b_y; float b_z; }
    float c[4] /* stride 32 */                        struct { float value; uint pad...; } c[4]

What fits already stays as it is. Nothing here changes code: it gives storage types, and views onto them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.types import (
    UINT,
    Array,
    Kind,
    Matrix,
    Member,
    Strides,
    Struct,
    Type,
    Value,
    Vector,
    array,
    contained,
    innermost,
    matrix,
    packed,
    scalar,
    vector,
)
from shadercc.passes.memory.packings import SCALAR, Packing, round_up
from shadercc.passes.memory.views import Direct, Elements, Location, Scattered, View

_UNLIMITED = 1 << 62
_MOST_ELEMENTS_TO_SPILL = 4


class _Field(NamedTuple):
    member: Member
    offset: int
    size: int
    alignment: int


class _Piece(NamedTuple):
    """A value as the fields that hold it. `view` takes where each of those is."""

    fields: list[_Field]
    view: Callable[[Sequence[Location]], View]
    is_native: bool = False  # one field, of the value's own type


class _Space(NamedTuple):
    """Where a value has to go."""

    offset: int
    end: int
    alignment: int  # the most that is known of the enclosing struct's address

    def admits(self, size: int, alignment: int) -> bool:
        return alignment <= self.alignment and self.offset % alignment == 0 and self.offset + size <= self.end

    def inside(self, size: int, stride: int = 0) -> "_Space":
        known = self.offset | self.alignment | stride
        return _Space(0, size, known & -known)


class Repacked(NamedTuple):
    type: Struct
    view: Callable[[Location], View]
    is_native: bool  # every member kept its type
    keeps_paths: bool = False  # and its position, so that code which accesses members stays as it is


class _NoFit(Exception):
    pass


@lru_cache(512)  # shaders share blocks, and targets share packings
def repack(block: Struct, packing: Packing, explicit_offsets: bool) -> Repacked | None:
    """Repacks a block, if it can.

    With `explicit_offsets`, members that the rules might put elsewhere have one; no others do.
    """
    try:
        pieces = [
            _Packer(packing, packing.has_row_major and _is_row_major(member)).top_level(member, space)
            for member, space in _member_spaces(block, _Space(0, _UNLIMITED, packing.base_alignment))
        ]
        whole = _gathered(block, pieces)
        members, positions = _lay_out(whole.fields, packing, explicit_offsets)
    except _NoFit:
        return None
    is_native = all(piece.is_native for piece in pieces)
    return Repacked(
        Struct(block.name, tuple(members)),
        lambda location: whole.view([location.at(position) for position in positions]),
        is_native,
        keeps_paths=is_native and positions == list(range(len(positions))),
    )


def _is_row_major(member: Member) -> bool:
    """Returns a block member's matrix order. One qualifier has to serve every matrix inside it."""
    if not isinstance(innermost(member.type), Struct):
        return member.strides.row_major
    inner = (each for type in contained(member.type) if isinstance(type, Struct) for each in type.members)
    return any(each.strides.row_major for each in (member, *inner))


class _Packer:
    def __init__(self, packing: Packing, row_major: bool) -> None:
        self._packing = packing
        self._row_major = row_major

    def top_level(self, member: Member, space: _Space) -> _Piece:
        piece, strides = self._value(member, space), Strides(row_major=self._row_major)
        if piece.is_native and member.strides == strides:
            return piece
        return piece._replace(
            fields=[f._replace(member=replace(f.member, strides=strides)) for f in piece.fields]
        )

    def _value(self, member: Member, space: _Space) -> _Piece:
        type = member.type
        if isinstance(type, Struct):
            return self._struct(member, type, space)
        if isinstance(type, Matrix):
            return self._matrix(member, type, space)
        if isinstance(type, Array):
            try:
                return self._array(member, type, space)
            except _NoFit:
                if not 0 < type.count <= _MOST_ELEMENTS_TO_SPILL or type.specialised:
                    raise
                return self._spilled(member, space, member.strides.arrays[0], "0123")
        size, alignment = type.count * type.width // 8, self._packing.alignment(type)
        is_aligned = alignment and self._packing.next_offset(space.offset, size, alignment) == space.offset
        taken = alignment if self._packing.has_packed_vectors else size
        if is_aligned and space.admits(taken, alignment):
            return _native(member, space, taken, alignment)
        if not isinstance(type, Vector):
            raise _NoFit
        if self._packing.has_packed_vectors and type.width < 64 and space.admits(size, type.width // 8):
            field = _Field(replace(member, type=packed(type)), space.offset, size, type.width // 8)
            return _Piece([field], lambda locations: Direct(type, locations[0]))
        return self._spilled(member, space, type.width // 8, "xyzw")

    def _spilled(self, member: Member, space: _Space, stride: int, suffixes: str) -> _Piece:
        """Makes each element a field of its own."""
        pieces = []
        for index in range(member.type.count):
            element = _element(member, f"{member.name}_{suffixes[index]}")
            start = space.offset + index * stride
            end = space.end if index == member.type.count - 1 else start + stride
            pieces.append(self._value(element, _Space(start, end, space.alignment)))
        return _gathered(member.type, pieces)

    def _matrix(self, member: Member, type: Matrix, space: _Space) -> _Piece:
        _, stride, row_major = member.strides
        line, count = (
            (vector(type.scalar, type.count), type.element.count) if row_major else (type.element, type.count)
        )
        alignment = max(self._packing.alignment(line), self._packing.aggregate_alignment)
        natural = round_up(line.count * line.width // 8, alignment)
        if row_major == self._row_major and stride == natural and space.admits(count * stride, alignment):
            return _native(member, space, count * stride, alignment)
        if row_major and not self._packing.has_row_major:
            stored = replace(member, type=matrix(line, count), strides=Strides(matrix=stride))
        else:
            stored = replace(member, type=array(line, count), strides=Strides((stride,)))
        lines = self._value(stored, space)
        return _Piece(lines.fields, lambda locations: _Lines(type, lines.view(locations), row_major))

    def _array(self, member: Member, type: Array, space: _Space) -> _Piece:
        stride = member.strides.arrays[0]
        if not stride or (stride | space.offset) % self._packing.aggregate_multiple:
            raise _NoFit
        inside = space.inside(stride, stride)
        element = self._value(_element(member, "value"), inside)
        alignment = self._alignment(element.fields)
        if len(element.fields) != 1 or round_up(element.fields[0].size, alignment) != stride:
            content = element._replace(is_native=False)
            element = self._as_struct(
                Member("", type.element), f"{member.name}_element", content, inside, stride
            )
        # Room for the longest that a specialised length may be keeps later members where they are.
        is_bounded = type.specialised and space.end < _UNLIMITED // 2
        stored_type = element.fields[0].member.type
        stored = (
            array(stored_type, (space.end - space.offset) // stride)
            if is_bounded
            else type.with_element(stored_type)
        )
        if not space.admits(stored.count * stride, alignment):
            raise _NoFit
        if element.is_native and stored is type:
            return _native(member, space, stored.count * stride, alignment)
        field = _Field(replace(member, type=stored), space.offset, stored.count * stride, alignment)
        return _Piece([field], lambda places: Elements(type, places[0], lambda place: element.view([place])))

    def _struct(self, member: Member, type: Struct, space: _Space) -> _Piece:
        try:
            inside = space.inside(space.end - space.offset)
            pieces = [self._value(*each) for each in _member_spaces(type, inside)]
            whole = _gathered(type, pieces)._replace(is_native=all(piece.is_native for piece in pieces))
            return self._as_struct(member, f"{type.name}_packed", whole, space)
        except _NoFit:
            named = (
                (replace(m, name=f"{member.name}_{m.name}"), at) for m, at in _member_spaces(type, space)
            )
            return _gathered(type, [self._value(*each) for each in named])

    def _as_struct(self, member: Member, name: str, content: _Piece, space: _Space, size: int = 0) -> _Piece:
        """Wraps fields in a struct, padded to `size` if that is given."""
        if not content.fields:
            raise _NoFit
        alignment = self._alignment(content.fields)
        end = max(field.offset + field.size for field in content.fields)
        members, positions = _lay_out(content.fields, self._packing, explicit_offsets=False)
        # Compilers disagree on whether scalar packing rounds a struct's size, so leave nothing to round.
        natural = round_up(end, alignment)
        size = size or natural
        if size != (end if self._packing is SCALAR else natural):
            _check_tail(members, self._packing)
            _pad(members, end, size, content.fields, self._packing)
        multiple = self._packing.aggregate_multiple
        if (
            size % alignment
            or space.offset % multiple
            or not space.admits(round_up(size, multiple), alignment)
        ):
            raise _NoFit
        is_unpadded = positions == list(range(len(members))) and not any(each.size for each in members)
        if content.is_native and is_unpadded:
            return _native(member, space, size, alignment)
        field = _Field(replace(member, type=Struct(name, tuple(members))), space.offset, size, alignment)
        return _Piece(
            [field], lambda places: content.view([places[0].at(position) for position in positions])
        )

    def _alignment(self, fields: list[_Field]) -> int:
        return max([self._packing.aggregate_alignment, *(field.alignment for field in fields)])


@dataclass(slots=True, eq=False, repr=False)
class _Lines(View):
    """A matrix that is stored as an array of its columns, or of its rows."""

    lines: View
    row_major: bool

    def part(self, builder: Builder, index: Value) -> View:
        if self.row_major:
            return _Column(self.type.element, self.lines, index)
        return self.lines.part(builder, index)

    def load(self, builder: Builder) -> Value:
        if self.row_major and isinstance(self.lines.type, Matrix):
            return builder.emit(Op.TRANSPOSE, self.type, self.lines.load(builder))
        return View.load(self, builder)

    def store(self, builder: Builder, value: Value) -> None:
        if self.row_major and isinstance(self.lines.type, Matrix):
            self.lines.store(builder, builder.emit(Op.TRANSPOSE, self.lines.type, value))
        else:
            View.store(self, builder, value)


@dataclass(slots=True, eq=False, repr=False)
class _Column(View):
    rows: View
    column: Value

    def part(self, builder: Builder, index: Value) -> View:
        return self.rows.part(builder, index).part(builder, self.column)


def _native(member: Member, space: _Space, size: int, alignment: int) -> _Piece:
    field = _Field(member, space.offset, size, alignment)
    return _Piece([field], lambda locations: Direct(member.type, locations[0]), is_native=True)


def _element(member: Member, name: str) -> Member:
    return replace(member, name=name, type=member.type.element, strides=member.strides.inner())


def _member_spaces(struct: Struct, space: _Space) -> Iterator[tuple[Member, _Space]]:
    offsets = sorted({space.offset + (member.offset or 0) for member in struct.members})
    ends = dict(zip(offsets, [*offsets[1:], space.end], strict=False))
    for member in struct.members:
        start = space.offset + (member.offset or 0)
        yield member, _Space(start, ends[start], space.alignment)


def _gathered(type: Type, pieces: list[_Piece]) -> _Piece:
    fields: list[_Field] = []
    spans = []
    for piece in pieces:
        spans.append(slice(len(fields), len(fields) + len(piece.fields)))
        fields += piece.fields
    return _Piece(fields, lambda places: Scattered(type, lambda at: pieces[at].view(places[spans[at]])))


def _lay_out(
    fields: list[_Field], packing: Packing, explicit_offsets: bool
) -> tuple[list[Member], list[int]]:
    """Returns the members in order of offset, and the position among them of each field."""
    members: list[Member] = []
    positions, end = [0] * len(fields), 0
    for index in sorted(range(len(fields)), key=lambda index: fields[index].offset):
        field = fields[index]
        if field.offset < end:
            raise _NoFit
        is_displaced = packing.next_offset(end, field.size, field.alignment) != field.offset
        if not explicit_offsets and (is_displaced or field.size < 16):
            _check_tail(members, packing)
        if is_displaced and not explicit_offsets:
            _pad(members, end, field.offset, fields, packing)
        positions[index] = len(members)
        is_explicit = explicit_offsets and (is_displaced or packing.has_registers)
        members.append(replace(field.member, offset=field.offset if is_explicit else None))
        end = field.offset + field.size
    return members, positions


def _check_tail(members: list[Member], packing: Packing) -> None:
    """Checks an aggregate's last register, into which the next member would slip unless it is surely full."""
    if packing.has_registers and members and isinstance(members[-1].type, Array | Matrix | Struct):
        last = innermost(members[-1].type)
        line = last.element.count if isinstance(last, Matrix) and last.count == 4 else last.count
        if isinstance(last, Struct) or line != 4 or last.width != 32:
            raise _NoFit


def _pad(members: list[Member], start: int, end: int, fields: list[_Field], packing: Packing) -> None:
    if not packing.has_sizes:
        members += _padding(start, end, fields, packing)
    elif members:
        last = max(field.offset for field in fields if field.offset < start)
        members[-1] = replace(members[-1], size=end - last)
    else:
        width = 8 * min(4, *(field.alignment for field in fields))
        members.append(Member("pad", scalar(Kind.FLOAT, width), size=end))


def _padding(start: int, end: int, fields: list[_Field], packing: Packing) -> list[Member]:
    """Makes padding in units no wider than any field, so that it never raises the struct's alignment."""
    unit = min(4, *(field.alignment for field in fields))
    filler, start = scalar(Kind.UINT, 8 * unit), round_up(start, unit)
    if end % unit:
        raise _NoFit
    if end - start <= 32:
        types = [filler] * ((end - start) // unit)
    elif packing.aggregate_alignment == 1:
        types = [array(filler, (end - start) // unit)]
    else:  # an array's elements take 16 bytes each
        before, after = -start % 16, end % 16
        rows = array(vector(UINT, 4), (end - start - before) // 16)
        types = [*[filler] * (before // unit), rows, *[filler] * (after // unit)]
    return [Member("pad", type) for type in types]
