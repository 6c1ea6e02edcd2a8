"""Respells HLSL as the part of it that Slang reads rightly.

Registers, offsets and interpolation are taken out here, and put into the module afterwards.
"""

import re
from collections.abc import Iterator

from shadercc.frontends.slang_hlsl.declarations import Source, Variable
from shadercc.frontends.slang_hlsl.tokens import Token, closers

INTERPOLATION = {
    "nointerpolation": "Flat",
    "noperspective": "NoPerspective",
    "centroid": "Centroid",
    "sample": "Sample",
    "linear": "",
}

_NARROW = re.compile(r"(half|min1[06]float|min1[26]int|min16uint|dword)((?:[1-4](?:x[1-4])?)?)")
_WIDE = {"half": "float", "min12int": "int", "min16int": "int", "min16uint": "uint", "dword": "uint"}
_SIXTEEN = {"min12int": "int16_t", "min16int": "int16_t", "min16uint": "uint16_t", "dword": "uint"}
_HALF_LITERAL = re.compile(r"[\d.][\d.eE+-]*[hH]")
_RENAMED = {
    "AppendStructuredBuffer": "RWStructuredBuffer",
    "ConsumeStructuredBuffer": "RWStructuredBuffer",
    "discard": "shadercc_discard()",
    "sampler": "SamplerState",
    "row_major": "",
    "column_major": "",
}
_METHODS = ("IncrementCounter", "DecrementCounter")
_VULKAN_SEMANTICS = {"sv_vertexid": "SV_VulkanVertexID", "sv_instanceid": "SV_VulkanInstanceID"}


def respelled(tokens: list[Token], source: Source, has_16_bits: bool, is_direct3d: bool) -> list[Token]:
    texts = [each.text for each in tokens]
    for at, text in enumerate(texts):
        before = tokens[at - 1].text
        if text in _METHODS and before == ".":
            texts[at] = f"shadercc_{text}"
        elif before == ":" and not is_direct3d and text.lower() in _VULKAN_SEMANTICS:
            texts[at] = _VULKAN_SEMANTICS[text.lower()]
        elif before != ".":
            texts[at] = _RENAMED.get(text, _type_or_literal(text, has_16_bits))
        if before == "unsigned" and texts[at].startswith(("int", "uint")):
            texts[at - 1 : at + 1] = "", "u" + texts[at].removeprefix("u")
    for at in (*_unwanted_attributes(tokens), *_taken_over(source)):
        texts[at] = ""
    return [each._replace(text=text) for each, text in zip(tokens, texts, strict=True) if text]


def _type_or_literal(text: str, has_16_bits: bool) -> str:
    if narrow := _NARROW.fullmatch(text):
        return (_SIXTEEN.get(narrow[1], "half") if has_16_bits else _WIDE.get(narrow[1], "float")) + narrow[2]
    if text == "unsigned":
        return "uint"
    return f"{text[:-1]}f" if not has_16_bits and _HALF_LITERAL.fullmatch(text) else text


def _unwanted_attributes(tokens: list[Token]) -> Iterator[int]:
    """The root signature is read from the source, and Slang allows no hint on a switch."""
    for start, end in closers(tokens).items():
        name, following = (
            each[0].text if each else "" for each in (tokens[start + 1 : end], tokens[end + 1 : end + 2])
        )
        if tokens[start].text == "[" and (name.lower() == "rootsignature" or following == "switch"):
            yield from range(start, end + 1)


def _taken_over(source: Source) -> Iterator[int]:
    members = (each for struct in source.structs.values() for each in struct)
    signatures = (each for function in source.functions for each in (function.result, *function.parameters))
    for each in (*source.globals, *members, *signatures):
        yield from each.placement
        yield from (at for word, at in each.modifiers.items() if word in INTERPOLATION)
    for each in filter(_is_uniform, source.globals):  # the host gives its value, whatever the source says
        yield from each.initializer
        yield from (at for word, at in each.modifiers.items() if word in ("const", "extern", "shared"))


def _is_uniform(variable: Variable) -> bool:
    return variable.is_external and not variable.type.is_resource
