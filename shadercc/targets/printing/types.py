"""The first layer of every printer: names, types and struct declarations."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from zlib import crc32

from shadercc.ir.nodes import Function
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Member, Struct, Type, Value, innermost
from shadercc.spirv.module import Instruction
from shadercc.targets.namer import Namer, Reserved

INDENT = "    "


class TypePrinter(ABC):
    def __init__(self, shader: Shader, reserved: Reserved, strip_names: bool) -> None:
        self.shader = shader
        self.namer = Namer(reserved)
        self.prelude: list[str] = []  # structs and constants, each added when first mentioned
        self.origin: Instruction | None = None  # of what is being printed, for errors
        self._reserved = reserved
        self._strip_names = strip_names
        self._type_names: dict[Type, str] = {}
        self._builtin_types: dict[Type, str] = {}
        self._member_names: dict[Struct, list[str]] = {}

    @abstractmethod
    def declaration(self, value: Value | Member, name: str) -> str: ...

    @abstractmethod
    def builtin_type(self, type: Type) -> str:
        """Spells the name of any type except an array or a struct."""

    # Names

    def preferred_name(self, name: str) -> str:
        """Returns what to ask the namer for, given the source's name."""
        return "" if self._strip_names else name

    def name(self, value: Value) -> str:
        known = self.namer.get(value)
        return self.namer.name_local(value, self.preferred_name(value.name), "t") if known is None else known

    def function_name(self, function: Function) -> str:
        return self.namer.get(function) or self.namer.name_function(
            function, self.preferred_name(function.name), "f"
        )

    def member_name(self, struct: Struct, index: int) -> str:
        if struct not in self._member_names:
            namer, members = Namer(self._reserved, of_members=True), enumerate(struct.members)
            self._member_names[struct] = [
                namer.name_local(at, self.preferred_name(each.name), "m") for at, each in members
            ]
        return self._member_names[struct][index]

    # Types

    def type_name(self, type: Type) -> str:
        if type not in self._type_names:
            self._type_names[type] = self.element_name(innermost(type)) + self.lengths(type)
        return self._type_names[type]

    def lengths(self, type: Type) -> str:
        if not isinstance(type, Array):
            return ""
        length = self.name(type.specialised) if type.specialised else type.count or ""
        return f"[{length}]{self.lengths(type.element)}"

    def element_name(self, type: Type) -> str:
        if isinstance(type, Struct):
            return self.namer.get(type) or self._declare_struct(type)
        if type not in self._builtin_types:
            self._builtin_types[type] = self.builtin_type(type)
        return self._builtin_types[type]

    def _declare_struct(self, struct: Struct) -> str:
        members = [self.member(struct, index) for index in range(struct.count)]
        # OpenGL links stages only if they call a uniform's struct the same, so the fallback is by content.
        name = self.namer.name_type(
            struct, self.preferred_name(struct.name), f"S{crc32(''.join(members).encode()):x}"
        )
        self.prelude += self.struct_lines(self.struct_attributes(struct) + name, members)
        return name

    def struct_attributes(self, struct: Struct) -> str:
        return ""

    def struct_lines(self, name: str, members: Sequence[str]) -> list[str]:
        lines = [f"{INDENT}{each};" for each in members or ["int unused"]]
        return ["", f"struct {name} {{", *lines, "};", ""]

    def member(self, struct: Struct, index: int) -> str:
        return self.declaration(struct.members[index], self.member_name(struct, index))
