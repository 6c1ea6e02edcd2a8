"""Drops the built-ins that a shader only declares, such as most of gl_PerVertex.

The sample's number and position stay, and are read: their presence is what asks for per-sample shading.
A depth that is written after early tests has no effect, and ES rejects it, so it becomes a plain variable.
"""

from shadercc.ir.prune import prune
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.values import Constant, Storage, Variable


def drop_unused_builtins(shader: Shader, keep_source_inputs: bool = False) -> None:
    """Drops unused built-ins.

    With `keep_source_inputs`, those of an HLSL source stay, since they take registers of a signature.
    """
    depth = shader.find_builtin("FragDepth", Storage.OUTPUT)
    if depth and "EarlyFragmentTests" in shader.modes:
        depth.make_private()
    if not any(each.varying.builtin for each in shader.globals):
        return
    uses = prune(shader)
    unused = [each for each in shader.globals if each.varying.builtin and each not in uses]
    with at_start(shader) as builder:
        for variable in unused:
            if variable.varying.builtin in ("SampleId", "SamplePosition"):
                builder.load(variable).name = "per_sample"
            elif (
                keep_source_inputs and variable.storage is Storage.INPUT and variable.varying.source_semantic
            ):
                continue
            elif not _initializer_matters(variable):
                shader.globals.remove(variable)


def _initializer_matters(variable: Variable) -> bool:
    value = variable.initializer
    is_distance = variable.varying.builtin in ("ClipDistance", "CullDistance")
    # A distance of zero neither clips nor culls.
    return value is not None and not (is_distance and isinstance(value, Constant) and value.is_zero)
