"""What HLSL says of a stage's interface that a front end's SPIR-V would lose or get wrong."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from shadercc.frontends.logs import Semantic
from shadercc.frontends.recipe import REGISTER_BASE
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, SpirvModule

_FOR_REFLECTION = ("SPV_GOOGLE_hlsl_functionality1", "UserSemantic", "CounterBuffer")


def _decoration(instruction: Instruction) -> str:
    if not instruction.name.startswith(("OpDecorate", "OpMemberDecorate")):
        return ""
    return name_of("Decoration", instruction.words[1 + instruction.name.startswith("OpMember")])


def _decorated(module: SpirvModule, decoration: str) -> dict[int, Instruction]:
    whole = (each for each in module.instructions if each.name.startswith("OpDecorate"))
    return {each.words[0]: each for each in whole if _decoration(each) == decoration}


def take_semantics(module: SpirvModule) -> tuple[SpirvModule, tuple[Semantic, ...]]:
    """Takes them out, since a Vulkan driver needs an extension to accept them."""
    locations, names = _decorated(module, "Location"), _decorated(module, "UserSemantic")
    semantics = tuple(
        Semantic(
            name_of("StorageClass", each.words[0]) == "Input",
            locations[each.id].words[2],
            re.sub(r"(?<!\d)$", "0", names[each.id].string(2).upper()),
        )
        for each in module.instructions
        if each.name == "OpVariable" and each.id in locations and each.id in names
    )
    kept = [
        each
        for each in module.instructions
        if (each.string(0) if each.name == "OpExtension" else _decoration(each)) not in _FOR_REFLECTION
    ]
    return replace(module, instructions=kept), semantics


def slang_semantics(reflection: bytes) -> tuple[Semantic, ...]:
    """Its SPIR-V has none on variables."""
    entry_points = json.loads(reflection, strict=False).get("entryPoints", [])
    if len(entry_points) != 1:
        return ()
    variables = [*entry_points[0].get("parameters", []), entry_points[0].get("result", {})]
    return tuple(each for variable in variables for each in _slang_varyings(variable, {}))


def _slang_varyings(variable: Mapping[str, Any], firsts: Mapping[str, int]) -> Iterator[Semantic]:
    bindings = variable.get("bindings") or [variable.get("binding", {})]
    own = {
        each["kind"]: firsts.get(each["kind"], 0) + each["index"]
        for each in bindings
        if each.get("kind") in ("varyingInput", "varyingOutput")
    }
    fields = variable.get("type", {}).get("fields", [])
    for field in fields:
        yield from _slang_varyings(field, own)
    if "semanticName" in variable and not fields:
        name = f"{variable['semanticName'].upper()}{variable.get('semanticIndex', 0)}"
        yield from (Semantic(kind == "varyingInput", location, name) for kind, location in own.items())


def number_registers(module: SpirvModule) -> SpirvModule:
    """glslang would number only what a stage uses, and so give two stages' resources one binding."""
    bindings = _decorated(module, "Binding")
    numbers = {id: each.words[2] - REGISTER_BASE for id, each in bindings.items() if each.words[2]}
    names = {each.words[0]: each.string(1) for each in module.instructions if each.name == "OpName"}
    for each in module.instructions:  # a cbuffer's name is its type's
        if each.name in ("OpTypePointer", "OpVariable") and not names.get(each.id):
            names[each.id] = names.get(each.type_id or each.words[1], "")
    taken = set(numbers.values())
    free = (number for number in count() if number not in taken)
    numbers |= zip(
        sorted((id for id in bindings if id not in numbers), key=lambda id: names.get(id, "")),
        free,
        strict=False,
    )
    changed = {
        each: each.changed(each.entry, (*each.words[:2], numbers[id])) for id, each in bindings.items()
    }
    return replace(module, instructions=[changed.get(each, each) for each in module.instructions])
