"""Marks what is declared with a min16 type as RelaxedPrecision. Slang compiles it with 32 bits.

Its module keeps only the names of variables, so a name is marked if no other declaration has it.
Values are marked by `minimum_floats.py`.
"""

import re

from shadercc.frontends.hlsl.syntax.tokens import Token, closers
from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor

_MINIMUM = re.compile(r"min1[026](?:float|u?int)(?:[1-4](?:x[1-4])?)?")


def relax_precision(editor: RepairEditor, tokens: list[Token]) -> None:
    if not any(_MINIMUM.fullmatch(each.text) for each in tokens):
        return
    names = _relaxed_names(tokens)
    for each in (*editor.variables("Private"), *editor.code):
        if each.name in ("OpVariable", "OpFunctionParameter") and editor.names.get(each.id) in names:
            type = editor.definitions[each.type_id]
            type = editor.innermost(editor.pointee(each) if type.name == "OpTypePointer" else type)
            if type.name in ("OpTypeInt", "OpTypeFloat", "OpTypeVector", "OpTypeMatrix"):
                editor.decorations[each.id]["RelaxedPrecision"] = ()


def _relaxed_names(tokens: list[Token]) -> set[str]:
    words, ends = [each.text for each in tokens], closers(tokens)
    relaxed_types = set(filter(_MINIMUM.fullmatch, words))
    names: dict[bool, set[str]] = {True: set(), False: set()}
    for at, type in enumerate(words[:-1]):
        if (
            (type.isidentifier() or type == ">")
            and type not in ("return", "else")
            and words[at + 1].isidentifier()
        ):
            declared = _declarators(words, ends, at + 1)
            if type in relaxed_types and words[at - 1] == "typedef":
                relaxed_types |= declared
            names[type in relaxed_types] |= declared
    return names[True] - names[False]


def _declarators(words: list[str], ends: dict[int, int], at: int) -> set[str]:
    names = {words[at]}
    while at + 2 < len(words) and words[at] not in (";", ")", "{", "}"):
        if words[at] == ",":
            if words[at + 2].isidentifier():  # the next parameter
                break
            names.add(words[at + 1])
        at = ends.get(at, at) + 1
    return names
