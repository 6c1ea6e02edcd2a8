"""Fixes the specialisation constants that cannot be overrides, at their defaults and with a warning."""

import math

from shadercc.errors import Place
from shadercc.ir.nodes import place_of
from shadercc.ir.types import Array
from shadercc.ir.values import Storage
from shadercc.passes.array_lengths import ids_in_lengths, types_in_code
from shadercc.targets.backend import Source
from shadercc.targets.options import Constants

_MOST_OVERRIDES = 65536


def with_overrides_only(source: Source, entry_point: str | None) -> tuple[Source, dict[str, Place]]:
    shader = source.lifted(entry_point)
    if not shader.spec_constants:
        return source, {}
    # An override may size a workgroup array, as long as that is never handled whole.
    types = types_in_code(shader) | {
        each.type.element if each.storage is Storage.WORKGROUP and isinstance(each.type, Array) else each.type
        for each in shader.globals
    }
    lengths, fixed, warnings = ids_in_lengths(shader, types), {}, {}
    for constant in shader.spec_constants:
        default = constant.default.number
        if constant.id in lengths:
            reason = "sets the length of an array"
        elif (constant.id or 0) >= _MOST_OVERRIDES or not math.isfinite(default):
            reason = "has an id or a default that no override can"
        else:
            continue
        fixed[constant.id] = default
        cause = f"the specialisation constant '{constant.name or constant.id}' {reason}"
        advice = f"so it is fixed at {default}; set it with the option 'constants'"
        warnings[f"{cause}, {advice}"] = place_of(constant.origin)
    return Source(source.module, Constants(fixed)) if fixed else source, warnings
