"""Restates the reflections of a program in HLSL's terms, where its source is HLSL."""

from collections.abc import Sequence

from shadercc.package.header.constants import Json
from shadercc.package.header.member_parts import Member

_GLOBALS_BLOCK = "$Globals"


def in_source_terms(reflections: Sequence[Json]) -> list[Json]:
    names = {each["name"].lower() for reflection in reflections for each in reflection["resources"]}
    globals_name = "loose_Globals" if "globals" in names else "Globals"
    return [_restated(each, globals_name) if _is_from_hlsl(each) else each for each in reflections]


def _is_from_hlsl(reflection: Json) -> bool:
    """Looks for two fields, which a pack from an earlier release may lack."""
    variables = (*reflection["inputs"], *reflection["outputs"])
    return any(each.get("register") for each in reflection["resources"]) or any(
        each.get("source_semantic") for each in variables
    )


def _restated(reflection: Json, globals_name: str) -> Json:
    resources = []
    for resource in reflection["resources"]:
        # A counter is one integer, and needs no struct.
        block = None if resource["register"] == "counter" else _block(resource["block"])
        if block and resource["name"] == _GLOBALS_BLOCK:
            resource, block = {**resource, "name": globals_name}, {**block, "name": globals_name}
        # `ConstantBuffer<Camera> camera` is known by both names.
        resources.append({**resource, "block": block, "alias": resource["name"]})
    return {**reflection, "resources": resources, "shader_record": _block(reflection["shader_record"])}


def _block(block: Json | None) -> Json | None:
    return block and {**block, "members": [_transposed(each) for each in block["members"]]}


def _transposed(member: Member) -> Member:
    """Swaps a matrix's rows and columns, since SPIR-V's columns are HLSL's rows. No bytes move."""
    member = {**member, "members": [_transposed(each) for each in member["members"]]}
    if not member["matrix_stride"]:
        return member
    type = member["type"]
    shape = {"components": type["columns"], "columns": type["components"]}
    return {**member, "type": {**type, **shape}, "row_major": not member["row_major"]}
