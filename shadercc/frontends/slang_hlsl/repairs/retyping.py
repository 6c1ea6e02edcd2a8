"""Gives variables other types, and converts what the code loads from them and stores to them.

Slang wraps each array and some matrices in a struct of one member. The new types have no such wrappers:

    buffer.weights.data[1]    becomes    buffer.weights[1]
"""

from typing import NamedTuple

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, RepairEditor
from shadercc.spirv.module import Instruction

_WRAPPERS = ("_Array_", "_MatrixStorage_")
_PASSING_POINTERS = ("OpFunctionCall", "OpPhi", "OpSelect", "OpCopyObject", "OpCopyMemory", "OpReturnValue")


class _Pointer(NamedTuple):
    variable: int
    indices: tuple[int, ...]
    old: Instruction  # the pointee type that the code expects
    new: Instruction


def is_wrapper(editor: RepairEditor, type: Instruction) -> bool:
    """Whether a type is one of Slang's wrapper structs. The one around push constants has no name."""
    name = editor.names.get(type.id, "")
    is_nameless = not name and len(type.words) == 1 and "Block" in editor.decorations[type.id]
    return type.name == "OpTypeStruct" and (is_nameless or name.startswith(_WRAPPERS))


def unwrapped(editor: RepairEditor, type: Instruction) -> Instruction:
    return editor.part(type) if is_wrapper(editor, type) else type


def is_transposed(editor: RepairEditor, type: Instruction) -> bool:
    """Whether a type wraps the columns of a matrix."""
    name = editor.names.get(type.id, "")
    return name.startswith("_MatrixStorage_") and "_ColMajor" in name


def retype(editor: RepairEditor, types: dict[int, int], file: str) -> None:
    """Gives each variable in `types` its new type, and converts the loads and stores."""
    pointers: dict[int, _Pointer] = {}
    for id, type in types.items():
        pointers[id] = _Pointer(id, (), editor.pointee(editor.definitions[id]), editor.definitions[type])
        editor.retype(editor.definitions[id], type)

    def address(id: int) -> int:
        return id if pointers[id].indices else pointers[id].variable

    def rule(each: Instruction) -> object:
        if each.name in _PASSING_POINTERS and not pointers.keys().isdisjoint(each.words):
            raise refusal("Slang passes on a reference to a buffer or a stage variable", SourceLocation(file))
        if each.name not in (*CHAINS, "OpLoad", "OpStore") or each.words[0] not in pointers:
            return None
        pointer = pointers[each.words[0]]
        if each.name in CHAINS:
            pointer = pointers[each.id] = _descended(editor, pointer, each, file)
            if "NonUniform" in editor.decorations[each.words[0]]:
                editor.decorations[each.id]["NonUniform"] = ()
            return not pointer.indices or editor.chain(
                pointer.variable, pointer.new.id, pointer.indices, each.id
            )
        if each.name == "OpStore":
            value = converted(editor, each.words[1], pointer.old, pointer.new)
            return editor.add("OpStore", 0, address(each.words[0]), value, *each.words[2:])
        kept = each.id if pointer.old.id == pointer.new.id else 0
        value = editor.add("OpLoad", pointer.new.id, address(each.words[0]), *each.words[1:], id=kept)
        return kept or converted(editor, value, pointer.new, pointer.old, each.id)

    editor.rewrite(rule)


def _descended(editor: RepairEditor, pointer: _Pointer, chain: Instruction, file: str) -> _Pointer:
    variable, indices, old, new = pointer
    for index in chain.words[1:]:
        if is_transposed(editor, old):
            raise refusal("Slang reads or writes a part of a matrix by columns", SourceLocation(file))
        if is_wrapper(editor, old):
            old = editor.part(old)
        else:
            member = editor.definitions[index].words[0] if old.name == "OpTypeStruct" else 0
            indices, old, new = (*indices, index), editor.part(old, member), editor.part(new, member)
    return _Pointer(variable, indices, old, new)


def converted(editor: RepairEditor, value: int, source: Instruction, target: Instruction, id: int = 0) -> int:
    """Adds the code that converts a value to the other type. The result gets `id`, if that is given."""
    if source.id == target.id:
        return editor.add("OpCopyObject", target.id, value, id=id) if id else value
    if is_wrapper(editor, source):
        inner = editor.part(source)
        value = editor.add("OpCompositeExtract", inner.id, value, 0)
        if is_transposed(editor, source):
            return _transposed(editor, value, inner, target, id)
        return converted(editor, value, inner, target, id)
    if is_wrapper(editor, target):
        convert = _transposed if is_transposed(editor, target) else converted
        return editor.add(
            "OpCompositeConstruct", target.id, convert(editor, value, source, editor.part(target)), id=id
        )
    if editor.scalar(source).name == "OpTypeBool":
        one, zero = (editor.splat(editor.constant(e, editor.scalar(target).id), target) for e in (1, 0))
        return editor.add("OpSelect", target.id, value, one, zero, id=id)
    if editor.scalar(target).name == "OpTypeBool":
        zero = editor.splat(editor.constant(0, editor.scalar(source).id), source)
        return editor.add("OpINotEqual", target.id, value, zero, id=id)
    if editor.scalar(source).name == "OpTypeInt":
        return editor.add("OpBitcast", target.id, value, id=id)
    parts = []
    for at in range(editor.count(source)):
        part = editor.add("OpCompositeExtract", editor.part(source, at).id, value, at)
        parts.append(converted(editor, part, editor.part(source, at), editor.part(target, at)))
    return editor.add("OpCompositeConstruct", target.id, *parts, id=id)


def _transposed(
    editor: RepairEditor, value: int, source: Instruction, target: Instruction, id: int = 0
) -> int:
    vector, vectors = editor.part(target), []
    for outer in range(editor.count(target)):
        cells = [
            editor.add("OpCompositeExtract", vector.words[0], value, at, outer)
            for at in range(editor.count(source))
        ]
        vectors.append(editor.add("OpCompositeConstruct", vector.id, *cells))
    return editor.add("OpCompositeConstruct", target.id, *vectors, id=id)
