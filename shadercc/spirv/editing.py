"""Edits a module in place: its names, decorations and types, and the instructions of its functions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from shadercc.native_classes import mypyc_attr
from shadercc.spirv.grammar import CORE, enumerants, extended_set, name_of
from shadercc.spirv.module import Instruction, SpirvModule, decode_string, encode_string

_GLSL = "GLSL.std.450"
_DECORATING = ("OpDecorate", "OpDecorateId", "OpDecorateString")
# The sections of a module, in order. Types, constants and variables follow them, and then functions.
_SECTIONS = (
    ("OpCapability",),
    ("OpExtension",),
    ("OpExtInstImport", "OpMemoryModel"),
    ("OpEntryPoint",),
    ("OpExecutionMode", "OpExecutionModeId"),
    ("OpString", "OpSource", "OpSourceContinued", "OpSourceExtension"),
    ("OpName", "OpMemberName"),
    ("OpModuleProcessed",),
    (*_DECORATING, "OpMemberDecorate", "OpMemberDecorateString"),
)
_SECTION_OF = {name: at for at, names in enumerate(_SECTIONS) for name in names}


def enumerant(kind: str, name: str) -> int:
    return enumerants(kind).by_name[name].number


@mypyc_attr(allow_interpreted_subclasses=True)  # the front ends have some
class Editor:
    """An editable module; `finish` returns the result.

    It is meant for a front end's output, so it does not support decoration groups.
    """

    def __init__(self, module: SpirvModule) -> None:
        self.names: dict[int, str] = {}
        self.decorations: dict[int, dict[str, Sequence[int]]] = defaultdict(dict)  # not those of members
        self.definitions = {each.id: each for each in module.instructions if each.id}
        self.head: list[Instruction] = []  # every other instruction that comes before the types
        self.globals: list[Instruction] = []
        self.code: list[Instruction] = []
        self._module = module
        self._bound = module.bound
        for each in module.instructions:
            if self.code or each.name == "OpFunction":
                self.code.append(each)
            elif each.name == "OpName":
                self.names[each.words[0]] = each.string(1)
            elif each.name in _DECORATING:
                self.decorations[each.words[0]][name_of("Decoration", each.words[1])] = each.words[2:]
            else:
                (self.head if each.name in _SECTION_OF else self.globals).append(each)

    def make(self, name: str, *words: int, type: int = 0, id: int = 0) -> Instruction:
        """Creates an instruction without adding it to the module. It gets a new id if it needs one."""
        entry, first = CORE.by_name[name], self._module.instructions[0]
        if entry.has_result and not id:
            id, self._bound = self._bound, self._bound + 1
        made = Instruction(entry, type, id, words, first.locator, first.position)
        if id:
            self.definitions[id] = made
        return made

    def make_extended(self, name: str, *words: int, type: int, id: int = 0) -> Instruction:
        """Creates an instruction of GLSL.std.450, and imports that set if the module has not."""
        imports = (each for each in self.head if each.name == "OpExtInstImport" and each.string(0) == _GLSL)
        if not (imported := next(imports, None)):
            self.head.insert(0, imported := self.make("OpExtInstImport", *encode_string(_GLSL)))
        number = extended_set(_GLSL).by_name[name].number
        return self.make("OpExtInst", imported.id, number, *words, type=type, id=id)

    def operation(self, instruction: Instruction) -> tuple[str, Sequence[int]]:
        """Returns an instruction's name and operands. One of GLSL.std.450 has its name in that set."""
        words = instruction.words
        if instruction.name == "OpExtInst" and self.definitions[words[0]].string(0) == _GLSL:
            return extended_set(_GLSL).by_number[words[1]].name, words[2:]
        return instruction.name, words

    def declare(self, name: str, *words: int, type: int = 0) -> int:
        """Returns the id of a type or a constant, and adds it if the module has no equal one."""
        for each in self.globals:
            is_alike = each.name == name and each.type_id == type and tuple(each.words) == words
            if is_alike and not self.decorations[each.id]:
                return each.id
        self.globals.append(self.make(name, *words, type=type))
        return self.globals[-1].id

    def retype(self, variable: Instruction, pointee: int) -> None:
        """Gives a global a new type. All globals then follow the types, in their old order."""
        pointer = self.declare("OpTypePointer", variable.words[0], pointee)
        new = self.make("OpVariable", *variable.words, type=pointer, id=variable.id)
        self.globals[self.globals.index(variable)] = new
        self.globals.sort(key=lambda each: each.name == "OpVariable")

    def require(self, capability: str) -> None:
        words = (enumerant("Capability", capability),)
        if not any(each.name == "OpCapability" and tuple(each.words) == words for each in self.head):
            self.head.append(self.make("OpCapability", *words))

    def drop_capability(self, capability: str) -> None:
        number = enumerant("Capability", capability)
        self.head = [each for each in self.head if each.name != "OpCapability" or each.words[0] != number]

    def drop_extension(self, extension: str) -> None:
        self.head = [each for each in self.head if each.name != "OpExtension" or each.string(0) != extension]

    def variables(self, *storages: str) -> list[Instruction]:
        found = (each for each in self.globals if each.name == "OpVariable")
        return [each for each in found if name_of("StorageClass", each.words[0]) in storages]

    def type_of(self, value: int) -> Instruction:
        return self.definitions[self.definitions[value].type_id]

    def scalar(self, type: Instruction) -> Instruction:
        return self.definitions[type.words[0]] if type.name == "OpTypeVector" else type

    def components(self, type: Instruction) -> int:
        return type.words[1] if type.name == "OpTypeVector" else 1

    def pointee(self, value: Instruction) -> Instruction:
        return self.definitions[self.definitions[value.type_id].words[1]]

    def innermost(self, type: Instruction) -> Instruction:
        """Returns the element type inside any array dimensions."""
        while type.name in ("OpTypeArray", "OpTypeRuntimeArray"):
            type = self.definitions[type.words[0]]
        return type

    def length(self, array: Instruction) -> int:
        """Returns an array type's length, which is 0 for a run-time array."""
        return self.definitions[array.words[1]].words[0] if array.name == "OpTypeArray" else 0

    def count(self, type: Instruction) -> int:
        """Returns the number of elements, members, columns or components of a composite type."""
        if type.name.endswith("Array"):
            return self.length(type)
        return len(type.words) if type.name == "OpTypeStruct" else type.words[1]

    def text(self, id: int, decoration: str) -> str:
        """Returns the string of a decoration, or "" if the id does not have that decoration."""
        return decode_string(self.decorations[id].get(decoration, ()))

    def finish(self) -> SpirvModule:
        head = [*self.head, *(self.make("OpName", id, *encode_string(e)) for id, e in self.names.items())]
        for id, decorations in self.decorations.items():
            for name, words in decorations.items():
                entry = enumerants("Decoration").by_name[name]
                kinds = {each.kind for each in entry.operands}
                form = "String" if "LiteralString" in kinds else "Id" if kinds & {"IdRef", "IdScope"} else ""
                head.append(self.make(f"OpDecorate{form}", id, entry.number, *words))
        head.sort(key=lambda each: _SECTION_OF[each.name])
        return replace(self._module, bound=self._bound, instructions=[*head, *self.globals, *self.code])
