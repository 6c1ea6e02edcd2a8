"""Interlock as a raster order group. Metal orders resources, not code, so it covers all that may change."""

from shadercc.ir.features import Feature
from shadercc.ir.nodes import root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Image, innermost
from shadercc.ir.values import Storage
from shadercc.passes.sample_shading import runs_per_sample
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.memory import is_in_table

ORDERED = "ordered"  # a qualifier


def order_resources(shader: Shader, dialect: Dialect) -> None:
    if Op.BEGIN_INTERLOCK in shader.ops:
        origin = shader.features.get(Feature.INTERLOCK)
        if runs_per_sample(shader) and any(each.startswith("PixelInterlock") for each in shader.modes):
            what = "interlock by pixel in a shader that runs for each sample"
            raise dialect.refuse(origin, what, "interlock by sample")
        written = {root(each.args[0]) for each in shader.nodes() if each.op in {Op.STORE, Op.WRITE, *ATOMICS}}
        for variable in shader.variables(Storage.STORAGE_BUFFER, Storage.HANDLE, Storage.DEVICE_MEMORY):
            inner = innermost(variable.type)
            is_storage = variable.storage is not Storage.HANDLE or (
                isinstance(inner, Image) and inner.form.storage
            )
            if not is_storage or not (variable in written or variable.qualifiers & {"coherent", "volatile"}):
                continue
            if variable.storage is Storage.DEVICE_MEMORY or is_in_table(variable):
                what = "interlock on memory at an address, or in an array with no length"
                raise dialect.refuse(variable.origin, what, "a binding of its own")
            variable.qualifiers |= {ORDERED}
    rewrite(shader, dict.fromkeys((Op.BEGIN_INTERLOCK, Op.END_INTERLOCK), lambda _, __: NOTHING))
