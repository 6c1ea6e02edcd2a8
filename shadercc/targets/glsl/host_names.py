"""Keeps the names that an OpenGL source's host looks up, and warns of each one that has to change.

uniform vec2 textureSize;        stays on desktop GLSL, unless the code calls that function
"""

from collections.abc import Iterator

from shadercc.ir.nodes import IntrinsicCall
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Struct, contained, innermost
from shadercc.ir.values import BLOCK_STORAGES, RESOURCE_STORAGES, Storage, Variable
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.operations.functions import FUNCTIONS, VECTOR_OPERATORS
from shadercc.targets.glsl.reserved import ONLY_IN_GLSLANG, RESERVED

HIDES_FUNCTION = "hides_function"  # a qualifier: the variable keeps a built-in function's name

# The printer calls these for literals and for operators.
_SPELLINGS = {*VECTOR_OPERATORS.values(), "uintBitsToFloat", "packDouble2x32", "imulExtended", "umulExtended"}


def keep_host_names(shader: Shader, dialect: Dialect) -> None:
    """Expects every operation to be one that GLSL has."""
    prune(shader)
    attributes = shader.variables(Storage.INPUT) if shader.stage is Stage.VERTEX else []
    for variable in (*attributes, *shader.variables(Storage.UNIFORM, *RESOURCE_STORAGES)):
        if variable.varying.builtin or variable.holder:
            continue
        # From version 3.00, ES lets no global hide a function.
        is_allowed = not dialect.is_es or dialect.is_legacy or variable.name in ONLY_IN_GLSLANG
        if is_allowed and _may_hide_function(shader, variable):
            variable.qualifiers |= {HIDES_FUNCTION}
        for name, is_member in _host_names(variable):
            if RESERVED.legal(name) != name or RESERVED.is_reserved(name, is_member):
                cause = f"{dialect.target} reserves the name '{name}', so the host must look it up by another"
                shader.warn(variable.origin, f"{cause}, which the reflection gives")


def _may_hide_function(shader: Shader, variable: Variable) -> bool:
    name = variable.name
    if (
        variable.storage in BLOCK_STORAGES
        or RESERVED.is_reserved(name, True)
        or not RESERVED.is_reserved(name, False)
    ):
        return False
    called = {each.intrinsic.name for each in shader.nodes() if isinstance(each, IntrinsicCall)}
    ops = {Op.MIX if each.op is Op.SELECT else each.op for each in shader.nodes()}
    return name not in called | _SPELLINGS | {FUNCTIONS[op][0] for op in ops if op in FUNCTIONS}


def _host_names(variable: Variable) -> Iterator[tuple[str, bool]]:
    """Yields each name with whether it is a member's. Those of a block with no instance name are globals."""
    inner, is_block = innermost(variable.type), variable.storage in BLOCK_STORAGES
    if HIDES_FUNCTION not in variable.qualifiers:
        yield inner.name if is_block and isinstance(inner, Struct) else variable.name, False
    for struct in (each for each in contained(inner) if isinstance(each, Struct)):
        is_global = is_block and struct is inner and not variable.name
        yield from ((each.name, not is_global) for each in struct.members)
