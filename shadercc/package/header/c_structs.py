"""C structs with the layouts of blocks: explicitly padded, and with an assertion for every offset."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from shadercc.package.header.c_text import RESERVED, joined
from shadercc.package.header.member_parts import Member, parts_of
from shadercc.passes.memory.packings import round_up
from shadercc.targets.printing.namer import Namer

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
    lengths: str  # which follow the member's name
    size: int
    alignment: int

    def times(self, count: int) -> "CType":
        return CType(self.name, f"[{count}]{self.lengths}", count * self.size, self.alignment)


def _bytes(count: int) -> CType:
    return CType("uint8_t", "", 1, 1).times(count)


def is_open(member: Member) -> bool:
    return bool(member["type"]["array"][:1] == [0])


def fit_together(some: Sequence[Member], others: Sequence[Member]) -> bool:
    """Whether each pair is one member, whatever its name, or two that have nothing in common."""

    def end(member: Member) -> float:
        return math.inf if is_open(member) else int(member["offset"] + member["size"])

    return all(
        {**one, "name": ""} == {**other, "name": ""}
        or (
            (not one["name"] or one["name"] != other["name"])
            and (end(one) <= other["offset"] or end(other) <= one["offset"])
        )
        for one in some
        for other in others
    )


class Structs:
    """Those of one program. `lines` grows as they are declared."""

    def __init__(
        self,
        namer: Namer,
        prefix: str,
        own_types: Mapping[str, str],
        lines: list[str],
        is_trial: bool = False,
    ) -> None:
        self._namer = namer
        self._prefix = prefix
        self._own_types = own_types
        self._lines = lines
        self._nested: dict[str, CType] = {}
        # Types are measured apart, so that one which does not fit takes no name in the header.
        self._trial: Structs = self if is_trial else Structs(Namer(RESERVED), prefix, {}, [], is_trial=True)

    def declare(self, wish: str, members: Sequence[Member], size: int) -> CType:
        """With `size` bytes, or as many more as C's alignment needs."""
        ordered = sorted(members, key=lambda each: each["offset"])
        placed = list(self._placed(ordered, math.inf))
        names, fields, offsets, end, alignment = Namer(RESERVED, of_members=True), [], {}, 0, 1
        whole = set(map(id, ordered))  # these keep their names, and a part of a member gives way
        for at in sorted(range(len(placed)), key=lambda at: id(placed[at][0]) not in whole):
            names.name_local(at, joined(placed[at][0]["name"]), "member")
        for at, (member, type, remark) in enumerate(placed):
            if member["offset"] > end:
                fields.append(f"uint8_t {names.name_local(object(), 'pad', '')}[{member['offset'] - end}];")
            fields.append(f"{type.name} {names.get(at)}{type.lengths};{remark}")
            offsets[names.get(at)], end = member["offset"], member["offset"] + type.size
            alignment = max(alignment, type.alignment)
        size = round_up(max(size, end, 1), alignment)
        fields += [f"uint8_t {names.name_local(object(), 'pad', '')}[{size - end}];"] * (size > end)
        name = self._namer.name_global(object(), wish, "")
        self._lines += ["", f"typedef struct {name} {{", *(f"    {each}" for each in fields), f"}} {name};"]
        self._lines += (f"SHADERCC_ASSERT(offsetof({name}, {each}) == {offsets[each]});" for each in offsets)
        self._lines.append(f"SHADERCC_ASSERT(sizeof({name}) == {size});")
        return CType(name, "", size, alignment)

    def declare_element(self, wish: str, member: Member) -> None:
        """Of a run-time array."""
        type, stride = self._type(member, 1), member["array_strides"][0]
        self.declare_alias(wish, type if type.size == stride else _bytes(stride))

    def declare_alias(self, wish: str, type: CType) -> None:
        name = self._namer.name_global(object(), wish, "")
        self._lines += ["", f"typedef {type.name} {name}{type.lengths};"]
        self._lines.append(f"SHADERCC_ASSERT(sizeof({name}) == {type.size});")

    def _placed(self, members: Sequence[Member], end: float) -> Iterator[tuple[Member, CType, str]]:
        """Each member with its type and a remark, or its parts if it would reach into the next one."""
        for at, member in enumerate(members):
            limit = members[at + 1]["offset"] if at + 1 < len(members) else end
            type, strides = self._trial._type(member, 0), member["array_strides"]
            is_exact = not strides or type.size == strides[0] * member["type"]["array"][0]
            is_possible = is_exact and not member["offset"] % type.alignment
            if is_possible and member["offset"] + type.size <= limit:
                yield member, self._type(member, 0), " /* by rows */" * member["row_major"]
            elif is_possible and (parts := parts_of(member)):
                yield from self._placed(sorted(parts, key=lambda each: each["offset"]), limit)
            else:
                yield member, _bytes(member["size"]), " /* C cannot state its layout */"

    def _type(self, member: Member, first: int) -> CType:
        """Without the first dimensions of its array, but padded to the stride of the last of those."""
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
            type = type.times(lengths[at]) if at >= first else type
        return type

    def _element(self, member: Member, size: int) -> CType:
        data = member["type"]
        if data["scalar"] == "struct":
            key = repr((member["type_name"], member["members"], size))
            if key not in self._nested:
                wish = joined(self._prefix, member["type_name"] or member["name"] or "struct")
                self._nested[key] = self.declare(wish, member["members"], size)
            return self._nested[key]
        if data["scalar"] not in _SCALARS:
            return _bytes(size)
        name, width = _SCALARS[data["scalar"]]
        scalar, (rows, columns) = CType(name, "", width, width), (data["components"], data["columns"])
        if rows == 1:
            return scalar
        if columns == 1:
            return self._own(data["scalar"], f"vec{rows}", scalar.times(rows))
        line = member["matrix_stride"] // width
        if member["row_major"] or "lines" in member:
            return scalar.times(line).times(member.get("lines", rows))
        return self._own(
            data["scalar"], f"mat{columns}{f'x{line}' * (line != columns)}", scalar.times(line).times(columns)
        )

    def _own(self, scalar: str, shape: str, plain: CType) -> CType:
        name = self._own_types.get(_PREFIXES.get(scalar, "?") + shape)
        return plain._replace(name=name, lengths="") if name else plain
