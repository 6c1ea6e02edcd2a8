"""Gives each declaration a binding in its set's group.

Stages are translated apart but share a layout, so a number follows from the source's binding alone: the
first declaration keeps it, and each further one is 100 higher. Those of shadercc's own start at 900.
"""

from itertools import chain

from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Image, Sampler, innermost
from shadercc.ir.values import Slot, Storage, Variable
from shadercc.passes.host_values import gather_host_values
from shadercc.targets.wgsl.refusal import refuse

_STEP, _OWN, _LIMIT = 100, 900, 1000
_HOST_BINDINGS = {Stage.VERTEX: _OWN + 1, Stage.FRAGMENT: _OWN + 2, Stage.COMPUTE: _OWN + 3}


def _rank(variable: Variable) -> int:
    """Among the declarations of one resource. A combined sampler's elements take two each."""
    assert variable.resource
    source = innermost(variable.resource.type)
    is_combined = isinstance(source, Image) and source.form.combined
    return (variable.element or 0) * (1 + is_combined) + (is_combined and isinstance(variable.type, Sampler))


def assign_bindings(shader: Shader) -> None:
    variables = shader.variables(Storage.HANDLE, Storage.UNIFORM_BUFFER, Storage.STORAGE_BUFFER)
    declared = {each.slot for each in shader.resources if each.storage is not Storage.PUSH_CONSTANTS}
    taken = {Slot(0, binding) for binding in (_OWN, *_HOST_BINDINGS.values())}
    for variable in sorted(variables, key=_rank):
        assert variable.resource
        own = variable.resource.slot
        higher = range(own.binding + _STEP * _rank(variable), _LIMIT, _STEP)
        slots = (own._replace(binding=binding) for binding in chain(higher, reversed(range(_LIMIT))))
        is_first = not _rank(variable)
        free = (
            each
            for each in slots
            if each not in taken and (each not in declared or (is_first and each == own))
        )
        if (slot := next(free, None)) is None:
            raise refuse(variable.origin, f"more than {_LIMIT} bindings in one group")
        variable.slot = slot
        taken.add(slot)
    for variable in shader.variables(Storage.PUSH_CONSTANTS):
        variable.slot = Slot(0, _OWN)
    gather_host_values(shader, Slot(0, _HOST_BINDINGS[shader.stage]))
