"""Keeps types and constants within the limits. A few that each use the last one twice can be huge."""

from shadercc.ir.types import Array, Struct, Type, Value
from shadercc.ir.values import Constant
from shadercc.spirv.limits import MAX_LISTED, MAX_MEMBERS, MAX_SCALARS, MAX_TYPE_DEPTH
from shadercc.spirv.module import Instruction


class Sizes:
    def __init__(self) -> None:
        self._types: dict[Type, tuple[int, int]] = {}  # the depth, and the members at all levels
        self._constants: dict[Value, int] = {}
        self._listed = 0

    def check_type(self, type: Array | Struct, origin: Instruction) -> Type:
        parts = [each.type for each in type.members] if isinstance(type, Struct) else [type.element]
        known = [self._types.get(each, (0, 0)) for each in parts]
        depth = 1 + max((each for each, _ in known), default=0)
        members = sum(each + isinstance(type, Struct) for _, each in known)
        if depth > MAX_TYPE_DEPTH:
            raise origin.error(f"types are nested more than {MAX_TYPE_DEPTH} deep")
        if members > MAX_MEMBERS:
            raise origin.error(f"this struct and those in it have more than {MAX_MEMBERS:,} members")
        if type.scalars > MAX_SCALARS:
            raise origin.error(f"this type holds {type.scalars:,} scalars, and the limit is {MAX_SCALARS:,}")
        self._types[type] = depth, members
        return type

    def reserve(self, count: int, origin: Instruction) -> None:
        """Counts the parts that an instruction implies against the limit, before they are listed."""
        self._listed += count
        if self._listed > MAX_LISTED:
            raise origin.error(f"the module's constants list more than {MAX_LISTED:,} parts")

    def check_constant(self, value: Value, origin: Instruction) -> Value:
        if isinstance(value, Constant) and isinstance(value.type, Array | Struct):
            count = self._constants[value] = sum(self._constants.get(each) or 1 for each in value.parts)
            self.reserve(count, origin)
        return value
