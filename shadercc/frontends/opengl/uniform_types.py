"""Converts between SPIR-V's types and constants and the descriptions of loose uniforms."""

from shadercc.frontends.opengl.std140 import offsets_of, stride_of
from shadercc.spirv.editing import Editor, enumerant
from shadercc.spirv.module import Instruction, SpirvModule, encode_string, join_words
from shadercc.spirv.numbers import float_from_bits, to_signed
from shadercc.spirv.opengl_notes import Number, UniformType

_OPAQUE = ("OpTypeImage", "OpTypeSampledImage")
_SCALARS: dict[str, tuple[str, tuple[int, ...]]] = {
    "float": ("OpTypeFloat", (32,)),
    "double": ("OpTypeFloat", (64,)),
    "int": ("OpTypeInt", (32, 1)),
    "uint": ("OpTypeInt", (32, 0)),
    "bool": ("OpTypeBool", ()),
}
_SCALAR_NAMES = {declaration: name for name, declaration in _SCALARS.items()}


class TypeEditor(Editor):
    """An editor that also knows the members of structs."""

    def __init__(self, module: SpirvModule) -> None:
        super().__init__(module)
        self.member_names = {
            (each.words[0], each.words[1]): each.string(2)
            for each in self.head
            if each.name == "OpMemberName"
        }
        marks = (each.words for each in self.head if each.name == "OpMemberDecorate")
        self._member_marks = {(words[0], words[1], words[2]): words[3:] for words in marks}
        self._laid_out: dict[UniformType, int] = {}

    def member_decoration(self, struct: Instruction, index: int, name: str) -> tuple[int, ...] | None:
        words = self._member_marks.get((struct.id, index, enumerant("Decoration", name)))
        return None if words is None else tuple(words)

    def part(self, type: Instruction, index: int) -> Instruction:
        return self.definitions[type.words[index if type.name == "OpTypeStruct" else 0]]

    def is_opaque(self, type: Instruction) -> bool:
        """Whether it is a sampler or an image, or an array of them."""
        return self.innermost(type).name in _OPAQUE

    def holds_opaque(self, type: Instruction) -> bool:
        inner = self.innermost(type)
        members = inner.words if inner.name == "OpTypeStruct" else ()
        return inner.name in _OPAQUE or any(self.holds_opaque(self.definitions[each]) for each in members)

    def described(self, type: Instruction, relaxed: bool, user: Instruction) -> UniformType | None:
        """Describes a uniform's type without its samplers. Returns None if nothing else is left."""
        if type.name in _OPAQUE:
            return None
        if type.name == "OpTypeArray":
            element = self.described(self.part(type, 0), relaxed, user)
            return element and UniformType(length=self.length(type), element=element)
        if type.name == "OpTypeStruct":
            members = []
            for at in range(len(type.words)):
                is_relaxed = self.member_decoration(type, at, "RelaxedPrecision") is not None
                if member := self.described(self.part(type, at), is_relaxed, user):
                    members.append((self.member_names.get((type.id, at), ""), member))
            return UniformType(name=self.names.get(type.id, ""), members=tuple(members)) if members else None
        if type.name in ("OpTypeVector", "OpTypeMatrix"):
            part = self.described(self.part(type, 0), relaxed, user)
            assert part
            return (
                part._replace(rows=type.words[1]) if part.rows == 1 else part._replace(columns=type.words[1])
            )
        if (type.name, tuple(type.words)) not in _SCALAR_NAMES:
            raise user.unsupported("a loose uniform of this type is not translated; put it in a block")
        return UniformType(_SCALAR_NAMES[type.name, tuple(type.words)], relaxed=relaxed)

    def scalars(self, constant: Instruction) -> list[Number]:
        if constant.name == "OpConstantComposite":
            return [each for part in constant.words for each in self.scalars(self.definitions[part])]
        if constant.name != "OpConstant":
            return [constant.name == "OpConstantTrue"]
        type, bits = self.definitions[constant.type_id], join_words(constant.words)
        if type.name == "OpTypeFloat":
            return [float_from_bits(bits, type.words[0])]
        return [to_signed(bits, 32) if type.words[1] else bits]

    def laid_out(self, type: UniformType) -> int:
        """Returns the id of a type as a buffer holds it: with strides and offsets, and `uint` for `bool`."""
        if type not in self._laid_out:
            self._laid_out[type] = self._declare_laid_out(type)
        return self._laid_out[type]

    def _declare_laid_out(self, type: UniformType) -> int:
        if type.members:
            return self.declare_struct(type, offsets_of(type))
        if type.element:
            words = self.laid_out(type.element), self.number(type.length)
            self.globals.append(array := self.make("OpTypeArray", *words))
            self.decorations[array.id]["ArrayStride"] = [stride_of(type)]
            return array.id
        name, operands = _SCALARS[type.scalar.replace("bool", "uint")]
        if type.scalar == "double":
            self.require("Float64")
        id = self.declare(name, *operands)
        id = self.declare("OpTypeVector", id, type.rows) if type.rows > 1 else id
        return self.declare("OpTypeMatrix", id, type.columns) if type.columns > 1 else id

    def declare_struct(self, type: UniformType, offsets: list[int]) -> int:
        members = [self.laid_out(member) for _, member in type.members]
        self.globals.append(struct := self.make("OpTypeStruct", *members))
        self.names[struct.id] = type.name

        def decorate(index: int, name: str, *words: int) -> None:
            self.head.append(
                self.make("OpMemberDecorate", struct.id, index, enumerant("Decoration", name), *words)
            )

        for at, (name, member) in enumerate(type.members):
            self.head.append(self.make("OpMemberName", struct.id, at, *encode_string(name)))
            decorate(at, "Offset", offsets[at])
            while member.element:
                member = member.element
            if member.columns > 1:
                decorate(at, "ColMajor")
                decorate(at, "MatrixStride", stride_of(member))
            if member.relaxed:
                decorate(at, "RelaxedPrecision")
        return struct.id

    def number(self, value: int) -> int:
        """Returns the id of a signed constant."""
        return self.declare("OpConstant", value, type=self.declare("OpTypeInt", 32, 1))
