"""Makes `readonly` and `writeonly` agree with what the emitted code does.

Some targets demand one of the two on storage images, and an atomic load has to be written as an update.
"""

from shadercc.ir.nodes import root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Image, innermost
from shadercc.ir.values import Storage

_READS = ATOMICS | {Op.READ}
_WRITES = ATOMICS | {Op.WRITE}


def infer_access(shader: Shader) -> None:
    nodes = shader.find(*_READS, *_WRITES)
    read = {root(node.args[0]) for node in nodes if node.op in _READS}
    written = {root(node.args[0]) for node in nodes if node.op in _WRITES}
    for variable in shader.variables(Storage.HANDLE, Storage.STORAGE_BUFFER):
        type, qualifiers = innermost(variable.type), set(variable.qualifiers)
        if not isinstance(type, Image):
            qualifiers -= {"writeonly", "readonly"} if variable in written else {"writeonly"}
        elif not type.form.storage:
            qualifiers.clear()
        elif variable in read or variable in written:
            qualifiers -= {"writeonly", "readonly"}
            qualifiers |= (
                {"readonly"} if variable not in written else {"writeonly"} if variable not in read else set()
            )
        elif not qualifiers & {"writeonly", "readonly"} or not type.form.format:
            qualifiers.add("writeonly")  # only queried; this needs no format
        variable.qualifiers = frozenset(qualifiers)
