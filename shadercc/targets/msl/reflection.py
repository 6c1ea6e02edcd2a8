"""Adds to the reflection what only a Metal host needs: compiler flags, and sizes as Metal counts them."""

from collections.abc import Iterator
from dataclasses import replace

from shadercc.ir.features import Feature
from shadercc.ir.shader import Shader
from shadercc.ir.types import innermost
from shadercc.ir.values import BLOCK_STORAGES, Storage
from shadercc.reflect.model import Reflection, Resource
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.math_mode import needs_safe_math
from shadercc.targets.msl.resources.memory import natural_size


def for_metal(reflection: Reflection, shader: Shader, dialect: Dialect) -> Reflection:
    sizes = {
        (each.slot.set, each.slot.binding, "buffer"): natural_size(innermost(each.type))
        for each in shader.variables(*BLOCK_STORAGES)
        if each.slot
    }

    def sized(resource: Resource) -> Resource:
        slots = (
            replace(each, min_binding_size=sizes.get((each.set, each.binding or 0, each.register or "")))
            for each in resource.slots
        )
        return replace(resource, slots=tuple(slots)) if resource.block else resource

    if shader.variables(Storage.STAGE_BUFFER):
        from shadercc.targets.msl.stages.patch_reflection import with_tessellation  # few builds need it

        reflection = with_tessellation(reflection, shader)
    payloads = zip(reflection.payloads, shader.variables(Storage.TASK_PAYLOAD), strict=True)
    return replace(
        reflection,
        resources=tuple(map(sized, reflection.resources)),
        payloads=tuple(replace(payload, size=natural_size(variable.type)) for payload, variable in payloads),
        compiler_flags=tuple(_compiler_flags(shader, dialect)),
    )


def _compiler_flags(shader: Shader, dialect: Dialect) -> Iterator[str]:
    """Yields the flags for what the code cannot say by itself."""
    if needs_safe_math(shader) and not dialect.has(needs.MATH_MODES):
        yield "-fno-fast-math"
    elif shader.keeps_special_values:  # the pragma leaves the library's functions fast
        yield "-fmetal-math-fp32-functions=precise"
    position = shader.find_builtin("Position", Storage.OUTPUT)
    if position and position.varying.invariant:
        yield "-fpreserve-invariance"
    if Feature.PRINTF in shader.features and dialect.has(needs.LOGGING):
        yield "-fmetal-enable-logging"
