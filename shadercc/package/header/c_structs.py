"""C structs with the layouts of blocks: explicitly padded, and with an assertion for every offset."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from shadercc.package.header.c_text import RESERVED, joined
from shadercc.package.header.member_parts import Member, parts_of
from shadercc.passes.memory.packings import round_up
from shadercc.targets.namer import Namer

_SCALARS = {"float16": ("uint16_t", 2), "float32": ("float", 4), "float64": ("double", 8)}
_SCALARS |= {
    f"{kind}{bits}": (f"{kind}{bits}_t", bits // 8) for kind in ("int", "uint") for bits in (8, 16, 32, 64)
}
_SCALARS["buffer device address"] = ("uint64_t", 8)
_PREFIXES = {"float32": "", "float64": "d", "float16": "f16", "int32": "i", "uint32": "u"}
TYPE_NAMES = frozenset(
    {f"{prefix}vec{count}" for prefix in _PREFIXES.values() for count in (2, 3, 4)}
    | {
        f"{prefix}mat{shape}"
        for prefix in ("", "d", "f16")
        for c in "234"
        for shape in (c, *(f"{c}x{r}" for r in "234" if r != c))
    }
)
_HLSL_PREFIXES = {"float": "", "double": "d", "half": "f16", "int": "i", "uint": "u"}
HLSL_TYPE_NAMES = {f"{name}{n}": f"{prefix}vec{n}" for name, prefix in _HLSL_PREFIXES.items() for n in "234"}
HLSL_TYPE_NAMES |= {
    f"{name}{r}x{c}": f"{_HLSL_PREFIXES[name]}mat{c}{f'x{r}' * (r != c)}"
    for name in ("float", "double", "half")
    for r in "234"
    for c in "234"
}


class CType(NamedTuple):
    name: str
    lengths: str  # the array dimensions, such as "[3][4]", which follow the member's name
    size: int
    alignment: int

    def array_of(self, count: int) -> "CType":
        return CType(self.name, f"[{count}]{self.lengths}", count * self.size, self.alignment)


def _bytes(count: int) -> CType:
    return CType("uint8_t", "", 1, 1).array_of(count)


def is_runtime_array(member: Member) -> bool:
    return bool(member["type"]["array"][:1] == [0])


def can_merge(some: Sequence[Member], others: Sequence[Member]) -> bool:
    """Whether two declarations of a block fit in one struct.

    Each pair of members must be identical except in name, or else differ in name and not overlap.
    """

    def end(member: Member) -> float:
        return math.inf if is_runtime_array(member) else int(member["offset"] + member["size"])

    return all(
        {**one, "name": ""} == {**other, "name": ""}
        or (
            (not one["name"] or one["name"] != other["name"])
            and (end(one) <= other["offset"] or end(other) <= one["offset"])
        )
        for one in some
        for other in others
    )


class StructWriter:
    """Declares the C structs of one program, by appending to `lines`."""

    def __init__(
        self,
        namer: Namer,
        prefix: str,
        user_types: Mapping[str, str],
        lines: list[str],
        is_measurer: bool = False,
    ) -> None:
        self._namer = namer
        self._prefix = prefix
        self._user_types = user_types
        self._lines = lines
        self._nested: dict[str, CType] = {}
        # A separate writer measures types, so that a type that does not fit takes no name in the header.
        self._measurer: StructWriter = (
            self if is_measurer else StructWriter(Namer(RESERVED), prefix, {}, [], is_measurer=True)
        )

    def declare(self, preferred_name: str, members: Sequence[Member], size: int) -> CType:
        """Declares a struct of `size` bytes, rounded up to C's alignment."""
        ordered = sorted(members, key=lambda each: each["offset"])
        placed = list(self._fields(ordered, math.inf))
        names, fields, offsets, end, alignment = Namer(RESERVED, of_members=True), [], {}, 0, 1
        whole = set(map(id, ordered))  # these keep their names, and the parts of a split member yield to them
        for at in sorted(range(len(placed)), key=lambda at: id(placed[at][0]) not in whole):
            names.name_local(at, joined(placed[at][0]["name"]), "member")
        for at, (member, type, comment) in enumerate(placed):
            if member["offset"] > end:
                fields.append(f"uint8_t {names.name_local(object(), 'pad', '')}[{member['offset'] - end}];")
            fields.append(f"{type.name} {names.get(at)}{type.lengths};{comment}")
            offsets[names.get(at)], end = member["offset"], member["offset"] + type.size
            alignment = max(alignment, type.alignment)
        size = round_up(max(size, end, 1), alignment)
        fields += [f"uint8_t {names.name_local(object(), 'pad', '')}[{size - end}];"] * (size > end)
        name = self._namer.name_global(object(), preferred_name, "")
        self._lines += ["", f"typedef struct {name} {{", *(f"    {each}" for each in fields), f"}} {name};"]
        self._lines += (f"SHADERCC_ASSERT(offsetof({name}, {each}) == {offsets[each]});" for each in offsets)
        self._lines.append(f"SHADERCC_ASSERT(sizeof({name}) == {size});")
        return CType(name, "", size, alignment)

    def declare_element(self, preferred_name: str, member: Member) -> None:
        """Declares the element type of a run-time array."""
        type, stride = self._type(member, 1), member["array_strides"][0]
        self.declare_alias(preferred_name, type if type.size == stride else _bytes(stride))

    def declare_alias(self, preferred_name: str, type: CType) -> None:
        name = self._namer.name_global(object(), preferred_name, "")
        self._lines += ["", f"typedef {type.name} {name}{type.lengths};"]
        self._lines.append(f"SHADERCC_ASSERT(sizeof({name}) == {type.size});")

    def _fields(self, members: Sequence[Member], end: float) -> Iterator[tuple[Member, CType, str]]:
        """Yields each member with its C type and a comment. One that would overlap the next is split."""
        for at, member in enumerate(members):
            limit = members[at + 1]["offset"] if at + 1 < len(members) else end
            type, strides = self._measurer._type(member, 0), member["array_strides"]
            is_exact = not strides or type.size == strides[0] * member["type"]["array"][0]
            is_possible = is_exact and not member["offset"] % type.alignment
            if is_possible and member["offset"] + type.size <= limit:
                yield member, self._type(member, 0), " /* by rows */" * member["row_major"]
            elif is_possible and (parts := parts_of(member)):
                yield from self._fields(sorted(parts, key=lambda each: each["offset"]), limit)
            else:
                yield member, _bytes(member["size"]), " /* C cannot state its layout */"

    def _type(self, member: Member, first: int) -> CType:
        """The member's C type without its `first` outer dimensions, padded to the last of their strides."""
        lengths, strides = member["type"]["array"], member["array_strides"]
        type = self._element(member, member.get("element_size", strides[-1] if strides else member["size"]))
        for at in reversed(range(len(lengths))):
            if type.size < strides[at]:
                padding = f"uint8_t pad[{strides[at] - type.size}];"
                type = CType(
                    f"struct {{ {type.name} value{type.lengths}; {padding} }}",
                    "",
                    strides[at],
                    type.alignment,
                )
            type = type.array_of(lengths[at]) if at >= first else type
        return type

    def _element(self, member: Member, size: int) -> CType:
        data = member["type"]
        if data["scalar"] == "struct":
            key = repr((member["type_name"], member["members"], size))
            if key not in self._nested:
                preferred_name = joined(self._prefix, member["type_name"] or member["name"] or "struct")
                self._nested[key] = self.declare(preferred_name, member["members"], size)
            return self._nested[key]
        if data["scalar"] not in _SCALARS:
            return _bytes(size)
        name, width = _SCALARS[data["scalar"]]
        scalar, (rows, columns) = CType(name, "", width, width), (data["components"], data["columns"])
        if rows == 1:
            return scalar
        if columns == 1:
            return self._user_type(data["scalar"], f"vec{rows}", scalar.array_of(rows))
        line = member["matrix_stride"] // width
        if member["row_major"] or "lines" in member:
            return scalar.array_of(line).array_of(member.get("lines", rows))
        return self._user_type(
            data["scalar"],
            f"mat{columns}{f'x{line}' * (line != columns)}",
            scalar.array_of(line).array_of(columns),
        )

    def _user_type(self, scalar: str, shape: str, plain: CType) -> CType:
        name = self._user_types.get(_PREFIXES.get(scalar, "?") + shape)
        return plain._replace(name=name, lengths="") if name else plain
