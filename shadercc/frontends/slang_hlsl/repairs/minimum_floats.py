"""Finds the arithmetic that is done on `min16float`, which Slang's module would not tell from any other.

Inside functions, the type is spelled as a true half, so that Slang infers where it spreads. The module's
halves then become 32-bit floats with RelaxedPrecision, as DXC writes them.
"""

import re

from shadercc.frontends.hlsl.syntax.source import ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import Token, closers
from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor
from shadercc.spirv.module import Instruction
from shadercc.spirv.numbers import float_from_bits, float_to_bits

_MINIMUM_FLOAT = re.compile(r"^min1[06]float(?=(?:[1-4](?:x[1-4])?)?$)")
# The operands that are types.
_TYPE_OPERANDS = {
    "OpTypePointer": slice(1, 2),
    "OpTypeStruct": slice(None),
    **dict.fromkeys(("OpTypeArray", "OpTypeRuntimeArray", "OpTypeImage"), slice(1)),
    **dict.fromkeys(("OpTypeVector", "OpTypeMatrix"), slice(1)),
    "OpTypeFunction": slice(None),
}
_UNIQUE = ("OpTypeFloat", "OpTypeVector", "OpTypeMatrix", "OpTypeFunction")  # may be declared only once


def with_true_halves(tokens: list[Token], source: ParsedHlsl) -> list[Token]:
    """Respells function bodies, and the signatures that are no stage's interface."""
    tokens, ends = list(tokens), closers(tokens)
    for function in source.functions:
        if function.body is None:
            continue
        start = function.body
        is_interface = any(each.semantic for each in (function.result, *function.parameters))
        while not is_interface and start and tokens[start - 1].text not in (";", "{", "}"):
            start -= 1
        for at in range(start, ends[function.body]):
            tokens[at] = tokens[at]._replace(text=_MINIMUM_FLOAT.sub("float16_t", tokens[at].text, count=1))
    return tokens


def has_halves(editor: RepairEditor) -> bool:
    return any(map(_is_half, editor.globals))


def _is_half(each: Instruction) -> bool:
    return each.name == "OpTypeFloat" and each.words[0] == 16


def relax_halves(editor: RepairEditor) -> bool:
    """Returns False, with the module spoilt, if the code depends on the halves' bits."""
    halves, merged, unique = set[int](), dict[int, int](), dict[object, int]()
    declarations, editor.globals = editor.globals, []
    for each in declarations:
        words, operands = list(each.words), _TYPE_OPERANDS.get(each.name, slice(0))
        if _is_half(each) or not halves.isdisjoint(words[operands]):
            halves.add(each.id)
        words[operands] = (merged.get(word, word) for word in words[operands])
        if _is_half(each):
            words = [32]
        elif each.name == "OpConstant" and each.type_id in halves:
            words = [float_to_bits(float_from_bits(words[0], 16), 32)]
        if each.name in _UNIQUE and unique.setdefault((each.name, *words), each.id) != each.id:
            merged[each.id] = unique[each.name, *words]
        else:
            type = merged.get(each.type_id, each.type_id)
            editor.globals.append(editor.make(each.name, *words, type=type, id=each.id))
    types = {each.id: each.type_id for each in editor.code} | {each.id: each.type_id for each in declarations}
    if any(e.name == "OpBitcast" and {e.type_id, types.get(e.words[0])} & halves for e in editor.code):
        return False
    editor.rewrite(lambda each: _relax(editor, each, halves, merged))
    editor.drop_capability("Float16")
    return True


def _relax(editor: RepairEditor, each: Instruction, halves: set[int], merged: dict[int, int]) -> object:
    if not each.type_id:
        return None
    name, type, words = each.name, merged.get(each.type_id, each.type_id), list(each.words)
    if each.type_id in halves:
        editor.decorations[each.id]["RelaxedPrecision"] = ()
    if name == "OpFunction":
        words[1] = merged.get(words[1], words[1])
    elif name == "OpFConvert":
        source = editor.definitions[words[0]].type_id
        name = "OpCopyObject" if merged.get(source, source) == type else name
    return editor.add(name, type, *words, id=each.id)
