"""Reads the semantics of a Slang shader's stage variables from Slang's reflection."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from shadercc.frontends.logs import Semantic


def slang_semantics(reflection: bytes) -> tuple[Semantic, ...]:
    """Returns the semantics of the only entry point. Slang's SPIR-V does not carry them."""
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
