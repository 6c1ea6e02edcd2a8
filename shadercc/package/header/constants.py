"""Lists the constants that a header defines for one translation."""

import re
from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

from shadercc.package.header.c_text import joined, string_literal
from shadercc.package.items import Item

Json = Mapping[str, Any]

_STRUCTURED = re.compile(r"(RW|Append|Consume|RasterizerOrdered)?(Structured|ByteAddress)Buffer(_|$)")
# The values of MTLTessellationPartitionMode and MTLWinding.
_METAL_NUMBERS = {
    "integer": 1,
    "fractional_odd": 2,
    "fractional_even": 3,
    "clockwise": 0,
    "counter_clockwise": 1,
}


def resource_name(resource: Json) -> str:
    block = (resource["block"] or {}).get("name", "")
    register = resource.get("register") or ""
    numbers = "" if resource["set"] is None else f"{resource['set']}_{register}{resource['binding']}"
    return joined(resource["name"]) or joined(block) or joined(resource["kind"], numbers)


def is_structured(resource: Json) -> bool:
    """Whether it is an HLSL structured or byte-address buffer, whose block has no name of its own."""
    return bool(_STRUCTURED.match(resource["block"]["name"]))


def block_name(resource: Json) -> str:
    if is_structured(resource):
        return resource_name(resource)
    return joined(resource["block"]["name"]) or resource_name(resource)


def constants(item: Item, reflection: Json) -> Iterator[tuple[tuple[str, ...], int | str]]:
    """Yields the parts of each constant's name, and its value."""
    stage = reflection["stage"]
    yield (item.target, stage, "entry_point"), string_literal(reflection["entry_point"])
    for kind, variables in (("attribute", "inputs"), ("output", "outputs")):
        for variable in (
            reflection[variables] if stage == ("vertex" if kind == "attribute" else "fragment") else ()
        ):
            if variable["location"] is not None:
                yield (kind, variable["name"] or str(variable["location"])), variable["location"]
    yield from (
        (("constant", each["name"] or str(each["id"])), each["id"]) for each in reflection["constants"]
    )
    for name, count in (reflection["primitives"] or {}).items():
        yield from [((stage, name), count)] * isinstance(count, int)
    largest = {
        each["kind"].removeprefix("incoming_"): each["size"]
        for each in sorted(reflection["payloads"], key=itemgetter("size"))
    }
    yield from (((stage, kind, "size"), size) for kind, size in largest.items())
    yield from (
        ((stage * (stage != "compute"), "workgroup_size", axis), size)
        for axis, size in zip("xyz", reflection["workgroup_size"] or (), strict=False)
    )
    for parts, number in _tessellation(reflection.get("tessellation")):
        yield (item.target, stage, *parts), number
    where = (item.target, stage) if reflection["sdl3"] else (item.target,)
    for resource in reflection["resources"]:
        if resource.get("register") in ("b", "t", "s", "u"):
            yield (resource_name(resource), "register_class"), f"'{resource['register']}'"
            yield (resource_name(resource), "register"), resource["binding"]
            yield (resource_name(resource), "space"), resource["set"]
        name = (*where, resource_name(resource))
        for role, slot in (("", resource["reserved"]), ("sampler", resource["reserved_sampler"])):
            yield from (
                ((*name, role, each), slot[each])
                for each in ("set", "binding")
                if slot and slot[each] is not None
            )
        yield from [((*name, "slot"), resource["sdl3_slot"])] if reflection["sdl3"] else ()
    yield from (((*where, "num", name), count) for name, count in (reflection["sdl3"] or {}).items())


def _tessellation(facts: Json | None) -> Iterator[tuple[tuple[str, ...], int]]:
    if not facts:
        return
    for buffer in facts["buffers"]:
        yield from (((buffer["role"], each), buffer[each]) for each in ("binding", "element_size"))
    for name in ("control_points", "partition_mode", "winding"):
        if value := facts[name]:
            yield (name,), _METAL_NUMBERS[value] if isinstance(value, str) else value
