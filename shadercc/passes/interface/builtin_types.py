"""Gives built-in variables the types that the target fixes, whatever signedness the source chose.

uint mask[1]; mask[0] = x;        gl_SampleMask[0] = int(x);
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Type
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, Scattered, relocate


def retype_builtins(shader: Shader, type_of: Callable[[Variable], Type]) -> None:
    def moved(variable: Variable) -> tuple[list[Variable], Finder]:
        old, new = variable.type, replace(variable, type=type_of(variable))
        if isinstance(old, Array) and not isinstance(new.type, Array):  # no target has more than 32 samples
            rest = Variable(old.element, Storage.PRIVATE, name="further_samples")
            return [new, rest], lambda _: Scattered(
                old, lambda at: Direct(old.element, Location(rest if at else new))
            )
        if isinstance(old, Array):
            return [new], lambda _: Elements(old, Location(new), partial(Direct, old.element))
        return [new], lambda _: Direct(old, Location(new))

    def differs(variable: Variable) -> bool:
        # The sample masks have no declared length, so they cannot be copied whole.
        return type_of(variable) is not variable.type or variable.varying.builtin == "SampleMask"

    builtins = [each for each in shader.variables(Storage.INPUT, Storage.OUTPUT) if each.varying.builtin]
    relocate(shader, {each: moved(each) for each in builtins if differs(each)})
