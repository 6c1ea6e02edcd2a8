"""Gives variables other types, and converts what the code loads from them and stores to them.

Slang wraps each array and some matrices in a struct of one member. The new types have no such wrappers:

    buffer.weights.data[1]    becomes    buffer.weights[1]
"""

from typing import NamedTuple

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, Module
from shadercc.spirv.module import Instruction

_WRAPPERS = ("_Array_", "_MatrixStorage_")
_PASSING_POINTERS = ("OpFunctionCall", "OpPhi", "OpSelect", "OpCopyObject", "OpCopyMemory", "OpReturnValue")


class _Pointer(NamedTuple):
    variable: int
    indices: tuple[int, ...]
    old: Instruction  # the type that the code takes it to point to
    new: Instruction


def is_wrapper(module: Module, type: Instruction) -> bool:
    """Push constants have one with no name."""
    name = module.names.get(type.id, "")
    is_nameless = not name and len(type.words) == 1 and "Block" in module.decorations[type.id]
    return type.name == "OpTypeStruct" and (is_nameless or name.startswith(_WRAPPERS))


def unwrapped(module: Module, type: Instruction) -> Instruction:
    return module.part(type) if is_wrapper(module, type) else type


def is_transposed(module: Module, type: Instruction) -> bool:
    """Whether it wraps the columns of a matrix."""
    name = module.names.get(type.id, "")
    return name.startswith("_MatrixStorage_") and "_ColMajor" in name


def retype(module: Module, types: dict[int, int], file: str) -> None:
    """`types` has the new type of each variable."""
    pointers: dict[int, _Pointer] = {}
    for id, type in types.items():
        pointers[id] = _Pointer(id, (), module.pointee(module.definitions[id]), module.definitions[type])
        module.retype(module.definitions[id], type)

    def address(id: int) -> int:
        return id if pointers[id].indices else pointers[id].variable

    def rule(each: Instruction) -> object:
        if each.name in _PASSING_POINTERS and not pointers.keys().isdisjoint(each.words):
            raise refusal("Slang passes on a reference to a buffer or a stage variable", SourceLocation(file))
        if each.name not in (*CHAINS, "OpLoad", "OpStore") or each.words[0] not in pointers:
            return None
        pointer = pointers[each.words[0]]
        if each.name in CHAINS:
            pointer = pointers[each.id] = _descended(module, pointer, each, file)
            if "NonUniform" in module.decorations[each.words[0]]:
                module.decorations[each.id]["NonUniform"] = ()
            return not pointer.indices or module.chain(
                pointer.variable, pointer.new.id, pointer.indices, each.id
            )
        if each.name == "OpStore":
            value = converted(module, each.words[1], pointer.old, pointer.new)
            return module.add("OpStore", 0, address(each.words[0]), value, *each.words[2:])
        kept = each.id if pointer.old.id == pointer.new.id else 0
        value = module.add("OpLoad", pointer.new.id, address(each.words[0]), *each.words[1:], id=kept)
        return kept or converted(module, value, pointer.new, pointer.old, each.id)

    module.rewrite(rule)


def _descended(module: Module, pointer: _Pointer, chain: Instruction, file: str) -> _Pointer:
    variable, indices, old, new = pointer
    for index in chain.words[1:]:
        if is_transposed(module, old):
            raise refusal("Slang reads or writes a part of a matrix by columns", SourceLocation(file))
        if is_wrapper(module, old):
            old = module.part(old)
        else:
            member = module.definitions[index].words[0] if old.name == "OpTypeStruct" else 0
            indices, old, new = (*indices, index), module.part(old, member), module.part(new, member)
    return _Pointer(variable, indices, old, new)


def converted(module: Module, value: int, source: Instruction, target: Instruction, id: int = 0) -> int:
    """Adds the code that converts a value to the other type. The result gets `id`, if that is given."""
    if source.id == target.id:
        return module.add("OpCopyObject", target.id, value, id=id) if id else value
    if is_wrapper(module, source):
        inner = module.part(source)
        value = module.add("OpCompositeExtract", inner.id, value, 0)
        if is_transposed(module, source):
            return _transposed(module, value, inner, target, id)
        return converted(module, value, inner, target, id)
    if is_wrapper(module, target):
        convert = _transposed if is_transposed(module, target) else converted
        return module.add(
            "OpCompositeConstruct", target.id, convert(module, value, source, module.part(target)), id=id
        )
    if module.scalar(source).name == "OpTypeBool":
        one, zero = (module.splat(module.constant(e, module.scalar(target).id), target) for e in (1, 0))
        return module.add("OpSelect", target.id, value, one, zero, id=id)
    if module.scalar(target).name == "OpTypeBool":
        zero = module.splat(module.constant(0, module.scalar(source).id), source)
        return module.add("OpINotEqual", target.id, value, zero, id=id)
    if module.scalar(source).name == "OpTypeInt":
        return module.add("OpBitcast", target.id, value, id=id)
    parts = []
    for at in range(module.count(source)):
        part = module.add("OpCompositeExtract", module.part(source, at).id, value, at)
        parts.append(converted(module, part, module.part(source, at), module.part(target, at)))
    return module.add("OpCompositeConstruct", target.id, *parts, id=id)


def _transposed(module: Module, value: int, source: Instruction, target: Instruction, id: int = 0) -> int:
    vector, vectors = module.part(target), []
    for outer in range(module.count(target)):
        cells = [
            module.add("OpCompositeExtract", vector.words[0], value, at, outer)
            for at in range(module.count(source))
        ]
        vectors.append(module.add("OpCompositeConstruct", vector.id, *cells))
    return module.add("OpCompositeConstruct", target.id, *vectors, id=id)
