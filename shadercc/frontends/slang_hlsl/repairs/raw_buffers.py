"""Makes one array of words of each ByteAddressBuffer. Slang declares it again for each type that is read.

as_float3[i]    becomes    asfloat(uint3(words[3 * i], words[3 * i + 1], words[3 * i + 2]))
"""

from typing import NamedTuple

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, Module
from shadercc.frontends.slang_hlsl.source.prelude import KEEP
from shadercc.spirv.editing import enumerant
from shadercc.spirv.module import Instruction


class _Pointer(NamedTuple):
    view: Instruction  # the variable that Slang declared
    words: int  # the variable that replaces it
    indices: tuple[int, ...] = ()


def merge_views(module: Module, file: str) -> None:
    views: dict[str, list[Instruction]] = {}
    for each in module.variables("Uniform", "StorageBuffer"):
        if "byteaddressbuffer" in module.text(each.id, "UserTypeGOOGLE").lower():
            views.setdefault(module.names[each.id], []).append(each)
    pointers: dict[int, _Pointer] = {}
    for name, group in views.items():
        words = _words(module, group[0], name)
        pointers |= {each.id: _Pointer(each, words) for each in group}
        module.globals = [each for each in module.globals if each not in group]
    marks = {each for each in module.code if each.name == "OpArrayLength" and each.words[1] == KEEP}
    marks |= {module.definitions[each.words[0]] for each in marks}
    module.rewrite(marks.__contains__)
    if pointers:
        module.rewrite(_Accesses(module, pointers, file).rule)


def _words(module: Module, view: Instruction, name: str) -> int:
    block = module.new_type("OpTypeStruct", module.new_type("OpTypeRuntimeArray", module.integer()))
    words = module.new_variable(view.words[0], module.with_element(module.pointee(view), block), name)
    module.decorations[words.id] |= module.decorations[view.id]
    module.decorations[words.id].pop("Aliased", None)
    return words.id


