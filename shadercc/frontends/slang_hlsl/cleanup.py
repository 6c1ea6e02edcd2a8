"""Removes what the repairs leave unused, with its names and decorations."""

from shadercc.frontends.slang_hlsl.module import CHAINS, Module
from shadercc.spirv.module import encode_string

_EXTENSIONS = ("SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type")  # for the notes on variables


def clean_up(module: Module) -> None:
    # A literal may pass for an id here, which at worst keeps something that is not needed.
    used = {word for each in module.head if each.name.startswith("OpExecutionMode") for word in each.words}
    for section in (module.code, module.globals):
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
                or "BuiltIn" in module.decorations[each.id]
            ):
                kept.append(each)
                used.update(each.words, (each.type_id,))
        section[:] = reversed(kept)
    present = {each.id for each in (*module.head, *module.globals, *module.code)}
    for table in (module.names, module.decorations):
        for id in table.keys() - present:
            del table[id]
    head = [module.make("OpExtension", *encode_string(name)) for name in _EXTENSIONS]
    for each in module.head:
        if each.name == "OpEntryPoint":
            start = each.string_end(2)
            head.append(
                each.changed(
                    each.entry, (*each.words[:start], *filter(present.__contains__, each.words[start:]))
                )
            )
        elif each.name.startswith("OpMember"):
            head += [each] * (each.words[0] in present and each.name != "OpMemberDecorateString")
        elif each.name != "OpExtension" or each.string(0) not in _EXTENSIONS:
            head.append(each)
    module.head = head
