"""Replaces fragment interlock with a raster order group.

Metal orders resources and not code, so the group covers every resource that may change.
"""

from collections.abc import Iterator

from shadercc.ir.features import Feature
from shadercc.ir.nodes import root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Image, innermost
from shadercc.ir.values import Storage, Variable
from shadercc.passes.sync.ordered_resources import needs_order_across_samples, order_instead_of_section
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.resources.memory import is_in_table

_WRITES = ATOMICS | {Op.STORE, Op.WRITE}


def use_raster_order_group(shader: Shader, dialect: Dialect) -> None:
    order_instead_of_section(
        shader, _mutable_resources(shader, dialect) if Op.BEGIN_INTERLOCK in shader.ops else ()
    )


def _mutable_resources(shader: Shader, dialect: Dialect) -> Iterator[Variable]:
    if needs_order_across_samples(shader):
        what = "interlock by pixel in a shader that runs for each sample"
        raise dialect.refuse(shader.features.get(Feature.INTERLOCK), what, "interlock by sample")
    written = {root(each.args[0]) for each in shader.nodes() if each.op in _WRITES}
    for variable in shader.variables(Storage.STORAGE_BUFFER, Storage.HANDLE, Storage.DEVICE_MEMORY):
        inner = innermost(variable.type)
        is_storage = variable.storage is not Storage.HANDLE or (
            isinstance(inner, Image) and inner.form.storage
        )
        if is_storage and (variable in written or variable.qualifiers & {"coherent", "volatile"}):
            if variable.storage is Storage.DEVICE_MEMORY or is_in_table(variable):
                what = "interlock on memory at an address, or in an array with no length"
                raise dialect.refuse(variable.origin, what, "a binding of its own")
            yield variable
