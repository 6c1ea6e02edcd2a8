"""Makes one array of words of each ByteAddressBuffer. Slang declares it again for each type that is read.

as_float3[i]    becomes    asfloat(uint3(words[3 * i], words[3 * i + 1], words[3 * i + 2]))
"""

from typing import NamedTuple

from shadercc.errors import Place
from shadercc.frontends.slang_hlsl.module import CHAINS, Module
from shadercc.frontends.slang_hlsl.tokens import refusal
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
    pointers = {}
    for name, group in views.items():
        words = _words(module, group[0], name)
        pointers |= {each.id: _Pointer(each, words) for each in group}
        module.globals = [each for each in module.globals if each not in group]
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
        self._place = Place(file)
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
        type = module.part(array)
        if module.pointee(module.definitions[each.words[0]]) is not type:
            raise self._refusal(pointer, "a part of a value")
        if each.name.startswith("OpAtomic"):
            return self._atomic(each, pointer, type)
        if module.scalar(type).name not in ("OpTypeInt", "OpTypeFloat"):
            raise self._refusal(pointer, "a whole struct, array or matrix")
        size = module.scalar(type).words[0] // 8
        count = module.count(type) if type.name == "OpTypeVector" else 1
        if each.name == "OpStore":
            for at in range(count):
                part = (
                    module.add("OpCompositeExtract", type.words[0], each.words[1], at)
                    if count > 1
                    else each.words[1]
                )
                self._store(pointer, stride, at * size, part)
            return True
        if count == 1:
            return self._load(pointer, stride, 0, type, each.id)
        parts = [self._load(pointer, stride, at * size, module.scalar(type)) for at in range(count)]
        return module.add("OpCompositeConstruct", type.id, *parts, id=each.id)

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
