"""Fixes the specialisation constants that cannot be overrides, at their defaults and with a warning."""

import math

from shadercc.errors import SourceLocation
from shadercc.ir.types import Array
from shadercc.ir.values import Storage
from shadercc.passes.memory.array_lengths import ids_in_lengths, types_in_code
from shadercc.targets.backend import TranslationUnit

_MAX_OVERRIDES = 65536


def with_overrides_only(
    unit: TranslationUnit, entry_point: str | None
) -> tuple[TranslationUnit, dict[str, SourceLocation]]:
    shader = unit.lifted(entry_point)
    if not shader.spec_constants:
        return unit, {}
    # An override may size a workgroup array, as long as that is never handled whole.
    types = types_in_code(shader) | {
        each.type.element if each.storage is Storage.WORKGROUP and isinstance(each.type, Array) else each.type
        for each in shader.globals
    }
    lengths, reasons = ids_in_lengths(shader, types), {}
    for constant in shader.spec_constants:
        if constant.id in lengths:
            reasons[constant] = "sets the length of an array"
        elif (constant.id or 0) >= _MAX_OVERRIDES or not math.isfinite(constant.default.number):
            reasons[constant] = "has an id or a default that no override can"
    return unit.with_defaults(reasons)
