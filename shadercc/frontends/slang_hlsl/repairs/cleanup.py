"""Removes what the repairs leave unused, with its names and decorations."""

from shadercc.frontends.slang_hlsl.repairs.editor import CHAINS, RepairEditor
from shadercc.frontends.slang_hlsl.source.prelude import PRELUDE
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, encode_string

_EXTENSIONS = ("SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type")  # for the notes on variables
# What Slang may require though the module has none of the instructions that need it.
_NEEDED_BY = {
    "StorageImageReadWithoutFormat": ("OpImageRead", "OpImageSparseRead"),
    "StorageImageWriteWithoutFormat": ("OpImageWrite",),
    **dict.fromkeys(
        ("DotProduct", "DotProductInputAll", "SPV_KHR_integer_dot_product"),
        ("OpSDot", "OpUDot", "OpSUDot", "OpSDotAccSat", "OpUDotAccSat", "OpSUDotAccSat"),
    ),
}


def clean_up(editor: RepairEditor) -> None:
    # The prelude's code gets the line of the user's code before it.
    prelude = {each.id for each in editor.head if each.name == "OpString" and each.string(0) == PRELUDE}
    editor.rewrite(lambda each: each.name == "OpLine" and each.words[0] in prelude)
    # A literal may be mistaken for an id here, which at worst keeps something that is not needed.
    used = {word for each in editor.head if each.name.startswith("OpExecutionMode") for word in each.words}
    for section in (editor.code, editor.globals):
        kept = []
        forward = {
            word for each in section if each.name in ("OpPhi", "OpTypeForwardPointer") for word in each.words
        }
        for each in reversed(section):
            is_pure = each.id and (each.name in CHAINS or each.name.startswith(("OpType", "OpConstant")))
            if (
                not is_pure
                or each.id in used
                or each.id in forward
                or "BuiltIn" in editor.decorations[each.id]
            ):
                kept.append(each)
                used.update(each.words, (each.type_id,))
        section[:] = reversed(kept)
    present = {each.id for each in (*editor.head, *editor.globals, *editor.code)}
    for table in (editor.names, editor.decorations):
        for id in table.keys() - present:
            del table[id]
    head = [editor.make("OpExtension", *encode_string(name)) for name in _EXTENSIONS]
    needless = _needless(editor)
    for each in editor.head:
        if each.name in ("OpCapability", "OpExtension") and _name(each) in needless:
            continue
        if each.name == "OpEntryPoint":
            start = each.string_end(2)
            head.append(
                each.changed(
                    each.entry, (*each.words[:start], *filter(present.__contains__, each.words[start:]))
                )
            )
        elif each.name.startswith("OpMember"):
            head += [each] * (each.words[0] in present and each.name != "OpMemberDecorateString")
        else:
            head.append(each)
    editor.head = head


def _needless(editor: RepairEditor) -> set[str]:
    """Returns the capabilities and extensions to drop. The extensions of the HLSL notes are added back."""
    present = {each.name for each in editor.code}
    return {*_EXTENSIONS, *(name for name, users in _NEEDED_BY.items() if present.isdisjoint(users))}


def _name(requirement: Instruction) -> str:
    is_extension = requirement.name == "OpExtension"
    return requirement.string(0) if is_extension else name_of("Capability", requirement.words[0])
