"""Stores an appended element whole. Slang stores it member by member, which cannot become an `Append` again.

b[i].x = x; b[i].y = y;    becomes    b[i] = E(x, y);
"""

from shadercc.frontends.hlsl.syntax.source import HlslVariable
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, RepairEditor
from shadercc.spirv.module import Instruction

_Path = tuple[int, ...]


def join_appends(editor: RepairEditor, declared: dict[int, HlslVariable]) -> None:
    groups: dict[_Path, list[Instruction]] = {}  # by the buffer and the indices of the element
    for each in editor.code:
        pointer = editor.definitions[each.words[0]] if each.name == "OpStore" else each
        buffer = declared.get(pointer.words[0]) if each.name == "OpStore" and pointer.name in CHAINS else None
        if buffer and buffer.type.name == "AppendStructuredBuffer":
            groups.setdefault(tuple(pointer.words[: 3 + buffer.type.dimensions]), []).append(each)
    parts = {element: _parts(editor, len(element), stores) for element, stores in groups.items()}
    elements = {each: element for element, stores in groups.items() if parts[element] for each in stores}

    def rule(each: Instruction) -> bool:
        if each in elements and each is groups[elements[each]][-1]:
            buffer, *indices = elements[each]
            type = editor.part(editor.part(editor.innermost(editor.pointee(editor.definitions[buffer]))))
            value = _joined(editor, type, (), parts[elements[each]])
            editor.add("OpStore", 0, editor.chain(buffer, type.id, indices), value)
        return each in elements

    editor.rewrite(rule)


def _parts(editor: RepairEditor, start: int, stores: list[Instruction]) -> dict[_Path, int]:
    """Returns the value stored at each path in the element, or nothing if a loop copies some of them."""
    paths = [
        [editor.definitions[id] for id in editor.definitions[each.words[0]].words[start:]] for each in stores
    ]
    if any(index.name != "OpConstant" for path in paths for index in path):
        return {}
    return {
        tuple(index.words[0] for index in path): each.words[1]
        for path, each in zip(paths, stores, strict=True)
    }


def _joined(editor: RepairEditor, type: Instruction, path: _Path, parts: dict[_Path, int]) -> int:
    if path in parts:
        return parts[path]
    if not any(each[: len(path)] == path for each in parts):  # it was never given a value
        return editor.declare("OpConstantNull", type=type.id)
    values = [_joined(editor, editor.part(type, at), (*path, at), parts) for at in range(editor.count(type))]
    return editor.add("OpCompositeConstruct", type.id, *values)
