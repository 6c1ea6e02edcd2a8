"""Turns each ByteAddressBuffer into one array of words. Slang declares it again for each type read.

as_float3[i]    becomes    asfloat(uint3(words[3 * i], words[3 * i + 1], words[3 * i + 2]))
"""

from typing import NamedTuple

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, RepairEditor
from shadercc.frontends.slang_hlsl.source.prelude import KEEP
from shadercc.spirv.editing import enumerant
from shadercc.spirv.module import Instruction


class _Pointer(NamedTuple):
    view: Instruction  # the variable that Slang declared
    words: int  # the variable that replaces it
    indices: tuple[int, ...] = ()


def merge_views(editor: RepairEditor, file: str) -> None:
    views: dict[str, list[Instruction]] = {}
    for each in editor.variables("Uniform", "StorageBuffer"):
        if "byteaddressbuffer" in editor.text(each.id, "UserTypeGOOGLE").lower():
            views.setdefault(editor.names[each.id], []).append(each)
    pointers: dict[int, _Pointer] = {}
    for name, group in views.items():
        words = _words(editor, group[0], name)
        pointers |= {each.id: _Pointer(each, words) for each in group}
        editor.globals = [each for each in editor.globals if each not in group]
    marks = {each for each in editor.code if each.name == "OpArrayLength" and each.words[1] == KEEP}
    marks |= {editor.definitions[each.words[0]] for each in marks}
    editor.rewrite(marks.__contains__)
    if pointers:
        editor.rewrite(_Accesses(editor, pointers, file).rule)


def _words(editor: RepairEditor, view: Instruction, name: str) -> int:
    block = editor.new_type("OpTypeStruct", editor.new_type("OpTypeRuntimeArray", editor.integer()))
    words = editor.new_variable(view.words[0], editor.with_element(editor.pointee(view), block), name)
    editor.decorations[words.id] |= editor.decorations[view.id]
    editor.decorations[words.id].pop("Aliased", None)
    return words.id


