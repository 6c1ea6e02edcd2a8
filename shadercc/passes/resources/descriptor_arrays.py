"""Declares each element of an array of resources by itself. An index that is not constant becomes a switch.

    texture(maps[i], uv)        switch (i) { case 0: r = texture(maps_0, uv); break; default: ... }

A sample that takes derivatives is made from every element if the index may differ between neighbours.
"""

from collections.abc import Callable
from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, indices, is_place, root, unsupported
from shadercc.ir.ops import ATOMICS, IMAGE_OPS, Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Value
from shadercc.ir.values import Constant, Variable

MOST_CASES = 64


def split_descriptor_arrays(shader: Shader, is_lacking: Callable[[Variable], bool]) -> None:
    arrays = {
        each: dict[int, Variable]()
        for each in shader.globals
        if each.is_descriptor_array and is_lacking(each)
    }

    def with_element(builder: Builder, node: Node, position: int, number: int) -> Value:
        place = node.args[position]
        whole = root(place)
        if number not in arrays[whole]:
            name = whole.name and f"{whole.name}_{number}"
            arrays[whole][number] = shader.add(
                replace(whole, type=whole.type.element, name=name, element=number)
            )
        copy = builder.copy_of(node)
        copy.args[position] = builder.access(arrays[whole][number], *indices(place)[1:])
        return builder.add(copy)

    def split(builder: Builder, node: Node) -> Value | None:
        position = next(
            (at for at, arg in enumerate(node.args) if is_place(arg) and root(arg) in arrays), None
        )
        if position is None:
            return None
        place = node.args[position]
        index, count = indices(place)[0], root(place).type.count
        if isinstance(index, Constant):
            return with_element(builder, node, position, index.bits)
        _check_length(root(place), node)
        if _takes_derivatives(node) and isinstance(place, Node) and place.nonuniform:
            result = with_element(builder, node, position, 0)
            for number in range(1, count):
                sample = with_element(builder, node, position, number)
                result = builder.select(builder.test(Op.EQ, index, number), sample, result)
            return result
        return builder.choose(index, count, node.type, lambda at: with_element(builder, node, position, at))

    if arrays:
        users = {Op.LOAD, Op.STORE, Op.ARRAY_LENGTH, Op.RAY_QUERY_START, *ATOMICS, *IMAGE_OPS} - {Op.TEXEL}
        rewrite(shader, dict.fromkeys(users, split))


def _takes_derivatives(node: Node) -> bool:
    return isinstance(node, ImageOp) and node.op is Op.SAMPLE and not {Role.LOD, Role.DDX} & {*node.roles}


def _check_length(variable: Variable, node: Node) -> None:
    assert isinstance(variable.type, Array)
    if variable.type.specialised:
        cause = "this array's length is a specialisation constant; fix it with the option 'constants'"
        raise unsupported(node.origin, cause)
    if not 0 < variable.type.count <= MOST_CASES:
        cause = f"this target can choose at run time among {MOST_CASES} such resources at most"
        raise unsupported(node.origin, f"{cause}; give the array a length no greater, or use vkglsl or spirv")
