"""Lists the inputs and outputs of an entry point, in the order in which DXC declares them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shadercc.frontends.hlsl.syntax.source import HlslFunction, HlslType, HlslVariable, ParsedHlsl

INTERPOLATION = {
    "nointerpolation": "Flat",
    "noperspective": "NoPerspective",
    "centroid": "Centroid",
    "sample": "Sample",
    "linear": "",
}
_DEEPEST = 64


class Varying(NamedTuple):
    """One input or output of an entry point, after structs are flattened."""

    is_input: bool
    path: str  # the name that Slang gives its variable
    semantic: str
    declarations: tuple[HlslVariable, ...]  # from the parameter down to the member
    is_arrayed: bool  # has an element for each vertex or primitive
    is_per_patch: bool

    @property
    def declared(self) -> HlslVariable:
        return self.declarations[-1]

    @property
    def interpolation(self) -> list[str]:
        """The interpolation decorations. As in DXC's DXIL, only the innermost modifiers count."""
        found = (INTERPOLATION.keys() & each.modifiers for each in reversed(self.declarations))
        return sorted(INTERPOLATION[word] for word in next(filter(None, found), set()) if word != "linear")


def varyings(source: ParsedHlsl, name: str, model: str) -> Iterator[Varying]:
    """Yields the inputs and outputs of the entry point `name`, whose execution model is `model`."""
    entry = _function(source, name)
    yield from _of_function(source, entry, model, is_per_patch=False)
    if model == "TessellationControl":
        name = "".join(
            next((e for n, e in entry.result.attributes.items() if n.lower() == "patchconstantfunc"), [])
        )
        yield from _of_function(source, _function(source, name.strip('"')), model, is_per_patch=True)


def _function(source: ParsedHlsl, name: str) -> HlslFunction:
    return [each for each in source.functions if each.result.name == name][-1]


def _of_function(
    source: ParsedHlsl, function: HlslFunction, model: str, is_per_patch: bool
) -> Iterator[Varying]:
    outputs = []
    for each in function.parameters:
        is_patch, is_stream = each.type.name.endswith("putPatch"), each.type.name.endswith("Stream")
        type = each.type.element if (is_patch or is_stream) and each.type.element else each.type
        is_arrayed = is_patch or (model in ("Geometry", "MeshEXT") and bool(type.dimensions))
        is_output = is_stream or not each.modifiers.keys().isdisjoint(("out", "inout"))
        if "payload" in each.modifiers or (is_per_patch and is_patch):
            continue
        if not is_stream and ("out" not in each.modifiers or "in" in each.modifiers):
            by_patch = model == "TessellationEvaluation" and not is_patch
            yield from _leaves(source, Varying(True, each.name, "", (each,), is_arrayed, by_patch), type, [])
        if is_output:
            outputs.append((Varying(False, each.name, "", (each,), is_arrayed, is_per_patch), type))
    if function.result.type.name != "void":
        path, is_arrayed = (
            f"entryPointParam_{function.result.name}",
            model == "TessellationControl" and not is_per_patch,
        )
        outputs.insert(
            0, (Varying(False, path, "", (function.result,), is_arrayed, is_per_patch), function.result.type)
        )
    for varying, type in outputs:
        yield from _leaves(source, varying, type, [])


def _leaves(source: ParsedHlsl, varying: Varying, type: HlslType, inherited: list[str]) -> Iterator[Varying]:
    """Flattens a varying of struct type into its members.

    A struct's semantic replaces those of its members, which count up from it. `inherited` holds the next one.
    """
    if type.name not in source.structs or len(varying.declarations) > _DEEPEST:
        yield varying._replace(semantic=inherited[0] if inherited else varying.declared.semantic)
        inherited[:] = map(_following, inherited)
        return
    inherited = inherited or [varying.declared.semantic] * bool(varying.declared.semantic)
    members = source.structs[type.name]
    if type.name in source.bases:
        members = [
            HlslVariable(varying.declared.token._replace(text="base"), source.bases[type.name]),
            *members,
        ]
    for each in members:
        inner = varying._replace(
            path=f"{varying.path}.{each.name}", declarations=(*varying.declarations, each)
        )
        yield from _leaves(source, inner, each.type, inherited)


def split_semantic(semantic: str) -> tuple[str, int]:
    """Returns a semantic's name in capitals, and its index."""
    name = re.sub(r"\d{1,9}$", "", semantic)
    return name.upper(), int(semantic[len(name) :] or 0)


def _following(semantic: str) -> str:
    name, index = split_semantic(semantic)
    return f"{semantic[: len(name)]}{index + 1}"
