"""The module editor that the repairs use."""

from collections.abc import Callable, Sequence

from shadercc.spirv.editing import Editor, enumerant
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, SpirvModule, encode_string

CHAINS = ("OpAccessChain", "OpInBoundsAccessChain")


class RepairEditor(Editor):
    """An editor that can also rewrite the code of functions, and name and decorate struct members."""

    def __init__(self, module: SpirvModule) -> None:
        super().__init__(module)
        self.version = module.version
        self.member_names = {tuple(e.words[:2]): e.string(2) for e in self.head if e.name == "OpMemberName"}
        self._written: list[Instruction] = []
        self._declared: dict[tuple[str, int, tuple[int, ...]], int] = {}

    def declare(self, name: str, *words: int, type: int = 0) -> int:
        if (name, type, words) not in self._declared:
            self._declared[name, type, words] = super().declare(name, *words, type=type)
        return self._declared[name, type, words]

    def new_type(self, name: str, *words: int) -> int:
        """Declares a new struct or array type, which can have decorations of its own."""
        self.globals.append(self.make(name, *words))
        return self.globals[-1].id

    def new_variable(self, storage: int, pointee: int, name: str) -> Instruction:
        variable = self.make("OpVariable", storage, type=self.declare("OpTypePointer", storage, pointee))
        self.globals.append(variable)
        self.names[variable.id] = name
        if self.version >= 4:  # from SPIR-V 1.4, entry points list all globals
            for at, each in enumerate(self.head):
                if each.name == "OpEntryPoint":
                    self.head[at] = each.changed(each.entry, (*each.words, variable.id))
        return variable

    def name_member(self, struct: int, index: int, name: str) -> None:
        self.member_names[struct, index] = name
        self.head.append(self.make("OpMemberName", struct, index, *encode_string(name)))

    def decorate_member(self, struct: int, index: int, decoration: str, *words: int) -> None:
        self.head.append(
            self.make("OpMemberDecorate", struct, index, enumerant("Decoration", decoration), *words)
        )

    def integer(self, is_signed: bool = False, width: int = 32) -> int:
        return self.declare("OpTypeInt", width, int(is_signed))

    def constant(self, value: int, type: int = 0) -> int:
        type = type or self.integer()
        high = [value >> 32 & 0xFFFFFFFF] * (self.definitions[type].words[0] == 64)
        return self.declare("OpConstant", value & 0xFFFFFFFF, *high, type=type)

    def shaped(self, scalar: int, like: Instruction) -> int:
        """Returns the scalar type, or a vector of it with as many components as `like`."""
        return self.declare("OpTypeVector", scalar, like.words[1]) if like.name == "OpTypeVector" else scalar

    def splat(self, constant: int, type: Instruction) -> int:
        if type.name != "OpTypeVector":
            return constant
        return self.declare("OpConstantComposite", *[constant] * type.words[1], type=type.id)

    def part(self, type: Instruction, index: int = 0) -> Instruction:
        return self.definitions[type.words[index if type.name == "OpTypeStruct" else 0]]

    def storage(self, variable: Instruction) -> str:
        return name_of("StorageClass", variable.words[0])

    def rewrite(self, rule: Callable[[Instruction], object]) -> None:
        """Applies a rule to each instruction. If it returns a true value, what it added replaces that one."""
        self._written = []
        for each in self.code:
            if not rule(each):
                self._written.append(each)
        self.code = self._written

    def add(self, name: str, type: int, *words: int, id: int = 0) -> int:
        """Adds an instruction for a rule of `rewrite`. Returns its id, or -1 if it has none."""
        self._written.append(self.make(name, *words, type=type, id=id))
        return self._written[-1].id or -1

    def chain(self, variable: int, pointee: int, indices: Sequence[int], id: int = 0) -> int:
        pointer = self.declare("OpTypePointer", self.definitions[variable].words[0], pointee)
        return self.add("OpAccessChain", pointer, variable, *indices, id=id)

    def with_element(self, type: Instruction, element: int) -> int:
        """Returns `element` wrapped in the same array dimensions as `type`, if it has any."""
        if not type.name.endswith("Array"):
            return element
        return self.declare(type.name, self.with_element(self.part(type), element), *type.words[1:])