class _Accesses:
    def __init__(self, module: Module, pointers: dict[int, _Pointer], file: str) -> None:
        self._module = module
        self._pointers = pointers
        self._place = SourceLocation(file)
        self._uint = module.integer()
        self._is_nonuniform = False

    def rule(self, each: Instruction) -> object:
        module = self._module
        is_access = each.name in (*CHAINS, "OpLoad", "OpStore", "OpArrayLength") or each.name.startswith(
            "OpAtomic"
        )
        if not is_access or each.words[0] not in self._pointers:
            return None
        pointer = self._pointers[each.words[0]]
        self._is_nonuniform = "NonUniform" in module.decorations[each.words[0]]
        if each.name in CHAINS:
            self._pointers[each.id] = pointer._replace(indices=(*pointer.indices, *each.words[1:]))
            module.decorations[each.id] |= {"NonUniform": ()} if self._is_nonuniform else {}
            return True
        array = module.part(module.innermost(module.pointee(pointer.view)))
        stride = module.decorations[array.id]["ArrayStride"][0]
        if each.name == "OpArrayLength":
            block = module.innermost(module.pointee(module.definitions[pointer.words])).id
            buffer = module.chain(pointer.words, block, pointer.indices) if pointer.indices else pointer.words
            size = self._binary("OpIMul", module.add(each.name, self._uint, buffer, 0), 4)
            return module.add("OpUDiv", each.type_id, size, module.constant(stride), id=each.id)
        pointer, type, offset = self._within_element(pointer, module.part(array))
        if each.name.startswith("OpAtomic"):
            return self._atomic(each, pointer, type)
        if each.name == "OpLoad":
            return self._load(pointer, stride, offset, type, each.id)
        self._store(pointer, stride, offset, each.words[1])
        return True

    def _within_element(self, pointer: _Pointer, type: Instruction) -> tuple[_Pointer, Instruction, int]:
        """Returns the pointer to the view's element, and the type and offset of the part that is meant."""
        count, outer, offset = 2, self._module.pointee(pointer.view), 0
        while outer.name.endswith("Array"):
            count, outer = count + 1, self._module.part(outer)
        for index in (self._module.definitions[each] for each in pointer.indices[count:]):
            if index.name != "OpConstant":
                raise self._refusal(pointer, "a part of a value by a computed index")
            type, start = self._parts(pointer, type)[index.words[0]]
            offset += start
        return pointer._replace(indices=pointer.indices[:count]), type, offset

    def _parts(self, pointer: _Pointer, type: Instruction) -> list[tuple[Instruction, int]]:
        """The type and the offset of each. A number has none."""
        module = self._module
        if type.name in ("OpTypeInt", "OpTypeFloat"):
            return []
        if type.name == "OpTypeStruct":
            wanted = (e.words for e in module.head if e.name == "OpMemberDecorate" and e.words[0] == type.id)
            offsets = {
                words[1]: words[3] for words in wanted if words[2] == enumerant("Decoration", "Offset")
            }
            return [(module.part(type, at), offsets[at]) for at in range(module.count(type))]
        if type.name not in ("OpTypeVector", "OpTypeArray"):
            raise self._refusal(pointer, "a whole matrix or a boolean")
        part = module.part(type)
        step = (
            module.decorations[type.id]["ArrayStride"][0]
            if type.name == "OpTypeArray"
            else part.words[0] // 8
        )
        return [(part, at * step) for at in range(module.count(type))]

    def _refusal(self, pointer: _Pointer, what: str) -> Exception:
        return refusal(
            f"Slang cannot reach {what} in the buffer '{self._module.names[pointer.words]}'", self._place
        )

    def _binary(self, name: str, value: int, constant: int) -> int:
        if constant == (name != "OpIAdd"):
            return value
        return self._module.add(name, self._uint, value, self._module.constant(constant))

    def _byte(self, pointer: _Pointer, stride: int, offset: int) -> int:
        return self._binary("OpIAdd", self._binary("OpIMul", pointer.indices[-1], stride), offset)

    def _cell(self, pointer: _Pointer, stride: int, offset: int) -> int:
        """The word that has the byte at `offset` in the element."""
        if stride % 4:
            index = self._binary("OpUDiv", self._byte(pointer, stride, offset), 4)
        else:
            index = self._byte(pointer, stride // 4, offset // 4)
        cell = self._module.chain(pointer.words, self._uint, [*pointer.indices[:-1], index])
        self._module.decorations[cell] |= {"NonUniform": ()} if self._is_nonuniform else {}
        return cell

    def _shift(self, pointer: _Pointer, stride: int, offset: int) -> int:
        return self._binary("OpIMul", self._binary("OpBitwiseAnd", self._byte(pointer, stride, offset), 3), 8)

    def _load(self, pointer: _Pointer, stride: int, offset: int, type: Instruction, id: int = 0) -> int:
        module, uint, width = self._module, self._uint, type.words[0]
        if parts := [
            self._load(pointer, stride, offset + at, each) for each, at in self._parts(pointer, type)
        ]:
            return module.add("OpCompositeConstruct", type.id, *parts, id=id)
        if type.id == uint:
            return module.add("OpLoad", uint, self._cell(pointer, stride, offset), id=id)
        bits = module.add("OpLoad", uint, self._cell(pointer, stride, offset))
        if width == 64:
            high = module.add("OpLoad", uint, self._cell(pointer, stride, offset + 4))
            bits = module.add("OpCompositeConstruct", module.declare("OpTypeVector", uint, 2), bits, high)
        elif width == 16:
            module.require("Int16")
            bits = module.add("OpShiftRightLogical", uint, bits, self._shift(pointer, stride, offset))
            bits = module.add("OpUConvert", module.integer(width=16), bits)
        return module.add(
            "OpCopyObject" if module.type_of(bits) is type else "OpBitcast", type.id, bits, id=id
        )

    def _store(self, pointer: _Pointer, stride: int, offset: int, value: int) -> None:
        module, uint, width = self._module, self._uint, self._module.type_of(value).words[0]
        if parts := self._parts(pointer, module.type_of(value)):
            for index, (part, at) in enumerate(parts):
                self._store(
                    pointer, stride, offset + at, module.add("OpCompositeExtract", part.id, value, index)
                )
            return
        if width == 64:
            pair = module.add("OpBitcast", module.declare("OpTypeVector", uint, 2), value)
            for at in (0, 1):
                self._store(
                    pointer, stride, offset + 4 * at, module.add("OpCompositeExtract", uint, pair, at)
                )
            return
        bits, cell = module.integer(width=width), self._cell(pointer, stride, offset)
        value = value if module.type_of(value).id == bits else module.add("OpBitcast", bits, value)
        if width == 32:
            module.add("OpStore", 0, cell, value)
            return
        # Another invocation may own the other half of the word.
        module.require("Int16")
        shift, order = (
            self._shift(pointer, stride, offset),
            (module.constant(enumerant("Scope", "Device")), module.constant(0)),
        )
        mask = module.add(
            "OpNot", uint, module.add("OpShiftLeftLogical", uint, module.constant(0xFFFF), shift)
        )
        module.add("OpAtomicAnd", uint, cell, *order, mask)
        shifted = module.add("OpShiftLeftLogical", uint, module.add("OpUConvert", uint, value), shift)
        module.add("OpAtomicOr", uint, cell, *order, shifted)

    def _atomic(self, each: Instruction, pointer: _Pointer, type: Instruction) -> int:
        module, uint = self._module, self._uint
        if type.name != "OpTypeInt" or type.words[0] != 32:
            raise self._refusal(pointer, "anything but 32-bit integers atomically")
        cell = self._cell(pointer, 4, 0)
        if type.id == uint:
            return module.add(each.name, each.type_id, cell, *each.words[1:], id=each.id)
        first = 4 if "Compare" in each.name else 3  # of the values, after the scope and the semantics
        values = [module.add("OpBitcast", uint, value) for value in each.words[first:]]
        result = module.add(each.name, uint if each.id else 0, cell, *each.words[1:first], *values)
        return module.add("OpBitcast", type.id, result, id=each.id) if each.id else result
