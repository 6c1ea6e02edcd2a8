"""Refuses declarations that Slang would crash on, or compile differently from DXC."""

from itertools import pairwise

from shadercc.frontends.hlsl.syntax.source import HlslType, ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import Token
from shadercc.frontends.slang_hlsl.source.literals import check_literals


def check(tokens: list[Token], source: ParsedHlsl) -> None:
    for each in source.globals:
        content = each.type.element if each.type.is_resource and each.type.element else each.type
        if each.is_external and any(member.type.is_resource for member in source.members_within(content)):
            raise each.token.refusal(f"Slang cannot bind the resources in the struct of '{each.name}'")
    for each in (member for struct in source.structs.values() for member in struct):
        if "bit field" in each.attributes:
            raise each.token.refusal(f"Slang does not pack the bit field '{each.name}' as Direct3D does")
    _check_raw_matrices(tokens, source)
    check_literals(tokens)
    for token, following in pairwise(tokens):
        if token.text == "template" and following.text == "<":
            raise token.refusal("Slang has no templates")
        if token.text in ("InterlockedExchange64", "InterlockedExchangeU64", "InterlockedExchangeFloat"):
            raise token.refusal(f"Slang's {token.text} is not atomic")
        if (token.text, following.text) == ("GetSamplePosition", "("):
            raise token.refusal("Slang cannot compile GetSamplePosition")
        if token.text in ("ResourceDescriptorHeap", "SamplerDescriptorHeap"):
            raise token.refusal(f"Slang does not bind {token.text} as DXC does")


def _check_raw_matrices(tokens: list[Token], source: ParsedHlsl) -> None:
    """Refuses matrices of integers in a ByteAddressBuffer, which Slang stores by rows.

    The tokens do not show which call has such a matrix, so any Store or templated Load is refused.
    """
    if not any(each.type.name.endswith("ByteAddressBuffer") for each in source.resources):
        return
    types = (each for each in tokens if HlslType(each.text).is_matrix)
    matrix = next(
        (e for e in types if "float" not in e.text and not e.text.startswith(("half", "double", "matrix"))),
        None,
    )
    for token, following in pairwise(tokens):
        if matrix and (token.text == "Store" or (token.text, following.text) == ("Load", "<")):
            raise token.refusal(
                f"Slang would keep the {matrix.text} of line {matrix.line} by rows in a ByteAddressBuffer"
            )
