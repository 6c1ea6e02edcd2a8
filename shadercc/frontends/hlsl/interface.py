"""Restores the unused stage inputs and outputs that DXC drops when it legalises or optimises a module.

They hold their locations, and are part of the signature that a Direct3D host sees.
"""

from collections.abc import Hashable

from shadercc.spirv.editing import Editor
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction

# The operands that are ids, in the types and constants of stage variables.
_IDS = {"OpTypeVector": (0,), "OpTypeMatrix": (0,), "OpTypeArray": (0, 1), "OpTypePointer": (1,)}


def entry_points(editor: Editor) -> list[Instruction]:
    return [each for each in editor.head if each.name == "OpEntryPoint"]


def interface_of(editor: Editor, entry: Instruction) -> list[Instruction]:
    """Returns the input and output variables of an entry point."""
    listed = (editor.definitions[id] for id in entry.words[entry.string_end(2) :])
    return [each for each in listed if name_of("StorageClass", each.words[0]) in ("Input", "Output")]


def list_all_variables(editor: Editor) -> None:
    """Lists all stage variables on a module's only entry point. Legalising unlists them but keeps them."""
    _add_to_interface(editor, entry_points(editor)[0], editor.variables("Input", "Output"))


def copy_interfaces(editor: Editor, complete: Editor) -> None:
    """Restores each entry point's variables from `complete`, an earlier form of the same module."""
    earlier = {(each.words[0], each.string(2)): each for each in entry_points(complete)}
    ordered: dict[Instruction, None] = {}
    for entry in entry_points(editor):
        kept = {_interface_key(editor, each): each for each in interface_of(editor, entry)}
        variables = [
            kept.pop(own)
            if (own := _interface_key(complete, each)) in kept
            else _copy_variable(editor, complete, each)
            for each in interface_of(complete, earlier[entry.words[0], entry.string(2)])
        ]
        _add_to_interface(editor, entry, variables)
        ordered |= dict.fromkeys((*variables, *kept.values()))
    old = {each.id for each in editor.variables("Input", "Output")}
    for id in old - {each.id for each in ordered}:
        editor.names.pop(id, None)
        editor.decorations.pop(id, None)
    editor.globals = [*(each for each in editor.globals if each.id not in old), *ordered]


def copy_requirements(editor: Editor, complete: Editor) -> None:
    """Restores the capabilities and extensions that the optimiser dropped along with unused variables."""
    present = {(each.name, *each.words) for each in editor.head}
    for each in complete.head:
        if each.name in ("OpCapability", "OpExtension") and (each.name, *each.words) not in present:
            editor.head.append(editor.make(each.name, *each.words))


def _add_to_interface(editor: Editor, entry: Instruction, variables: list[Instruction]) -> None:
    start = entry.string_end(2)
    listed = dict.fromkeys((*(each.id for each in variables), *entry.words[start:]))
    editor.head[editor.head.index(entry)] = entry.changed(entry.entry, (*entry.words[:start], *listed))


def _interface_key(editor: Editor, variable: Instruction) -> Hashable:
    decorations = editor.decorations[variable.id]
    numbers = (tuple(decorations.get(each, ())) for each in ("BuiltIn", "Location", "Component", "Index"))
    return variable.words[0], *numbers


def _copy_variable(editor: Editor, complete: Editor, variable: Instruction) -> Instruction:
    copy = editor.make("OpVariable", variable.words[0], type=_copy(editor, complete, variable.type_id))
    editor.decorations[copy.id] = dict(complete.decorations[variable.id])
    if variable.id in complete.names:
        editor.names[copy.id] = complete.names[variable.id]
    return copy


def _copy(editor: Editor, complete: Editor, id: int) -> int:
    """Copies a type or a constant from `complete`, and returns its new id."""
    old = complete.definitions[id]
    ids = range(len(old.words)) if old.name == "OpTypeStruct" else _IDS.get(old.name, ())
    words = [_copy(editor, complete, word) if at in ids else word for at, word in enumerate(old.words)]
    return editor.declare(old.name, *words, type=old.type_id and _copy(editor, complete, old.type_id))