class _Accesses:
    def __init__(self, editor: RepairEditor, pointers: dict[int, _Pointer], file: str) -> None:
        self._editor = editor
        self._pointers = pointers
        self._location = SourceLocation(file)
        self._uint = editor.integer()
        self._is_nonuniform = False

    def rule(self, each: Instruction) -> object:
        editor = self._editor
        is_access = each.name in (*CHAINS, "OpLoad", "OpStore", "OpArrayLength") or each.name.startswith(
            "OpAtomic"
        )
        if not is_access or each.words[0] not in self._pointers:
            return None
        pointer = self._pointers[each.words[0]]
        self._is_nonuniform = "NonUniform" in editor.decorations[each.words[0]]
        if each.name in CHAINS:
            self._pointers[each.id] = pointer._replace(indices=(*pointer.indices, *each.words[1:]))
            editor.decorations[each.id] |= {"NonUniform": ()} if self._is_nonuniform else {}
            return True
        array = editor.part(editor.innermost(editor.pointee(pointer.view)))
        stride = editor.decorations[array.id]["ArrayStride"][0]
        if each.name == "OpArrayLength":
            block = editor.innermost(editor.pointee(editor.definitions[pointer.words])).id
            buffer = editor.chain(pointer.words, block, pointer.indices) if pointer.indices else pointer.words
            size = self._binary("OpIMul", editor.add(each.name, self._uint, buffer, 0), 4)
            return editor.add("OpUDiv", each.type_id, size, editor.constant(stride), id=each.id)
        pointer, type, offset = self._within_element(pointer, editor.part(array))
        if each.name.startswith("OpAtomic"):
            return self._atomic(each, pointer, type)
        if each.name == "OpLoad":
            return self._load(pointer, stride, offset, type, each.id)
        self._store(pointer, stride, offset, each.words[1])
        return True

    def _within_element(self, pointer: _Pointer, type: Instruction) -> tuple[_Pointer, Instruction, int]:
        """Returns the pointer to the view's element, and the type and offset of the part that is meant."""
        count, outer, offset = 2, self._editor.pointee(pointer.view), 0
        while outer.name.endswith("Array"):
            count, outer = count + 1, self._editor.part(outer)
        for index in (self._editor.definitions[each] for each in pointer.indices[count:]):
            if index.name != "OpConstant":
                raise self._refusal(pointer, "a part of a value by a computed index")
            type, start = self._parts(pointer, type)[index.words[0]]
            offset += start
        return pointer._replace(indices=pointer.indices[:count]), type, offset

    def _parts(self, pointer: _Pointer, type: Instruction) -> list[tuple[Instruction, int]]:
        """Returns the type and offset of each part of a composite. A scalar has none."""
        editor = self._editor
        if type.name in ("OpTypeInt", "OpTypeFloat"):
            return []
        if type.name == "OpTypeStruct":
            wanted = (e.words for e in editor.head if e.name == "OpMemberDecorate" and e.words[0] == type.id)
            offsets = {
                words[1]: words[3] for words in wanted if words[2] == enumerant("Decoration", "Offset")
            }
            return [(editor.part(type, at), offsets[at]) for at in range(editor.count(type))]
        if type.name not in ("OpTypeVector", "OpTypeArray"):
            raise self._refusal(pointer, "a whole matrix or a boolean")
        part = editor.part(type)
        step = (
            editor.decorations[type.id]["ArrayStride"][0]
            if type.name == "OpTypeArray"
            else part.words[0] // 8
        )
        return [(part, at * step) for at in range(editor.count(type))]

    def _refusal(self, pointer: _Pointer, what: str) -> Exception:
        return refusal(
            f"Slang cannot reach {what} in the buffer '{self._editor.names[pointer.words]}'", self._location
        )

    def _binary(self, name: str, value: int, constant: int) -> int:
        if constant == (name != "OpIAdd"):
            return value
        return self._editor.add(name, self._uint, value, self._editor.constant(constant))

    def _byte(self, pointer: _Pointer, stride: int, offset: int) -> int:
        return self._binary("OpIAdd", self._binary("OpIMul", pointer.indices[-1], stride), offset)

    def _word_pointer(self, pointer: _Pointer, stride: int, offset: int) -> int:
        """Returns a pointer to the word that holds the byte at `offset` in the element."""
        if stride % 4:
            index = self._binary("OpUDiv", self._byte(pointer, stride, offset), 4)
        else:
            index = self._byte(pointer, stride // 4, offset // 4)
        cell = self._editor.chain(pointer.words, self._uint, [*pointer.indices[:-1], index])
        self._editor.decorations[cell] |= {"NonUniform": ()} if self._is_nonuniform else {}
        return cell

    def _shift(self, pointer: _Pointer, stride: int, offset: int) -> int:
        return self._binary("OpIMul", self._binary("OpBitwiseAnd", self._byte(pointer, stride, offset), 3), 8)

    def _load(self, pointer: _Pointer, stride: int, offset: int, type: Instruction, id: int = 0) -> int:
        editor, uint, width = self._editor, self._uint, type.words[0]
        if parts := [
            self._load(pointer, stride, offset + at, each) for each, at in self._parts(pointer, type)
        ]:
            return editor.add("OpCompositeConstruct", type.id, *parts, id=id)
        if type.id == uint:
            return editor.add("OpLoad", uint, self._word_pointer(pointer, stride, offset), id=id)
        bits = editor.add("OpLoad", uint, self._word_pointer(pointer, stride, offset))
        if width == 64:
            high = editor.add("OpLoad", uint, self._word_pointer(pointer, stride, offset + 4))
            bits = editor.add("OpCompositeConstruct", editor.declare("OpTypeVector", uint, 2), bits, high)
        elif width == 16:
            editor.require("Int16")
            bits = editor.add("OpShiftRightLogical", uint, bits, self._shift(pointer, stride, offset))
            bits = editor.add("OpUConvert", editor.integer(width=16), bits)
        return editor.add(
            "OpCopyObject" if editor.type_of(bits) is type else "OpBitcast", type.id, bits, id=id
        )

    def _store(self, pointer: _Pointer, stride: int, offset: int, value: int) -> None:
        editor, uint, width = self._editor, self._uint, self._editor.type_of(value).words[0]
        if parts := self._parts(pointer, editor.type_of(value)):
            for index, (part, at) in enumerate(parts):
                self._store(
                    pointer, stride, offset + at, editor.add("OpCompositeExtract", part.id, value, index)
                )
            return
        if width == 64:
            pair = editor.add("OpBitcast", editor.declare("OpTypeVector", uint, 2), value)
            for at in (0, 1):
                self._store(
                    pointer, stride, offset + 4 * at, editor.add("OpCompositeExtract", uint, pair, at)
                )
            return
        bits, cell = editor.integer(width=width), self._word_pointer(pointer, stride, offset)
        value = value if editor.type_of(value).id == bits else editor.add("OpBitcast", bits, value)
        if width == 32:
            editor.add("OpStore", 0, cell, value)
            return
        # Another invocation may own the other half of the word.
        editor.require("Int16")
        shift, order = (
            self._shift(pointer, stride, offset),
            (editor.constant(enumerant("Scope", "Device")), editor.constant(0)),
        )
        mask = editor.add(
            "OpNot", uint, editor.add("OpShiftLeftLogical", uint, editor.constant(0xFFFF), shift)
        )
        editor.add("OpAtomicAnd", uint, cell, *order, mask)
        shifted = editor.add("OpShiftLeftLogical", uint, editor.add("OpUConvert", uint, value), shift)
        editor.add("OpAtomicOr", uint, cell, *order, shifted)

    def _atomic(self, each: Instruction, pointer: _Pointer, type: Instruction) -> int:
        editor, uint = self._editor, self._uint
        if type.name != "OpTypeInt" or type.words[0] != 32:
            raise self._refusal(pointer, "anything but 32-bit integers atomically")
        cell = self._word_pointer(pointer, 4, 0)
        if type.id == uint:
            return editor.add(each.name, each.type_id, cell, *each.words[1:], id=each.id)
        first = 4 if "Compare" in each.name else 3  # of the values, after the scope and the semantics
        values = [editor.add("OpBitcast", uint, value) for value in each.words[first:]]
        result = editor.add(each.name, uint if each.id else 0, cell, *each.words[1:first], *values)
        return editor.add("OpBitcast", type.id, result, id=each.id) if each.id else result
