"""Refuses declarations that Slang would crash on, or compile to something else than DXC does."""

from shadercc.frontends.slang_hlsl.declarations import Source
from shadercc.frontends.slang_hlsl.tokens import Token


def check(tokens: list[Token], source: Source) -> None:
    for each in source.globals:
        if each.type.name in ("tbuffer", "TextureBuffer"):
            raise each.token.refusal(f"Slang cannot compile the texture buffer '{each.name}'")
        content = each.type.element if each.type.is_resource and each.type.element else each.type
        if each.is_external and any(member.type.is_resource for member in source.members_within(content)):
            raise each.token.refusal(f"Slang cannot bind the resources in the struct of '{each.name}'")
    for each in (member for struct in source.structs.values() for member in struct):
        if "bit field" in each.attributes:
            raise each.token.refusal(f"Slang does not pack the bit field '{each.name}' as Direct3D does")
    for token, following in zip(tokens, tokens[1:], strict=False):
        if token.text == "template" and following.text == "<":
            raise token.refusal("Slang has no templates")
        if token.text in ("ResourceDescriptorHeap", "SamplerDescriptorHeap"):
            raise token.refusal(f"Slang does not bind {token.text} as DXC does")
