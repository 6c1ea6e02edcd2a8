"""Respells HLSL in the subset that Slang reads correctly.

Registers, offsets and interpolation are taken out here, and put into the module afterwards.
"""

import re
from collections.abc import Iterator

from shadercc.frontends.hlsl.syntax.signatures import INTERPOLATION
from shadercc.frontends.hlsl.syntax.source import HlslVariable, ParsedHlsl
from shadercc.frontends.hlsl.syntax.tokens import Token, closers
from shadercc.frontends.recipe import Recipe
from shadercc.frontends.slang_hlsl.source.expressions import ExpressionRewriter
from shadercc.frontends.slang_hlsl.source.prelude import INTRINSICS

_NARROW = re.compile(r"(half|min1[06]float|min1[26]int|min16uint|dword)((?:[1-4](?:x[1-4])?)?)")
_WIDE = {"half": "float", "min12int": "int", "min16int": "int", "min16uint": "uint", "dword": "uint"}
_SIXTEEN = {"min12int": "int16_t", "min16int": "int16_t", "min16uint": "uint16_t", "dword": "uint"}
_HALF_LITERAL = re.compile(r"[\d.][\d.eE+-]*[hH]")
_RENAMED = {
    "AppendStructuredBuffer": "RWStructuredBuffer",
    "ConsumeStructuredBuffer": "RWStructuredBuffer",
    "tbuffer": "cbuffer",
    "TextureBuffer": "ConstantBuffer",
    "EvaluateAttributeCentroid": "EvaluateAttributeAtCentroid",
    "discard": "shadercc_discard()",
    "sampler": "SamplerState",
    "row_major": "",
    "column_major": "",
}
_HINTS = ("branch", "flatten", "forcecase", "call")
_METHODS = ("IncrementCounter", "DecrementCounter", "InterlockedExchange")
_VULKAN_SEMANTICS = {"sv_vertexid": "SV_VulkanVertexID", "sv_instanceid": "SV_VulkanInstanceID"}


def respelled(tokens: list[Token], source: ParsedHlsl, recipe: Recipe) -> tuple[list[Token], str]:
    """Returns the respelled tokens, and the definitions that they need."""
    has_16_bits, is_direct3d = recipe.hlsl_16bit_types, recipe.hlsl_layout == "direct3d"
    texts = [each.text for each in tokens]
    intrinsics = INTRINSICS.keys() - {each.result.name for each in source.functions}
    for at, text in enumerate(texts):
        before = tokens[at - 1].text
        is_call = at + 1 < len(tokens) and tokens[at + 1].text == "("
        if is_call and text in (_METHODS if before == "." else intrinsics):
            texts[at] = f"shadercc_{text}"
        elif before == ":" and not is_direct3d and text.lower() in _VULKAN_SEMANTICS:
            texts[at] = _VULKAN_SEMANTICS[text.lower()]
        elif before != ".":
            texts[at] = _RENAMED.get(text, _type_or_literal(text, has_16_bits))
        if before == "unsigned" and texts[at].startswith(("int", "uint")):
            texts[at - 1 : at + 1] = "", "u" + texts[at].removeprefix("u")
    definitions = ExpressionRewriter(tokens, texts).respell(source, recipe)
    for at in (*_unwanted_attributes(tokens), *_removed_tokens(source)):
        texts[at] = ""
    for function in source.functions:
        is_entry = (
            function.result.name == (recipe.entry_point or "main") or "shader" in function.result.attributes
        )
        if is_entry and function.body:
            texts[function.body] += "".join(_uses_of_raw_buffers(source))
    return [each._replace(text=text) for each, text in zip(tokens, texts, strict=True) if text], definitions


def _uses_of_raw_buffers(source: ParsedHlsl) -> Iterator[str]:
    """Yields a load from each raw buffer, since Slang crashes if it has to keep one that is unused."""
    for each in source.resources:
        if each.type.name.endswith("ByteAddressBuffer"):
            name = "::".join(("", *each.scopes, each.name))
            yield f" shadercc_keep({name}{'[0]' * each.type.dimensions}.Load(0));"


def _type_or_literal(text: str, has_16_bits: bool) -> str:
    if narrow := _NARROW.fullmatch(text):
        return (_SIXTEEN.get(narrow[1], "half") if has_16_bits else _WIDE.get(narrow[1], "float")) + narrow[2]
    if text == "unsigned":
        return "uint"
    return f"{text[:-1]}f" if not has_16_bits and _HALF_LITERAL.fullmatch(text) else text


def _unwanted_attributes(tokens: list[Token]) -> Iterator[int]:
    """Yields the tokens of attributes to drop.

    The root signature is read from the source instead, and Slang allows some hints only on an `if`.
    """
    words = [*(each.text for each in tokens), ""]
    for start, end in closers(tokens).items():
        if words[start] == "[":
            name, following = words[start + 1], words[end + 1]
            is_hint = name in _HINTS and following.isidentifier() and following != "if"
            if is_hint or name.lower() == "rootsignature":
                yield from range(start, end + 1)


def _removed_tokens(source: ParsedHlsl) -> Iterator[int]:
    members = (each for struct in source.structs.values() for each in struct)
    signatures = (each for function in source.functions for each in (function.result, *function.parameters))
    for each in (*source.globals, *members, *signatures):
        yield from each.placement
        yield from (at for word, at in each.modifiers.items() if word in INTERPOLATION)
    for each in filter(_is_uniform, source.globals):  # the host gives its value, whatever the source says
        yield from each.initializer
        yield from (at for word, at in each.modifiers.items() if word in ("const", "extern", "shared"))


def _is_uniform(variable: HlslVariable) -> bool:
    return variable.is_external and not variable.type.is_resource
