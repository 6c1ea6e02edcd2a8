"""Stores an appended element at once. Slang stores it member by member, which no `Append` can say again.

b[i].x = x; b[i].y = y;    becomes    b[i] = E(x, y);
"""

from shadercc.frontends.hlsl.syntax.source import Variable
from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, Module
from shadercc.spirv.module import Instruction

_Path = tuple[int, ...]


def join_appends(module: Module, declared: dict[int, Variable]) -> None:
    groups: dict[_Path, list[Instruction]] = {}  # by the buffer and the indices of the element
    for each in module.code:
        pointer = module.definitions[each.words[0]] if each.name == "OpStore" else each
        buffer = declared.get(pointer.words[0]) if each.name == "OpStore" and pointer.name in CHAINS else None
        if buffer and buffer.type.name == "AppendStructuredBuffer":
            groups.setdefault(tuple(pointer.words[: 3 + buffer.type.dimensions]), []).append(each)
    parts = {element: _parts(module, len(element), stores) for element, stores in groups.items()}
    elements = {each: element for element, stores in groups.items() if parts[element] for each in stores}

    def rule(each: Instruction) -> bool:
        if each in elements and each is groups[elements[each]][-1]:
            buffer, *indices = elements[each]
            type = module.part(module.part(module.innermost(module.pointee(module.definitions[buffer]))))
            value = _joined(module, type, (), parts[elements[each]])
            module.add("OpStore", 0, module.chain(buffer, type.id, indices), value)
        return each in elements

    module.rewrite(rule)


def _parts(module: Module, start: int, stores: list[Instruction]) -> dict[_Path, int]:
    """The value that is stored at each path in the element. Empty if a loop copies some of them."""
    paths = [
        [module.definitions[id] for id in module.definitions[each.words[0]].words[start:]] for each in stores
    ]
    if any(index.name != "OpConstant" for path in paths for index in path):
        return {}
    return {
        tuple(index.words[0] for index in path): each.words[1]
        for path, each in zip(paths, stores, strict=True)
    }


def _joined(module: Module, type: Instruction, path: _Path, parts: dict[_Path, int]) -> int:
    if path in parts:
        return parts[path]
    if not any(each[: len(path)] == path for each in parts):  # it was never given a value
        return module.declare("OpConstantNull", type=type.id)
    values = [_joined(module, module.part(type, at), (*path, at), parts) for at in range(module.count(type))]
    return module.add("OpCompositeConstruct", type.id, *values)
