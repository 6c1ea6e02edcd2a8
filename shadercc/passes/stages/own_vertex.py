"""Shows that a tessellation control shader writes only its own vertex, which is all that GLSL and HLSL allow.

uint i = id; out[i] = x;        out[gl_InvocationID] = x;
"""

from collections import defaultdict

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Call, Node, indices, is_place, root, unsupported
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import INT, Value
from shadercc.ir.values import Storage, Variable


def write_own_vertex(shader: Shader) -> None:
    if shader.stage is not Stage.TESSELLATION_CONTROL:
        return
    sources = _sources(shader)

    def is_own(value: Value, seen: set[Value]) -> bool:
        while isinstance(value, Node) and value.op in (Op.LOAD, Op.BITCAST, Op.CONVERT, Op.COPY):
            if not value.type.is_integer:
                return False
            value = value.args[0]
        if isinstance(value, Variable) and value.storage is Storage.INPUT:
            return value.varying.builtin == "InvocationId"
        if value in seen:
            return True
        seen.add(value)
        return value in sources and all(is_own(each, seen) for each in sources[value])

    def store(builder: Builder, node: Node) -> None:
        variable, path = root(node.args[0]), indices(node.args[0])
        if variable.varying.arrayed:
            if not is_own(path[0], set()):
                cause = "a control point can be written only at the index of the invocation itself"
                raise unsupported(node.origin, f"{cause}; only 'spirv' keeps this store")
            own = builder.load(shader.builtin_input("InvocationId", INT))
            node.args[0] = builder.access(variable, own, *path[1:])

    rewrite(shader, {Op.STORE: store})


def _sources(shader: Shader) -> dict[Value, list[Value]]:
    """Maps each variable or parameter to whatever it may get its value from."""
    found: dict[Value, list[Value]] = defaultdict(list)
    for variable in shader.globals:
        if variable.initializer:
            found[variable].append(variable.initializer)
    for node in shader.nodes():
        if isinstance(node, Call):
            for parameter, arg in zip(node.function.parameters, node.args, strict=True):
                found[parameter].append(arg)
                found[arg] += [parameter] * is_place(arg)
        elif node.op is Op.STORE:
            found[node.args[0]].append(node.args[1])
        elif node.op is not Op.LOAD:
            for place in filter(is_place, node.args):
                found[place].append(node)
    return {value: each for value, each in found.items() if each}
